"""The invocation loop, the same for every agent."""
