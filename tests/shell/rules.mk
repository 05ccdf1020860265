# The real jj, whose moves of the working copy are no agent's edits.
JJ_VERSION := 0.40.0

tools: .tools/jj/bin/jj .tools/git/bin/git-lfs

.tools/jj/bin/jj:
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools/jj --channel conda-forge jujutsu=$(JJ_VERSION)

# A git that is new enough for reftable, with LFS.
.tools/git/bin/git-lfs:
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools/git --channel conda-forge 'git>=2.45' git-lfs
