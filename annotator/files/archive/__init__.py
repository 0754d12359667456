"""A whole study as one file: the backup, and the way to another server or database."""
