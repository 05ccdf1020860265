"""What house.toml declares, reading it, and the registry of outside agents."""
