# Windows under Wine, and a disk that ignores case. docs/platforms.md says what these show.
WINDOWS := $(CURDIR)/.tools/windows
WINDOWS_PYTHON := 3.11
# pip reads markers for the machine that it runs on, so what only Windows needs is named here.
WINDOWS_PACKAGES := httpx2 lsprotocol pathspec pydantic pygls rich typer watchfiles colorama \
	hypothesis openai pytest pytest-asyncio pytest-lsp pytest-timeout pytest-xdist
APT_INSTALL := $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive \
	apt-get -o DPkg::Lock::Timeout=900 install -qq --no-install-recommends

.PHONY: tools-windows

tools-windows: $(WINDOWS)/.installed

/usr/bin/wine:
	$(APT_INSTALL) wine wine64 binutils-mingw-w64-x86-64 > /dev/null

/usr/bin/lowntfs-3g:
	$(APT_INSTALL) ntfs-3g > /dev/null

$(WINDOWS)/python/python.exe:
	micromamba create --yes --quiet --prefix $(@D) --platform win-64 --channel conda-forge python=$(WINDOWS_PYTHON)

# Wheels that are built with Rust load this library, which Debian's Wine lacks. One forwarded function serves.
$(WINDOWS)/python/bcryptprimitives.dll: | /usr/bin/wine $(WINDOWS)/python/python.exe
	printf 'EXPORTS\nProcessPrng=advapi32.SystemFunction036\n' > $(WINDOWS)/prng.def
	x86_64-w64-mingw32-ld --shared --entry 0 -o $@ $(WINDOWS)/prng.def

$(WINDOWS)/.installed: constraints.txt $(WINDOWS)/python/bcryptprimitives.dll | $(BIN)/python
	$(INSTALL) --platform win_amd64 --python-version $(WINDOWS_PYTHON) --only-binary :all: --upgrade \
		--target $(WINDOWS)/python/Lib/site-packages $(WINDOWS_PACKAGES)
	@touch $@
