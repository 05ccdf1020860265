"""What happens to the agents' work with no word to the house: renames, Ctrl+Z, commits and merges."""
