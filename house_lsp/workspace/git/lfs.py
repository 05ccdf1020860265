"""Git LFS commits a pointer in a file's place, which names the real bytes by their SHA-256."""

import re
from contextlib import suppress

from house_lsp import limits
from house_lsp.ledger.contents import Contents
from house_lsp.platform import slashed
from house_lsp.workspace.git.dot_git import shared_git_folder

_POINTER = rb"version https://git-lfs\.github\.com/spec/v1\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize (\d{1,20})\n"


def behind_pointer(blob: bytes, top: str, contents: Contents) -> bytes:
    """The bytes that a blob stands for, if it is a pointer and they are on this machine. Otherwise the blob."""
    if not (pointer := re.fullmatch(_POINTER, blob)) or int(pointer[2]) > limits.KEPT_BYTES:
        return blob
    digest = pointer[1].decode()
    if contents.has(digest):
        return contents.get(digest)
    stored = slashed.join(shared_git_folder(top), f"lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}")
    with suppress(OSError), open(stored, "rb") as file:
        return file.read(limits.KEPT_BYTES)
    return blob
