"""What an agent may see of the record: no line of a protected or an ignored file, and no secret."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from house_lsp.gate.house import House
from house_lsp.ledger import facts
from house_lsp.ledger.facts import Fact
from house_lsp.ledger.records import HeldCommand, Question, decode_question
from house_lsp.platform import slashed
from house_lsp.rules.config.policy import Policy
from house_lsp.rules.decision.wording import quoted_command
from house_lsp.rules.diff.changed_file import ChangedFile, ChangedHunk, FileBody, FileFlag
from house_lsp.rules.diff.hunks import Hunk
from house_lsp.rules.flags.masking import PRIVATE_KEY, masked, may_hold_secret, secrets_in
from house_lsp.rules.paths.irreplaceable import is_irreplaceable
from house_lsp.rules.text import decode
from house_lsp.workspace.ignore import Ignore

WITHHELD = "[withheld from agents]"
# These may quote any file: a diff, the lines around a comment, or what a tool or a check printed.
_QUOTING_FIELDS = {
    facts.NOTICED.name: "text",
    facts.TOOL_RETURNED.name: "text",
    facts.QUESTION_ANSWERED.name: "amended",
    facts.COMMENTED.name: "around",
    facts.CAPABILITY_EXERCISED.name: "output",
    facts.CHECKED.name: "output",
    facts.COMMAND_RAN.name: "command",
}
_SHORTEST_PRIVATE_TEXT = 8  # a shorter line or value, such as `true`, is in too many other texts
_MOST_PRIVATE_BYTES = 64 * 1024
_MOST_FOLDERS = 200
_DOTS = ("...", "…")


class RecordView:
    """The record as one reader is shown it. This is the person's, who sees everything as it is."""

    def files(self, files: Sequence[ChangedFile]) -> list[ChangedFile]:
        return list(files)

    def lines(self, paths: Iterable[str], lines: Sequence[str]) -> list[str]:
        """Some lines, without their ends, of a file that has had these names."""
        return list(lines)

    def fact(self, fact: Fact[Any]) -> Fact[Any]:
        return fact

    def question(self, question: Question) -> Question:
        return question

    def command(self, command: str, paths: Iterable[str]) -> str:
        """A shell command that changes these files."""
        return command


