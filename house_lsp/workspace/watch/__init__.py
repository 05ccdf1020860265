"""Hearing of changes to files, so that nobody has to scan the whole workspace."""
