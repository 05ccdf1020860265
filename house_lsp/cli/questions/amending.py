"""The person's own version of a held change, from a file or from their editor."""

import os
import subprocess
import tempfile

from house_lsp import limits
from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.questions.partial_answer import proposed_bodies
from house_lsp.gate.reports import queries
from house_lsp.ledger.records import Question
from house_lsp.platform import shells
from house_lsp.rules.text import listed


def from_file(house: House, question: Question, given: str) -> dict[str, bytes]:
    """The bytes of the file `given`, by the one path that the question is about."""
    path, *others = _proposed(house, question)
    if others:
        raise UsageError(f"this change writes {listed([path, *others])}, and --with is for one file. Use --edit.")
    return {path: _read(given)}


def from_editor(house: House, question: Question) -> dict[str, bytes]:
    """Let the person edit copies of what the agent proposes, and return those by their paths."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or shells.usual_editor()
    with tempfile.TemporaryDirectory(prefix="house-edit-") as folder:
        copies = {}
        for path, data in _proposed(house, question).items():
            copies[path] = os.path.join(folder, path)
            os.makedirs(os.path.dirname(copies[path]), exist_ok=True)
            with open(copies[path], "wb") as file:
                file.write(data)
        # As for git, the variable is a shell command. Its screen stays off the output, which may be JSON.
        if status := subprocess.run(f"{editor} {shells.typed([*copies.values()])}", shell=True, stdout=2).returncode:
            raise HouseError(
                f"`{editor}` ended with status {status}, so nothing was approved. Check VISUAL and EDITOR."
            )
        return {path: _read(copy) for path, copy in copies.items()}


def store_for_rescue(house: House, bodies: dict[str, bytes]) -> str:
    """Store what the person typed, now that it can't be applied, and return a sentence that says where it is."""
    return f"Your text is kept in {listed([queries.store_rescued_text(house, data) for data in bodies.values()])}."


def _proposed(house: House, question: Question) -> dict[str, bytes]:
    if not question.is_open:
        raise HouseError(f"{question.id} is no longer open. `house pending` lists the open questions.")
    if not (bodies := proposed_bodies(house, question)):
        raise UsageError(f"{question.id} isn't a held change that writes text, so there is nothing to edit.")
    return bodies


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(limits.TEXT_BYTES + 1)
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}. Give the file that holds your version.") from None
