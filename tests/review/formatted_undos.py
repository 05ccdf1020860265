"""Plays a clone's commits as an agent's edits, runs the real formatter over them, and undoes them.

    make formatted-undos CLONE=../some-project

Each change to a file is formatted in two ways: `on save`, the file as the agent left it, and `whole file`, with another
line width and indentation, so that nearly every line moves. The formatter is also the judge: a file has the earlier
meaning if it formats to what the earlier file does.
"""

import argparse
import ast
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from house_lsp.errors import HouseError
from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection
from house_lsp.rules.diff.hunks import hunks
from tests.support.workspace import CHECKOUT, Workspace

TOOLS = CHECKOUT / ".tools/formatters"
RUFF = str(Path(sys.executable).with_name("ruff"))
PRETTIER = [str(TOOLS / "node_modules/.bin/prettier"), "--no-config", "--no-editorconfig"]
RUSTFMT = [str(TOOLS / "conda/bin/rustfmt"), "--edition=2021"]
GOFMT = str(TOOLS / "conda/bin/gofmt")
PRETTIERS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx")
ENDINGS = (".py", ".go", ".rs", *PRETTIERS)
STYLES = ("on save", "whole file")
MOST_BYTES = 150_000


class Edit(NamedTuple):
    commit: str
    path: str
    before: str
    after: str


def pipeline(path, style):
    """The commands that a file goes through."""
    other = style == "whole file"
    if path.endswith(".py"):
        options = ["--config=line-length=60", "--config=indent-width=2", "--config=format.quote-style='single'"] * other
        sort = [RUFF, "check", "--isolated", "--quiet", "--select=I", "--fix-only", "-"]
        return [sort, [RUFF, "format", "--isolated", "--quiet", *options, "-"]]
    if path.endswith(".go"):
        return [[GOFMT]]
    if path.endswith(".rs"):
        return [[*RUSTFMT, *["--config=max_width=70,tab_spaces=2"] * other]]
    options = ["--print-width=60", "--tab-width=4", "--single-quote", "--no-semi"] * other
    return [[*PRETTIER, f"--stdin-filepath={Path(path).name}", *options]]


def run_through(commands, text):
    """None if the text doesn't parse."""
    for command in commands:
        done = subprocess.run(command, input=text.encode(), capture_output=True, cwd=tempfile.gettempdir())
        if done.returncode:
            return None
        text = done.stdout.decode()
    return text


def formatted(path, text, style):
    return run_through(pipeline(path, style), text)


def meaning(path, text):
    """What is left of a file when its layout is forgotten, by the language's own tools. None if it doesn't parse."""
    if (text := formatted(path, text, "on save")) is None:
        return None
    if path.endswith(".py"):
        return python_meaning(text)
    # A formatter keeps some of the layout that it finds: blank lines, a broken object, the groups of imports.
    imports = (
        r'(?m)^\s*(?:(?:pub\S* )?(?:use [^;]*|mod \w+);|[\w.]* ?"[\w./-]+"$)' if path.endswith((".go", ".rs")) else "$^"
    )
    names = sorted(re.findall(r"\w+", " ".join(re.findall(imports, text))))
    layout = r"""(?m)\{" "\}|^\s*\|\s|\s\|\s|[\s,;()]""" + ("|[{}]" if path.endswith(".rs") else "")
    return names, re.sub(layout, "", re.sub(imports, "", text))


def python_meaning(text):
    tree, imports = ast.parse(text), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str):
            node.value.value = "".join(node.value.value.split())
        for field in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, field, None), list):
                found = [line for line in block if isinstance(line, ast.Import | ast.ImportFrom)]
                imports |= {
                    (getattr(line, "module", ""), name.name, name.asname) for line in found for name in line.names
                }
                block[:] = [line for line in block if line not in found]
    return ast.dump(tree), imports


