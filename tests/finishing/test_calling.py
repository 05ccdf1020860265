"""The bell and `notify`, when a turn ends with a failed check. A question that waits is tried with a real agent."""

import json
import os
import pty
import subprocess
from pathlib import Path

from house_lsp.gate.live import alerts
from house_lsp.workspace.paths import user_config_path
from tests.finishing.test_sending_back import configure, rate
from tests.support.workspace import HOUSE, until


def set_notify(*words):
    settings = Path(user_config_path())
    settings.parent.mkdir(parents=True)
    settings.write_text(f"notify = {json.dumps(words)}\n")


def noting(home):
    """Have `notify` write its message to a file, and return a function that waits for it."""
    set_notify("sh", "-c", 'printf %s "$1" > part && mv part heard', "sh", "{message}")
    return lambda: until((home / "heard").exists) and (home / "heard").read_text()


def test_a_run_that_ends_with_a_failed_check_rings_its_terminal_and_runs_notify(shop, private_home):
    configure(shop, after=())
    heard, (ours, theirs) = noting(private_home), pty.openpty()
    argv = [HOUSE, "run", "change tax.py", "--root", shop.root, "--script", shop.script(rate(19, 20), "Done.")]
    shown = b""
    with subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs):
        os.close(theirs)
        while b"\x1b\\" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert heard() == "The run has ended, and the check tests failed in ws."
    assert f"\a\x1b]9;house: {heard()}\x1b\\".encode() in shown


def test_an_outside_agents_failed_check_runs_notify(shop, hooks, private_home):
    configure(shop, after=())
    heard, agent = noting(private_home), hooks()
    agent.prompt("change tax.py")
    agent.carry_out(agent.edit("tax.py", "19", "20"), "tax.py", "RATE = 20\n")
    agent.send("Stop")
    assert heard() == "Claude Code has stopped, and the check tests failed in ws."


def test_a_message_stays_text_for_the_program_and_in_the_terminal(private_home):
    heard, message = noting(private_home), "$(touch x); a\a\x1b]0;title"
    assert alerts.run_notify(message) == ""
    assert heard().startswith("$(touch x); a")
    assert not (private_home / "x").exists()
    assert alerts.terminal_signal(message) == f"\a\x1b]9;house: {heard()}\x1b\\"
    assert heard().isprintable()


def test_a_notify_that_cannot_start_is_named():
    set_notify("no-such-program")
    assert alerts.run_notify("hello").startswith("your `notify` program couldn't start")
