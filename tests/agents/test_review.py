"""The review, with the real agents."""

import pytest

from house_lsp.gate.live.editors import editor_in_use
from tests.agents.payloads import reasons
from tests.review.helpers import TEXT, by_hand, ids, shown
from tests.support.workspace import until

pytestmark = pytest.mark.agent


@pytest.mark.parametrize("resident", ["on", "off"])
def test_claude_code_builds_a_feature_unasked_and_the_review_shows_exactly_its_changes(claude, ws):
    paths = [f"shop/{name}.txt" for name in ("cart", "tax", "pay", "ship", "mail")]
    for path in paths:
        ws.write(path, TEXT)
    ws.commit()
    claude.house("mode", "review")
    by_hand(ws, paths[0], "line 04", "mine before")

    def meanwhile():
        by_hand(ws, paths[1], "line 06", "mine between")
        return claude.shell(f"sed -i s/'line 15'/fifteen/ {' '.join(paths[1:])}")

    edits = [call for path in paths[:3] for call in claude.edit(path, "line 05", "five")]
    commit = claude.shell("git -c user.name=agent -c user.email=agent@example.invalid commit -qam refunds")
    claude.run("add refunds", [call for path in paths for call in claude.read(path)], edits, meanwhile, commit, "done")
    by_hand(ws, paths[4], "line 16", "mine after")

    assert ({reason for _, reason in reasons(ws)}, ws.facts("session.question_asked")) == ({"deferred"}, [])
    assert "refunds" in ws.sh("git log -1")
    five, fifteen = ("line 05", "five"), ("line 15", "fifteen")
    assert shown(ws) == dict(zip(paths, [[five], [five, fifteen], [five, fifteen], [fifteen], [fifteen]], strict=True))

    assert ws.cli("undo", "--hunk", ids(ws, paths[1])[0]).returncode == ws.cli("keep", "--all").returncode == 0
    assert ws.read(paths[1]) == TEXT.replace("line 06", "mine between").replace(*fifteen)
    claude.headless = ("--continue", *claude.headless)
    claude.run("and the totals", claude.read(paths[1]), claude.edit(paths[1], "line 16", "sixteen"), "done")
    assert "The person undid your change to shop/tax.txt" in claude.model.heard()
    assert shown(ws) == shown(ws, prompts=[2]) == {paths[1]: [("line 16", "sixteen")]}


def test_an_undo_an_amendment_and_a_comment_each_reach_the_agent_once_and_are_no_request(agent, ws, editor, tmp_path):
    ws.write("other.py", "c = 3\n")
    ws.write("safe.py", "d = 4\n")
    ws.write("house.toml", '[agent]\nmode = "review"\n[gate]\nprotect = ["safe.py"]\n')
    (tmp_path / "mine").write_text("d = 44\n")
    person = editor()
    person.work_on("house.toml")
    until(lambda: editor_in_use(ws.house))

    def undo_then_go_on():
        assert ws.cli("undo", "--path", "old.py").returncode == 0
        return agent.shell("sed -i s/3/30/ other.py")

    def comment_as_it_stops():
        assert ws.cli("comment", "other.py:1", "spell it out, as old.py does").returncode == 0
        return "done"

    reading = agent.read("old.py") + agent.read("safe.py")
    edits = agent.edit("old.py", "a = 1", "a = 10"), undo_then_go_on, agent.edit("safe.py", "d = 4", "d = 5")
    agent.begin("tidy up", reading, *edits, comment_as_it_stops, "noted")
    (question,) = until(ws.pending, 120)
    assert ws.cli("approve", question.id, "--with", tmp_path / "mine").returncode == 0
    assert agent.finish().returncode == 0

    news = (
        "The person undid your change to old.py",
        "safe.py before approving it",
        "comments on other.py:1: spell it out",
    )
    heard = [[agent.model.heard(step).count(said) for said in news] for step in (2, 3, 4, 5)]
    assert heard == [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]]
    assert "+d = 44" not in agent.model.heard(5)  # safe.py is protected, so the house quotes none of it
    assert (ws.read("old.py"), ws.read("safe.py")) == ("a = 1\nb = 2\n", "d = 44\n")
    assert (reasons(ws)[:2], len(ws.facts("session.requested"))) == (
        [("old.py", "deferred"), ("other.py", "deferred")],
        1,
    )
