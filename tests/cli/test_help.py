"""Finding out what the commands are, from `house help` and from the shell."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from house_lsp.cli.arguments import CommandParser
from house_lsp.cli.commands import COMMANDS, load
from house_lsp.errors import UsageError
from tests.support.workspace import CHECKOUT, HOUSE


def parser(name):
    return CommandParser(name, load(name))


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


def test_no_help_shows_a_python_type_or_one_of_the_codes_own_words():
    shown = "".join(parser(name).format_help() for name in COMMANDS)
    assert shown.count("Usage: house") == len(COMMANDS)
    assert re.findall(r"(?i)<\w+>|\b(?:trial|lands?|landed|brought|threw|verdict|capability)\b", shown) == []


def test_the_page_on_commands_has_every_command_and_option():
    page = (CHECKOUT / "docs/commands.md").read_text(encoding="utf-8")
    assert [name for name in COMMANDS if not re.search(rf"`{name}\b", page)] == []
    flags = {flag for name in COMMANDS for flag in parser(name).options if flag in parser(name).format_help()}
    assert "--dry-run" in flags
    assert {flag for flag in flags if flag not in page} == set()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("diff a.py --stat b.py", {"paths": ["a.py", "b.py"], "stat": True}),
        ("diff --stat -- --all -x", {"paths": ["--all", "-x"], "everything": False}),
        ("deny q1 --reason -x", {"id": "q1", "reason": "-x"}),
        ("deny --reason=a=b --json q1", {"id": "q1", "reason": "a=b", "as_json": True}),
        ("approve --hunk 1 q1 --hunk=3", {"id": "q1", "hunk": [1, 3]}),
        ("comment a.py --json --json why", {"place": "a.py", "text": "why", "as_json": True}),
        ("run --no-wait", {"request": None, "wait": False}),
    ],
)
def test_options_may_stand_anywhere_and_values_may_look_like_options(line, expected):
    name, *words = line.split()
    values = parser(name).read(words)
    assert {key: values[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("undo --al", "unrecognized arguments: --al"),
        ("run --steps 0", "give 1 or more, and not 0"),
        ("run --steps many", "'many' is not a whole number"),
        ("run --wait --no-wait", "--wait or --no-wait was given 2 times"),
        ("comment a.py", "required: TEXT"),
        ("diff --session", "--session: expected one argument"),
    ],
)
def test_a_slip_is_refused_with_its_cause(line, message):
    name, *words = line.split()
    with pytest.raises(UsageError, match=message):
        parser(name).read(words)


def test_bash_completes_commands_and_options():
    script = """
        eval "$(house completion bash)"
        for COMP_LINE in "house resu" "house undo --dr"; do
            COMP_POINT=${#COMP_LINE}; _python_argcomplete house; echo ${COMPREPLY[@]}
        done
    """
    environment = os.environ | {"PATH": f"{Path(HOUSE).parent}{os.pathsep}{os.environ['PATH']}"}
    completed = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True).stdout
    assert completed.splitlines() == ["resume", "--dry-run"]
    assert "no completion for csh" in house("completion", "csh").stderr


def test_a_closed_stream_is_no_failure_and_its_lines_go_nowhere_else():
    def run(line):
        done = subprocess.run(["sh", "-c", f'"$0" {line}', HOUSE], capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    assert run("--version >&-") == (0, "")
    assert run("undoo 2>&-") == (2, "")


def test_a_command_imports_no_other_and_nothing_slow(ws):
    ws.session().make("new.txt", "text\n")
    listing = ws.cli("diff", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.split()[-1].removeprefix("house_lsp.") for line in listing.splitlines()}
    others = {f"cli.{place.partition(':')[0]}" for name, place in COMMANDS.items() if name != "diff"}
    slow = {"argcomplete", "dataclasses", "git", "inspect", "pathlib", "pydantic", "shutil", "subprocess"}
    assert "gate.review.replay" in imported
    assert imported & (others | slow) == set()
