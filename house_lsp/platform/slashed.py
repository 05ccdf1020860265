"""`os.path` in the house's one spelling, which has `/` on every system: `src/tax.py`, `C:/work/shop`.

Use these for any path that is compared, stored or shown. One that is only opened may be spelled either way.
"""

import os
import sys

if sys.platform == "win32":

    def of(path: str) -> str:
        """A path as the system, an agent or a person spelled it."""
        path = path.replace("\\", "/")
        if path.startswith("//?/"):
            path = f"//{path[8:]}" if path[4:8].upper() == "UNC/" else path[4:]
        return path

    def join(first: str, /, *rest: str) -> str:
        return of(os.path.join(first, *rest))

    def normpath(path: str, /) -> str:
        return of(os.path.normpath(path))

    def realpath(path: str, /) -> str:
        real = of(os.path.realpath(path))
        return real[0].upper() + real[1:]

    def relpath(path: str, start: str, /) -> str:
        return of(os.path.relpath(path, start))

    def below(folder: str, absolute: str) -> str | None:
        inside, absolute = join(folder, ""), of(absolute)
        return absolute[len(inside) :] if f"{absolute}/"[: len(inside)].lower() == inside.lower() else None

    def of_uri(host: str, path: str) -> str:
        """From the unescaped parts of a `file:` URI."""
        return of(f"//{host}{path}" if host not in ("", "localhost") else path[1:] if path[2:3] == ":" else path)

    def in_uri(absolute: str) -> str:
        """What follows `file://`, unescaped."""
        absolute = of(absolute)
        return absolute[2:] if absolute.startswith("//") else f"/{absolute}"

else:
    from os.path import join as join
    from os.path import normpath as normpath
    from os.path import realpath as realpath
    from os.path import relpath as relpath

    def of(path: str) -> str:
        return path

    def below(folder: str, absolute: str) -> str | None:
        """The path below a folder, empty for the folder itself, or None if it lies elsewhere."""
        inside = join(folder, "")
        return absolute[len(inside) :] if f"{absolute}/".startswith(inside) else None

    def of_uri(host: str, path: str) -> str:
        return path

    def in_uri(absolute: str) -> str:
        return absolute
