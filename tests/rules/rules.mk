mutants: .venv/.dev
	rm -rf mutants
	$(BIN)/mutmut run
	$(BIN)/python -m tests.rules.mutants
