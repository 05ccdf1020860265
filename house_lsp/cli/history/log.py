"""`house log`."""

import json
from typing import Annotated

from house_lsp.cli.arguments import Option
from house_lsp.cli.context import Json, Root, callers_view, open_house, out, say, styled
from house_lsp.cli.printing import row, when
from house_lsp.gate.reports import queries, timeline


def log(
    session: Annotated[str | None, Option(metavar="ID", help="Only this session, from `house status`.")] = None,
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
