"""An agent's call, worked out against the bytes on disk. Nothing that the agent says of it is believed."""

import os
import re
import stat
from collections.abc import Callable, Sequence

from house_lsp import limits
from house_lsp.errors import CallError
from house_lsp.gate.draft import Draft, DraftFile
from house_lsp.gate.house import House
from house_lsp.ledger.records import KeptProposal
from house_lsp.platform import slashed
from house_lsp.platform.files import new_file_mode
from house_lsp.rules.change import Change, Version
from house_lsp.rules.edits import repair
from house_lsp.rules.edits.find_replace import Pair, apply_pairs, as_body_of
from house_lsp.rules.states import Operation
from house_lsp.rules.text import decode, encode
from house_lsp.workspace.disk import is_file
from house_lsp.workspace.paths import Target

_BY_COMMAND = "For other text, use a command that writes the file's own encoding. If you don't know it, ask."


def make(house: House, path: str, content: str | None, *, force: bool = False) -> Draft:
    """A new file. With no `content` it is a scaffold, and with `force` it may replace one."""

    def body(existing: str | None) -> str:
        if existing is not None and not force:
            raise CallError(f"{path} already exists. Use `edit`, or pass `force` to replace it whole.")
        return _whole_body(path, existing, content or "")

    return Draft("make", [rewrite(house, "implement" if force else "make", path, body)], scaffold=content is None)


def implement(house: House, path: str, content: str) -> Draft:
    """A whole new body for a file, which may not exist yet."""
    return Draft("implement", [rewrite(house, "implement", path, lambda old: _whole_body(path, old, content))])


def edit(house: House, path: str, pairs: Sequence[Pair]) -> Draft:
    """Find-and-replace pairs in an existing file."""

    def body(existing: str | None) -> str:
        if existing is None:
            raise CallError(f"{path} doesn't exist. Use `make` to create it.")
        return _edited(path, existing, pairs)

    return Draft("edit", [rewrite(house, "edit", path, body)])


def mend(house: House, session: str, path: str, pairs: Sequence[Pair], source: repair.RejectedSource) -> Draft:
    """An `edit` of a rejected proposal, not of the file."""
    target = house.locate(path)
    if target.outside:
        return Draft("edit", [_refused("edit", target)])
    bound = repair.bind(source, _proposal_at(house, source.seq), session, target.path, house.disk.version(target.path))
    if not house.contents.has(source.sha256):
        raise CallError("That proposal's bytes are no longer kept. Send the whole body with `implement`.")
    body = apply_pairs(decode(house.contents.get(source.sha256)), pairs)
    return Draft(
        "edit", [rewrite(house, "edit", path, lambda _: body)], repairs=KeptProposal(bound.depth, bound.unasked)
    )


def move(house: House, path: str, to: str) -> Draft:
    source, destination = house.locate(path, follow=False), house.locate(to, follow=False)
    if source.outside or destination.outside:
        return Draft("move", [_refused("move", target) for target in (source, destination) if target.outside])
    if source.path == destination.path:
        destination = _respelled(house, destination, to)
    if source.path == destination.path:
        raise CallError(f"{path} and {to} are the same file.")
    moving = _existing(house, source.path)
    _require_folders(house, destination.path)
    replaced = _existing(house, destination.path) if house.disk.status(destination.path) else None
    return Draft(
        "move",
        [
            DraftFile("move", source, Change(source.path, moving, None)),
            DraftFile("move", destination, Change(destination.path, replaced, moving, source.path)),
        ],
    )


def delete(house: House, path: str) -> Draft:
    target = house.locate(path, follow=False)
    if target.outside:
        return Draft("delete", [_refused("delete", target)])
    return Draft("delete", [DraftFile("delete", target, Change(target.path, _existing(house, target.path), None))])


