"""One module for each outside agent: how it spells its events, the house's replies and its settings."""
