# The real jj, whose moves of the working copy are no agent's edits.
JJ_VERSION := 0.40.0

tools: .tools/jj/bin/jj

.tools/jj/bin/jj:
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools/jj --channel conda-forge jujutsu=$(JJ_VERSION)
