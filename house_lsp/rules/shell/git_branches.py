"""What a git command does to branches: which one is checked out, and which commits each has."""

from collections.abc import Sequence

from house_lsp.rules.shell.deeds import BranchDeed, CreateBranch, DropCommits, KeepCommits, SwitchBranch
from house_lsp.rules.shell.options import OptionsAndOperands

_LISTING = "-l --list -a --all -r --remotes -v --verbose -n --contains --merged --no-merged --points-at"
_NOT_CREATING = "-d --delete -m -M --move -c -C --copy -u --set-upstream-to --unset-upstream --edit-description"


def branch_deeds(folder: str, verb: str, words: Sequence[str]) -> Sequence[BranchDeed]:
    """A `git checkout` of one word has none here, since that word may be a file."""
    match verb:
        case "checkout" | "switch":
            return _switch(folder, verb, OptionsAndOperands(words, "-b -B -c -C --create --force-create --orphan"))
        case "branch":
            return _branch(folder, OptionsAndOperands(words))
        case "reset" if "--hard" in words:
            return [DropCommits(folder, "", target) for target in OptionsAndOperands(words).operands[:1]]
        case "merge":
            merged = OptionsAndOperands(words, "-m -s -X").operands
            return [KeepCommits(folder, revision, merges=True) for revision in merged]
        case "tag":
            arguments = OptionsAndOperands(words, "-m --message -F -u")
            is_made = arguments.operands and not arguments.has(f"{_LISTING} -d --delete")
            return [KeepCommits(folder, [*arguments.operands, "HEAD"][1])] if is_made else []
        case "push" if not (arguments := OptionsAndOperands(words, "-o")).has("-n --dry-run -d --delete"):
            sources = (refspec.lstrip("+").partition(":")[0] for refspec in arguments.operands[1:] or ["HEAD"])
            return [KeepCommits(folder, source) for source in sources if source]
    return []


def _switch(folder: str, verb: str, arguments: OptionsAndOperands) -> Sequence[BranchDeed]:
    start = [*arguments.leading, "HEAD"][0]
    for name in arguments.values("-b -c --create"):
        return [CreateBranch(folder, name, start), SwitchBranch(folder, name)]
    for name in arguments.values("-B -C --force-create"):
        return [DropCommits(folder, name, start), SwitchBranch(folder, name)]
    names = arguments.values("--orphan") or (arguments.leading[:1] if verb == "switch" else [])
    return [SwitchBranch(folder, name) for name in names]


def _branch(folder: str, arguments: OptionsAndOperands) -> Sequence[BranchDeed]:
    is_forced = arguments.has("-f --force")
    if arguments.has("-D") or (arguments.has("-d --delete") and is_forced):
        return [] if arguments.has("-r --remotes") else [DropCommits(folder, name) for name in arguments.operands]
    if not arguments.operands or arguments.has(f"{_LISTING} {_NOT_CREATING}"):
        return []
    name, start, *_ = [*arguments.operands, "HEAD"]
    return [DropCommits(folder, name, start) if is_forced else CreateBranch(folder, name, start)]
