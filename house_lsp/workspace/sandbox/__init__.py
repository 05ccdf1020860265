"""Running a command so that its writes don't reach the workspace."""
