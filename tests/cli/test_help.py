"""Finding out what the commands are, from `house help` and from the shell."""

import os
import re
import subprocess
from pathlib import Path

from typer.main import get_command

from house_lsp.cli.app import app
from tests.support.workspace import CHECKOUT, HOUSE

COMMANDS = get_command(app).commands


def house(*arguments):
    return subprocess.run([HOUSE, *arguments], capture_output=True, text=True)


def test_help_lists_the_commands_or_explains_one():
    listed = house("help").stdout
    assert re.findall(r"(?m)^  ([a-z]+)  ", listed) == list(COMMANDS)
    explained = house("help", "undo").stdout
    assert explained == house("undo", "--help").stdout
    assert re.search(r"--dry-run +Say what would be undone", explained)
    assert "No such command 'undoo'. Did you mean 'undo'" in house("help", "undoo").stderr
    assert "See `house help undo`" in house("undo", "--nonsense").stderr


def test_no_help_shows_a_python_type_or_one_of_the_codes_own_words(capsys):
    for name in COMMANDS:
        app([name, "--help"], prog_name="house", standalone_mode=False)
    shown = capsys.readouterr().out
    assert shown.count("Usage: house") == len(COMMANDS)
    assert re.findall(r"(?i)<\w+>|\b(?:trial|lands?|landed|brought|threw|verdict|capability)\b", shown) == []


def test_the_page_on_commands_has_every_command_and_option():
    page = (CHECKOUT / "docs/commands.md").read_text(encoding="utf-8")
    assert [name for name in COMMANDS if not re.search(rf"`{name}\b", page)] == []
    options = [option for command in COMMANDS.values() for option in command.params if not option.hidden]
    assert {name for option in options for name in option.opts if name.startswith("--") and name not in page} == set()


def test_bash_completes_commands_and_options():
    script = """
        eval "$(house completion bash)"
        COMP_WORDS=(house re) COMP_CWORD=1; _house_completion house; echo "${COMPREPLY[@]}"
        COMP_WORDS=(house undo --dr) COMP_CWORD=2; _house_completion house; echo "${COMPREPLY[@]}"
    """
    environment = os.environ | {"PATH": f"{Path(HOUSE).parent}{os.pathsep}{os.environ['PATH']}"}
    completed = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True).stdout
    assert completed.splitlines() == ["review redo resume revoke", "--dry-run"]
    assert "no completion for csh" in house("completion", "csh").stderr
