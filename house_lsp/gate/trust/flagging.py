"""What a draft does, by the flags' rules, and which of that is worth a question."""

from collections.abc import Sequence

from house_lsp.gate.house import House
from house_lsp.gate.trust.instructions import Said
from house_lsp.rules.change import Change
from house_lsp.rules.flags.detect import asks, flags
from house_lsp.rules.flags.records import Edit, Flag


def flags_of(house: House, changes: Sequence[Change]) -> dict[str, list[Flag]]:
    sources = {change.path: change.before for change in changes if change.after is None}
    moved = {change.moved_from for change in changes} & sources.keys()
    edits = []
    for change in (change for change in changes if change.path not in moved):
        origin = change.moved_from if change.moved_from in moved else None
        versions = sources[origin] if origin else change.before, change.after
        before, after = (house.text_of(change.path, version) for version in versions)
        # A file with no lines to read, such as a picture, has no flags.
        if (before is None, after is None) == (versions[0] is None, versions[1] is None):
            edits.append(Edit(change.path, before, after, origin))
    return flags(edits)


def asking(house: House, session: str, said: Said, change: Change, raised: Sequence[Flag]) -> list[Flag]:
    def original() -> str | None:
        path = change.moved_from or change.path
        first = next((touch.change for touch in house.views.touches(path, session)), None)
        if first and first.moved_from:
            return house.text_of(path, first.after)
        return house.text_of(path, first.before if first else change.before or house.disk.version(path))

    return [flag for flag in raised if asks(flag, change.path, original, said.request)]
