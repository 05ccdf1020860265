"""The workspace's files as git has them."""

from house_lsp import limits
from house_lsp.gate.house import House
from house_lsp.platform import slashed
from house_lsp.rules.diff.hunks import split_lines
from house_lsp.rules.text import decode, is_binary
from house_lsp.workspace.git.repository import CommitReader


def name_in(house: House, repository: CommitReader, path: str) -> str:
    """A path of the workspace as a repository spells it."""
    return slashed.relpath(house.disk.absolute(path), repository.top)


def read_blob(repository: CommitReader, entry: str | None) -> bytes:
    """The bytes of a tree's entry, cut off past the limit for what the house keeps."""
    return _read(repository, entry.split()[-1]) if entry else b""


def read_lines(repository: CommitReader, entry: str | None) -> list[str]:
    """The lines of a tree's entry. What is binary, or too large to review, has none."""
    return _lines_of(read_blob(repository, entry))


def lines_in_commit(repository: CommitReader, commit: str, name: str) -> list[str]:
    """The same of the file that a commit has under a name, if it has one."""
    if "\n" in name:  # the process that streams blobs takes a line for each
        return read_lines(repository, repository.tree(commit, [name]).get(name))
    return _lines_of(_read(repository, f"{commit}:{name}"))


def _read(repository: CommitReader, blob: str) -> bytes:
    data = bytearray()
    for chunk in repository.blob(blob):
        if len(data) <= limits.KEPT_BYTES:
            data += chunk
    return bytes(data)


def _lines_of(data: bytes) -> list[str]:
    return [] if len(data) > limits.TEXT_BYTES or is_binary(data) else split_lines(decode(data))
