"""Whose each line is, where the person and several agents share one checkout."""
