"""A house's files and documents as URIs, spelled the way that the editor spells them."""

import os
import re
from urllib.parse import quote, unquote, urlsplit

from house_lsp.platform import names, slashed
from house_lsp.rules.text import one_line
from house_lsp.tuples import NamedTuple
from house_lsp.workspace.paths import state_folder

_DRIVE = re.compile("^file:///[A-Z]:")


def file_uri(absolute: str) -> str:
    return "file://" + re.sub("^(/[A-Za-z])%3A/", r"\1:/", quote(os.fsencode(slashed.in_uri(absolute))))


def file_path(uri: str) -> str | None:
    """The absolute path of a `file:` URI, or None for any other."""
    _, host, escaped, *_ = urlsplit(uri)
    path = slashed.of_uri(identity(host), identity(escaped))
    return path if uri.startswith("file:") and "\0" not in path else None


def identity(uri: str) -> str:
    """A URI in the form to compare it in. Editors differ in what they escape, and in the case of a drive letter."""
    return _DRIVE.sub(lambda found: found[0].lower(), unquote(uri, errors="surrogateescape"))


class HouseDocument(NamedTuple):
    """The parts of a `house:` URI. `kind` is session, output, before, after, base, gone, now, without or with."""

    house: str
    kind: str
    id: str
    name: str

    @classmethod
    def at(cls, uri: str) -> "HouseDocument":
        """Split a URI. A part that it lacks is empty."""
        house, _, rest = identity(uri).removeprefix("house://").partition("/")
        kind, _, rest = rest.partition("/")
        id, _, name = rest.partition("/")
        return cls(house, kind, id, name)


class Addresses(NamedTuple):
    """Turns one house's paths into URIs, and back.

    `folders` pairs each workspace folder's real path with the one that the editor gave, which may lead through a link.
    """

    root: str
    folders: tuple[tuple[str, str], ...] = ()

    @property
    def house(self) -> str:
        """The house's name in `house:` URIs."""
        return os.path.basename(state_folder(self.root))

    def file(self, path: str = "") -> str:
        """The `file:` URI of a path, or with none, of the house's root."""
        absolute = slashed.join(self.root, path).rstrip("/") or "/"
        for real, given in self.folders:
            if (below := slashed.below(real, absolute)) is not None:
                return file_uri(os.path.join(given, below) if below else given)
        return file_uri(absolute)

    def path(self, uri: str) -> str | None:
        """The file of this house that a URI leads to."""
        absolute = file_path(uri)
        return slashed.below(self.root, names.real(absolute)) if absolute else None

    def argument(self, path: str) -> str:
        """A path for a command's argument. One that JSON or a screen can't carry goes as a URI."""
        plain = path == one_line(path) and not path.startswith("file:")
        return path if plain else file_uri(os.path.join(self.root, path))

    def from_argument(self, given: str) -> str:
        """The path that a command's argument stands for."""
        absolute = file_path(given)
        return given if absolute is None else slashed.below(self.root, absolute) or absolute

    def document(self, kind: str, id: str, name: str = "") -> str:
        """The URI of a `house:` document."""
        uri = f"house://{self.house}/{kind}/{id}"
        return f"{uri}/{quote(one_line(name))}" if name else uri
