mutants: .venv/.dev
	rm -rf mutants
	$(BIN)/python -m tests.rules.mutants
