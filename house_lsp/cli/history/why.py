"""`house why`."""

from typing import Annotated, Any

from house_lsp.cli.arguments import Argument, Option
from house_lsp.cli.context import Json, Root, emit, given_place, open_house, out, say
from house_lsp.cli.history.blame import line_as_json, say_who_wrote
from house_lsp.cli.printing import colour, table, when
from house_lsp.gate.history.blame import blame
from house_lsp.gate.reports import why
from house_lsp.rules.decision.wording import MEANINGS
from house_lsp.rules.text import one_line

_WOULD = {"allow": "would go through", "ask": "would be asked about", "refuse": "would be refused"}


def explain_file(
    place: Annotated[str, Argument(metavar="PATH[:LINE]", help="A file, or one of its lines.")],
    session: Annotated[
        str | None, Option(metavar="ID", help="Judge a change by this session, and not by the latest.")
    ] = None,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Say where a file or a line came from, and whether a change to it would be asked about."""
    with open_house(root) as house:
        path, line = given_place(house, place)
        report = why.why(house, path, session)
        blamed = None if line is None else blame(house, path, line).lines[0]
    if as_json:
        if blamed:
            line_report = line_as_json(blamed)
            report["line"] = line_report | {"number": line, "unreviewed": line_report["state"] == "unreviewed"}
        emit(report)
        return
    path = one_line(report["path"])
    if blamed:
        say_who_wrote(report["path"], blamed)
    changed = ", and has changed since an agent last wrote it" if report["changedSince"] else ""
    say((path, "bold"), f" {one_line(report['origin'])}{changed}.")
    if report["landings"]:
        table(out, ("applied", "change", "session", "file", "because"), list(map(_change_row, report["landings"])))
    who = f"session {report['session']}" if report["session"] else "a new session"
    say(f"A change by {who} ", (_WOULD[report["outcome"]], colour(report["outcome"])), f": {path} {report['why']}.")
    for question in report["questions"]:
        say("A question about it is open: ", (f"house show {question}", "bold"))


def _change_row(change: dict[str, Any]) -> list[Any]:
    because = MEANINGS.get(change["reason"], change["reason"])
    return [when(change["at"]), change["trial"], change["session"], change["status"], because]
