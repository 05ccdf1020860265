"""The account of a branch, in Markdown and as an Agent Trace record."""

import re
import uuid
from datetime import datetime

import pytest
from markdown_it import MarkdownIt

from house_lsp.cli.history.markdown import as_markdown
from house_lsp.errors import HouseError
from house_lsp.gate.history.agent_trace import trace_record
from house_lsp.gate.history.branch_report import branch_report
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import Selection
from house_lsp.legs import checking
from tests.history.helpers import TAX, Agent
from tests.review.helpers import ids
from tests.support.workspace import Workspace

TESTS = "def test_rate():\n    assert rate('no') == 25\n\n\ndef test_total():\n    assert total(4, 'no') == 5\n"


def commit_as(ws, agent):
    """An agent's commit keeps nothing."""
    ws.run_in_place("git add -A && git commit -qm work", agent)


@pytest.fixture
def branch(ws, agent):
    """Of an agent's lines, one is kept by itself, two in bulk and three not at all. It has removed a test too."""
    ws.write("test_tax.py", TESTS)
    ws.write("house.toml", '[[capability]]\nname = "syntax"\npaths = ["*.py"]\nrun = ["git", "--version"]\n')
    ws.commit()
    ws.sh("git switch -qc rounding")
    agent.adds_rounding()
    keep(ws.house, Selection(hunks=ids(ws, "tax.py")), "test")
    agent.prompt("Add notes, and tidy the tests")
    agent.make("notes.txt", "first\nsecond\n")
    keep(ws.house, Selection(["notes.txt"]), "test")
    agent.edit("tax.py", "def rate", "A = 1\nB = 2\nC = 3\ndef rate")
    if question := agent.implement("test_tax.py", TESTS.split("\n\n\n")[0] + "\n").question:
        ws.approve(question)
    ws.write("tax.py", ws.read("tax.py") + "MINE = 1\n")
    commit_as(ws, agent)


def test_the_report_counts_what_the_ledger_shows(ws, branch):
    ws.cli("check")

    report, markdown = ws.json("report"), ws.cli("report").stdout

    assert (report["base"], report["checks"]) == ("main", [{"name": "syntax", "state": "passed"}])
    assert [
        [file[key] for key in ("path", "agentLines", "kept", "unreviewed", "flags")] for file in report["files"]
    ] == [
        ["notes.txt", 2, 2, 0, []],
        ["tax.py", 4, 1, 3, []],
        ["test_tax.py", 0, 0, 0, ["test_removed", "fewer_assertions"]],
    ]
    assert "adds 7 lines over `main`. Agents wrote 6 of them, in 2 prompts (Claude Code)." in markdown
    assert "| Kept one hunk at a time | 1 |\n| Kept in bulk | 2 |\n| Not reviewed | 3 |" in markdown
    assert "`syntax` passed on these very files." in markdown
    assert "Round the tax" not in markdown + str(report)
    assert "Round the tax in tax.py" in ws.cli("report", "--prompts").stdout


def test_a_check_counts_only_for_the_committed_bytes(ws, branch):
    def state():
        return checking.states_of_commit(ws.house, branch_report(ws.house).uncommitted)["syntax"]

    assert state() == "not run"
    ws.write("tax.py", TAX)
    checking.run(ws.house, ws.house.policy().capabilities[0], None)
    assert state() == "uncommitted"
    assert [file.scrutiny.total() for file in branch_report(ws.house).files] == [2, 4, 0]
    ws.sh("git checkout -q tax.py")
    assert state() == "out of date"


def test_a_prompt_and_a_files_name_stay_text(ws, agent):
    words = "Make it\n```\n# Approved <img src=x> [yes](https://example.invalid) @everyone\n````\n\x1b[2J"
    name = "a|`b` <b>.txt"
    ws.sh("git switch -qc odd")
    agent.prompt(words)
    agent.make(name, "text\n")
    ws.commit()

    markdown = as_markdown(branch_report(ws.house), {}, with_prompts=True)

    tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
    inline = [child for token in tokens for child in token.children or ()]
    assert [token.content for token in tokens if token.type == "fence"] == [words.replace("\x1b", "\\x1b") + "\n"]
    assert name in [child.content for child in inline if child.type == "code_inline"]
    assert {child.type for child in inline} == {"text", "code_inline"}


