"""The `house` command: parsing and printing."""
