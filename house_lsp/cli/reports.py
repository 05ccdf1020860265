"""The commands that read the record: `why`, `log`, `status` and `stats`."""

import json
from typing import Annotated, Any

import typer

from house_lsp.cli.context import Json, Root, callers_view, emit, given_place, open_house, out, say, styled
from house_lsp.cli.printing import LEGS_AND_STEPS, colour, progress, row, table, when
from house_lsp.gate import modes
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.reports import queries, stats, timeline, why
from house_lsp.gate.review import unreviewed
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.trust import project
from house_lsp.legs import checking
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.decision.wording import MEANINGS
from house_lsp.rules.text import clip, counted, listed, one_line

_MOST_SESSIONS = 15
_WOULD = {"allow": "would go through", "ask": "would be asked about", "refuse": "would be refused"}


def explain_file(
    place: Annotated[str, typer.Argument(metavar="PATH[:LINE]", help="A file, or one of its lines.")],
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Judge a change by this session, and not by the latest.")
    ] = None,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Say where a file or a line came from, and whether a change to it would be asked about."""
    with open_house(root) as house:
        path, line = given_place(house, place)
        report = why.why(house, path, session)
        if line is not None:
            report["line"] = why.origin_of_line(house, path, line)
    if as_json:
        emit(report)
        return
    path = one_line(report["path"])
    if "line" in report:
        _say_origin_of_line(path, report["line"])
    changed = ", and has changed since an agent last wrote it" if report["changedSince"] else ""
    say((path, "bold"), f" {one_line(report['origin'])}{changed}.")
    if report["landings"]:
        table(out, ("applied", "change", "session", "file", "because"), list(map(_change_row, report["landings"])))
    who = f"session {report['session']}" if report["session"] else "a new session"
    say(f"A change by {who} ", (_WOULD[report["outcome"]], colour(report["outcome"])), f": {path} {report['why']}.")
    for question in report["questions"]:
        say("A question about it is open: ", (f"house show {question}", "bold"))


def log(
    session: Annotated[str | None, typer.Option(metavar="ID", help="Only this session, from `house status`.")] = None,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Print all that has happened, oldest first."""
    with open_house(root) as house:
        facts = map(callers_view(house, "log").fact, queries.log(house, session))
        if as_json:  # streamed, since a ledger can outgrow memory
            print("[", end="")
            for count, fact in enumerate(facts):
                print("," if count else "", json.dumps(fact._asdict()), sep="\n", end="")
            print("\n]")
            return
        for fact in facts:
            owner = "" if session else f" {fact.session or '':7}"
            out.print(row(out, *timeline.line(house, fact), before=f"{fact.seq:>4} {when(fact.at)}{owner}"))
            if (output := queries.failure_in(fact)) is not None:
                out.print(styled(output.rstrip()), soft_wrap=True)
        if not queries.fact_count(house):
            say("Nothing has been recorded here yet.")


def status(root: Root = None, as_json: Json = False) -> None:
    """List the agents' sessions, and say what waits for you."""
    with open_house(root) as house:
        questions.close_outdated(house)
        report = sessions.status(house, -1 if as_json else _MOST_SESSIONS)
        report["unreviewed"] = len(unreviewed.files(house))
        report["paused"] = modes.is_paused(house)
        waits_for_trust = project.waits_for_trust(house)
        checks = checking.all_now(house)
        report["checks"] = [{"name": check.name, "state": check.state} for check in checks]
    if as_json:
        emit(report)
        return
    if report["sessions"]:
        table(out, ("session", "state", "progress", "agent", "request"), list(map(_session_row, report["sessions"])))
        say((LEGS_AND_STEPS, "dim"))
    else:
        say("No agent has worked here yet. ", _how_to_start(house.root))
    for check in checks:
        is_passed = check.state == "passed"
        say((one_line(check.text), "green" if is_passed else "yellow"), "" if is_passed else " Run it: house check")
    if report["questions"]:
        say((f"{counted(report['questions'], 'question')} open: ", "yellow"), "house review")
    if report["unreviewed"]:
        say((f"{counted(report['unreviewed'], 'changed file')} to review: ", "yellow"), "house diff")
    if report["paused"]:
        say((modes.PAUSE_REMINDER, "yellow"))
    if waits_for_trust:
        say((project.NOT_TRUSTED, "yellow"))


def print_stats(root: Root = None, as_json: Json = False) -> None:
    """Count how often you were asked, and why."""
    with open_house(root) as house:
        report = stats.stats(house)
        trusts_by_task = (house.policy_or_none() or Policy()).trust == "task"
    if as_json:
        emit(report)
        return
    rate = f"{report['questionsPer100Edits']:g} questions per 100 edits"
    say(f"{counted(report['edits'], 'edit')}, {counted(report['questions'], 'question')}: ", (rate, "bold"))
    if report["decisions"]:
        say()
        table(out, ("files", "outcome", "because"), list(map(_decision_row, report["decisions"])))
    if report["mostAsked"]:
        say()
        table(out, ("asked", "file"), [(str(file["count"]), file["path"]) for file in report["mostAsked"]])
    if report["questions"] and not trusts_by_task:
        say("\nTo be asked less, and review afterwards: ", ("house init --ask risky", "bold"))
    if patterns := [file["allow"] for file in report["mostAsked"] if file["allow"]]:
        say("\nTo let edits to these go through without a question, add to house.toml:\n")
        out.print(styled((f"[gate]\nallow = {json.dumps(patterns, ensure_ascii=False)}", "bold")), soft_wrap=True)


def _say_origin_of_line(path: str, line: dict[str, Any]) -> None:
    place = f"{path}:{line['number']}", "bold"
    if not line["session"]:
        say(place, " is in no change by an agent that the house has on record.")
        return
    say(place, f" was written by {line['agent']}, in prompt {line['prompt']} of session {line['session']}.")
    if line["unreviewed"]:
        say("It waits for your review: ", (f"house diff {path}", "bold"))


def _how_to_start(root: str) -> str:
    from house_lsp.agents.outside.setup import health  # only an empty workspace needs the agents' settings

    if gated := health.gated(root):
        return f"The hooks are in place for {listed(gated)}. Start your agent as usual, or restart it if it is running."
    return "Put yours behind the gate with `house init --agent NAME`, or start the built-in one with `house run`."


def _change_row(change: dict[str, Any]) -> list[Any]:
    because = MEANINGS.get(change["reason"], change["reason"])
    return [when(change["at"]), change["trial"], change["session"], change["status"], because]


def _session_row(session: dict[str, Any]) -> list[Any]:
    return [
        styled((session["id"], "bold")),
        styled((session["state"], colour(session["state"]))),
        progress(session["legs"], session["steps"], session["stepsCap"]),
        session["agent"],
        clip(session["title"], 60),
    ]


def _decision_row(decision: dict[str, Any]) -> list[Any]:
    outcome, reason = decision["outcome"], decision["reason"]
    return [str(decision["count"]), styled((outcome, colour(outcome))), MEANINGS.get(reason, reason)]
