"""The built-in agent, and the hooks of outside agents."""
