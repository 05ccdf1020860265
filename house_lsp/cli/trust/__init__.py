"""The commands that set how often the house asks."""
