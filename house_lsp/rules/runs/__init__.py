"""How a run ends: going on under a cap, what a check said, and the verdict."""
