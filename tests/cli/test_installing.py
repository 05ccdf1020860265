"""Installing as users do. Four ways cover each pair of installer, source and Python. `INSTALLS=all` tries all eight."""

import itertools
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.support.workspace import CHECKOUT

pytestmark = pytest.mark.install

# As it was before any test's private home: an installer needs to know where its packages come from.
USERS_OWN = dict(os.environ)
BIN = Path(sys.executable).parent
PYTHONS = {"oldest": Path(sys.executable).resolve(), "newest": CHECKOUT / ".tools/python-newest/bin/python"}
PINS = CHECKOUT / "constraints.txt"
INSTALLERS = {
    "pipx": ([BIN / "pipx"], ["--backend", "pip", f"--pip-args=--no-compile --constraint {PINS}"]),
    "uv": ([BIN / "uv", "tool"], ["--constraints", PINS]),
}
WAYS = [("pipx", "wheel", "oldest"), ("pipx", "git", "newest"), ("uv", "wheel", "newest"), ("uv", "git", "oldest")]
if os.environ.get("INSTALLS") == "all":
    WAYS = list(itertools.product(INSTALLERS, ("wheel", "git"), PYTHONS))


def run(*argv, **options):
    done = subprocess.run(argv, capture_output=True, text=True, input="", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """It is built from the sdist, so that one is tried too."""
    folder = tmp_path_factory.mktemp("dist")
    argv = sys.executable, "-m", "build", "--installer", "uv", "--outdir", folder, CHECKOUT
    run(*argv, env=USERS_OWN | {"PATH": f"{BIN}{os.pathsep}{USERS_OWN['PATH']}"})
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize(("installer", "source", "python"), WAYS)
def test_it_installs_runs_and_leaves_nothing_behind(installer, source, python, wheel, tmp_path, require, private_home):
    require(PYTHONS[python].exists(), "the newest Python, which `make tools` installs")
    (project := tmp_path / "project").mkdir()
    places = {name: str(tmp_path / "bin") for name in ("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR")}
    places |= {name: str(tmp_path / name) for name in ("PIPX_HOME", "PIPX_MAN_DIR", "UV_TOOL_DIR")}
    program, options = INSTALLERS[installer]
    given = wheel if source == "wheel" else f"git+{CHECKOUT.as_uri()}"
    run(*program, "install", "--python", PYTHONS[python], *options, given, env=USERS_OWN | places, cwd=tmp_path)

    house = tmp_path / "bin/house"
    assert " verified" in run(house, "demo", cwd=project)
    assert "language server" in run(tmp_path / "bin/house-lsp", "--help")
    run(house, "init", "--agent", "claude", cwd=project)
    assert "Claude Code is behind the gate" in run(house, "doctor", cwd=project)

    run(house, "uninstall", "--state", "--yes", cwd=tmp_path)
    run(*program, "uninstall", "house-lsp", env=USERS_OWN | places)
    assert (os.listdir(project), house.exists(), (private_home / "state").exists()) == (["house.toml"], False, False)


def test_the_wheel_has_its_licence_and_claims_only_pythons_between_those_that_are_tried(wheel, require):
    with zipfile.ZipFile(wheel) as archive:
        assert any(name.endswith("licenses/LICENSE") for name in archive.namelist())
    require(PYTHONS["newest"].exists(), "the newest Python, which `make tools` installs")
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    claimed = [line.rpartition(" ")[2] for line in project["classifiers"] if "Python :: 3." in line]
    assert project["requires-python"] == f">={claimed[0]}"
    assert run(PYTHONS["newest"], "--version").startswith(f"Python {claimed[-1]}.")
