"""The index: what the workspace held when the house last scanned it, and so what a command has changed."""
