import os
import subprocess
import sys

import pytest

from tests.support.workspace import CHECKOUT

# As it was before any test's private home: pip needs to know where its packages come from.
USERS_OWN = dict(os.environ)


@pytest.mark.install
def test_the_demo_runs_when_installed_from_a_wheel_and_from_a_git_url(tmp_path):
    def run(*argv, env=USERS_OWN):
        done = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(sys.executable, "-m", "build", "--wheel", "--outdir", "dist", CHECKOUT)
    run(sys.executable, "-m", "venv", "venv")
    for source in (next(tmp_path.glob("dist/*.whl")), f"git+{CHECKOUT.as_uri()}"):
        run("venv/bin/pip", "install", "--no-compile", "--constraint", CHECKOUT / "constraints.txt", source)
        assert " verified" in run("venv/bin/house", "demo", env=os.environ)
        assert "language server" in run("venv/bin/house-lsp", "--help")
        run("venv/bin/pip", "uninstall", "--yes", "house-lsp")
