"""What people are told was checked, when an agent has answered."""

import pytest

from tests.agents.payloads import Hooks
from tests.support.workspace import call

CAPABILITY = '[[capability]]\nname = "billing"\npaths = ["{}"]\nrun = ["sh", "-c", "{}"]\n'


def run(ws, *steps):
    script = ws.script(call("make", path="a.py", content="x = 1\n"), *steps, "done")
    return ws.cli("run", "add a module", "--unconfined", "--script", script).stderr


def verdicts(ws):
    results = [line.partition(" result ")[2] for line in ws.cli("log").stdout.splitlines() if " result " in line]
    return [result.partition(". The agent ran")[0].strip() for result in results]


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("", "no checks ran, as none are configured"),
        (CAPABILITY.format("b.py", "true"), "no checks ran, as none covers what changed"),
        (CAPABILITY.format("a.py", "true"), "verified by billing"),
    ],
)
def test_only_a_check_that_ran_and_passed_reads_as_verified(ws, config, words):
    ws.write("house.toml", config)
    told = run(ws)
    assert (words in told, "verified" in told, verdicts(ws)) == (True, "verified" in words, [words])
    assert ws.json("status")["sessions"][0]["verified"] is True


def test_the_built_in_agents_own_failing_tests_are_no_pass(ws):
    ws.write("house.toml", CAPABILITY.format("a.py", "true"))
    assert "the agent's last test run failed: make test" in run(ws, call("run", command="make test"))
    assert ws.json("status")["sessions"][0]["verified"] is True


def test_an_outside_agents_failing_tests_are_no_pass_until_they_run_again(ws, children):
    agent = Hooks(ws, children, "claude", "one")
    agent.prompt("add a module")
    agent.carry_out(agent.write("a.py", "x = 1\n"), "a.py", "x = 1\n")
    for commands in ({"cd . && pytest -q": "Failure", "grep pytest x": ""}, {"pytest": "", "cat test": "Failure"}):
        for command, ending in commands.items():
            agent.before(ran := agent.call("Bash", command=command))
            agent.send(f"PostToolUse{ending}", **ran)
        agent.send("Stop")
    failed = "not verified: the agent's last test run failed: cd . && pytest -q"
    assert verdicts(ws) == [failed, "no checks ran, as none are configured"]


def test_the_command_that_is_named_shows_a_failed_capabilitys_whole_output(ws, children):
    ws.write("house.toml", CAPABILITY.format("a.py", "echo first of many; seq 500; exit 1"))
    agent = Hooks(ws, children, "claude", "one")
    agent.carry_out(agent.write("a.py", "x = 1\n"), "a.py", "x = 1\n")
    shown = agent.send("Stop").shown
    (ws.root / "a.py").unlink()
    for told in (shown, run(ws)):
        named = told[told.index("`house log") :].split("`")[1]
        assert "first of many\n1\n2\n" in ws.cli(*named.split()[1:]).stdout
