"""The commands that show what agents changed, and keep it, undo it or comment on it."""
