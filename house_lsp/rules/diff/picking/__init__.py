"""Putting some of a file's changes, and no others, on top of a version that git has."""
