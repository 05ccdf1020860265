import os

import pytest

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.live.editors import Editor
from house_lsp.gate.questions import answer
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.sessions import lifecycle as sessions
from tests.support.workspace import Workspace


@pytest.fixture(autouse=True)
def files(ws):
    for path in ("src/pay/tax.py", "src/pay/cart.py", "src/pay/deep/rates.py", "src/other.py", "top.py"):
        ws.write(path, "a = 1\n")


def reason(agent, path):
    return agent.reasons(agent.edit(path, "a = ", "a = 1 + "))[0]


@pytest.mark.parametrize("path", ["../outside.txt", "{outside}", "out/outside.txt", "link.txt"])
def test_a_path_outside_the_workspace_is_refused(ws, path):
    outside = ws.root.parent / "outside.txt"
    outside.write_text("mine")
    ws.sh("ln -s .. out && ln -s ../outside.txt link.txt")
    path = path.format(outside=outside)
    agent = ws.session(f"change {path}")
    assert agent.reasons(agent.implement(path, "theirs")) == ["outside"]
    assert agent.move("top.py", "../top.py").state == "refused"
    assert outside.read_text() == "mine"
    assert not ws.pending()


def test_the_houses_state_is_refused_even_inside_the_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("HOUSE_STATE_DIR", str(tmp_path / "home/state"))
    agent = Workspace(tmp_path / "home").session()
    assert agent.make("state/forged", "x").state == "refused"


@pytest.mark.parametrize("path", ["house.toml", ".ENV", ".git/hooks/pre-commit", ".claude/settings.json", "db/1.sql"])
def test_a_protected_path_is_asked_about_every_time(ws, path):
    ws.write("house.toml", config := '[gate]\nprotect = ["db/**"]\nallow = ["**"]\n')
    agent = ws.session(f"change {path}")
    for text in ("", "\n"):
        outcome = agent.implement(path, ("{}" if path.endswith("json") else config + "#") + text)
        assert agent.reasons(outcome) == ["protected"]
        ws.approve(outcome.question, "file")


def test_a_link_to_a_protected_file_is_protected(ws):
    ws.write(".env", "a = 1")
    ws.sh("ln -s .env settings.txt && touch rules.toml && ln -s rules.toml house.toml")
    agent = ws.session("change settings.txt and rules.toml")
    assert reason(agent, "settings.txt") == "protected"
    assert agent.reasons(agent.implement("rules.toml", "# x")) == ["protected"]


def test_unsaved_text_is_asked_about_and_a_yes_waits_for_it(ws):
    agent, editor = ws.session("fix tax.py"), Editor(ws.house)
    editor.set_unsaved(["src/pay/tax.py"])
    assert reason(agent, "src/pay/tax.py") == "unsaved"
    (question,) = ws.pending()
    with pytest.raises(HouseError, match="Save or discard"):
        ws.approve(question.id)
    assert ws.read("src/pay/tax.py") == "a = 1\n"
    editor.leave()
    assert ws.approve(question.id).outcome == "landed"


def test_every_request_of_the_session_names_and_no_other_words_do(ws):
    agent = ws.session("fix tax.py")
    agent.say("thanks")
    sessions.notice(ws.house, agent.id, "carry on with cart.py", "continued")
    ws.deny(agent.edit("top.py", "1", "2").question, "change other.py")
    assert reason(agent, "src/pay/tax.py") == "named"
    assert reason(agent, "src/pay/cart.py") == "target_not_named"
    assert reason(agent, "src/other.py") == "target_not_named"
    assert reason(ws.session(), "src/pay/tax.py") == "target_not_named"


def test_an_answer_to_the_agents_question_names_files_and_the_question_does_not(ws):
    agent = ws.session()
    answer.reply(ws.house, questions.ask_person(ws.house, agent.id, "cart.py?"), "test", "no, tax.py")
    assert [reason(agent, f"src/pay/{name}.py") for name in ("tax", "cart")] == ["named", "target_not_named"]


def test_an_ignored_file_does_not_make_a_name_ambiguous(ws):
    ws.write(".gitignore", "build/")
    ws.write("build/tax.py", "")
    assert reason(ws.session("fix tax.py"), "src/pay/tax.py") == "named"
    ws.write("old/tax.py", "")
    assert reason(ws.session("fix tax.py"), "src/pay/tax.py") == "target_not_named"


