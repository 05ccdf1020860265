"""The review: what agents changed and the person hasn't seen, and keeping it, undoing it or commenting on it."""
