"""What a change does that deserves a look, such as removing a test. docs/flags.md has the rules."""
