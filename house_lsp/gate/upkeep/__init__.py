"""Looking after the house's own state: checking it, cleaning it up, and listing every workspace that has some."""
