CODE_SERVER_VERSION := 4.114.0
VSCODE := editors/vscode
VSIX := dist/house-lsp.vsix

.PHONY: vsix lint-vscode

vsix: $(VSIX)
tools: $(VSIX) .tools/code-server/.installed
lint: lint-vscode

lint-vscode: $(VSCODE)/node_modules/.installed
	npm --prefix $(VSCODE) run --silent lint

$(VSIX): $(VSCODE)/node_modules/.installed $(wildcard $(addprefix $(VSCODE)/,src/* media/* syntaxes/* README.md .vscodeignore))
	@mkdir -p $(@D)
	npm --prefix $(VSCODE) run --silent build
	cp LICENSE $(VSCODE)/
	cd $(VSCODE) && node_modules/.bin/vsce package --no-dependencies --allow-missing-repository --out $(CURDIR)/$@

$(VSCODE)/node_modules/.installed: $(VSCODE)/package.json $(VSCODE)/package-lock.json
	cd $(VSCODE) && npm ci --no-audit --no-fund --loglevel error
	@touch $@

.tools/code-server/.installed: $(VSCODE)/rules.mk
	micromamba create --yes --quiet --prefix $(CURDIR)/$(@D) --channel conda-forge code-server=$(CODE_SERVER_VERSION)
	@touch $@
