"""File contents, stored by SHA-256 before any fact names them."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from house_lsp import limits
from house_lsp.errors import HouseError

CHUNK = 1 << 20


class MissingContentError(HouseError):
    """The bytes of a digest were dropped, damaged or never kept."""


class Contents:
    def __init__(self, state: str) -> None:
        self.folder = os.path.join(state, "contents")

    def path(self, digest: str) -> str:
        return os.path.join(self.folder, digest[:2], digest[2:])

    def has(self, digest: str) -> bool:
        return os.path.exists(self.path(digest))

    def put(self, data: bytes) -> str:
        return self.put_chunks([data])

    def put_chunks(self, chunks: Iterable[bytes]) -> str:
        """Store a stream. Writing it anew mends a damaged copy, and tells `house gc` that it is in use."""
        os.makedirs(self.folder, exist_ok=True)
        draft = os.path.join(self.folder, f"draft-{os.urandom(8).hex()}")
        hasher = hashlib.sha256()
        try:
            with open(draft, "xb") as file:
                for chunk in chunks:
                    hasher.update(chunk)
                    file.write(chunk)
            path = self.path(hasher.hexdigest())
            os.makedirs(os.path.dirname(path), exist_ok=True)
            os.replace(draft, path)
        except BaseException:
            with suppress(FileNotFoundError):
                os.unlink(draft)
            raise
        return hasher.hexdigest()

    def chunks(self, digest: str) -> Iterator[bytes]:
        """Stream the bytes. Damage shows at the end, so use nothing until then."""
        hasher = hashlib.sha256()
        with suppress(FileNotFoundError), open(self.path(digest), "rb") as file:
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
        return os.path.getsize(self.path(digest)) if self.has(digest) else None

    def flush(self, digest: str) -> None:
        """Make the copy survive a power cut, before it becomes the only one."""
        with suppress(FileNotFoundError), open(self.path(digest), "rb") as file:
            os.fsync(file.fileno())

    def drop_if_older(self, digest: str, seconds: float) -> int | None:
        """Remove a content that was last stored before that time, and return its size."""
        path, aside = self.path(digest), os.path.join(self.folder, f"draft-{digest}")
        with suppress(FileNotFoundError):
            if os.path.getmtime(path) < seconds:
                # Someone may store it anew between that look and the removal, so look again once it is aside.
                os.replace(path, aside)
                if (status := os.stat(aside)).st_mtime < seconds:
                    os.unlink(aside)
                    return status.st_size
                os.replace(aside, path)
        return None

    def digests(self) -> Iterator[str]:
        for folder, _, names in os.walk(self.folder):
            if folder != self.folder:
                yield from (os.path.basename(folder) + name for name in names)
