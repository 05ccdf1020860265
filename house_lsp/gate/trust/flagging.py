"""What a draft does, by the flags' rules, and which of that is worth a question."""

from collections.abc import Callable, Sequence

from house_lsp.gate.house import House
from house_lsp.gate.trust.instructions import Instructions
from house_lsp.ledger.history import HistoryEntry
from house_lsp.rules.change import Change, squash
from house_lsp.rules.flags.detect import asks, flags
from house_lsp.rules.flags.records import Edit, Flag


def flags_of(house: House, changes: Sequence[Change]) -> dict[str, list[Flag]]:
    """The flags of each file that has any."""
    return flags(_edits(house, changes))


def prompts_edits(house: House, instructions: Instructions, changes: Sequence[Change]) -> list[Edit]:
    """What the session has made of each file since the last request, if these changes are applied too."""
    earlier = [
        entry.change for entry in house.history.standing_of_session(instructions.session, instructions.request_seq)
    ]
    return _edits(house, squash([*earlier, *changes]))


def _edits(house: House, changes: Sequence[Change]) -> list[Edit]:
    """The changes as texts. A move is one edit, at its destination."""
    deleted = {change.path: change.before for change in changes if change.after is None}
    moved = {change.moved_from for change in changes} & deleted.keys()
    edits = []
    for change in changes:
        if change.path in moved:
            continue
        origin = change.moved_from if change.moved_from in moved else None
        old = deleted[origin] if origin else change.before
        before, after = house.text_of(change.path, old), house.text_of(change.path, change.after)
        is_opaque = (old and before is None) or (change.after and after is None)
        if not is_opaque:  # a file with no lines to read, such as a picture, has no flags
            edits.append(Edit(change.path, before, after, origin))
    return edits


def dodging_a_check(house: House, session: str, raised: Sequence[Flag]) -> list[Flag]:
    """The raised flags by which an agent that was sent back could make a check pass and mend nothing."""
    dodges = [flag for flag in raised if flag.name in ("test_removed", "test_skipped")]
    return dodges if dodges and house.views.has("session", session) and house.views.session(session).is_mending else []


def worth_asking(
    house: House,
    instructions: Instructions,
    change: Change,
    chain: Sequence[HistoryEntry],
    raised: Sequence[Flag],
    edits: Callable[[], Sequence[Edit]],
) -> list[Flag]:
    """The raised flags that neither the request nor the session's own work explains. `edits` gives `prompts_edits`."""

    def text_before_session() -> str | None:
        path = change.moved_from or change.path
        landings = house.history.standing(path, instructions.session) if change.moved_from else chain
        if not landings:
            return house.text_of(path, change.before or house.disk.version(path))
        first = landings[0].change
        return house.text_of(path, first.after if first.moved_from else first.before)

    return [flag for flag in raised if asks(flag, change.path, text_before_session, instructions.request, edits)]
