"""The commands that work on other machines."""
