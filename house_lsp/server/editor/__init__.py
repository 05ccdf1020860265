"""The editor at the other end: what it can do, what it has open, and what it is sent."""
