"""The append-only record of facts, the contents that they name, and views derived from them."""
