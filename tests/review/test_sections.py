"""Undo in TOML and INI files, where a key belongs to the last heading above it."""

import pytest

from house_lsp.errors import ConflictError
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection

PROD, DEV = "[prod]\nx = 1\n", "\n[dev]\ny = 1\n"


def play(ws, path, before, written, saved):
    ws.write(path, before)
    agent = ws.session(f"change {path}")
    agent.implement(path, written)
    ws.write(path, saved)
    return agent


@pytest.mark.parametrize("path", ["a.toml", "setup.cfg", "app.ini", "web.service", ".pylintrc"])
def test_a_heading_does_not_go_from_over_the_persons_key(ws, path):
    agent = play(ws, path, PROD, PROD + DEV, f"{PROD}{DEV}debug = true\n")
    for selection in Selection(session=agent.id), Selection([path]):
        with pytest.raises(ConflictError):
            undo_selection(ws.house, selection, "test")


@pytest.mark.parametrize(
    ("before", "written", "saved"),
    [
        (f"{PROD}y = 1\n", PROD + DEV, f"{PROD}{DEV}debug = true\n"),
        (PROD, PROD + DEV, f"{PROD}{DEV}\n# mine\ndebug = true\n"),
        ("[[bin]]\na = 1\n", "[[bin]]\na = 1\n[[bin]]\na = 2\n", "[[bin]]\na = 1\n[[bin]]\na = 2\nb = 3\n"),
        (PROD + DEV, PROD, f"{PROD}debug = true\n"),
        (f"{PROD}{DEV}z = 2\n[end]\n", f"{PROD}{DEV}[end]\n", f"{PROD}[end]\n"),
    ],
    ids=["older key between", "comment between", "array of tables", "heading returns", "key returns with no heading"],
)
def test_an_undo_puts_no_key_in_another_section(ws, before, written, saved):
    agent = play(ws, "a.toml", before, written, saved)
    with pytest.raises(ConflictError):
        undo_selection(ws.house, Selection(session=agent.id), "test")


@pytest.mark.parametrize(
    ("before", "written", "mine"),
    [
        (PROD, PROD + DEV, "\n# mine\n[test]\nz = 1\n"),
        (PROD + DEV, PROD + DEV.replace("dev", "local"), "debug = true\n"),
        (f"{PROD}y = 1\n", PROD + DEV, "[test]\n"),
        (PROD, f"{PROD}y = 2\n", "debug = true\n"),
        (f"{PROD}y = 2\n", PROD, "[test]\nz = 1\n"),
    ],
    ids=["own section", "renamed", "older key goes back", "no heading goes", "key returns"],
)
def test_an_undo_that_leaves_each_key_in_its_section_goes_through(ws, before, written, mine):
    agent = play(ws, "a.toml", before, written, written + mine)
    undo_selection(ws.house, Selection(session=agent.id), "test")
    assert ws.read("a.toml").split() == (before + mine).split()


def test_a_heading_that_the_agent_has_renamed_since_does_not_go_from_over_the_persons_key(ws):
    agent = play(ws, "a.toml", PROD, PROD + DEV, f"{PROD}{DEV}debug = true\n")
    agent.edit("a.toml", "[dev]", "[local]")
    with pytest.raises(ConflictError):
        undo_selection(ws.house, Selection(["a.toml"]), "test")


def test_a_key_goes_back_together_with_the_old_name_of_its_section(ws):
    agent = play(ws, "a.toml", PROD, "[live]\nx = 1\n", "[live]\nx = 1\n[mine]\n")
    agent.edit("a.toml", "x = 1", "x = 2")
    undo_selection(ws.house, Selection(session=agent.id), "test")
    assert ws.read("a.toml") == f"{PROD}[mine]\n"


def test_a_line_in_brackets_is_no_heading_in_a_script(ws):
    agent = play(ws, "bin/deploy", "start\n", "start\n[ -f a ]\n", "start\n[ -f a ]\nmine\n")
    undo_selection(ws.house, Selection(session=agent.id), "test")
    assert ws.read("bin/deploy") == "start\nmine\n"
