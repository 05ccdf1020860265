"""Commands that would change the user's own house.toml, which holds in every project and may name a program to run."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from house_lsp.gate.house import House
from house_lsp.platform import slashed
from house_lsp.rules.shell.read_only import is_reader
from house_lsp.rules.shell.script import ParsedScript, SimpleCommand, read_script
from house_lsp.workspace.paths import user_config_path

REFUSAL = "The person's own settings for the house are closed to agents. Tell them what you need."
# What these do with a path can't be read from their arguments.
_INTERPRETER = (
    r"python[\d.]*|node|deno|bun|perl|ruby|php|pwsh|powershell|cmd|uvx?|n?vim?|ed|ex|\w+-(?:content|item|file)"
)
_CONFIG_VARIABLE = r"\$XDG_CONFIG_HOME\b|\$\{XDG_CONFIG_HOME(?::?-[^{}]*)?\}"
_MOST_DEEDS = 200
_LONGEST_PATH = 1024


def would_change_own_settings(house: House, command: str, folder: str) -> bool:
    """Whether a command plainly would write, move or delete that file, or gives its name to a script.

    If the workspace itself holds the file, as one of dotfiles does, it is protected like any house.toml.
    """
    path, home = user_config_path(), slashed.of(os.path.expanduser("~"))
    config_home = path.rsplit("/", 2)[0]
    known = re.sub(_CONFIG_VARIABLE, lambda _: config_home, command) if "XDG_" in command else command
    script = read_script(known, slashed.of(folder), home)
    if script.commands and all(map(is_reader, script.commands)):
        return False
    real = slashed.realpath(path)
    if slashed.below(house.root, real) is not None:
        return False
    is_unread = not script.is_whole or any(map(_is_interpreter, script.commands))
    if is_unread and _names_their_folder(command, config_home.removeprefix(home)):
        return True
    places = real, slashed.join(slashed.realpath(os.path.dirname(path)), os.path.basename(path))
    return any(slashed.below(changed, place) is not None for changed in _changed_paths(script) for place in places)


def _is_interpreter(command: SimpleCommand) -> bool:
    return bool(re.fullmatch(_INTERPRETER, command.program))


def _names_their_folder(command: str, config_home: str) -> bool:
    plain = re.sub(r"""['"{}%]""", "", command.replace("\\", "/"))
    return any(f"{start}/house-lsp" in plain for start in (config_home, "XDG_CONFIG_HOME"))


def _changed_paths(script: ParsedScript) -> Iterator[str]:
    """The real paths of the files that would be written, and of the files and folders that would go or be replaced."""
    from house_lsp.rules.shell.deeds import DeleteFiles, PlaceFiles, WriteFile  # a command that reads is spared these
    from house_lsp.rules.shell.programs import deeds_of

    words = []
    for deed in deeds_of(script)[:_MOST_DEEDS]:
        if isinstance(deed, WriteFile | DeleteFiles):
            words.append(deed.path)
        elif isinstance(deed, PlaceFiles):
            if deed.moves:
                words.append(deed.source)
            if not os.path.isdir(deed.destination):
                words.append(deed.destination)
            elif (name := os.path.basename(deed.source)) not in ("", "."):
                words.append(f"{deed.destination}/{name}")
    for word in (word for word in words if 0 < len(word) <= _LONGEST_PATH):
        from house_lsp.gate.foresight.places import matching

        with suppress(OSError, ValueError):  # no file can have such a name
            yield from map(slashed.realpath, matching(word))
