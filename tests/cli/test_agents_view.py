"""What an agent's own shell is shown by `house`, and what the house tells it."""

import os
import subprocess
import sys

import pytest

from house_lsp.gate.commands import observe
from house_lsp.gate.foresight import clearance
from house_lsp.gate.questions import answer
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection
from house_lsp.gate.sessions.news import take_news
from house_lsp.gate.trials.agent_view import AgentsView
from house_lsp.ledger import facts
from house_lsp.legs import checking, ending
from tests.support.workspace import HOUSE

TOKEN = "ghp_" + "q7Zt" * 9
SECRETS = ("hunter2hunter2", "swordfish-42", TOKEN)


def leaked(text):
    return [secret for secret in SECRETS if secret in text]


@pytest.fixture
def agent(ws):
    ws.write(".gitignore", "secrets.yaml\n")
    ws.write(".env", "PASSWORD=hunter2hunter2\nDEBUG=0\n")
    ws.write("secrets.yaml", "db: swordfish-42\n")
    ws.write("app.txt", f"token = {TOKEN}\nretries = 1\n")
    ws.commit()
    return ws.session("edit app.txt")


@pytest.fixture
def denied(ws, agent):
    """A denied change to .env, beside changes to an ignored file and to one that holds a token."""
    agent.edit("app.txt", "retries = 1", "retries = 2")
    ws.run_in_place("echo 'more: 1' >> secrets.yaml", agent)
    question = agent.edit(".env", "DEBUG=0", "DEBUG=1").question
    ws.deny(question)
    return question


def test_an_agents_command_is_shown_no_secret_and_the_person_all(ws, agent, denied):
    commands = [f"show {denied}", f"show {denied} --json", "diff --all", "diff --all --json"]
    script = " && ".join(f"{HOUSE} {command}" for command in commands)

    observe.begin(ws.house, agent.id, "call", "make review", agent.mode)
    to_agent = ws.sh(f"({script}) </dev/null")
    observe.end(ws.house, agent.id, "call")
    to_person = ws.sh(f"({HOUSE} show {denied} && {HOUSE} diff --all) </dev/null")

    assert leaked(to_agent) == []
    assert "+retries = 2" in to_agent
    assert "only the person is shown its lines" in to_agent
    assert leaked(to_person) == list(SECRETS)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("running", "is_parent", "variables", "has_terminal", "expected"),
    [
        ("make review", True, {}, True, []),
        ("house show it", False, {}, True, []),
        ("", False, {"CLAUDECODE": "1"}, False, []),
        ("sleep 100", False, {"CLAUDECODE": "1"}, True, ["hunter2hunter2"]),
    ],
    ids=["the agent's child", "the command that a hook saw", "an agent elsewhere", "the person, while an agent works"],
)
def test_who_the_caller_is(ws, agent, running, is_parent, variables, has_terminal, expected):
    question = agent.edit(".env", "DEBUG=0", "DEBUG=1").question
    if running:
        observe.begin(ws.house, agent.id, "call", running, agent.mode, os.getpid() if is_parent else 0)
    controller, terminal = os.openpty()
    given = terminal if has_terminal else subprocess.DEVNULL

    done = ws.cli("show", question, input=None, stdin=given, env=os.environ | variables)

    os.close(controller), os.close(terminal)
    assert (done.returncode, leaked(done.stdout)) == (0, expected)


def test_the_notice_of_an_amendment_or_an_undo_holds_no_secret(ws, agent):
    question = agent.edit(".env", "DEBUG=0", "DEBUG=1").question
    answer.approve(ws.house, question, "test", bodies={".env": b"PASSWORD=hunter2hunter2\nDEBUG=2\n"})
    agent.edit("app.txt", "retries = 1\n", "retries = 1\n\n\nwait = 1\n")
    last = agent.edit("app.txt", "retries = 1", "retries = 2")
    undo_selection(ws.house, Selection(trial=last.trial), "test")

    news = "\n".join(take_news(ws.house, agent.id))

    assert leaked(news) == []
    assert ".env before approving it" in news
    assert "-retries = 2" in news


@pytest.mark.parametrize("table", ["[[check]]", '[[capability]]\nname = "all"'])
def test_what_a_check_prints_reaches_the_agent_without_secrets(ws, agent, table):
    script = "echo it failed: $(cut -d= -f2 .env) $(cat secrets.yaml app.txt); exit 1"
    ws.write("house.toml", f'{table}\npaths = ["*.txt"]\nrun = ["sh", "-c", "sh check.sh"]\n')
    ws.write("check.sh", script)

    outcome = agent.edit("app.txt", "retries = 1", "retries = 2")
    checking.run_those_due(ws.house, agent.id)
    told = outcome.message + ending.half_done(ws.house, agent.id)

    assert "it failed" in told
    assert leaked(told) == []


def test_an_agents_log_quotes_no_file(ws, agent):
    ws.forge(agent.id, facts.TOOL_RETURNED, {"call": "1", "tool": "run", "text": "PASSWORD=hunter2hunter2"})
    as_agent = os.environ | {"HOUSE_AGENT": "1"}

    assert leaked(ws.cli("log", "--json", env=as_agent).stdout) == []
    assert leaked(ws.cli("log").stdout) == ["hunter2hunter2"]


def test_a_command_that_writes_to_a_private_file_is_quoted_only_to_the_person(ws, agent):
    command = "echo OTHER=swordfish-42 >> .env"
    hazards = clearance.hazards_of(ws.house, agent.id, command, ws.house.root)
    held = clearance.question_before(ws.house, agent.id, command, hazards)
    ws.run_in_place(f"true && {command}", agent)
    (observed,) = (question for question in ws.pending() if question.trial)
    looks = [["pending"], ["log"], ["show", held.id], ["show", observed.id]]

    for look in (*looks, *([*look, "--json"] for look in looks)):
        to_agent = ws.cli(*look, env=os.environ | {"HOUSE_AGENT": "1", "COLUMNS": "400"}).stdout
        assert ".env" in to_agent
        assert leaked(to_agent) == [], look
    assert "swordfish-42" in ws.cli("show", held.id).stdout


def test_no_part_of_a_token_is_stored_where_a_long_command_is_cut_short(ws, agent):
    command = f"echo {'x' * 45} TOKEN={TOKEN} >> .env"
    hazards = clearance.hazards_of(ws.house, agent.id, command, ws.house.root)
    clearance.question_before(ws.house, agent.id, command, hazards)
    ws.run_in_place(f"true; {command}", agent)

    assert len(ws.pending()) == 2
    assert "ghp_" not in ws.cli("log", "--json").stdout


def test_a_private_value_that_a_check_has_shortened_is_withheld_too(ws, agent):
    ws.write(".env", "KEY=Ab3dEf6hIj9kLm2nOp5qRs8tUv1wXy4z\nHOST=db.localhost\n")
    printed = "assert 'Ab3dEf6hIj9k...qRs8tUv1wXy4z' == 'expected…'; collecting... localhost"

    assert AgentsView(ws.house).output(printed) == (
        "assert '[withheld from agents]...[withheld from agents]' == 'expected…'; collecting... localhost"
    )
