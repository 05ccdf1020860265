"""Where several names lead to one file, and where a name leads to none.

It is the disk that ignores letter case, not the system: macOS has disks that don't, and Linux mounts some that do.
"""

import os
import sys
import time

from house_lsp.platform import slashed

_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_OTHER_CASE = str.maketrans(_LETTERS + _LETTERS.upper(), _LETTERS.upper() + _LETTERS)
_DEVICES = r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)"
# A folder that changed within one tick of the disk's clock can change again and keep its time.
_TICK_NS = 2 * 10**9
_LARGE_FOLDER = 200
_listings: dict[str, tuple[int, frozenset[str]]] = {}


def real(path: str) -> str:
    """The one name of a path: absolute, with no link in it, and in the letters that the disk lists."""
    path = slashed.realpath(path)
    top = f"{os.path.splitdrive(path)[0]}/"
    return top + as_listed(top, path[len(top) :])


def as_listed(folder: str, path: str) -> str:
    """A path below a folder, with each part that exists spelled as the disk lists it."""
    parts = []
    for name in path.split("/"):
        if _has_aliases(folder, name) and os.path.lexists(os.path.join(folder, name)):
            listed = _listed(folder)
            if name not in listed:
                name = next((other for other in listed if folded(other) == folded(name)), name)
        parts.append(name)
        folder = os.path.join(folder, name)
    return "/".join(parts)


def is_miscased(folder: str, path: str) -> bool:
    """Whether a path that exists does so only because the disk ignores case."""
    if not _has_aliases(*os.path.split(os.path.join(folder, path))):
        return False
    listed = as_listed(folder, path)
    return listed != path and _composed(listed) != _composed(path)


def folded(path: str) -> str:
    """The same for two paths that are one on a disk that ignores case."""
    return _composed(path).casefold()


def ignores_case(folder: str) -> bool:
    """Whether a folder's disk ignores case. It tries a name that is there, or else one in the folder around it."""
    listed = _listed(folder)
    for other in {name.translate(_OTHER_CASE) for name in listed} - listed:
        return os.path.lexists(os.path.join(folder, other))
    return os.path.dirname(folder) != folder and ignores_case(os.path.dirname(folder))


def why_unfit(path: str) -> str:
    """Why this system would take a path for something other than a file of that name, or nothing."""
    if sys.platform == "win32":
        import re

        for name in os.path.splitdrive(slashed.of(path))[1].split("/"):
            if sign := re.search(r'[<>:"|?*\x00-\x1f]', name):
                return f"Windows allows no {sign[0]!r} in a name"
            if name.endswith((".", " ")) and name not in (".", ".."):
                return "Windows drops a dot or a space from the end of a name"
            if device := re.match(_DEVICES, name):
                return f"Windows keeps the name {device[1]} for a device"
    return ""


def _has_aliases(folder: str, name: str) -> bool:
    """Whether another spelling may lead to this name. Even where case counts, macOS takes either Unicode form."""
    if sys.platform == "darwin" and not name.isascii():
        return True
    return bool(name) and os.path.lexists(os.path.join(folder, name.translate(_OTHER_CASE)))


def _listed(folder: str) -> frozenset[str]:
    """A folder's names. A large one's are kept while it is unchanged, or asking about each would be quadratic."""
    try:
        changed = os.stat(folder).st_mtime_ns
        if (kept := _listings.get(folder)) and kept[0] == changed:
            return kept[1]
        settled, listed = changed < time.time_ns() - _TICK_NS, frozenset(os.listdir(folder))
    except OSError:
        return frozenset()
    if settled and len(listed) > _LARGE_FOLDER:
        _listings[folder] = changed, listed
    return listed


def _composed(text: str) -> str:
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)
