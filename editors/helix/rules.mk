HELIX_VERSION := 25.07.1

tools: .tools/helix/.installed

.tools/helix/.installed: editors/helix/rules.mk
	micromamba create --yes --quiet --prefix $(CURDIR)/$(@D) --channel conda-forge helix=$(HELIX_VERSION)
	@touch $@
