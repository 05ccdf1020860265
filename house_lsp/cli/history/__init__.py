"""The commands that read the record."""
