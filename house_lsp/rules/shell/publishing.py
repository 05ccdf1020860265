"""Whether a command asks for work to be put on a remote's branch. The answer only ever keeps work in the review.

So a program counts wherever it stands among a command's words, as behind a wrapper that the house doesn't know.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from house_lsp.rules.shell.options import OptionsAndOperands
from house_lsp.rules.shell.read_only import is_reader
from house_lsp.rules.shell.script import SimpleCommand, program_name, read_script

_FORGE_PROGRAMS = ("gh", "glab", "tea", "hub")
_MERGING = {(noun, verb) for noun in ("pr", "mr", "pull", "pulls") for verb in ("merge", "accept")}
# The forges' APIs, as an address or a query has them.
_MERGING_REQUEST = r"\b(?:pulls|merge_requests|pullrequests)/[^/\s]+/merge\b|\bmergePullRequest\b"


def asks_a_forge_to_merge(line: str) -> bool:
    return bool(_merging_commands(line))


def asks_to_merge_later(line: str) -> bool:
    """Whether the forge is to merge by itself, once its checks have passed."""
    options = {word.partition("=")[0] for command in _merging_commands(line) for word in command.words}
    return not options.isdisjoint(("--auto", "--auto-merge", "--when-pipeline-succeeds"))


def pushes(line: str) -> bool:
    return any(_pushes(line))


def revisions_pushed_to(line: str, branch: str, checked_out: str) -> list[str]:
    """What a line's `git push` would make the tip of a remote's branch."""
    revisions = []
    for push in _pushes(line):
        for refspec in push.operands[1:] or ["HEAD"]:
            source, _, target = refspec.removeprefix("+").partition(":")
            target = target or (checked_out if source == "HEAD" else source)
            if target.removeprefix("refs/heads/") == branch and re.fullmatch(r"\w[\w./~^-]*", source):
                revisions.append(source)
    return revisions


def _merging_commands(line: str) -> list[SimpleCommand]:
    def merges(command: SimpleCommand) -> bool:
        if not _MERGING.isdisjoint(pairwise(_arguments_of(_FORGE_PROGRAMS, command))):
            return True
        return any(re.search(_MERGING_REQUEST, text) for text in (*command.words, command.input))

    return list(filter(merges, _acting_commands(line)))


def _pushes(line: str) -> Iterator[OptionsAndOperands]:
    for command in _acting_commands(line):
        arguments = _arguments_of(("git",), command)
        if OptionsAndOperands(arguments, "-C -c --git-dir --work-tree").operands[:1] == ["push"]:
            push = OptionsAndOperands(arguments[arguments.index("push") + 1 :], "-o --push-option --receive-pack")
            if not push.has("-n --dry-run -d --delete"):
                yield push


def _acting_commands(line: str) -> list[SimpleCommand]:
    return [command for command in read_script(line).commands if not is_reader(command._replace(outputs=()))]


def _arguments_of(programs: Sequence[str], command: SimpleCommand) -> Sequence[str]:
    starts = (at + 1 for at, word in enumerate(command.words) if program_name(word) in programs)
    return command.words[next(starts, len(command.words)) :]
