"""How a run ends: the cap on going on, and the verdict."""
