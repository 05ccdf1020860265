MUTATED = change config decision edits flags paths requests runs text

mutants: .venv/.dev
	rm -rf mutants
	$(BIN)/python -m tests.rules.mutants $(MUTATED)
