"""File contents, stored by SHA-256 before any fact names them.

A large file is stored as a list of pieces, each a content itself, so a log that grows or a database of which a few
pages change costs only the pieces that differ.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from house_lsp import limits
from house_lsp.errors import HouseError
from house_lsp.platform import files

CHUNK = 1 << 20
_PIECE = 1 << 17
_LIST = ".pieces"


class MissingContentError(HouseError):
    """The bytes of a digest were dropped, damaged or never kept."""


class Contents:
    def __init__(self, state: str) -> None:
        self.folder = os.path.join(state, "contents")

    def path(self, digest: str) -> str:
        return os.path.join(self.folder, digest[:2], digest[2:])

    def has(self, digest: str) -> bool:
        return os.path.exists(self.path(digest)) or os.path.exists(self.path(digest + _LIST))

    def put(self, data: bytes) -> str:
        """Store bytes whole, at their `path`."""
        self._write(digest := hashlib.sha256(data).hexdigest(), data)
        return digest

    def put_chunks(self, chunks: Iterable[bytes]) -> str:
        pieces = _in_pieces(chunks)
        first, second = next(pieces, b""), next(pieces, None)
        if second is None:
            return self.put(first)
        hasher, lines = hashlib.sha256(), []
        for piece in chain((first, second), pieces):
            hasher.update(piece)
            lines.append(f"{self.put(piece)}\n")
        if os.path.exists(self.path(hasher.hexdigest())):  # it is there whole, and this is what would be read
            self._write(hasher.hexdigest(), b"".join(self.get(line.strip()) for line in lines))
        else:
            self._write(hasher.hexdigest() + _LIST, "".join(lines).encode())
        return hasher.hexdigest()

    def pieces(self, digest: str) -> list[str]:
        """The contents that this one is made of, if it is stored so."""
        with suppress(FileNotFoundError), open(self.path(digest + _LIST), errors="replace") as file:
            return [line for line in file.read().split() if line.isalnum()]
        return []

    def chunks(self, digest: str) -> Iterator[bytes]:
        """Stream the bytes. Damage shows at the end, so use nothing until then."""
        hasher = hashlib.sha256()
        for path in self._files(digest):
            with suppress(FileNotFoundError), open(path, "rb") as file:
                while chunk := file.read(CHUNK):
                    hasher.update(chunk)
                    yield chunk
        if hasher.hexdigest() != digest:
            raise MissingContentError(f"the stored bytes {digest[:12]} are missing or damaged")

    def get(self, digest: str) -> bytes:
        return b"".join(self.chunks(digest))

    def small(self, digest: str) -> bytes | None:
        """The bytes, if they are there, whole, and few enough to be read as text."""
        if (size := self.size(digest)) is not None and size <= limits.TEXT_BYTES:
            with suppress(MissingContentError):
                return self.get(digest)
        return None

    def size(self, digest: str) -> int | None:
        with suppress(FileNotFoundError):
            return sum(map(os.path.getsize, self._files(digest)))
        return None

    def total_size(self) -> int:
        total = 0
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with suppress(FileNotFoundError):
                    total += os.path.getsize(os.path.join(folder, name))
        return total

    def flush(self, digest: str) -> None:
        """Make the copy survive a power cut, before it becomes the only one."""
        for path in {*self._files(digest), self.path(digest + _LIST)}:
            with suppress(FileNotFoundError):
                files.sync_path(path)

    def drop_if_older(self, digest: str, seconds: float) -> int | None:
        """Remove a content that was last stored before that time, and return what that frees. Its pieces stay."""
        sizes = [size for name in (digest, digest + _LIST) if (size := self._drop(name, seconds)) is not None]
        return sum(sizes) if sizes else None

    def digests(self) -> Iterator[str]:
        for folder, _, names in os.walk(self.folder):
            if folder != self.folder:
                yield from {os.path.basename(folder) + name.removesuffix(_LIST) for name in names}

    def _files(self, digest: str) -> list[str]:
        whole = self.path(digest)
        return [whole] if os.path.exists(whole) else list(map(self.path, self.pieces(digest))) or [whole]

    def _write(self, name: str, data: bytes) -> None:
        """This mends a damaged copy, and tells `house gc` that the content is in use."""
        path = self.path(name)
        with suppress(FileNotFoundError), open(path, "rb") as file:
            if file.read(len(data) + 1) == data:
                os.utime(path)
                return
        for folder in (self.folder, os.path.dirname(path)):  # but never the state folder, if that has been deleted
            with suppress(FileExistsError):
                os.mkdir(folder)
        draft = os.path.join(self.folder, f"draft-{os.urandom(8).hex()}")
        try:
            with open(draft, "xb") as file:
                file.write(data)
            files.replace(draft, path)
        except BaseException:
            with suppress(FileNotFoundError):
                os.unlink(draft)
            raise

    def _drop(self, name: str, seconds: float) -> int | None:
        path, aside = self.path(name), os.path.join(self.folder, f"draft-{name}")
        with suppress(FileNotFoundError):
            if os.path.getmtime(path) < seconds:
                # Someone may store it anew between that look and the removal, so look again once it is aside.
                files.replace(path, aside)
                if (status := os.stat(aside)).st_mtime < seconds:
                    os.unlink(aside)
                    return status.st_size
                files.replace(aside, path)
        return None


def _in_pieces(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        data = rest + chunk
        whole = len(data) - len(data) % _PIECE
        yield from (data[at : at + _PIECE] for at in range(0, whole, _PIECE))
        rest = data[whole:]
    if rest:
        yield rest
