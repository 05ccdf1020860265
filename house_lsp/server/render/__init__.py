"""Turning questions, sessions and the review into what an editor shows."""
