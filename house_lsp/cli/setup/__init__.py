"""The commands that set the house up, check it and take it away."""
