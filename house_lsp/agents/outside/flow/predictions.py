"""The bytes that an outside agent's call would leave, worked out before it runs."""

import os
from collections.abc import Sequence
from functools import partial

from house_lsp.agents.outside.events import ApplyPatch, FileWrite, WriteFiles
from house_lsp.errors import CallError
from house_lsp.gate.draft import Draft, DraftFile
from house_lsp.gate.house import House
from house_lsp.gate.trials import drafts
from house_lsp.platform import names, slashed
from house_lsp.platform.files import new_file_mode
from house_lsp.rules.change import Change
from house_lsp.rules.states import Operation
from house_lsp.workspace.paths import config_folder, find_root, holder, in_every_worktree, state_home, user_config_path


def predict(house: House, cwd: str, edit: WriteFiles | ApplyPatch, other_roots: Sequence[str]) -> Draft:
    """What an edit would do.

    It leaves out files that wouldn't change, those in no house, and those that the `other_roots` judge themselves.
    """
    if isinstance(edit, WriteFiles):
        paths = ((os.path.join(cwd, write.path), write) for write in edit.writes)
        items = [
            _predict_write(house, path, write) for path, write in paths if not _is_left_out(house, path, other_roots)
        ]
    else:
        items = _predict_patch(house, cwd, edit.patch, other_roots)
    if len({item.change.path for item in items}) < len(items):
        raise CallError("The call speaks of one file twice. Give each file one section, under one path.")
    items = [item for item in items if item.target.outside or item.change.before != item.change.after]
    operations = {item.operation for item in items}
    return Draft(operations.pop() if len(operations) == 1 else "edit", items)


def _is_left_out(house: House, path: str, other_roots: Sequence[str]) -> bool:
    if other_roots and holder([house.root, *other_roots], os.path.realpath(path)) in other_roots:
        return True
    return _is_left_to_agent(house, path)


def _is_left_to_agent(house: House, path: str) -> bool:
    """Whether a path lies outside the workspace, and is none of those that the gate refuses."""
    target = house.locate(path)
    if not target.outside or slashed.below(state_home(), target.path) is not None:
        return False
    if target.path == names.real(user_config_path()):  # even if it doesn't exist yet
        return False
    through_link = slashed.below(house.root, os.path.normpath(path)) is not None
    in_worktree = holder(in_every_worktree(house.root), target.path)
    return not (through_link or in_worktree or config_folder(find_root(os.path.dirname(target.path))))


def _predict_write(house: House, path: str, write: FileWrite) -> DraftFile:
    if not write.body:
        return drafts.delete(house, path).items[0]
    exists = os.path.exists(path)
    if not exists and not write.may_create:
        raise CallError(f"{path} doesn't exist. Give the file's absolute path.")
    operation: Operation = "make" if not exists else "implement" if write.whole else "edit"
    try:
        return drafts.rewrite(house, operation, path, write.body)
    # Besides a call that doesn't apply, these are arguments and notebooks of shapes that the dialect doesn't know.
    except (CallError, AttributeError, LookupError, TypeError, ValueError):
        return drafts.by_path(house, operation, path)


def _predict_patch(house: House, cwd: str, text: str, other_roots: Sequence[str]) -> list[DraftFile]:
    from house_lsp.rules.edits import codex_patch  # most agents send no patches

    items: list[DraftFile] = []
    for section in codex_patch.parse(text):
        path, to = (os.path.normpath(os.path.join(cwd, name)) for name in (section.path, section.to or section.path))
        if _is_left_out(house, path, other_roots) and _is_left_out(house, to, other_roots):
            continue
        if section.action == "delete":
            items += drafts.delete(house, path).items
            continue
        is_whole = section.action == "add"
        write = FileWrite(path, partial(codex_patch.applied, section), whole=is_whole, may_create=is_whole)
        item = _predict_write(house, path, write)
        if to == path:
            items.append(item)
        else:
            items += _predict_move(house, item, path, to)
    return items


def _predict_move(house: House, edited: DraftFile, path: str, to: str) -> list[DraftFile]:
    """Both ends of a move. Codex writes the edited text at the destination, and then removes the source."""
    source, arriving = house.locate(path, follow=False), drafts.by_path(house, "move", to)
    if source.outside or arriving.target.outside or not edited.change.after:
        return [edited, arriving]
    if arriving.target.path == source.path:
        raise CallError(f"{path} and {to} are one file on this disk, so the move would delete it. Use a command.")
    replaced = arriving.change.before
    after = edited.change.after._replace(mode=replaced.mode if replaced else new_file_mode())
    return [
        DraftFile("move", source, Change(source.path, house.disk.keep(source.path), None)),
        arriving._replace(change=arriving.change._replace(after=after, moved_from=source.path)),
    ]
