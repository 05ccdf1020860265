"""What an agent's edit makes of a file's text, and whether the result still parses."""
