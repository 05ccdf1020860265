"""Which files git vouches for: those whose bytes are a blob of HEAD, going by the times in git's own index."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from house_lsp import limits
from house_lsp.workspace.git.repository import Repository

_SETTINGS = r"^(filter\..*\.(clean|process)|core\.autocrlf|remote\..*\.promisor|extensions\.partialclone)$"
# The paths with an attribute under which git may convert a file on its way in.
_CONVERTIBLE = ":(exclude,attr:!text !eol !crlf !ident !filter !working-tree-encoding)"
# One entry of `git ls-files -z --stage --debug`. If git changes the debugging part, it vouches for nothing.
_STAGED = r"(?a)\d+ ([^ ]+) \d\t([^\0]+)\0(?:  ctime: (.*\n.*)\n.*\n.*\n  size: (\d+)\t.*\n|)"
# Entries in a row that lie in one folder. The five lines are spelled out because that is quicker.
_RUN = r"(?a)\d+ \w+ \d\t([^\0]*/|)[^\0/]+\0(?:  .*\n  .*\n  .*\n  .*\n  .*\n\d+ [^ ]+ \d\t\1[^\0/]+\0)*(?:  .*\n)*"
# Up to this many files, every blob's size is checked. Past it that takes seconds, so only those in doubt are.
_FEW_FILES = 10_000
_SECOND = 10**9
# The blob, the path, the file's times when git last found it unchanged, and its size then.
# It is a plain tuple because a first scan makes one for every file, straight from the pattern.
_Entry = tuple[str, str, str, str]


class GitIndex:
    """Git's own index of a repository, with paths relative to its top.

    A blob of another size than its file was converted, as by `text=auto`, so it isn't the file's bytes.
    Git's listing is parsed a folder at a time, so a scan's forks share that work, and none holds it all.

    A repository whose files measure less than `least_bytes` together vouches for none of them.
    """

    def __init__(self, repository: Repository, least_bytes: int = 0) -> None:
        self._git = repository
        self._vouches = False
        self._staged = ""
        self._runs: dict[str, list[tuple[int, int]]] = {}  # where each folder's entries are in it
        self._latest: tuple[str, dict[str, _Entry]] | None = None
        self._unfit: set[str] = set()  # not committed as they are staged, filtered, or without their blob
        self._converted: set[str] = set()
        self._written = 0
        try:
            self._written = os.stat(os.path.join(repository.folder, "index")).st_mtime_ns
        except OSError:
            return
        self._read(least_bytes)

    def __contains__(self, path: str) -> bool:
        """Whether git tracks this file or submodule."""
        return path in self._entries_beside(path)

    def folders(self) -> set[str]:
        found = set(self._runs)
        for folder in list(found):
            while (folder := folder.rpartition("/")[0]) and folder not in found:
                found.add(folder)
        return found

    def unchanged(self, start: str, stamps: Mapping[str, tuple[int, ...]]) -> Iterator[tuple[str, str]]:
        """Each name, with its blob, of the files in a folder that git last found unchanged with these stamps."""
        if not self._vouches:
            return
        entries, written, unfit, converted = self._entries_beside(start), self._written, self._unfit, self._converted
        for name, stamp in stamps.items():
            if (entry := entries.get(path := start + name)) and len(stamp) > 1:
                blob, _, noted_times, noted_size = entry
                _, size, mtime, ctime, _ = stamp
                times = f"{ctime // _SECOND}:{ctime % _SECOND}\n  mtime: {mtime // _SECOND}:{mtime % _SECOND}"
                # A file that changed as the index was written may have changed again and kept its times.
                same = noted_times == times and noted_size == str(size) and mtime < written and ctime < written
                if same and size <= limits.KEPT_BYTES and path not in unfit and path not in converted:
                    yield name, blob

    def candidate(self, path: str, size: int) -> str | None:
        """The committed blob, if the file may be the same. Git notes a size of 0 when it isn't sure."""
        if not self._vouches or path in self._unfit or not (entry := self._entries_beside(path).get(path)):
            return None
        blob, _, _, noted_size = entry
        return blob if noted_size in ("", "0", str(size)) else None

    def _entries_beside(self, path: str) -> dict[str, _Entry]:
        """The entries of the folder that holds a path, by their paths."""
        folder = path.rpartition("/")[0]
        if not self._latest or self._latest[0] != folder:
            find, runs = re.compile(_STAGED).findall, self._runs.get(folder, ())
            self._latest = folder, {entry[1]: entry for run in runs for entry in find(self._staged, *run)}
        return self._latest[1]

    @cached_property
    def _entries(self) -> list[_Entry]:
        """The whole listing, in git's order, in which `_entries_beside` seldom has to parse a folder again."""
        return re.findall(_STAGED, self._staged)

    def _read(self, least_bytes: int) -> None:
        from concurrent.futures import ThreadPoolExecutor  # only a first scan, or a large change, comes here

        git = self._git
        with ThreadPoolExecutor() as pool:  # git works on the others while the longest answer is read
            asked = [
                pool.submit(git.names_or_none, *arguments)
                for arguments in (
                    ("ls-files", "-z", "--", ".", _CONVERTIBLE),
                    ("diff-index", "-z", "--cached", "--name-only", "--ignore-submodules", "HEAD", "--"),
                    ("config", "-z", "--get-regexp", _SETTINGS),
                )
            ]
            self._staged = git.long_listing("ls-files", "-z", "--stage", "--debug")
            for run in re.finditer(_RUN, self._staged):
                self._runs.setdefault(run[1][:-1], []).append(run.span())
        convertible, uncommitted, settings = (future.result() for future in asked)
        is_too_small = least_bytes and sum(int(size or 0) for *_, size in self._entries) < least_bytes
        if uncommitted is not None and not is_too_small:
            self._vouches = True
            self._unfit = set(uncommitted)
            self._find_converted(convertible, settings or [])
        vars(self).pop("_entries", None)  # it is large, and from now on a folder is parsed at a time

    def _find_converted(self, convertible: list[str] | None, settings: list[str]) -> None:
        """Note the files whose blobs aren't their bytes. With `convertible` unknown, any file may be one."""
        if convertible is None:
            convertible = [path for _, path, *_ in self._entries]
        is_filter = [setting.startswith("filter.") for setting in settings if setting != "core.autocrlf\nfalse"]
        if convertible and any(is_filter):
            self._unfit.update(self._git.filtered(convertible))
        if self._staged.count("\0") <= _FEW_FILES or not all(is_filter):
            doubted = self._entries
        else:
            doubted = [entry for path in convertible if (entry := self._entries_beside(path).get(path))]
        self._check_sizes([entry for entry in doubted if entry[1] not in self._unfit])

    def _check_sizes(self, entries: list[_Entry]) -> None:
        if not entries:
            return
        # A partial clone may lack the blobs of the files that aren't checked out.
        here = [entry for entry in entries if os.path.lexists(f"{self._git.top}/{entry[1]}")]
        given = "".join(f"{blob}\n" for blob, *_ in here).encode()
        listing = self._git.ask("cat-file", "--batch-check", "--buffer", input=given).decode()
        sizes = dict(re.findall(r"(\w+) blob (\d+)", listing))
        self._unfit.update(path for blob, path, *_ in entries if blob not in sizes)
        self._converted = {path for blob, path, _, size in here if sizes.get(blob) != size}
