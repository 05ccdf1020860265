# The tests drive the current Neovim, and the oldest that the plugin supports.
NVIM_VERSION := 0.12.2
NVIM_OLDEST := 0.11.7
LUA_TOOLS := stylua=2.5.2 lua-language-server=3.17.1

.PHONY: lint-nvim

tools: .tools/nvim/.installed .tools/nvim-oldest/.installed
lint: lint-nvim

lint-nvim: .tools/lua/.installed .tools/nvim-oldest/.installed
	.tools/lua/bin/stylua --check --config-path editors/nvim/.stylua.toml editors/nvim lua plugin
	VIMRUNTIME=$(CURDIR)/.tools/nvim-oldest/share/nvim/runtime .tools/lua/bin/lua-language-server \
		--check editors/nvim --checklevel Warning --logpath .tools/lua/log --metapath .tools/lua/meta

.tools/nvim/.installed: NVIM_PACKAGES := nvim=$(NVIM_VERSION)
.tools/nvim-oldest/.installed: NVIM_PACKAGES := nvim=$(NVIM_OLDEST)
.tools/lua/.installed: NVIM_PACKAGES := $(LUA_TOOLS)
.tools/nvim/.installed .tools/nvim-oldest/.installed .tools/lua/.installed: editors/nvim/rules.mk
	micromamba create --yes --quiet --prefix $(CURDIR)/$(@D) --channel conda-forge $(NVIM_PACKAGES)
	@touch $@
