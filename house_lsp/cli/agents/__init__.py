"""The commands that run an agent, the demo or the project's checks."""
