# `make bench PARTS="edits ledger"` runs only those.
bench: .venv/.test
	$(BIN)/python -m tests.bench $(PARTS)
