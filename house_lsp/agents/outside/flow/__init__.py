"""What the house does at each event of an outside agent, whichever agent it is."""
