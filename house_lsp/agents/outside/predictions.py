"""The bytes that an outside agent's call would leave, worked out before it runs."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from house_lsp.agents.outside.dialect import Body, Event, Write
from house_lsp.errors import CallError
from house_lsp.gate import drafts
from house_lsp.gate.drafts import Draft, Item
from house_lsp.gate.house import House
from house_lsp.rules.change import Change
from house_lsp.rules.policy import CONFIG
from house_lsp.rules.text import decode
from house_lsp.workspace.disk import new_file_mode
from house_lsp.workspace.paths import find_root, relative, state_home

if TYPE_CHECKING:
    from house_lsp.rules.patch import Section


def predict(house: House, event: Event) -> Draft:
    """Paths in no house are left out, and so are files that the call wouldn't change."""
    if write := event.write:
        path = os.path.join(event.cwd, write.path)
        items = [] if _in_no_house(house, path) else [_written(house, path, write)]
    else:
        items = _patched(house, event.cwd, event.patch or "")
    items = [item for item in items if item.target.outside or item.change.before != item.change.after]
    operations = {item.operation for item in items}
    return Draft(operations.pop() if len(operations) == 1 else "edit", items)


def _in_no_house(house: House, path: str) -> bool:
    target = house.locate(path)
    if not target.outside or relative(state_home(), target.path) is not None:
        return False
    through_link = relative(house.root, os.path.normpath(path)) is not None
    return not through_link and not os.path.exists(os.path.join(find_root(os.path.dirname(target.path)), CONFIG))


def _written(house: House, path: str, write: Write) -> Item:
    exists = os.path.exists(path)
    if not exists and not write.may_create:
        raise CallError(f"{path} doesn't exist. Give the file's absolute path.")
    return _rewritten(house, "make" if not exists else "implement" if write.whole else "edit", path, write.body)


def _rewritten(house: House, operation: str, path: str, body: Body) -> Item:
    try:
        return drafts.rewrite(house, operation, path, body)
    # Besides a call that doesn't apply, these are arguments and notebooks of shapes that the dialect doesn't know.
    except (CallError, AttributeError, LookupError, TypeError, ValueError):
        return drafts.by_path(house, operation, path)


def _patched(house: House, cwd: str, text: str) -> list[Item]:
    from house_lsp.rules import patch

    items: dict[str, Item] = {}
    for section in patch.parse(text):
        path = os.path.normpath(os.path.join(cwd, section.path))
        to = os.path.normpath(os.path.join(cwd, section.to)) if section.to else path
        if not (_in_no_house(house, path) and _in_no_house(house, to)):
            apply = patch.updated if section.action == "update" else lambda section, _: patch.added(section)
            items |= {item.change.path: item for item in _section(house, items, section, path, to, apply)}
    return list(items.values())


def _section(
    house: House, items: dict[str, Item], section: "Section", path: str, to: str, apply: Callable[["Section", str], str]
) -> list[Item]:
    """A patch may speak of a file twice. Each item still begins from what is on the disk."""
    earlier = items.get(house.locate(path).path)
    if section.action == "delete":
        if earlier and not earlier.change.before:
            return [earlier._replace(change=Change(earlier.change.path, None, None))]
        return list(drafts.delete(house, path).items)

    def body(text: str | None) -> str:
        if earlier and section.action == "update":
            if not earlier.change.after or not earlier.change.after.is_hashed:
                raise CallError("The text that it would begin from isn't known.")
            text = decode(house.contents.get(earlier.change.after.digest))
        return apply(section, text or "")

    if section.action == "add":
        return [_written(house, path, Write(path, body, whole=True))]
    if not earlier:
        item = _written(house, path, Write(path, body, may_create=False))
    else:
        item = _rewritten(house, earlier.operation, path, body)
        item = item._replace(change=item.change._replace(moved_from=earlier.change.moved_from))
    return [item] if to == path else _moved(house, item, path, to)


def _moved(house: House, edited: Item, path: str, to: str) -> list[Item]:
    """Codex writes the edited text at the destination, and then removes the source."""
    source, arriving = house.locate(path, follow=False), drafts.by_path(house, "move", to)
    if source.outside or arriving.target.outside or not edited.change.after:
        return [edited, arriving]
    replaced, leaving = arriving.change.before, house.disk.keep(source.path)
    after = edited.change.after._replace(mode=replaced.mode if replaced else new_file_mode())
    arrives = arriving.change._replace(after=after, moved_from=source.path if leaving else None)
    operation = "move" if leaving else "implement"
    return [Item("move", source, Change(source.path, leaving, None)), Item(operation, arriving.target, arrives)]
