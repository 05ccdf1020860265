"""Some files as a repository's commits have them, and how the files on disk compare.

An entry is a file as a tree has it, its mode and its blob, or None where the tree lacks it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from house_lsp.platform import files
from house_lsp.platform.files import new_file_mode
from house_lsp.rules.change import Version
from house_lsp.workspace.disk import Disk
from house_lsp.workspace.git.repository import Repository, blob_hasher, git_mode
from house_lsp.workspace.index.backups import fetch_from_git


class TreeEntries:
    """Reads the entries of some `paths`, asking git once for each tree."""

    def __init__(self, disk: Disk, repository: Repository, paths: Sequence[str]) -> None:
        self._disk, self._git, self._paths = disk, repository, paths
        self._trees: dict[str, dict[str, str]] = {}
        self._merges: dict[str, tuple[str, str, str]] = {}  # the base and both sides of each entry that git may lack

    def at(self, revision: str, path: str) -> str | None:
        if revision not in self._trees:
            self._trees[revision] = self._git.tree(revision, self._paths)
        return self._trees[revision].get(path)

    def in_stash(self, stash: str, path: str) -> tuple[str | None, str | None]:
        """The entry on which a stash was made, and the one that it holds."""
        return self.at(f"{stash}^", path), self.at(f"{stash}^3", path) or self.at(stash, path)

    def merged(self, base: str | None, ours: str | None, theirs: str | None) -> str | None:
        """The entry that a merge gives, or ours if it has a conflict."""
        if ours == base:
            return theirs
        if not (base and ours and theirs) or theirs in (base, ours):
            return ours
        if (data := merge_cleanly(*map(self.exact_blob, (base, ours, theirs)))) is None:
            return ours
        mode = (theirs if ours.split()[0] == base.split()[0] else ours).split()[0]
        entry = f"{mode} {_blob_id(data, like=ours.split()[1])}"
        if entry not in (base, ours, theirs):
            self._merges.setdefault(entry, (base, ours, theirs))
        return entry

    def nearest(self, entries: list[str | None], to: str | None) -> str | None:
        """The first of the entries from which another differs in the fewest lines."""
        if len(set(entries)) == 1:
            return entries[0]
        lines = lines_of(self.blob(to))

        def distance(entry: str | None) -> int:
            others = lines_of(self.blob(entry))
            return (lines - others).total() + (others - lines).total()

        return min(entries, key=distance)

    def is_among(self, path: str, version: Version | None, entries: list[str | None]) -> bool:
        """Whether a version of a file, or its absence, is one of the entries."""
        if version is None:
            return None in entries
        blobs = [entry.split()[1] for entry in entries if entry and _has_mode(entry, version)]
        return bool(blobs) and any(blob in blobs for blob in self._possible_blobs(path, version, blobs[0]))

    def blob(self, entry: str | None) -> bytes | None:
        """An entry's bytes, with LF for CRLF."""
        data = self.exact_blob(entry)
        return data and data.replace(b"\r\n", b"\n")

    def exact_blob(self, entry: str | None) -> bytes | None:
        if entry in self._merges:
            return merge_cleanly(*map(self.exact_blob, self._merges[entry]))
        return self.exact_bytes(Version.in_git(entry.split()[1], 0)) if entry else None

    def checked_out(self, path: str, entry: str | None) -> bytes | None:
        """With the line ends that git gives the file. It must have no filter, which this would run."""
        if entry in self._merges:
            return merge_cleanly(*(self.checked_out(path, side) for side in self._merges[entry]))
        if entry is None or self.blob(entry) is None:
            return None
        return self._git.ask("cat-file", "--filters", f"--path={path}", entry.split()[1])

    def version(self, data: bytes, entry: str, like: Version | None) -> Version:
        return Version(self._disk.contents.put(data), mode_of_entry(entry, like))

    def exact_bytes(self, version: Version | None) -> bytes | None:
        version = fetch_from_git(self._disk, version, [self._git])
        return self._disk.contents.small(version.digest) if version else None

    def bytes_with_lf(self, version: Version | None) -> bytes | None:
        data = self.exact_bytes(version)
        return data and data.replace(b"\r\n", b"\n")

    def _possible_blobs(self, path: str, version: Version, like: str) -> Iterator[str]:
        """The blobs that git may have made of these bytes, the cheapest guess first."""
        if version.git_blob:
            yield version.git_blob
        elif self._disk.contents.has(version.digest):
            data = self._disk.contents.get(version.digest)
            for form in (data, data.replace(b"\r\n", b"\n")):
                yield _blob_id(form, like)
            yield self._git.ask("hash-object", "--stdin", f"--path={path}", input=data).decode().strip()


def lines_of(data: bytes | None) -> Counter[bytes]:
    return Counter((data or b"").splitlines())


def mode_of_entry(entry: str, like: Version | None) -> int:
    """The mode of a file that is checked out from an entry: that of `like`, as far as the entry allows."""
    if like and _has_mode(entry, like):
        return like.mode
    plain = new_file_mode()
    if not files.HAS_EXECUTABLE_BIT:
        return plain
    return {"120000": 0o120777, "100755": plain | (plain & 0o444) >> 2}.get(entry.split()[0], plain)


def merge_cleanly(base: bytes | None, ours: bytes | None, theirs: bytes | None) -> bytes | None:
    if base is None or ours is None or theirs is None:
        return None
    from house_lsp.workspace.git.merge_file import merge  # it imports `subprocess`, which few hooks need

    merged = merge(base, ours, theirs)
    return merged.data if merged.clean else None


def _has_mode(entry: str, version: Version) -> bool:
    """Whether a file has an entry's mode. On Windows git checks out a script, and as a rule a link, as a plain file."""
    return entry.startswith(git_mode(version)) or not files.HAS_EXECUTABLE_BIT


def _blob_id(data: bytes, like: str) -> str:
    hasher = blob_hasher(like, len(data))
    hasher.update(data)
    return hasher.hexdigest()
