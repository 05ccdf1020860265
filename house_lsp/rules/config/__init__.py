"""What house.toml declares, reading it, which files are protected, and the registry of outside agents."""
