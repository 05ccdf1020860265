"""The protocols that providers speak, one to a file."""
