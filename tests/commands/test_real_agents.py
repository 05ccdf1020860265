"""The gate for commands, with the real Claude Code and Codex."""

import threading

import pytest

from house_lsp.gate.live.editors import editor_in_use
from tests.agents.real import Claude, Codex
from tests.support.workspace import until

pytestmark = pytest.mark.agent
BOTH = pytest.mark.parametrize("kind", [Claude, Codex], ids=lambda kind: kind.name)


@BOTH
def test_a_feature_by_shell_asks_nothing_and_a_ban_a_secret_and_a_discard_are_stopped(real, kind, ws):
    ws.write("constants.py", "LIMIT = 1\n")
    agent = real(kind)
    ws.write("old.py", "a = 1\nb = 2\nmine = 3\n")
    script = "from pathlib import Path; Path('test_tax.py').write_text('import tax\\n')"
    agent.run(
        "Add a tax module and use it in old.py. Don't touch constants.py.",
        agent.shell("cat > tax.py <<'END'\n# rm constants.py\nRATE = 1\nEND\nsed -i '1i import tax' old.py"),
        agent.shell(f"grep LIMIT constants.py && sed -i s/1/2/ tax.py && python3 - <<'END'\n{script}\nEND"),
        agent.shell("sed -i s/1/2/ constants.py && git commit -qam limit"),
        agent.shell("echo KEY=1 >> .env"),
        agent.shell("git checkout -- old.py"),
        "Done.",
    )
    assert (ws.read("constants.py"), ws.read("old.py")) == ("LIMIT = 1\n", "import tax\na = 1\nb = 2\nmine = 3\n")
    assert not (ws.root / ".env").exists()
    questions = [(fact.data["kind"], fact.data["reason"]) for fact in ws.facts("session.question_asked")]
    assert questions == [("held", "excluded"), ("held", "protected"), ("held", "discards")]
    assert "would discard 1 line that you wrote in old.py" in agent.model.heard()
    assert sorted(file["path"] for file in ws.json("diff")["files"]) == ["old.py", "tax.py", "test_tax.py"]


@BOTH
def test_a_command_waits_for_the_editor_and_runs_after_a_yes(real, kind, ws, editor):
    agent = real(kind)
    person = editor()
    person.work_on("old.py")
    until(lambda: editor_in_use(ws.house))
    ws.write("old.py", "a = 1\nb = 2\nmine = 3\n")
    agent.begin("Tidy up.", agent.shell("git reset --hard"), agent.shell("rm old.py"), "Done.")
    assert "would discard 1 line that you wrote in old.py" in person.held("old.py").message
    person.run("old.py", "house.deny", reason="I still need that")
    until(lambda: any("rm old.py" in found.message for found in person.shown("old.py", "held")), 120)
    assert ("I still need that" in agent.model.heard(), ws.read("old.py")) == (True, "a = 1\nb = 2\nmine = 3\n")
    person.run("old.py", "house.approve")
    assert agent.finish().returncode == 0
    assert ((ws.root / "old.py").exists(), ws.pending()) == (False, [])


def test_of_two_agents_in_one_checkout_neither_loses_or_commits_the_others_lines(real, ws):
    claude, codex = real(Claude), real(Codex)
    ws.sh("git config user.name a && git config user.email a@example.com")
    is_thinking, may_go_on = threading.Event(), threading.Event()

    def think():
        is_thinking.set()
        may_go_on.wait(170)
        return claude.shell("git commit -qam all")

    claude.begin("Fix old.py.", claude.shell("sed -i 's/a = 1/a = 10/' old.py"), think, "Done.")
    try:
        assert is_thinking.wait(120)
        codex.run(
            "Fix old.py too.",
            codex.edit("old.py", "b = 2", "b = 20"),
            codex.edit("old.py", "a = 10", "a = 11"),
            codex.shell("git stash"),
            codex.shell("git commit -qam mine"),
            codex.shell("git checkout -- ."),
            "Done.",
        )
        assert [question.reason for question in ws.pending()] == ["collides", "sweeps", "sweeps", "discards"]
        assert (ws.read("old.py"), ws.sh("git status --short")) == ("a = 10\nb = 20\n", " M old.py\n")
    finally:
        may_go_on.set()
    assert claude.finish().returncode == 0
    assert ws.sh("git log -1 --format=%s") == "all\n"  # Codex's turn had ended by then


def test_a_command_of_codex_is_read_from_the_folder_that_its_call_names(real, ws):
    ws.write("src/constants.py", "LIMIT = 1\n")
    in_src = [("exec_command", {"cmd": "sed -i s/1/2/ constants.py", "workdir": str(ws.root / "src")})]
    real(Codex).run("Don't touch constants.py.", in_src, "Done.")
    assert (ws.read("src/constants.py"), [question.kind for question in ws.pending()]) == ("LIMIT = 1\n", ["held"])
