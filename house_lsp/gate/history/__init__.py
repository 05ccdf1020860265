"""Looking back: the prompts, who wrote each line, and an account of a branch."""
