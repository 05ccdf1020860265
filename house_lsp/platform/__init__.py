"""All that differs between Linux, macOS and Windows. Every hook imports it, so it imports little, and late."""
