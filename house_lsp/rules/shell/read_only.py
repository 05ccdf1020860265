"""Commands that plainly write no file. The answer only ever takes standing away from an agent."""

from house_lsp.rules.shell.script import SimpleCommand, read_script

_PROGRAMS = "cat cd date df du echo grep head ls printf ps pwd rg sleep stat tail test true wc which"
_GIT = ("blame", "diff", "log", "show", "status")


def only_reads(line: str) -> bool:
    script = read_script(line)
    return script.is_whole and bool(script.commands) and all(map(is_reader, script.commands))


def is_reader(command: SimpleCommand) -> bool:
    if any(output != "/dev/null" for output in command.outputs):
        return False
    if not command.words:
        return True
    program, *arguments = command.words
    if any(argument.startswith(("--output", "--pre=")) or argument == "--pre" for argument in arguments):
        return False
    return program in _PROGRAMS.split() or (program == "git" and bool(arguments) and arguments[0] in _GIT)
