"""`house pause` stops the asking, and keeps the record."""

from tests.agents.payloads import Hooks
from tests.review.helpers import shown
from tests.support.workspace import Workspace


def test_while_paused_every_change_goes_through_and_can_be_undone(ws):
    for path in ("tax.txt", "gone.txt", ".env"):
        ws.write(path, "old\n")
    before, agent = ws.tree(), ws.session("Don't touch tax.txt")
    assert ws.json("pause") == {"paused": True}

    changes = [agent.edit("tax.txt", "old", "new"), agent.delete("gone.txt"), agent.edit(".env", "old", "new")]
    assert [agent.reasons(change) for change in changes] == [["paused"]] * 3
    assert agent.make("../outside.txt", "x").state == "refused"
    assert sorted(shown(ws)) == [".env", "gone.txt", "tax.txt"]
    assert ws.json("status")["paused"]
    for command in ("status", "pending", "doctor"):
        assert "The house is paused" in ws.cli(command).stdout

    assert ws.json("resume") == {"paused": False}
    assert agent.edit("tax.txt", "new", "newer").state == "held"
    assert "wasn't paused" in ws.cli("resume").stdout
    ws.cli("undo", "--all")
    assert ws.tree() == before


def test_while_paused_an_outside_agents_own_rules_decide_what_would_have_been_asked(ws, children):
    ws.write("old.py", "a = 1\n")
    agent = Hooks(ws, children, "claude", "one")
    agent.prompt("Tidy up")
    ws.cli("pause")

    assert agent.carry_out(agent.edit(), "old.py", "a = 10\n").decision is None
    assert agent.carry_out(agent.write("new.py", "x = 1\n"), "new.py", "x = 1\n").decision == "allow"
    agent.carry_out(agent.call("Bash", command="echo x > .env"), ".env", "x\n")
    assert ws.pending() == []
    assert sorted(shown(ws)) == [".env", "new.py", "old.py"]
    assert "The house is paused" in agent.send("Stop").shown


def test_an_agent_may_not_pause_the_house(ws, children):
    agent = Hooks(ws, children, "claude", "one")
    assert agent.before(agent.call("Bash", command="timeout 5 house pause")).decision == "deny"


def test_a_worktree_follows_the_main_checkouts_pause_until_it_is_resumed_itself(ws):
    ws.commit()
    ws.sh("git worktree add -q ../side")
    side = Workspace(ws.root.parent / "side")
    side.house.close()
    ws.cli("pause")
    assert side.json("status")["paused"]
    side.cli("resume")
    assert {"main": ws.json("status")["paused"], "side": side.json("status")["paused"]} == {"main": True, "side": False}
