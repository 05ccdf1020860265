"""The types that cross the wire, or pass between the server's threads."""
