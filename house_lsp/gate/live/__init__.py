"""What is happening right now: the edits and commands that are under way, and the editors that are attached."""
