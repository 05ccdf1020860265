"""The line that agents give to PowerShell on Windows, in each PowerShell that is on PATH."""

import shutil
import subprocess
import sys

import pytest

from house_lsp.platform.shells import powershell_line

pytestmark = pytest.mark.parametrize("shell", [name for name in ("pwsh", "powershell") if shutil.which(name)])


def run(shell, words, status=2):
    line = powershell_line(words, "house: it's blocked", status)
    argv = [shell, "-NoProfile", "-NonInteractive", "-Command", line]
    finished = subprocess.run(argv, input="税\n".encode(), capture_output=True)
    return finished.returncode, finished.stdout.strip(), finished.stderr.strip()


def test_the_payload_goes_in_and_the_answer_comes_out(shell, tmp_path):
    script = tmp_path / "O’Neil's $HOME; `x`.py"
    script.write_text("import sys; print(sys.stdin.buffer.read().hex(), sys.argv[1]); print('note', file=sys.stderr)")
    assert run(shell, [sys.executable, "-P", str(script), "hook"]) == (0, b"e7a88e0a hook", b"note")


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["C:/gone/house.exe", "hook"], 2),
        ([sys.executable, "-c", "exit(1)"], 2),
        ([sys.executable, "-c", "exit(2)"], 1),
    ],
)
def test_any_failure_gives_the_status_that_was_asked_for(shell, words, status):
    assert run(shell, words, status) == (status, b"", b"house: it's blocked")
