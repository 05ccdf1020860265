"""The use cases: propose, answer, observe, undo and explain."""
