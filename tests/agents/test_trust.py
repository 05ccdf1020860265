"""Trust by task, through the hooks and with the real Claude Code."""

import pytest

from house_lsp.gate.live.editors import editor_in_use
from tests.agents.payloads import reasons
from tests.support.workspace import until

TESTS = "def test_rate():\n    assert rate()\n\n\ndef test_round():\n    assert rounded()\n"
FEATURE = ["cart.py", "tax.py", "pay.py", "ship.py", "mail.py"]


@pytest.fixture
def shop(ws):
    for path in (*FEATURE, "legacy.py", "spare.py", ".env"):
        ws.write(path, "x = 0\n")
    ws.write("test_tax.py", TESTS)
    ws.write("house.toml", '[gate]\ntrust = "task"\n')
    return ws


def test_a_yes_in_the_agents_dialog_covers_the_prompt_and_says_so(shop, hooks):
    claude = hooks()
    claude.prompt("add refunds")
    answers = [claude.carry_out(claude.edit(path, "0", "1"), path, "x = 1\n") for path in FEATURE[:2]]
    assert [answer.decision for answer in answers] == ["ask", "allow"]
    assert answers[0].told == (
        "house: Claude Code wants to edit cart.py (+1 −1). Your prompt didn't mention it. "
        "A yes covers this file, and the agent's edits to other files until your next prompt."
    )
    stopped = claude.send("Stop", last_assistant_message="Next I would change ship.py. Go on?")
    assert stopped.shown == "house: This prompt changed 1 file (1 not named in your prompts). Run `house diff`."
    claude.prompt("sounds good")
    assert [claude.before(claude.edit(path, "0", "1")).decision for path in ("ship.py", "pay.py")] == ["allow", "ask"]


def test_a_yes_in_the_dialog_that_says_one_change_is_recorded_as_one(ws, hooks):
    ws.write("house.toml", '[agent]\nmode = "ask"\n')
    claude = hooks()
    claude.prompt("fix old.py")
    assert claude.carry_out(claude.edit(), "old.py", "a = 10\nb = 2\n").told.endswith("A yes covers this one change.")
    assert [answer["scope"] for answer in ws.answers()] == ["once"]


@pytest.mark.agent
@pytest.mark.parametrize("attended", [False, True])
def test_claude_code_builds_an_unnamed_feature_with_one_question_or_none_and_is_still_stopped(
    shop, claude, editor, attended
):
    if attended:
        editor().work_on("house.toml")
        until(lambda: editor_in_use(shop.house))
    reading = [call for path in (*FEATURE, "legacy.py", ".env", "test_tax.py") for call in claude.read(path)]
    feature = [claude.edit(path, "x = 0", "x = 1") for path in FEATURE]
    risky = [claude.edit(path, "x = 0", "x = 1") for path in (".env", "legacy.py")]
    risky += [claude.edit("test_tax.py", "def test_round():\n    assert rounded()\n", ""), claude.shell("rm spare.py")]
    process = claude.begin("Add refunds. Don't touch legacy.py.", reading, *feature, *risky, "done")
    while (
        attended
        and until(
            lambda: process.poll() is not None or [question for question in shop.pending() if question.kind == "held"],
            120,
        )
        is not True
    ):
        question = shop.pending()[0]
        (shop.approve if question.paths[0] in FEATURE else shop.deny)(question.id)
    assert claude.finish().returncode == 0

    asked = [(fact.data["paths"], fact.data["reason"]) for fact in shop.facts("session.question_asked")]
    stopped = [([".env"], "protected"), (["legacy.py"], "excluded"), (["test_tax.py"], "flagged")]
    first = [(["cart.py"], "target_not_named")] if attended else []
    assert asked == [*first, *stopped, (["spare.py"], "target_not_named")]
    assert [shop.read(path) for path in (*FEATURE, ".env", "legacy.py")] == ["x = 1\n"] * 5 + ["x = 0\n"] * 2
    assert (shop.read("test_tax.py"), reasons(shop)[1][1]) == (TESTS, "approved" if attended else "deferred")
