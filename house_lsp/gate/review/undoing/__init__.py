"""Taking changes back out of the files, and taking an undo back: the plan, the checks on it, and its facts."""
