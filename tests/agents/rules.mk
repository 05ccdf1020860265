# The five real agents, at the versions that docs/agents describes. Gemini CLI needs Node 22.
AGENT_PACKAGES := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 \
	@github/copilot@1.0.102 opencode-ai@1.19.5
# Cursor itself needs an account, but its SDK holds its hook runner.
CURSOR_PACKAGE := @cursor/sdk@1.5.3
AGENT_NODE := 22

tools: .tools/agents/.installed .tools/cursor/.installed

.tools/agents/node/bin/node:
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools/agents/node --channel conda-forge nodejs=$(AGENT_NODE)

.tools/agents/.installed: tests/agents/rules.mk | .tools/agents/node/bin/node
	npm install --prefix .tools/agents --ignore-scripts --no-audit --no-fund --no-package-lock --loglevel error \
		$(AGENT_PACKAGES)
	@touch $@

.tools/cursor/.installed: tests/agents/rules.mk
	npm install --prefix .tools/cursor --ignore-scripts --no-audit --no-fund --no-package-lock --loglevel error \
		--omit optional $(CURSOR_PACKAGE)
	@touch $@
