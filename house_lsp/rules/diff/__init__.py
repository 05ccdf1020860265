"""Comparing texts by lines, merging them, and tracing who wrote each line."""
