"""One process for a workspace, which keeps its watcher and its gate warm for hooks. See docs/resident.md."""
