"""The commands and messages that an editor sends, and what each does."""
