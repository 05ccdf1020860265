# Windows under Wine, and a disk that ignores case. docs/platforms.md says what these show.
WINDOWS := $(CURDIR)/.tools/windows
WINDOWS_PYTHON := 3.11
POWERSHELL := 7.6.6
# pip reads markers for the machine that it runs on, so what only Windows needs is named here.
WINDOWS_PACKAGES := argcomplete GitPython httpx2 lsprotocol pathspec psutil pydantic pygls PyYAML tomlkit watchfiles colorama \
	hypothesis nbformat openai pytest pytest-timeout pytest-xdist \
	$(shell sed -n 's/^\(tree-sitter[a-z-]*\)==.*/\1/p' constraints.txt)
WINE := env -u PYTHONDONTWRITEBYTECODE WINEPREFIX=$(WINDOWS)/prefix WINEDEBUG=-all wine
# Python under Wine can't start with a file for its output, so it gets pipes.
WINE_PYTEST = bash -o pipefail -c \
	': | $(WINE) $(WINDOWS)/python/python.exe -X utf8 tests/platform/wine.py -p tests.platform.on_windows $(1) 2>&1 | cat'
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
APT_INSTALL := $(AS_ROOT) env DEBIAN_FRONTEND=noninteractive \
	apt-get -o DPkg::Lock::Timeout=900 install -qq --no-install-recommends

.PHONY: tools-windows test-windows test-windows-short test-powershell test-caseless lint-platforms lint-workflow

lint: lint-platforms

lint-platforms: .venv/.dev
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin

lint-workflow: .tools/portability/bin/actionlint
	$<

test-windows: tools-windows test-powershell
	$(call WINE_PYTEST,-q -rfE -n auto --timeout 1800)

test-windows-short: tools-windows
	$(call WINE_PYTEST,tests/platform)

test-powershell: .venv/.test .tools/portability/bin/actionlint
	PATH="$$PATH:$(CURDIR)/.tools/portability/bin" $(BIN)/pytest tests/platform/test_powershell.py

test-caseless: .venv/.test /usr/sbin/mount.exfat-fuse
	AS_ROOT=$(AS_ROOT) tests/platform/on_exfat.sh $(BIN)/pytest tests/platform/test_letter_case.py

tools-windows: $(WINDOWS)/.installed $(WINDOWS)/prefix/system.reg

/usr/bin/wine:
	$(APT_INSTALL) wine wine64 binutils-mingw-w64-x86-64 > /dev/null

/usr/sbin/mount.exfat-fuse:
	$(APT_INSTALL) exfat-fuse exfatprogs > /dev/null

.tools/portability/bin/actionlint:
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools/portability --channel conda-forge \
		actionlint powershell=$(POWERSHELL)

$(WINDOWS)/python/python.exe:
	micromamba create --yes --quiet --prefix $(@D) --platform win-64 --channel conda-forge python=$(WINDOWS_PYTHON)

$(WINDOWS)/prefix/system.reg: | /usr/bin/wine $(WINDOWS)/python/python.exe
	$(WINE) winecfg -v win10

# Wheels that are built with Rust load this library, which Debian's Wine lacks. One forwarded function serves.
$(WINDOWS)/python/bcryptprimitives.dll: | /usr/bin/wine $(WINDOWS)/python/python.exe
	printf 'EXPORTS\nProcessPrng=advapi32.SystemFunction036\n' > $(WINDOWS)/prng.def
	x86_64-w64-mingw32-ld --shared --entry 0 -o $@ $(WINDOWS)/prng.def

$(WINDOWS)/.installed: constraints.txt $(WINDOWS)/python/bcryptprimitives.dll | $(BIN)/python
	$(INSTALL) --platform win_amd64 --python-version $(WINDOWS_PYTHON) --only-binary :all: --upgrade \
		--target $(WINDOWS)/python/Lib/site-packages $(WINDOWS_PACKAGES)
	@touch $@
