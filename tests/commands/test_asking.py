"""The ways in which the question before a command reaches the person."""

import pytest

from house_lsp.agents.outside.dialects.common import command_of
from house_lsp.gate.commands.shell import Shell
from house_lsp.gate.questions import answer
from tests.agents.payloads import Hooks
from tests.commands.conftest import BAN

SED = "sed -i s/1/2/ src/constants.py src/util.py"


@pytest.fixture
def hooks(ws, start, children):
    def begun(name):
        agent = Hooks(ws, children, name, "one")
        agent.prompt(BAN)
        return agent

    return begun


def test_in_the_agents_dialog_running_the_command_is_the_yes_and_its_changes_are_not_asked_about(ws, hooks):
    claude = hooks("claude")
    call = claude.call("Bash", command=SED)
    reply = claude.before(call)
    assert (reply.decision, reply.told) == (
        "ask",
        f"house: Claude Code wants to run `{SED}`, which would change src/constants.py. "
        'Your prompt said "Don\'t touch constants.py". A yes covers this one command.',
    )
    ws.sh(SED)
    assert claude.after(call) == {}
    assert (ws.pending(), [answer["by"] for answer in ws.answers()]) == ([], ["claude"])
    assert claude.before(claude.call("Bash", command=SED)).decision == "ask"
    claude.step()
    assert (ws.pending(), len(ws.answers())) == ([], 1)


def test_with_nobody_to_ask_the_command_is_turned_down_and_a_later_yes_lets_it_run_once(ws, hooks):
    codex = hooks("codex")
    reply = codex.before(codex.call("Bash", command=SED))
    assert (reply.decision, "That file is off limits" in reply.told) == ("deny", True)
    (question,) = ws.pending()
    assert (question.kind, question.reason, question.paths) == ("held", "excluded", ["src/constants.py"])
    assert answer.split_for_answering_all(ws.house, yes=True) == ([], [question])
    ws.approve(question.id)
    assert [codex.before(codex.call("Bash", command=SED)).decision for _ in range(2)] == [None, "deny"]


def test_the_terminal_gets_one_line_for_a_command_and_one_as_the_turn_ends(ws, hooks):
    claude = hooks("claude")
    told = []
    for script in ("sed -i s/1/2/ src/constants.py app.py", "sed -i s/1/2/ src/util.py"):
        claude.before(call := claude.call("Bash", command="./script"))
        ws.sh(script)
        reply = claude.after(call)
        assert len(reply.shown.splitlines()) == 1
        told.append(reply.told + claude.step().told)
    assert ["Off limits to you: src/constants.py" in words for words in told] == [True, False]
    summary = claude.send("Stop").shown.splitlines()
    ids = ", ".join(question.id for question in ws.pending())
    assert [line for line in summary if "src/" in line] == [
        f"house: commands have left 2 questions about src/constants.py, src/util.py: {ids}. Run `house review`."
    ]
    assert claude.prompt("Go on") == {}


@pytest.mark.parametrize("unconfined", [True, False])
def test_the_built_in_agent_with_no_sandbox_is_asked_once_and_a_yes_is_for_that_loss_alone(ws, start, unconfined):
    agent, shell = start(), Shell(ws.house, unconfined, pytest.fail)
    shell.confined = False
    ws.write("app.py", "mine = 1\n")
    question = shell.question_before(agent.id, "git checkout -- .")
    assert (question.reason, question.is_open) == ("discards", True)
    ws.approve(question.id)
    ws.write("src/util.py", "mine = 2\n")
    wider = shell.question_before(agent.id, "git checkout -- .")
    assert (wider.paths, wider.is_open) == (["app.py", "src/util.py"], True)
    ws.approve(wider.id)
    shell.run(agent.id, "git checkout -- .", "auto", shell.question_before(agent.id, "git checkout -- ."))
    assert (ws.sh("git status --short"), ws.pending()) == ("", [])


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        ("bash", {"command": "ls", "workdir": "src"}, ("ls", "src", True)),
        ("run_shell_command", {"command": "ls", "dir_path": "src"}, ("ls", "src", True)),
        ("PowerShell", {"command": "ls"}, ("ls", "", False)),
        ("mcp__files__rm", {}, ("mcp__files__rm", "", False)),
    ],
)
def test_a_call_says_where_its_command_starts_and_whether_it_is_bash(tool, given, expected):
    assert command_of({"tool_name": tool, "tool_input": given}) == expected


def test_the_terminal_shows_the_whole_of_a_command_that_its_question_cuts_short(ws, start):
    shell, command = Shell(ws.house, True, pytest.fail), f"echo {'x' * 80} > .env && make deploy"
    shell.confined = False
    assert command in ws.cli("show", shell.question_before(start().id, command).id).stdout