def edits_in(clone, count, seed):
    """A seeded choice among the changes that the clone's commits made to files which a formatter knows."""

    def git(*arguments):
        return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True).stdout

    log = git("log", "-3000", "--no-merges", "--diff-filter=M", "--format=%x00%h", "--name-only").decode(
        errors="replace"
    )
    commits = (entry.split("\n") for entry in log.split("\0")[1:])
    changes = [(commit, path) for commit, *paths in commits for path in paths[:6] if path.endswith(ENDINGS)]
    random.Random(seed).shuffle(changes)
    for commit, path in changes:
        try:
            before, after = (git("show", f"{revision}:{path}").decode() for revision in (f"{commit}^", commit))
        except (subprocess.CalledProcessError, UnicodeDecodeError):
            continue
        if count and before != after and len(before) + len(after) < 2 * MOST_BYTES:
            count -= 1
            yield Edit(commit, path, before, after)
        if not count:
            return


def play(ws, edit, style):
    """`right`, `refused`, `wrong` or `out of sight`. None if there is nothing to judge."""
    path = f"{edit.commit}-{style[0]}/{Path(edit.path).name}"
    try:
        earlier, saved = meaning(path, edit.before), formatted(path, edit.after, style)
        if earlier is None or saved is None or saved == edit.after or meaning(path, saved) == earlier:
            return None
    except SyntaxError:  # newer than this Python
        return None
    ws.write(path, edit.before)
    agent = ws.session(f"change {path}")
    if agent.implement(path, edit.after).state != "landed":
        return None
    ws.write(path, saved)
    shown = [hunk.lines for file in unreviewed.files(ws.house, Selection([path])) for hunk in file.hunks]
    if not shown or not new_words(edit, saved) <= words(line for hunk in shown for line in hunk.added).keys():
        return "out of sight"
    try:
        undo_selection(ws.house, Selection([path]) if len(edit.after) % 2 else Selection(session=agent.id), "test")
    except HouseError:
        return "refused" if ws.read(path) == saved else "wrong"
    try:
        return "right" if meaning(path, ws.read(path)) == earlier else "wrong"
    except SyntaxError:
        return "wrong"


def words(lines):
    return Counter(re.findall(r"[A-Za-z_]{3,}", "".join(lines)))


def new_words(edit, saved):
    """The words that an edit brought, and didn't merely move. Those of an import that the sorter dropped are gone."""
    changed = hunks(edit.before, edit.after)
    added = words(line for hunk in changed for line in hunk.added)
    removed = words(line for hunk in changed for line in hunk.removed)
    return (added.keys() - removed.keys()) & (words(saved) - words(edit.before)).keys()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone")
    parser.add_argument("--edits", type=int, default=100, help="how many changes to a file to try")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", metavar="FOLDER", help="write each case that isn't right there")
    options = parser.parse_args()
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOUSE_STATE_DIR"] = f"{folder}/state"
        for number, edit in enumerate(edits_in(options.clone, options.edits, options.seed)):
            for style in STYLES:
                ws = Workspace(Path(folder, f"{number} {style}"))
                with ws.house:
                    result = play(ws, edit, style)
                counts.update([result] if result else [])
                if result not in (None, "right"):
                    print(f"{result}: {edit.commit} {edit.path}, {style}", flush=True)
                    if options.keep:
                        keep_case(Path(options.keep, f"{edit.commit}-{style[0]}"), edit, style)
    total = counts.total()
    print(
        f"{total} undos:", ", ".join(f"{counts[name]} {name}" for name in ("right", "refused", "wrong", "out of sight"))
    )
    sys.exit(bool(counts["wrong"] or counts["out of sight"] or counts["right"] < 0.95 * total))


def keep_case(folder, edit, style):
    folder.mkdir(parents=True, exist_ok=True)
    texts = {"before": edit.before, "after": edit.after, "saved": formatted(edit.path, edit.after, style)}
    for name, text in texts.items():
        (folder / f"{name}{Path(edit.path).suffix}").write_bytes(text.encode())


if __name__ == "__main__":
    main()