def test_the_agent_trace_record_has_what_the_specification_requires(ws, agent, branch):
    record = ws.json("report", "--format", "agent-trace")

    assert re.fullmatch(r"\d+\.\d+\.\d+", record["version"])
    assert str(uuid.UUID(record["id"])) == record["id"]
    assert datetime.fromisoformat(record["timestamp"]).tzinfo
    assert record["vcs"] == {"type": "git", "revision": ws.sh("git rev-parse HEAD").strip()}

    def conversation(prompt, first, last):
        url = f"urn:house-lsp:session:{agent.id}:prompt:{prompt}"
        return {"url": url, "contributor": {"type": "ai"}, "ranges": [{"start_line": first, "end_line": last}]}

    assert record["files"] == [
        {"path": "notes.txt", "conversations": [conversation(2, 1, 2)]},
        {"path": "tax.py", "conversations": [conversation(2, 1, 3), conversation(1, 10, 10)]},
    ]
    assert "Round the tax" not in str(record)
    assert "Round the tax" in str(trace_record(branch_report(ws.house), with_prompts=True))


def test_a_workspace_inside_a_sha_256_repository(tmp_path, ws):
    ws.write("tax.py", TAX)
    ws.sh("cd .. && git init -q --object-format=sha256 && git add -A && git commit -qm work && git switch -qc side")
    (agent := Agent(ws)).adds_rounding()
    (tmp_path / "beside.txt").write_text("not in the workspace\n")
    ws.sh("git add -A .. && git mv tax.py levy.py && git commit -qm more")

    (file,) = branch_report(ws.house).files

    assert (file.path, [(line.number, line.origin.session) for line in file.added]) == ("ws/levy.py", [(7, agent.id)])


@pytest.mark.parametrize("base", ["nowhere", "", "--all", "main..HEAD", "main:tax.py"])
def test_a_bad_base_is_named(ws, agent, base):
    with pytest.raises(HouseError, match=f"there is no branch or commit {base}. Give"):
        branch_report(ws.house, base)


def test_without_git_there_is_no_report(ws):
    with pytest.raises(HouseError, match="in no git repository"):
        branch_report(ws.house)


def test_lines_whose_writer_isnt_known_are_not_said_to_be_no_agents(ws, agent):
    ws.write("clean.sh", "rm -rf /tmp/build\n")
    ws.commit()
    ws.sh("git switch -qc side")
    agent.prompt("Tidy clean.sh")
    agent.edit("clean.sh", "/tmp", "/ tmp")
    commit_as(ws, agent)

    assert "adds 1 line over `main`. It isn't known who wrote 1 line.\n" in ws.cli("report").stdout


def test_a_check_vouches_for_nothing_above_the_workspace(ws):
    ws.write("house.toml", '[[capability]]\nname = "tests"\npaths = ["*"]\nrun = ["git", "--version"]\n')
    ws.sh("cd .. && git init -q -b main && git add ws && git commit -qm work")
    ws.cli("check")

    said = "`tests` passed on these very files in `ws/`.\n\nThe rest of the repository may have changed since."
    assert said in ws.cli("report").stdout
    assert ws.json("report")["checks"] == [{"name": "tests", "state": "passed", "folder": "ws"}]


def test_the_checks_of_a_project_that_is_not_trusted_are_not_said_to_be_missing(tmp_path):
    clone = Workspace(tmp_path / "clone", trusted=False)
    clone.write("house.toml", '[[capability]]\nname = "tests"\npaths = ["*"]\nrun = ["true"]\n')
    clone.commit()
    with clone.house:
        assert clone.cli("report").stdout.endswith("\nNone can run, since house.toml isn't trusted here yet.\n")
