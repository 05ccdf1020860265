"""Sessions: their requests and their state, what their agents are told, and what they checked and used."""
