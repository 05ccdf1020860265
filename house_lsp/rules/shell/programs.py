"""The deeds of a script: its redirections, and what the usual file programs do with their arguments."""

from collections.abc import Iterator, Sequence

from house_lsp.rules.shell.deeds import Deed, DeleteFiles, FileDeed, PlaceFiles, Publish, WriteFile
from house_lsp.rules.shell.git_commands import git_deeds
from house_lsp.rules.shell.options import OptionsAndOperands
from house_lsp.rules.shell.script import ParsedScript, SimpleCommand
from house_lsp.rules.shell.words import UNKNOWN


def deeds_of(script: ParsedScript) -> list[Deed]:
    """What a script plainly would do, in order. What depends on an unknown word is left out."""
    commands = (command for command in script.commands if command.is_sure)
    deeds = (_unless_it_exists(deed, command.needs_missing) for command in commands for deed in _deeds(command))
    return [deed for deed in deeds if not any(map(_is_unknown, deed))]


def _unless_it_exists(deed: Deed, missing: str) -> Deed:
    """A deed of a command that runs only if a file is `missing` can't replace that file."""
    match deed:
        case WriteFile(path=path) | PlaceFiles(destination=path) if missing and path == missing:
            return deed._replace(replaces=False)
    return deed


def _is_unknown(field: object) -> bool:
    if isinstance(field, list | tuple):
        return any(map(_is_unknown, field))
    return isinstance(field, str) and UNKNOWN in field


def _deeds(command: SimpleCommand) -> Iterator[Deed]:
    yield from (WriteFile(command.path(output)) for output in command.outputs if output != "/dev/null")
    words = command.words[1:]
    if "--help" in words:
        return
    if command.program == "git":
        yield from git_deeds(command)
    elif command.program == "gh" and list(words[:2]) == ["pr", "create"] and "--dry-run" not in words:
        yield Publish(command.folder)
    else:
        yield from _file_deeds(command, words)


def _file_deeds(command: SimpleCommand, words: Sequence[str]) -> list[FileDeed]:
    match command.program:
        case "rm" | "unlink" | "trash":
            arguments = OptionsAndOperands(words)
            recursive = arguments.has("-r -R --recursive") or command.program == "trash"
            return [DeleteFiles(command.path(word), recursive) for word in arguments.operands if word]
        case "cp" | "mv" | "ln" | "install":
            return _placements(command, OptionsAndOperands(words, "-t --target-directory -S --suffix -m --mode -o -g"))
        case "tee" | "sponge" | "truncate":
            return [
                WriteFile(command.path(word)) for word in OptionsAndOperands(words, "-s --size -r --reference").operands
            ]
        case "dd":
            return [WriteFile(command.path(word[3:])) for word in words if word.startswith("of=")]
        case "sort":
            return [
                WriteFile(command.path(word)) for word in OptionsAndOperands(words, "-o --output").values("-o --output")
            ]
        case "curl":
            arguments = OptionsAndOperands(words, "-o --output -X -H -d -u -w -A")
            return [WriteFile(command.path(word)) for word in arguments.values("-o --output") if word != "-"]
    return [WriteFile(command.path(word), in_place=True) for word in _edited_in_place(command.program, words)]


def _placements(command: SimpleCommand, arguments: OptionsAndOperands) -> list[FileDeed]:
    operands = [*arguments.operands, *arguments.values("-t --target-directory")]
    if command.program == "install" and arguments.has("-d"):
        return []
    moves, replaces = command.program == "mv", not arguments.has("-n --no-clobber")
    destination = command.path(operands[-1]).replace(UNKNOWN, "") if operands else ""
    return [PlaceFiles(_source(command, word), destination, moves, replaces) for word in operands[:-1]]


def _source(command: SimpleCommand, word: str) -> str:
    if (path := command.path(word)) == UNKNOWN:
        return ""
    return f"{path}/." if word.endswith("/.") else path  # `cp -r a/. b` copies what the folder holds


def _edited_in_place(program: str, words: Sequence[str]) -> list[str]:
    if program in ("sed", "gsed"):
        scripts = "-e --expression -f --file"
        arguments = OptionsAndOperands([word for word in words if word], scripts, attached="-i")  # macOS has `-i ''`
    elif program in ("perl", "ruby"):
        scripts = "-e -E"
        arguments = OptionsAndOperands(words, scripts, attached="-i -M -m -I -F -r -x")
    elif program in ("awk", "gawk") and "inplace" in words:
        scripts = "-f"
        arguments = OptionsAndOperands(words, "-i -f -v -F")
    else:
        return []
    if not arguments.has("-i --in-place"):
        return []
    return arguments.operands if arguments.has(scripts) else arguments.operands[1:]
