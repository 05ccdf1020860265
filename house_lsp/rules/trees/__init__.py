"""Syntax trees, by tree-sitter: whether a file parses, and whether two texts differ only in their formatting."""
