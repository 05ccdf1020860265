"""`house log`."""

import json
from datetime import datetime
from typing import Annotated

from house_lsp.cli.arguments import Option
from house_lsp.cli.context import Json, Root, callers_view, open_house, out, say, styled
from house_lsp.cli.printing import row
from house_lsp.gate.reports import queries, timeline
from house_lsp.ledger.facts import TRIAL_LANDED
from house_lsp.rules.text import one_line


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
        # A terminal gets a heading for each day. Elsewhere each line stands by itself, for `grep`.
        day, clock = None, "%H:%M:%S" if out.is_terminal else "%Y-%m-%d %H:%M:%S"
        for fact in facts:
            local = datetime.fromisoformat(fact.at).astimezone()
            if out.is_terminal and local.date() != day:
                say((f"{local:%A %Y-%m-%d}", "bold"))
                day = local.date()
            label, text = timeline.line(house, fact)
            if TRIAL_LANDED.is_type_of(fact) and (branch := fact.data.get("branch")):
                text += f", on {one_line(branch)}"
            owner = "" if session else f" {fact.session or '':7}"
            out.print(row(out, label, text, before=f"{fact.seq:>4} {local:{clock}}{owner}"))
            if (output := queries.failure_in(fact)) is not None:
                out.print(styled(output.rstrip()), soft_wrap=True)
        if not queries.fact_count(house):
            say("Nothing has been recorded here yet.")
