"""The deeds of a git command."""

from collections.abc import Sequence

from house_lsp.rules.shell.deeds import (
    EVERYWHERE,
    ApplyStash,
    CheckOut,
    CleanFiles,
    Deed,
    DeleteFiles,
    DropStash,
    GatherChanges,
    PlaceFiles,
    Publish,
    RemoveWorktree,
    RestoreFiles,
)
from house_lsp.rules.shell.git_branches import branch_deeds
from house_lsp.rules.shell.options import OptionsAndOperands
from house_lsp.rules.shell.script import SimpleCommand

_COMMIT_VALUES = "-m --message -F --file -C -c --author --date --fixup --squash -t --trailer"


def git_deeds(command: SimpleCommand) -> Sequence[Deed]:
    at, words = 1, command.words
    while at + 1 < len(words) and words[at].startswith("-"):
        if words[at].startswith(("--git-dir", "--work-tree")):
            return []
        if words[at] == "-C":
            command = command._replace(folder=command.path(words[at + 1]))
        at += 2 if words[at] in ("-C", "-c") else 1
    if at >= len(words):
        return []
    verb, rest = words[at], words[at + 1 :]
    if verb in ("rm", "mv"):
        return _on_files(command, verb, OptionsAndOperands(rest))
    if verb == "worktree":
        return _on_worktrees(command, OptionsAndOperands(rest))
    if verb == "stash":
        return _stash(command, OptionsAndOperands(rest, "-m --message"))
    folder = command.folder
    return [*_discarding(folder, verb, rest), *_gathering(folder, verb, rest), *branch_deeds(folder, verb, rest)]


def _on_files(command: SimpleCommand, verb: str, arguments: OptionsAndOperands) -> Sequence[Deed]:
    paths = [command.path(word) for word in arguments.operands]
    if arguments.has("-n --dry-run --cached"):
        return []
    if verb == "rm":
        return [DeleteFiles(path, arguments.has("-r")) for path in paths]
    return [PlaceFiles(path, paths[-1], moves=True) for path in paths[:-1]]


def _on_worktrees(command: SimpleCommand, arguments: OptionsAndOperands) -> Sequence[Deed]:
    """Unless it is forced, git itself refuses to remove one that has changes."""
    match arguments.operands:
        case ["remove", path] if arguments.has("-f --force"):
            return [RemoveWorktree(command.path(path))]
    return []


def _discarding(folder: str, verb: str, words: Sequence[str]) -> Sequence[Deed]:
    match verb:
        case "checkout" | "switch":
            return _checkout(folder, verb, OptionsAndOperands(words, "-b -B -c -C --orphan"))
        case "restore":
            arguments = OptionsAndOperands(words, "-s --source")
            is_staged = arguments.has("-S --staged")
            if (is_staged and not arguments.has("-W --worktree")) or arguments.has("-p --patch --ours --theirs"):
                return []
            source = [*arguments.values("-s --source"), "HEAD" if is_staged else ""][0]
            return [RestoreFiles(folder, arguments.operands, source)] if arguments.operands else []
        case "reset" if "--hard" in words:
            return [RestoreFiles(folder, EVERYWHERE, "HEAD")]
        case "clean":
            arguments = OptionsAndOperands(words, "-e --exclude")
            options = [option for option in ("-d", "-x", "-X") if arguments.has(option)]
            options += [f"--exclude={pattern}" for pattern in arguments.values("-e --exclude")]
            is_real = arguments.has("-f --force") and not arguments.has("-n --dry-run")
            return [CleanFiles(folder, arguments.operands, options)] if is_real else []
    return []


def _checkout(folder: str, verb: str, arguments: OptionsAndOperands) -> Sequence[Deed]:
    if arguments.has("-p --patch --ours --theirs -m --merge"):
        return []
    if arguments.trailing:
        return [RestoreFiles(folder, arguments.trailing, "".join(arguments.leading[:1]))]
    is_forced = arguments.has("-f --force --discard-changes")
    if verb == "checkout" and arguments.leading and not arguments.has("-b -B --orphan --detach -t --track"):
        return [CheckOut(folder, arguments.leading, is_forced)]
    return [RestoreFiles(folder, EVERYWHERE, "HEAD")] if is_forced else []


def _gathering(folder: str, verb: str, words: Sequence[str]) -> Sequence[Deed]:
    match verb:
        case "add" | "stage":
            arguments = OptionsAndOperands(words)
            pathspecs = arguments.operands or (EVERYWHERE if arguments.has("-A --all -u --update") else ())
            if not pathspecs or arguments.has("-n --dry-run -p --patch -N --intent-to-add"):
                return []
            return [GatherChanges(folder, "stage", pathspecs, "tracked" if arguments.has("-u --update") else "all")]
        case "commit":
            arguments = OptionsAndOperands(words, _COMMIT_VALUES, attached="-S -u")
            if arguments.has("--dry-run"):
                return []
            is_all = arguments.operands or arguments.has("-a --all")
            return [
                GatherChanges(folder, "commit", arguments.operands or EVERYWHERE, "tracked" if is_all else "staged")
            ]
        case "push" if not OptionsAndOperands(words).has("-n --dry-run -d --delete"):
            return [Publish(folder)]
    return []


def _stash(command: SimpleCommand, arguments: OptionsAndOperands) -> Sequence[Deed]:
    folder = command.folder
    action, *names = arguments.leading or ["push"]
    if action in ("apply", "pop"):
        return [ApplyStash(folder)]
    if action == "clear":
        return [DropStash(folder, "")]
    if action == "drop":
        name = names[0] if names else "0"
        return [DropStash(folder, f"stash@{{{name}}}" if name.isdecimal() else name, command.needs_success)]
    if action not in ("push", "save"):
        return []
    pathspecs = [*names, *(arguments.trailing or ())] if action == "push" else []
    stash = GatherChanges(folder, "stash", pathspecs or EVERYWHERE, "tracked")
    if arguments.has("-S --staged"):
        return [stash._replace(reach="staged")]
    return [stash._replace(reach="all") if arguments.has("-u --include-untracked -a --all") else stash]
