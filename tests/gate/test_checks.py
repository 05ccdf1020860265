import hashlib
import json
import sys

import pytest

from house_lsp.errors import CallError

BROKEN = "x = (\n"


def test_a_broken_change_is_rejected_before_anyone_is_asked(ws):
    ws.write("old.py", "x = 1\n")
    outcome = ws.session().edit("old.py", "1", "(")
    assert (outcome.state, outcome.source) == ("rejected", None)
    assert not ws.pending()


def test_a_rejected_body_is_repaired_without_a_question(ws):
    agent = ws.session()
    source = agent.make("new.py", BROKEN).source
    assert source == (agent.id, ws.facts("session.trial_run_recorded")[0].seq, hashlib.sha256(b"x = (\n").hexdigest())
    again = agent.edit("new.py", "(", "[", source).source
    assert agent.reasons(agent.edit("new.py", "[", "1", again)) == ["repair"]
    assert ws.read("new.py") == "x = 1\n"
    assert agent.reasons(agent.edit("new.py", "1", "2")) == ["brought"]


def test_a_repair_never_gains_standing(ws):
    ws.write("old.py", "y = 1\n")
    agent = ws.session()
    again = agent.edit("old.py", "(", "[", agent.implement("old.py", BROKEN).source).source
    assert agent.reasons(agent.edit("old.py", "[", "1", again)) == ["target_not_named"]


def test_a_repair_of_another_sessions_proposal_is_asked_about_unless_another_line_allows_it(ws):
    source = ws.session().make("new.py", BROKEN).source
    assert ws.session().edit("new.py", "(", "1", source).state == "held"
    assert ws.session("write new.py").edit("new.py", "(", "1", source).state == "landed"


def test_a_source_that_does_not_bind_is_a_tool_error_and_no_question(ws):
    agent = ws.session()
    source = agent.make("new.py", BROKEN).source
    landed = ws.house.views.trial(agent.make("fine.py", "x = (1)\n").trial)
    for path, wrong in [
        ("other.py", source),
        ("new.py", source._replace(sha256="0" * 64)),
        ("new.py", source._replace(seq=10**30)),
        ("fine.py", source._replace(seq=landed.seq, sha256=landed.changes[0].after.digest)),
    ]:
        with pytest.raises(CallError):
            agent.edit(path, "(", "1", wrong)
    ws.write("new.py", "mine = 1\n")
    with pytest.raises(CallError, match="changed since"):
        agent.edit("new.py", "(", "1", source)
    assert not ws.pending()


def test_repairs_go_at_most_sixteen_deep(ws):
    agent = ws.session()
    source = agent.make("new.py", BROKEN).source
    for _ in range(16):
        source = agent.edit("new.py", "x", "x ", source).source
    with pytest.raises(CallError, match="16 repairs deep"):
        agent.edit("new.py", "(", "1", source)


@pytest.fixture(params=["held", "in place"])
def either_way(request, monkeypatch):
    if request.param == "held":
        request.getfixturevalue("sandbox")
    else:
        monkeypatch.setenv("HOUSE_SANDBOX", "off")


def declare(ws, *argv):
    ws.write("house.toml", f'[[check]]\npaths = ["*.txt"]\nrun = {json.dumps(argv)}')


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("path", ["a/b/new.txt", "-x; touch hacked.txt"])
def test_a_check_sees_the_trial_among_the_other_files_and_leaves_nothing(ws, path):
    ws.write("a/banned", "TODO")
    found = "open('a/banned').read() in open(sys.argv[1]).read()"
    code = f"import sys; open('litter', 'w'); sys.exit('found it' if {found} else 0)"
    declare(ws, sys.executable, "-c", code, "{file}")
    agent, before = ws.session(), ws.tree()
    outcome = agent.make(path, "TODO")
    assert "found it" in outcome.message
    assert ws.tree() == before
    assert agent.edit(path, "TODO", "done", outcome.source).state == "landed"
    assert agent.make("unchecked.md", "TODO").state == "landed"


@pytest.mark.usefixtures("either_way")
def test_a_check_sees_that_a_moved_file_has_gone(ws):
    ws.write("a/old.md", "x")
    declare(ws, "sh", "-c", "test ! -e a/old.md -a -e new.txt")
    assert ws.session("move old.md").move("a/old.md", "new.txt").state == "landed"


@pytest.mark.usefixtures("either_way")
def test_a_check_that_cannot_start_rejects_and_says_so(ws):
    declare(ws, "no-such-linter")
    assert "no-such-linter" in ws.session().make("a.txt", "x").message
    assert not (ws.root / "a.txt").exists()
