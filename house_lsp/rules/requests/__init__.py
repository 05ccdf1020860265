"""Reading a person's words: which files they name, which they ban, and whether they are a go-ahead."""
