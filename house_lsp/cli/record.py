"""The commands that read the record: why, log, status and stats."""

import json
from typing import Annotated

import typer

from house_lsp.cli.context import Json, Root, emit, given_path, open_house, out, say, styled
from house_lsp.cli.printing import colour, row, table, when
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.reports import queries
from house_lsp.gate.reports import stats as counting
from house_lsp.gate.reports import why as explain
from house_lsp.gate.reports.timeline import line
from house_lsp.gate.review import unreviewed
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.decision.wording import MEANINGS
from house_lsp.rules.text import clip, counted, one_line

Session = Annotated[str | None, typer.Option(metavar="ID", help="A session, from `house status`.")]

_MOST_SESSIONS = 15
_VERBS = {"allow": "would land unasked", "ask": "would be asked about", "refuse": "would be refused"}


def why(
    path: Annotated[str, typer.Argument(metavar="PATH")],
    session: Session = None,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Say where a file came from, and what the gate would say now."""
    with open_house(root) as house:
        found = explain.why(house, given_path(house, path), session)
    if as_json:
        emit(found)
        return
    changed = ", and has changed since the last landing" if found["changedSince"] else ""
    say((one_line(found["path"]), "bold"), f" {one_line(found['origin'])}{changed}.")
    if landings := found["landings"]:
        rows = [
            (
                when(each["at"]),
                each["trial"],
                each["session"],
                each["status"],
                MEANINGS.get(each["reason"], each["reason"]),
            )
            for each in landings
        ]
        table(out, ("landed", "trial", "session", "change", "because"), rows)
    who = f"session {found['session']}" if found["session"] else "a new session"
    verdict = (_VERBS[found["outcome"]], colour(found["outcome"]))
    say(f"A change by {who} ", verdict, f": {one_line(found['path'])} {found['why']} ({found['reason']}).")
    for question in found["questions"]:
        say("A question about it is open: ", (f"house show {question}", "bold"))


def log(session: Session = None, root: Root = None, as_json: Json = False) -> None:
    """Print the facts, oldest first."""
    with open_house(root) as house:
        facts = queries.log(house, session)
        if as_json:  # streamed, since a ledger can outgrow memory
            print("[", end="")
            for count, fact in enumerate(facts):
                print("," if count else "", json.dumps(fact._asdict()), sep="\n", end="")
            print("\n]")
            return
        for fact in facts:
            owner = "" if session else f" {fact.session or '':7}"
            out.print(row(out, *line(house, fact), before=f"{fact.seq:>4} {when(fact.at)}{owner}"))
            if (output := queries.failure_in(fact)) is not None:
                out.print(styled(output.rstrip()), soft_wrap=True)
        if not queries.fact_count(house):
            say("Nothing has been recorded here yet.")


def status(root: Root = None, as_json: Json = False) -> None:
    """List the sessions, with their legs and steps."""
    with open_house(root) as house:
        questions.close_outdated(house)
        found = sessions.status(house, -1 if as_json else _MOST_SESSIONS)
        found["unreviewed"] = len(unreviewed.files(house))
    if as_json:
        emit(found)
        return
    rows = [
        (
            styled((session["id"], "bold")),
            styled((session["state"], colour(session["state"]))),
            progress(session["legs"], session["steps"], session["stepsCap"]),
            session["agent"],
            clip(session["title"], 60),
        )
        for session in found["sessions"]
    ]
    if rows:
        table(out, ("session", "state", "progress", "agent", "request"), rows)
    else:
        say("No session yet. Start one with `house run`, or put your agent behind the gate with `house init`.")
    if found["questions"]:
        say((f"{counted(found['questions'], 'question')} open: ", "yellow"), "house review")
    if found["unreviewed"]:
        say((f"{counted(found['unreviewed'], 'changed file')} to review: ", "yellow"), "house diff")


def stats(root: Root = None, as_json: Json = False) -> None:
    """Count decisions by reason, and questions per 100 edits."""
    with open_house(root) as house:
        found = counting.stats(house)
        by_task = (house.policy_or_none() or Policy()).trust == "task"
    if as_json:
        emit(found)
        return
    rate = f"{found['questionsPer100Edits']:g} questions per 100 edits"
    say(f"{counted(found['edits'], 'edit')}, {counted(found['questions'], 'question')}: ", (rate, "bold"))
    if found["decisions"]:
        say()
        rows = [
            (str(d["count"]), styled((d["outcome"], colour(d["outcome"]))), d["reason"], MEANINGS.get(d["reason"], ""))
            for d in found["decisions"]
        ]
        table(out, ("files", "outcome", "reason", "because"), rows)
    if found["mostAsked"]:
        say()
        table(out, ("asked", "file"), [(str(file["count"]), file["path"]) for file in found["mostAsked"]])
    if found["questions"] and not by_task:
        say("\nTo be asked less, and review afterwards: ", ("house init --trust task", "bold"))
    if patterns := [file["allow"] for file in found["mostAsked"] if file["allow"]]:
        say("\nTo let edits to these land unasked, add to house.toml:\n")
        out.print(styled((f"[gate]\nallow = {json.dumps(patterns, ensure_ascii=False)}", "bold")), soft_wrap=True)


def progress(legs: int, steps: int, cap: int | None) -> str:
    return f"leg {legs} · step {steps}{f' of {cap}' if cap else ''}"
