"""Stored results: the files, other tools' output, and the copy in PostgreSQL."""
