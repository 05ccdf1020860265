# The newest Python that pyproject.toml claims. The oldest is the one that .venv is made with.
NEWEST_PYTHON := 3.15.1

.PHONY: test-newest

tools: .tools/python-newest/.installed

.tools/python-newest/.installed: tests/cli/rules.mk
	micromamba create --yes --quiet --prefix $(CURDIR)/$(@D) --channel conda-forge python=$(NEWEST_PYTHON)
	@touch $@

# `make test` with the newest Python.
test-newest: .tools/python-newest/.installed
	.tools/python-newest/bin/python -m venv .tools/venv-newest
	.tools/venv-newest/bin/pip install --quiet --constraint constraints.txt --editable ".[test]"
	.tools/venv-newest/bin/pytest -n auto -m "not editor and not agent and not install" $(TESTS)
