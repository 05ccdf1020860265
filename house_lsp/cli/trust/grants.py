"""The commands that list and end what earlier answers allow."""

from typing import Annotated

from house_lsp.cli.arguments import Argument, Option
from house_lsp.cli.context import BY, Json, Root, emit, given_path, open_house, out, say
from house_lsp.cli.printing import table, when
from house_lsp.errors import UsageError
from house_lsp.gate.trust import grants
from house_lsp.rules.text import counted, listed, one_line

_COVERS = {
    "file": "the file, in that session",
    "folder": "the folder, in that session",
    "prompt": "every file, until your next prompt",
    "memory": "the file, on this branch, for seven days",
}


def list_grants(root: Root = None, as_json: Json = False) -> None:
    """List what your earlier answers still let agents edit without a question."""
    with open_house(root) as house:
        in_force = grants.grants(house)
    if as_json:
        emit([grant._asdict() for grant in in_force])
    elif in_force:
        rows = [(when(grant.at), grant.session, _COVERS[grant.scope], grant.path) for grant in in_force]
        table(out, ("since", "session", "covers", "path"), rows)
        say(("End one with ", "dim"), "house revoke PATH")
    else:
        say("No earlier answer lets an agent edit without a question.")


def revoke(
    path: Annotated[str | None, Argument(metavar="[PATH]", help="A file or a folder.")] = None,
    everything: Annotated[bool, Option("--all", help="End every grant.")] = False,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """End what your earlier answers allow for a file."""
    if bool(path) == everything:
        raise UsageError("give a path or --all, and not both. `house grants` lists the paths.")
    with open_house(root) as house:
        ended = grants.revoke(house, given_path(house, path) if path else None, BY)
    paths = sorted({grant.path for grant in ended})
    if ended:
        message = f"Ended {counted(len(ended), 'grant')}: {listed(paths)}."
    elif path:
        message = f"No earlier yes covers {path} any more."
    else:
        message = "There was no grant to end."
    if as_json:
        emit({"paths": paths, "message": message})
    else:
        say(one_line(message))
