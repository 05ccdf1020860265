"""The gate before a command that runs in the workspace itself: what it plainly would do, and the question."""
