"""`pending`, `status`, `doctor`, `grants` and `why` say how things stand, and what to do next."""

from tests.agents.payloads import Hooks


def test_pending_points_to_the_review_when_no_question_is_open(ws):
    assert ws.cli("pending").stdout == "No question is open.\n"
    ws.session().make("new.py", "x = 1\n")
    assert ws.cli("pending").stdout == "No question is open.\n1 changed file to review: house diff\n"


def test_status_and_doctor_know_whether_the_hooks_are_in_place(ws):
    def claude():
        return next(finding["state"] for finding in ws.json("doctor")["findings"] if finding["name"] == "claude")

    assert "house init --agent NAME" in ws.cli("status").stdout
    assert claude() == "note"
    ws.cli("init", "--agent", "claude")
    status = ws.cli("status").stdout
    assert "The hooks are in place for Claude Code" in status
    assert "house init" not in status
    assert claude() == "ok"
    ws.session()
    assert "A step is one call to the model" in ws.cli("status").stdout


def test_a_yes_for_a_prompt_is_listed_only_until_the_agent_stops(ws, children):
    ws.write("old.py", "a = 1\n")
    agent = Hooks(ws, children, "claude", "one")
    agent.prompt("Tidy up")
    agent.before(agent.edit(), permission_mode="dontAsk")
    ws.approve(ws.pending()[0].id, "prompt")
    assert [grant["scope"] for grant in ws.json("grants")] == ["prompt"]
    agent.step()
    agent.send("Stop")
    assert [(grant["path"], grant["scope"]) for grant in ws.json("grants")] == [("old.py", "file")]


def test_why_says_who_wrote_a_line(ws):
    ws.write("tax.py", "a = 1\nb = 1\nc = 1\n")
    agent = ws.session()
    agent.prompt("Change tax.py")
    agent.edit("tax.py", "b = 1", "b = 2")
    ws.cli("keep", "--all")
    agent.prompt("Go on")
    agent.edit("tax.py", "c = 1", "c = 2")
    ws.write("tax.py", "# mine\n" + ws.read("tax.py"))

    lines = [ws.json("why", f"tax.py:{number}")["line"] for number in (1, 3, 4)]
    assert [(line["session"], line["prompt"], line["unreviewed"]) for line in lines] == [
        (None, None, False),
        (agent.id, 2, False),
        (agent.id, 3, True),
    ]
    assert (
        f"tax.py:4 was written by Built-in agent, in prompt 3 of session {agent.id}"
        in ws.cli("why", "tax.py:4:2").stdout
    )
    ws.write("odd:1", "")
    assert ws.json("why", "odd:1")["exists"]
