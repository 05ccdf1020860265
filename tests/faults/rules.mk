# The long run of what CI runs briefly. `make faults SEED=7` takes other moments.
faults: .venv/.test
	HOUSE_TEST_ALL=1 KILLS=1000 RESIDENT_KILLS=10000 SEED=$(SEED) $(BIN)/pytest -n auto --timeout 0 tests/faults \
		tests/committing/test_git.py
