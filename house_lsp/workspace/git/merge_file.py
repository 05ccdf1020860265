"""Git's three-way merge of bytes. It needs the program, and no repository."""

import os
import subprocess
import tempfile

from house_lsp.platform.children import program
from house_lsp.tuples import NamedTuple


class MergeResult(NamedTuple):
    """A merge's result. Unless it is `clean`, the bytes hold conflict markers, or are empty if git couldn't merge."""

    data: bytes
    clean: bool


def merge(base: bytes, ours: bytes, theirs: bytes) -> MergeResult:
    with tempfile.TemporaryDirectory() as folder:
        sides = {"ours": ours, "base": base, "theirs": theirs}
        for name, data in sides.items():
            with open(os.path.join(folder, name), "wb") as file:
                file.write(data)
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        try:
            argv = [program("git"), "merge-file", "--stdout", "--quiet", *sides]
            done = subprocess.run(argv, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
        except FileNotFoundError:
            return MergeResult(b"", clean=False)
    return MergeResult(done.stdout, done.returncode == 0)