def rewrite(house: House, operation: Operation, path: str, body: Callable[[str | None], str]) -> DraftFile:
    """Give a text file the body that is computed from its present text, which is None for a new file."""
    target = house.locate(path)
    if target.outside:
        return _refused(operation, target)
    if slashed.of(path).endswith("/"):
        raise CallError(f"{path} is a folder's name. Give the path of a file: its folders are made with it.")
    _require_folders(house, target.path)
    old, status = house.disk.text_bytes(target.path), house.disk.status(target.path)
    try:
        new = encode(body(None if old is None else decode(old)))
    except UnicodeEncodeError:
        raise CallError("The text holds half of a surrogate pair. Send whole characters.") from None
    if len(new) > limits.TEXT_BYTES:
        raise CallError(f"The new {path} would be over {limits.size(limits.TEXT_BYTES)}. Use a command.")
    before = Version(house.contents.put(old), status.st_mode) if old is not None and status else None
    after = Version(house.contents.put(new), before.mode if before else new_file_mode())
    return DraftFile(operation, target, Change(target.path, before, after))


def by_path(house: House, operation: Operation, path: str, *, keep: bool = True) -> DraftFile:
    """An outside agent's write whose bytes the house can't work out. It is still judged."""
    target = house.locate(path)
    if target.outside:
        return _refused(operation, target)
    before = (house.disk.keep if keep else house.disk.version)(target.path)
    after = Version.unpredicted(before.mode if before else new_file_mode())
    return DraftFile(operation, target, Change(target.path, before, after))


def of_command(command: str, changes: Sequence[Change]) -> Draft:
    """What a command changed, or would change."""
    items = [DraftFile("run", Target(change.path, change.path), change) for change in changes]
    return Draft("run", items, command)


def _respelled(house: House, target: Target, given: str) -> Target:
    """The target in the letters that were given, for a rename that changes only those."""
    path = slashed.join(os.path.dirname(target.path), os.path.basename(given))
    return Target(path, path) if house.disk.twin(path) == target.path else target


def _whole_body(path: str, existing: str | None, content: str) -> str:
    if existing and not _is_utf8(existing):
        raise CallError(
            f"{path} isn't UTF-8, so a whole new body would change its encoding and lose what you couldn't read. "
            f"Use `edit` with ASCII text. {_BY_COMMAND}"
        )
    return as_body_of(existing or "", content)


def _edited(path: str, existing: str, pairs: Sequence[Pair]) -> str:
    """The house writes UTF-8 and guesses no encoding, so any other file can take only ASCII, and what it has."""
    if not _is_utf8(existing):
        for number, pair in enumerate(pairs, 1):
            unreadable = "\ufffd" in pair.find and "\ufffd" not in existing
            if unreadable or not "".join(set(pair.replace) - set(pair.find)).isascii():
                raise CallError(
                    f"pair {number}: {path} isn't UTF-8, so text that isn't ASCII can't be matched in it, and adding "
                    f"any would mix two encodings. Keep the pair to ASCII. {_BY_COMMAND}"
                )
    return apply_pairs(existing, pairs)


def _is_utf8(text: str) -> bool:
    """`decode` leaves a surrogate for each byte that isn't."""
    return text.isascii() or not re.search("[\udc80-\udcff]", text)


def _refused(operation: Operation, target: Target) -> DraftFile:
    """Nothing outside the workspace is read, so the report holds only whether something is there."""
    unknown = Version.unpredicted(stat.S_IFREG)
    before = unknown if os.path.lexists(target.path) else None
    return DraftFile(operation, target, Change(target.path, before, None if operation == "delete" else unknown))


def _existing(house: House, path: str) -> Version:
    version = house.disk.keep(path)
    if version is None:
        raise CallError(f"{path} doesn't exist. Use `list` to find it.")
    if not is_file(version.mode):
        raise CallError(f"{path or '.'} isn't a file. Give one file at a time, or use a command.")
    if not version.is_hashed:
        raise CallError(f"{path} is over {limits.size(limits.KEPT_BYTES)}, too large to undo. Ask the person.")
    return version


def _require_folders(house: House, path: str) -> None:
    while path := os.path.dirname(path):
        if (status := house.disk.status(path)) and not stat.S_ISDIR(status.st_mode):
            raise CallError(f"{path} is a file, so nothing can be inside it. Choose another path.")


def _proposal_at(house: House, seq: int) -> repair.Proposal | None:
    trial = house.views.trial_at(seq)
    if trial is None or trial.proposal is None:
        return None
    return repair.Proposal(trial.session, trial.changes[0], *trial.proposal)
