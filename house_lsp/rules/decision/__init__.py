"""The table that allows, asks about or refuses a change, with the evidence that it weighs and its words."""
