"""Checks on what an undo would write: the file must still parse, and formatting must not have changed the result."""

from collections.abc import Sequence

from house_lsp.gate.house import House
from house_lsp.gate.review import hunks
from house_lsp.gate.review.replay import Replay, finder_for
from house_lsp.ledger.facts import ChangePart
from house_lsp.ledger.history import WAITING
from house_lsp.rules.change import Change
from house_lsp.rules.diff.changed_file import FileBody
from house_lsp.rules.diff.hunks import split_lines
from house_lsp.rules.diff.lineage import FileLineage
from house_lsp.rules.diff.stitches import Stitch
from house_lsp.rules.edits.syntax import syntax_error
from house_lsp.rules.text import encode
from house_lsp.rules.trees.grammars import count_errors
from house_lsp.rules.trees.markup import is_broken_markup, is_yaml, yaml_data
from house_lsp.rules.trees.shape import meaning

_MOST_HUNKS_TRIED = 60


def stops_parsing(replay: Replay, change: Change) -> bool:
    if not change.before or not change.after or change.after.is_link:
        return False
    before, after = replay.text_of(change.before), replay.text_of(change.after)
    return before is not None and after is not None and breaks(change.path, before, after)


def is_true_to_its_formatting(file: FileLineage, body: FileBody | None) -> bool:
    """Whether a formatted file means what it would if nobody had formatted it.

    A formatter lays each line out for its neighbours. So one that comes back among formatted lines could join them in
    a way that parses and means something else, as where a comma has gone or YAML is indented anew.
    """
    unformatted = file.unformatted_lines()
    if body is None or unformatted is None:
        return True
    if is_yaml(body.path):
        unformatted_data = yaml_data("".join(unformatted))
        return unformatted_data is None or unformatted_data == yaml_data("".join(body.lines))
    if count_errors(body.path, unformatted) > count_errors(body.path, body.lines):
        return True
    return meaning(body.path, unformatted) == meaning(body.path, body.lines)


def hunks_that_must_go_too(house: House, path: str, parts: Sequence[ChangePart]) -> list[str]:
    """The ids of the fewest other waiting hunks with which these parts can go and the file still parse, if any."""
    replay = Replay(house, path, finder_for(house, WAITING)).to_now()
    for traced in hunks.shown_by(replay, WAITING):
        going = replay.lineage.of(traced.file, replay.stitches_of(parts))
        others = [id for id, stitches in traced.stitches.items() if not going.issuperset(stitches)]

        def parses_without(ids: list[str], traced: hunks.TracedFile = traced, going: set[Stitch] = going) -> bool:
            body = traced.file.body(going.union(*(traced.stitches[id] for id in ids)))
            return not body or not breaks(body.path, traced.review.after, "".join(body.lines))

        if going and parses_without(others):
            for id in others[:_MOST_HUNKS_TRIED]:
                fewer = [other for other in others if other != id]
                if parses_without(fewer):
                    others = fewer
            return others
    return []


def breaks(path: str, before: str, after: str) -> bool:
    """Some languages have exact parsers. A grammar may stumble over sound code, so there only more stumbles count."""
    exact_path = f"{path}.json" if path.endswith(".ipynb") else path
    if syntax_error(exact_path, encode(before), encode(after)):
        return True
    if is_broken_markup(path, after):
        return not is_broken_markup(path, before)
    errors = count_errors(path, split_lines(after))
    return errors > 0 and errors > count_errors(path, split_lines(before))