class AgentsView(RecordView):
    """Takes out of diffs, facts and a check's output what an agent mustn't be told."""

    def __init__(self, house: House) -> None:
        self._house = house

    def is_private(self, path: str) -> bool:
        """Whether a file is protected or ignored. While house.toml is broken, any may be."""
        if self._policy is None or os.path.isabs(path):
            return True
        return self._policy.protects(path) or self._ignore.covers(path)

    def must_withhold(self, paths: Iterable[str], texts: Iterable[str]) -> bool:
        """Whether no line may be shown of a file that has these names and has had these texts.

        A private key spans lines, and any of them might be shown alone, so it makes its whole file private.
        """
        has_key = any(secret.kind == PRIVATE_KEY for text in texts for secret in secrets_in(text))
        return has_key or any(map(self.is_private, paths))

    def files(self, files: Sequence[ChangedFile]) -> list[ChangedFile]:
        """The diffs with their tokens masked, and with no lines at all of a private file."""
        return [_without_lines(file) if self._is_private_diff(file) else _with_masks(file) for file in files]

    def lines(self, paths: Iterable[str], lines: Sequence[str]) -> list[str]:
        return [WITHHELD] * len(lines) if self.must_withhold(paths, ["\n".join(lines)]) else _masked_lines(lines)

    def fact(self, fact: Fact[Any]) -> Fact[Any]:
        """The fact without what it quotes of files. Its tokens are masked already."""
        data = dict(fact.data)
        if (field := _QUOTING_FIELDS.get(fact.type)) and data.get(field):
            data[field] = WITHHELD
        if facts.REVIEWED.is_type_of(fact) and "text" in data:
            data["text"] = data["text"].partition("\n")[0]  # a diff follows
        if facts.STEP_TAKEN.is_type_of(fact):
            data.pop("carried", None)
            if "calls" in data:
                data["calls"] = [call | {"arguments": WITHHELD} for call in data["calls"]]
        if facts.TRIAL_RECORDED.is_type_of(fact) and "command" in data:
            data["command"] = self.command(data["command"], data["report"])
        if facts.QUESTION_ASKED.is_type_of(fact):
            question = self.question(decode_question(fact, None))
            data |= {"message": question.message} | ({"command": question.command} if question.command else {})
        return fact._replace(data=data)

    def question(self, question: Question) -> Question:
        """The question without a command that changes a private file."""
        command = self._house.views.trial(question.trial).command if question.trial else question.command
        if not command or self.command(command, question.paths) == command:
            return question
        topic = question.topic._replace(command=WITHHELD) if isinstance(question.topic, HeldCommand) else question.topic
        return question._replace(topic=topic, message=question.message.replace(quoted_command(command), WITHHELD))

    def command(self, command: str, paths: Iterable[str]) -> str:
        """One that changes a private file may spell out its lines, as `echo` does."""
        return WITHHELD if any(map(self.is_private, paths)) else command

    def output(self, text: str, paths: Sequence[str] = ()) -> str:
        """What a check printed about a change to `paths`, without secrets and the lines and values of private files."""
        private = {piece for path in self._private_files(paths) for piece in self._pieces_of(path)}
        for piece in sorted(filter(text.__contains__, private), key=len, reverse=True):
            text = text.replace(piece, WITHHELD)
        return _without_shortened(masked(text), "\n".join(private))

    @cached_property
    def _policy(self) -> Policy | None:
        return self._house.policy_or_none()

    @cached_property
    def _ignore(self) -> Ignore:
        return Ignore.on_disk(self._house.root)

    def _is_private_diff(self, file: ChangedFile) -> bool:
        paths = {file.path, file.moved_from, file.moved_to, file.old and file.old.path}
        return "ignored" in file.reasons or self.must_withhold(filter(None, paths), (file.before, file.after))

    def _private_files(self, near: Sequence[str]) -> Iterator[str]:
        """Those that a check may have read: near the root, or beside a changed file. Build output is left out."""
        disk = self._house.disk
        yield from filter(self.is_private, near)
        below_root = [name for name in self._names_in("") if disk.is_folder(name) and name != ".git"]
        for folder in list(dict.fromkeys(["", *map(os.path.dirname, near), *below_root]))[:_MOST_FOLDERS]:
            for name in self._names_in(folder):
                path = slashed.join(folder, name)
                if (self._policy or Policy()).protects(path) or (is_irreplaceable(name) and self.is_private(path)):
                    yield path

    def _names_in(self, folder: str) -> list[str]:
        with suppress(OSError):
            return sorted(os.listdir(self._house.disk.absolute(folder)))
        return []

    def _pieces_of(self, path: str) -> list[str]:
        """A small text file's lines, and the values that they set. A link is followed, as a check would."""
        absolute = self._house.disk.absolute(path)
        data = b""
        with suppress(OSError):
            if os.path.isfile(absolute):
                with open(absolute, "rb") as file:
                    data = file.read(_MOST_PRIVATE_BYTES)
        lines = [line.strip() for line in decode(data).splitlines()]
        values = [re.sub(r"^[^=:]*[=:]|\s#.*", "", line).strip(" \t\"',") for line in lines]
        return [piece for piece in (*lines, *values) if len(piece) >= _SHORTEST_PRIVATE_TEXT]


def _without_shortened(text: str, private: str) -> str:
    """A test runner prints a long value as its two ends, with dots between them."""

    def shown(word: re.Match[str]) -> str:
        is_an_end = text.endswith(_DOTS, 0, word.start()) or text.startswith(_DOTS, word.end())
        return WITHHELD if is_an_end and word[0] in private else word[0]

    return re.sub(rf"[\w+/=-]{{{_SHORTEST_PRIVATE_TEXT},}}", shown, text)


def _without_lines(file: ChangedFile) -> ChangedFile:
    old, new = (body and FileBody(body.path, body.mode, []) for body in (file.old, file.new))
    hunks = [hunk._replace(lines=Hunk(0, [], 0, []), as_written=None) for hunk in file.hunks]
    flags = [FileFlag(flag.name, "has a flag") for flag in file.flags]  # a flag's words may quote a line
    return file._replace(old=old, new=new, as_written=None, hunks=hunks, flags=flags, is_withheld=True)


def _with_masks(file: ChangedFile) -> ChangedFile:
    bodies = file.old, file.new, file.as_written
    if not any(may_hold_secret("".join(body.lines)) for body in bodies if body):
        return file
    old, new, as_written = (body and body._replace(lines=_masked_lines(body.lines)) for body in bodies)
    return file._replace(old=old, new=new, as_written=as_written, hunks=list(map(_masked_hunk, file.hunks)))


def _masked_hunk(hunk: ChangedHunk) -> ChangedHunk:
    lines = hunk.lines._replace(removed=_masked_lines(hunk.lines.removed), added=_masked_lines(hunk.lines.added))
    return hunk._replace(lines=lines, as_written=hunk.as_written and _masked_lines(hunk.as_written))


def _masked_lines(lines: Sequence[str]) -> list[str]:
    return list(map(masked, lines))
