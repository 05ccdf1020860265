"""`house status`."""

from datetime import datetime
from typing import Any

from house_lsp.cli.context import Json, Root, emit, open_house, out, say, styled
from house_lsp.cli.printing import LEGS_AND_STEPS, colour, progress, table
from house_lsp.cli.worktrees import pointers_to_other_worktrees
from house_lsp.gate import modes
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.review import tally
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.trust import project
from house_lsp.legs import checking
from house_lsp.rules.text import clip, counted, listed, one_line

_MOST_SESSIONS = 15


def status(root: Root = None, as_json: Json = False) -> None:
    """List the agents' sessions, and say what waits for you."""
    with open_house(root) as house:
        questions.close_outdated(house)
        report = sessions.status(house, -1 if as_json else _MOST_SESSIONS)
        report["unreviewed"] = tally.waiting_files(house)
        report["paused"] = modes.is_paused(house)
        waits_for_trust = project.waits_for_trust(house)
        checks = checking.all_now(house)
        report["checks"] = [{"name": check.name, "state": check.state} for check in checks]
        report["configError"] = checking.config_error(house)
        is_quiet = not (as_json or report["questions"] or report["unreviewed"])
        pointers = pointers_to_other_worktrees(house) if is_quiet else []
    if as_json:
        emit(report)
        return
    if report["sessions"]:
        headings = "session", "state", "progress", "agent", "when", "branch", "request"
        table(out, headings, list(map(_session_row, report["sessions"])))
        say((LEGS_AND_STEPS, "dim"))
    else:
        say("No agent has worked here yet. ", _how_to_start(house.root))
    for check in checks:
        is_passed = check.state == "passed"
        say((one_line(check.text), "green" if is_passed else "yellow"), "" if is_passed else " Run it: house check")
    if report["configError"]:
        say(("No check can run until this is mended: ", "yellow"), one_line(report["configError"]))
    if report["questions"]:
        say((f"{counted(report['questions'], 'question')} open: ", "yellow"), "house review")
    if report["unreviewed"]:
        say((f"{counted(report['unreviewed'], 'changed file')} to review: ", "yellow"), "house diff")
    for pointer in pointers:
        out.print(pointer, soft_wrap=True)
    if report["paused"]:
        say((modes.PAUSE_REMINDER, "yellow"))
    if waits_for_trust:
        say((project.NOT_TRUSTED, "yellow"))


def _how_to_start(root: str) -> str:
    from house_lsp.agents.outside.setup import health  # only an empty workspace needs the agents' settings

    if gated := health.gated(root):
        return f"The hooks are in place for {listed(gated)}. Start your agent as usual, or restart it if it is running."
    return "Put yours behind the gate with `house init --agent NAME`, or start the built-in one with `house run`."


def _session_row(session: dict[str, Any]) -> list[Any]:
    day = f"{datetime.fromisoformat(session['at']).astimezone():%Y-%m-%d %H:%M}"
    return [
        styled((session["id"], "bold")),
        styled((session["state"], colour(session["state"]))),
        progress(session["legs"], session["steps"], session["stepsCap"]),
        session["agent"],
        styled((day, "dim")),
        clip(session["branch"] or "", 24),
        one_line(clip(session["title"], 60)),
    ]
