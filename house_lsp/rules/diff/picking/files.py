"""One file with the chosen changes put on its base: its lines, its name, its mode and whether it is there."""

from collections.abc import Container, Set

from house_lsp.rules.diff.byte_order_mark import BYTE_ORDER_MARK, MarkHistory
from house_lsp.rules.diff.changed_file import FileBody
from house_lsp.rules.diff.following import OPAQUE
from house_lsp.rules.diff.lineage import FileLineage, with_line_ends
from house_lsp.rules.diff.picking.base import addition_of
from house_lsp.rules.diff.picking.lines import Footing, PickedLines
from house_lsp.rules.diff.picking.names import definitions_left_out
from house_lsp.rules.diff.stitches import Stitch
from house_lsp.tuples import NamedTuple


class PickedFile(NamedTuple):
    """A file as it is to be committed, which is None if it goes or never comes. With any `footings`, it can't be."""

    body: FileBody | None
    stitches: set[Stitch]
    footings: list[Footing]
    edited_lines: int = 0  # how many of the chosen lines the person has typed on


def base_path_of(file: FileLineage, paths: Container[str]) -> str | None:
    """The latest of the names that a file has had, among those that a commit has."""
    if not any(file.weaves.exists.lines()):
        return None
    names = sorted(file.weaves.name.lines(), key=lambda name: (name.stands(), name.left_at), reverse=True)
    return next((name.text for name in names if name.text in paths), None)


def pick_file(file: FileLineage, base: FileBody | None, chosen: Set[Stitch], recent: Set[int]) -> PickedFile:
    """Put a file's `chosen` stitches on its `base`. `recent` are the steps that were taken after the base was made."""
    weaves, unchanged = file.weaves, PickedFile(base, set(), [])
    deletions = [line.last() for line in weaves.exists.lines()] if not weaves.exists.texts else []
    if not chosen or (deletions and not any(last and last.source for last in deletions)):
        return unchanged  # a file that the person has deleted is theirs to commit
    exists = PickedLines(weaves.exists, [""] if base else [], chosen, recent)
    base_lines, base_bare_end = (
        ([OPAQUE + base.digest], []) if base and base.digest else with_line_ends(base.lines if base else [])
    )
    lines = PickedLines(weaves.lines, base_lines, chosen, recent, file.path)
    if not exists.lines:
        if base or not lines.lines:
            return PickedFile(None, _by_agents(exists.stitches | lines.stitches), [])
        return unchanged._replace(footings=[Footing(addition_of(line), None) for line in exists.all_lines[-1:]])
    name = PickedLines(weaves.name, [base.path] if base else [], chosen, recent)
    path = name.texts[-1] if name.lines else _name_of_new(file, chosen)
    bare_end = PickedLines(weaves.bare_end, base_bare_end, chosen, recent)
    mode = next(filter(lambda line: line.stands(), weaves.mode.lines()))
    mode_change = {stitch for line in weaves.mode.lines() for stitch in line.stitches if stitch in chosen}
    is_mode_taken = base is None or mode.last() in chosen

    opaque = [text.removeprefix(OPAQUE) for text in lines.texts if text.startswith(OPAQUE)]
    texts = [text for text in _texts_with_mark(lines, weaves.lines.mark, chosen) if not text.startswith(OPAQUE)]
    is_end_taken = bool(texts) and lines.is_added(lines.lines[-1]) and lines.lines[-1:] == weaves.lines.standing[-1:]
    if texts and texts[-1].rstrip("\r\n") in (weaves.bare_end.texts if is_end_taken else bare_end.texts):
        texts[-1] = texts[-1].rstrip("\r\n")
    body = FileBody(path, base.mode if base and not is_mode_taken else int(mode.text), texts, "".join(opaque[-1:]))
    footings = [*lines.footings(definitions_left_out(path, lines)), *(name.footings() if base else ())]
    if len(opaque) > 1 or not body.is_whole:
        footings = footings or [Footing(None, 0)]
    stitches = exists.stitches | lines.stitches | name.stitches | bare_end.stitches
    edited = sum(lines.is_added(line) and line.as_written is not None for line in lines.lines)
    return PickedFile(body, _by_agents(stitches | (mode_change if is_mode_taken else set())), footings, edited)


def _texts_with_mark(lines: PickedLines, mark: MarkHistory, chosen: Set[Stitch]) -> list[str]:
    """The picked lines with the base's byte-order mark on the first of them, unless a chosen change says otherwise."""
    first = next((line for line in lines.all_lines if line in lines.in_base), None)
    texts = [line.text.removeprefix(BYTE_ORDER_MARK) if line is first else line.unmarked for line in lines.lines]
    is_marked = mark.is_there_after(chosen, first.text.startswith(BYTE_ORDER_MARK)) if first else mark.is_there()
    if is_marked and texts and not texts[0].startswith(OPAQUE):
        texts[0] = BYTE_ORDER_MARK + texts[0]
    return texts


def _name_of_new(file: FileLineage, chosen: Set[Stitch]) -> str:
    """Where a file that no commit has goes: where it is now, unless an agent has moved it there and isn't chosen."""
    additions = ((addition_of(name), name.text) for name in file.weaves.name.lines())
    own = [(added.step, text) for added, text in additions if added and (not added.source or added in chosen)]
    return max(own, default=(0, file.path))[1]


def _by_agents(stitches: set[Stitch]) -> set[Stitch]:
    """The agents' stitches among some: the chosen ones, and any formatting that has come along."""
    return {stitch for stitch in stitches if stitch.source}
