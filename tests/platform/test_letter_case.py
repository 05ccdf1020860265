"""On a disk that takes `Tax.py` and `tax.py` for one file."""

import os

import pytest

from house_lsp.errors import CallError, HouseError
from house_lsp.gate.house import House
from house_lsp.gate.review import keep, unreviewed
from house_lsp.gate.review.selection import EVERYTHING
from house_lsp.gate.review.undoing import undo
from house_lsp.gate.trials import drafts
from house_lsp.rules.change import Change, Version
from tests.agents.payloads import Hooks
from tests.platform.helpers import by_command, listing

TAX = {"shop/tax.py": "RATE = 1\n"}


@pytest.fixture
def ws(caseless):
    return caseless


@pytest.mark.parametrize("spelling", ["shop/Tax.py", "SHOP/tax.py", "Shop/TAX.PY"])
def test_other_letters_lead_to_the_file_that_is_there_and_it_is_asked_about(ws, spelling):
    session = ws.session()
    with pytest.raises(CallError, match="already exists"):
        session.make(spelling, "RATE = 2\n")
    outcome = session.implement(spelling, "RATE = 2\n")
    assert [question.paths for question in ws.pending()] == [["shop/tax.py"]]
    assert listing(ws) == TAX
    ws.approve(outcome.question)
    assert listing(ws) == {"shop/tax.py": "RATE = 2\n"}


def test_a_new_file_goes_into_the_folder_that_is_there_and_stays_the_sessions_own(ws):
    session = ws.session()
    session.make("SHOP/Cart.py", "a = 1\n")
    assert session.edit("shop/cart.py", "1", "2").state == "landed"
    assert listing(ws) == TAX | {"shop/Cart.py": "a = 2\n"}


@pytest.mark.parametrize("is_there", [True, False])
def test_a_no_holds_for_every_spelling(ws, is_there):
    session = ws.session("work in shop/")
    ws.deny(session.delete("shop/tax.py").question)
    if not is_there:
        os.unlink(ws.root / "shop/tax.py")
    outcome = session.implement("Shop/Tax.py", "RATE = 2\n")
    assert session.reasons(outcome) == ["excluded"]


@pytest.mark.parametrize("is_there", [True, False])
def test_an_exclusion_and_a_protected_path_hold_for_every_spelling(ws, is_there):
    ws.write("house.toml", '[gate]\nprotect = ["shop/keys.py"]\n')
    ws.write("shop/keys.py", "KEY = 1\n")
    for name in () if is_there else ("tax.py", "keys.py"):
        os.unlink(ws.root / "shop" / name)
    session = ws.session("Fix shop/. Don't touch tax.py.")
    outcomes = [session.implement(path, "a = 2\n") for path in ("shop/Tax.py", "SHOP/Keys.py", "House.TOML")]
    assert [session.reasons(outcome) for outcome in outcomes[:2]] == [["excluded"], ["protected"]]
    assert "landed" not in [outcome.state for outcome in outcomes]


def test_a_hook_knows_the_workspace_and_the_file_in_any_letters(ws, children):
    ws.write("house.toml", "")
    hooks = Hooks(ws, children, "claude", "one")
    hooks.common["cwd"] = shouted = str(ws.root.with_name("WORK"))
    hooks.prompt("tidy up")
    answer = hooks.before(hooks.call("Write", file_path=os.path.join(shouted, "shop", "Tax.py"), content="x = 1\n"))
    assert answer.decision == "ask"
    assert [question.paths for question in ws.pending()] == [["shop/tax.py"]]
    with House(shouted) as house:
        assert house.state == ws.house.state


def test_a_move_that_changes_only_case_is_shown_undone_redone_and_kept(ws):
    outcome = ws.session("rename shop/tax.py").move("shop/tax.py", "shop/Tax.py")
    if outcome.question:
        ws.approve(outcome.question)
    renamed = {"shop/Tax.py": "RATE = 1\n"}
    assert listing(ws) == renamed
    assert [(file.path, file.moved_from) for file in unreviewed.files(ws.house)] == [("shop/Tax.py", "shop/tax.py")]
    undo.undo_selection(ws.house, EVERYTHING, "test")
    assert listing(ws) == TAX
    undo.redo(ws.house, "test")
    assert listing(ws) == renamed
    keep.keep(ws.house, EVERYTHING, "test")
    assert (listing(ws), unreviewed.files(ws.house)) == (renamed, [])


@pytest.mark.parametrize(("old", "new"), [("shop/tax.py", "shop/Tax.py"), ("shop", "Shop")])
@pytest.mark.parametrize("answer", ["keep", "revert", "undo"])
def test_a_commands_rename_that_changes_only_case_is_kept_or_taken_back(ws, old, new, answer):
    ws.write("shop/__pycache__/tax.pyc", "built")
    before = listing(ws)
    # In two steps, since Wine makes nothing of it in one.
    by_command(ws, lambda: (ws.root / old).rename(ws.root / "aside").rename(ws.root / new))
    renamed = listing(ws)
    assert renamed == {path.replace(old, new, 1): text for path, text in before.items()} != before
    (question,) = ws.pending()
    (ws.deny if answer == "revert" else ws.approve)(question.id)
    if answer == "undo":
        undo.undo_trial(ws.house, question.trial, "test")
    assert listing(ws) == (renamed if answer == "keep" else before)


def test_a_command_that_replaces_a_file_under_other_letters_has_made_no_new_file(ws):
    by_command(ws, lambda: (os.unlink(ws.root / "shop/tax.py"), ws.write("shop/Tax.py", "all = 'new'\n")))
    (question,) = ws.pending()
    ws.deny(question.id)
    assert listing(ws) == TAX


def test_a_file_whose_deletion_is_in_question_is_not_new_under_other_letters(ws):
    session = by_command(ws, lambda: os.unlink(ws.root / "shop/tax.py"))
    assert session.make("shop/Tax.py", "RATE = 2\n").state == "held"


def test_an_undo_never_writes_over_a_file_that_has_other_letters(ws):
    deleted = ws.session().delete("shop/tax.py")
    ws.approve(deleted.question)
    ws.write("shop/Tax.py", "mine\n")
    with pytest.raises(HouseError):
        undo.undo_trial(ws.house, deleted.trial, "test")
    assert listing(ws) == {"shop/Tax.py": "mine\n"}


def test_a_yes_never_writes_over_a_file_that_has_come_under_other_letters(ws):
    held = ws.session("Don't touch cart.py").make("cart.py", "a = 1\n")
    ws.write("Cart.py", "mine\n")
    with pytest.raises(HouseError):
        ws.approve(held.question)
    assert listing(ws) == TAX | {"Cart.py": "mine\n"}


def test_two_new_files_that_would_be_one_are_refused(ws):
    body = Version(ws.house.contents.put(b"a = 1\n"), ws.house.disk.version("shop/tax.py").mode)
    outcome = ws.session().propose(drafts.of_command("x", [Change("a.py", None, body), Change("A.py", None, body)]))
    assert "a.py and A.py are one file on this disk" in outcome.message
    assert listing(ws) == TAX
