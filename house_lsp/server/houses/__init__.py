"""The workspaces that a server has open, each on a thread of its own."""
