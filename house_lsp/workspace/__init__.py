"""The files on disk: paths, landing, the index, git and the sandbox."""
