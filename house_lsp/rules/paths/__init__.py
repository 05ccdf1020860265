"""What a path alone says about a file: that it is a test, is generated, can't be rebuilt, or matches a pattern."""
