"""Which ignored files the house keeps a copy of: those that can't be rebuilt, outside the folders that tools fill."""

import os

from house_lsp import limits
from house_lsp.rules.paths.irreplaceable import FOLDER_MARKERS, is_built, is_irreplaceable
from house_lsp.workspace.disk import Disk, holds_at_most
from house_lsp.workspace.ignore import Ignore


class Irreplaceable:
    """Picks the ignored files and folders that are worth keeping. Ask it only about what the ignore rules cover."""

    def __init__(self, disk: Disk, ignore: Ignore) -> None:
        self._disk, self._ignore = disk, ignore
        self._folders: dict[str, bool] = {}

    def file(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return is_irreplaceable(name) and self._may_be_in(folder)

    def folder(self, path: str) -> bool:
        """Whether an ignored folder is worth looking into."""
        if path not in self._folders:
            parent, _, name = path.rpartition("/")
            absolute = self._disk.absolute(path)
            self._folders[path] = (
                not is_built(name)
                and self._may_be_in(parent)
                and not any(os.path.lexists(f"{absolute}/{marker}") for marker in FOLDER_MARKERS)
                and holds_at_most(absolute, limits.SMALL_FOLDER)
            )
        return self._folders[path]

    def _may_be_in(self, folder: str) -> bool:
        return not folder or not self._ignore.covers(folder, folder=True) or self.folder(folder)
