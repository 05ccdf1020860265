PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo dist test test-all tools lint bench faults mutants

demo: .venv/.run
	@$(BIN)/house demo

# Tests start `house` thousands of times, and where PYTHONDONTWRITEBYTECODE is set, each would compile it anew.
test: .venv/.test
	$(BIN)/python -m compileall -q house_lsp
	$(BIN)/pytest -n auto -m "not editor and not agent and not install"

# Everything, with the real editors, agents and sandbox. Nothing may skip.
test-all: tools
	$(BIN)/python -m compileall -q house_lsp
	HOUSE_TEST_ALL=1 $(BIN)/pytest -n auto

# The wheel, the sdist and the VS Code extension, in dist/.
dist: .venv/.test vsix
	$(BIN)/python -m build --quiet

tools: .venv/.dev

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/.test .venv/.dev: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[$*]"
	@touch $@ .venv/.test .venv/.run

# The editors and the outside agents each add their own installs to `tools` and checks to `lint`.
include $(wildcard editors/*/rules.mk tests/*/rules.mk)
