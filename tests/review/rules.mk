# The real formatters that the review is tested against. ruff is among the Python packages.
PRETTIER_VERSION := 3.6.2

.PHONY: formatted-undos reverted-commits

tools: .tools/formatters/.installed

.tools/formatters/.installed: tests/review/rules.mk
	micromamba create --yes --quiet --prefix $(CURDIR)/$(@D)/conda --channel conda-forge go-nocgo rust
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund --no-package-lock --loglevel error \
		prettier@$(PRETTIER_VERSION)
	@touch $@

# Plays a clone's commits as an agent's edits, formats them and undoes them: `make formatted-undos CLONE=../project`.
formatted-undos: .venv/.dev .tools/formatters/.installed
	$(BIN)/python -m tests.review.formatted_undos $(CLONE) $(OPTIONS)

# Compares undo with `git revert` on a clone's commits.
reverted-commits: .venv/.test
	$(BIN)/python -m tests.review.reverted_commits $(CLONE) $(OPTIONS)
