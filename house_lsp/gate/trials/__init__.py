"""Trials: working an agent's call out into changes of files, checking them, and showing them as diffs."""
