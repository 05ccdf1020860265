"""Shell commands: what one changed while it ran, whose change that is, and whether to ask about it."""
