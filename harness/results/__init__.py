"""What a stored result means. Every output asks here, so that no two can disagree."""