def test_a_symbol_names_only_a_file_that_defined_it_when_the_person_spoke(ws):
    ws.write("bill.py", "class Invoice:\n    a = 1\n")
    agent = ws.session("rename Invoice to Receipt")
    assert agent.reasons(agent.edit("bill.py", "Invoice", "Bill")) == ["named"]
    assert reason(agent, "bill.py") == "named"
    ws.approve(agent.edit("top.py", "a = 1", "class Receipt:\n    a = 1").question, "once")
    assert reason(agent, "top.py") == "target_not_named"


def test_naming_a_link_names_its_target_and_the_link_survives(ws):
    ws.sh("ln -s src/other.py alias.py")
    agent = ws.session("fix alias.py")
    assert [reason(agent, path) for path in ("src/other.py", "alias.py")] == ["named", "named"]
    assert os.readlink(ws.root / "alias.py") == "src/other.py"


def test_a_workspace_reached_through_a_link_is_the_same_house(ws):
    door = ws.root.parent / "door"
    door.symlink_to(ws.root)
    agent = Workspace(door).session(f"fix {door}/top.py")
    assert reason(agent, f"{door}/top.py") == "named"
    agent.make(f"{door}/new.py", "a = 1\n")
    assert reason(agent, f"{door}/new.py") == "brought"
    assert len(ws.facts("session.trial_landed")) == 3


def test_deleting_needs_the_files_own_name(ws):
    assert ws.session("tidy src/pay/ and *.py").delete("src/pay/tax.py").state == "held"
    assert ws.session("remove tax.py").delete("src/pay/tax.py").state == "landed"


def test_an_exclusion_holds_until_a_later_request_or_a_yes(ws):
    agent = ws.session("change everything in src/pay/ except tax.py and cart.py. Don't touch new.py")
    assert reason(agent, "src/pay/deep/rates.py") == "named"
    assert agent.reasons(agent.make("new.py", "")) == ["excluded"]
    assert [reason(agent, f"src/pay/{name}.py") for name in ("tax", "cart")] == ["excluded", "excluded"]
    ws.approve(ws.pending()[-1].id)
    agent.say("now tax.py too")
    assert [reason(agent, f"src/pay/{name}.py") for name in ("tax", "cart")] == ["named", "approved"]


def test_after_a_no_even_a_brought_file_is_asked_about(ws):
    agent = ws.session()
    agent.make("new.py", "a = 1\n")
    ws.deny(agent.delete("new.py").question)
    assert reason(agent, "new.py") == "excluded"


@pytest.mark.parametrize(
    ("scope", "covered"),
    [("once", []), (None, ["pay/tax"]), ("folder", ["pay/tax", "pay/cart", "pay/deep/rates"])],
)
def test_a_yes_covers_its_scope_in_its_session(ws, scope, covered):
    agent = ws.session()
    ws.approve(agent.edit("src/pay/tax.py", "1", "2").question, scope)
    names = ["pay/tax", "pay/cart", "pay/deep/rates", "other"]
    assert [name for name in names if reason(agent, f"src/{name}.py") == "approved"] == covered
    assert agent.delete("src/pay/tax.py").state == "held"
    assert reason(ws.session(), "src/pay/tax.py") == "target_not_named"


def test_a_yes_cannot_cover_the_root_folder(ws):
    outcome = ws.session().edit("top.py", "1", "2")
    with pytest.raises(UsageError, match="root"):
        ws.approve(outcome.question, "folder")
    assert ws.pending()


def test_policy_allows_edits_but_nothing_grave(ws):
    ws.write("house.toml", '[gate]\nallow = ["src/pay/**"]')
    agent = ws.session()
    assert [reason(agent, path) for path in ("src/pay/tax.py", "top.py")] == ["policy", "target_not_named"]
    assert agent.delete("src/pay/tax.py").state == "held"


def test_ask_mode_asks_about_what_the_table_allows(ws):
    agent = ws.session("fix tax.py", mode="ask")
    assert [reason(agent, path) for path in ("src/pay/tax.py", "top.py")] == ["mode_ask", "target_not_named"]


def test_a_move_is_judged_on_what_it_replaces_and_on_where_it_goes(ws):
    agent = ws.session("move tax.py")
    assert agent.reasons(agent.move("src/pay/tax.py", "top.py")) == ["named", "target_not_named"]
    assert agent.reasons(agent.move("src/pay/tax.py", ".env")) == ["named", "protected"]
    assert len(ws.pending()) == 2
    assert agent.move("src/pay/tax.py", "lib/levy.py").state == "landed"
