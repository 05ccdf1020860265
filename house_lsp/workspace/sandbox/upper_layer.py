"""What a command did, read from the upper layer of its overlay. The cost follows the change, not the tree."""

import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress

from house_lsp import limits
from house_lsp.errors import CallError
from house_lsp.platform import files
from house_lsp.rules.change import Change
from house_lsp.rules.config.policy import Policy, is_git_internal
from house_lsp.workspace.disk import Disk, is_file
from house_lsp.workspace.git import repository
from house_lsp.workspace.ignore import Ignore
from house_lsp.workspace.irreplaceable import Irreplaceable

# bubblewrap mounts the overlay with `userxattr`.
_OPAQUE = "user.overlay.opaque"


class UpperLayer:
    """An overlay's upper layer, after its command has ended.

    `changes` are for the gate. Of what the ignore rules match, they hold only the `irreplaceable` files.
    """

    def __init__(self, disk: Disk, folder: str, policy: Policy) -> None:
        self._disk, self._layer = disk, Disk(folder, disk.contents)
        self._new_folders: list[str] = []
        self._gone_folders: list[str] = []
        paths = sorted(set(self._touched("", hidden=False)))
        ignore = Ignore.on_disk(disk.root, new_folders={path: self._layer.absolute(path) for path in self._new_folders})
        matched = [path for path in paths if ignore.covers(path)]
        # As in git, a tracked file is never ignored. Nor is a protected one, or anything in its way.
        tracked = repository.tracked_among(disk.root, [path for path in matched if disk.status(path)])
        ignored = {path for path in matched if path not in tracked and not policy.protects(path)}
        ignored |= {path for path in paths if is_git_internal(path)}
        self._ignored = sorted(ignored)
        irreplaceable = Irreplaceable(disk, ignore)
        self.irreplaceable = {path for path in ignored if self._is_irreplaceable(irreplaceable, path)}
        wanted = (path for path in paths if path not in ignored or path in self.irreplaceable)
        self.changes = [change for path in wanted if (change := self._change(path))]
        self._ignored_folders = {path for path in self._gone_folders if ignore.covers(path, folder=True)}

    def emptied_by(self, judged: Sequence[Change]) -> list[str]:
        """The folders that go when these changes land."""
        holding = [change.path for change in judged if change.path in self.irreplaceable]
        return [
            folder
            for folder in self._gone_folders
            if folder not in self._ignored_folders or any(path.startswith(f"{folder}/") for path in holding)
        ]

    def changed_since(self, started_ns: int) -> str | None:
        """A file that someone changed while the command ran, so that the command saw other bytes."""
        statuses = ((change.path, self._disk.status(change.path)) for change in self.changes)
        return next((path for path, status in statuses if status and status.st_ctime_ns > started_ns), None)

    def pass_on(self, judged: Sequence[Change]) -> None:
        """Put build output, caches and empty folders in place. What a held change is in the way of is dropped."""
        in_workspace, held = self._disk.absolute, {change.path for change in judged}
        for path in self._ignored:
            if path not in held and not self._in_layer(path) and self._has_no_link_above(path):
                with suppress(OSError):
                    os.unlink(in_workspace(path))
        for folder in sorted(self._ignored_folders if judged else self._gone_folders, reverse=True):
            with suppress(OSError):
                os.rmdir(in_workspace(folder))
        for folder in self._new_folders:
            if not os.listdir(self._layer.absolute(folder)) and self._has_no_link_above(folder):
                with suppress(OSError):
                    os.makedirs(in_workspace(folder))
        for path in self._ignored:
            if self._in_layer(path) and self._has_no_link_above(path):
                with suppress(OSError):
                    os.makedirs(os.path.dirname(in_workspace(path)), exist_ok=True)
                    with suppress(FileNotFoundError):
                        os.unlink(in_workspace(path))
                    shutil.move(self._layer.absolute(path), in_workspace(path))

    def _is_irreplaceable(self, irreplaceable: Irreplaceable, path: str) -> bool:
        """Whether a change to an ignored file is judged. One too large to keep may be overwritten, but not deleted."""
        if is_git_internal(path) or not irreplaceable.file(path):
            return False
        if not self._in_layer(path):
            return True
        # The rest of a new folder, such as a new environment's marker, is still in the layer.
        if any(path.startswith(f"{folder}/") for folder in self._new_folders):
            return False
        statuses = (disk.status(path) for disk in (self._disk, self._layer))
        return all(status is None or status.st_size <= limits.KEPT_BYTES for status in statuses)

    def _touched(self, folder: str, *, hidden: bool) -> Iterator[str]:
        """The files that may differ. In a `hidden` folder nothing of the workspace shows through."""
        layer = self._layer.absolute(folder)
        hidden = hidden or (bool(folder) and files.attribute(layer, _OPAQUE) == b"y")
        names = set(os.listdir(layer))
        if hidden and self._was_folder(folder):
            for name in set(os.listdir(self._disk.absolute(folder))) - names:
                yield from self._removed(os.path.join(folder, name))
        for path in (os.path.join(folder, name) for name in names):
            mode = os.lstat(self._layer.absolute(path)).st_mode
            if not (stat.S_ISDIR(mode) and self._was_folder(path)):
                yield from self._removed(path)
            if stat.S_ISDIR(mode):
                if not self._was_folder(path):
                    self._new_folders.append(path)
                yield from self._touched(path, hidden=hidden)
            elif is_file(mode):
                yield path

    def _removed(self, path: str) -> Iterator[str]:
        if self._was_folder(path):
            self._gone_folders.append(path)
            for name in os.listdir(self._disk.absolute(path)):
                yield from self._removed(os.path.join(path, name))
        elif self._was_file(path):
            yield path

    def _change(self, path: str) -> Change | None:
        after = self._layer.keep(path) if self._in_layer(path) else None
        before = self._disk.keep(path) if self._was_file(path) else None
        if any(version and not version.is_hashed for version in (before, after)):
            most = limits.size(limits.KEPT_BYTES)
            raise CallError(
                f"The command changed {path}, which is over {most} and can't be held. None of its changes were applied."
            )
        return Change(path, before, after) if before != after else None

    def _in_layer(self, path: str) -> bool:
        return _has(self._layer, path, folder=False)

    def _was_file(self, path: str) -> bool:
        return _has(self._disk, path, folder=False)

    def _was_folder(self, path: str) -> bool:
        return _has(self._disk, path, folder=True)

    def _has_no_link_above(self, path: str) -> bool:
        return _has_no_link_above(self._disk, path)


def _has(disk: Disk, path: str, *, folder: bool) -> bool:
    status = disk.status(path) if _has_no_link_above(disk, path) else None
    return status is not None and (stat.S_ISDIR(status.st_mode) if folder else is_file(status.st_mode))


def _has_no_link_above(disk: Disk, path: str) -> bool:
    """Whether no folder on the way is a link, which could lead anywhere."""
    parent = os.path.dirname(disk.absolute(path).rstrip("/"))
    return os.path.realpath(parent) == parent
