"""The commands that list and answer questions."""
