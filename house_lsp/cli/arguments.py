"""Reads the command line into the parameters of a command's function, with argparse.

    def undo(
        change: Annotated[str, Argument(metavar="CHANGE", help="One change.")],
        dry_run: Annotated[bool, Option(help="Write nothing.")] = False,
    ) -> None:

A parameter's type is `str`, `int` or a list of one of those, each of which may be `| None`. A `bool` is a flag, and
`bool | None` is a flag with an opposite, such as --wait and --no-wait. An argument with a default may be left out.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from types import UnionType
from typing import Any, NoReturn, get_args, get_origin

from house_lsp.errors import UsageError
from house_lsp.tuples import NamedTuple


class Argument(NamedTuple):
    """A parameter that is given by its place. `metavar` is what the usage line shows, such as `[PATH]...`."""

    metavar: str
    help: str


class Option(NamedTuple):
    """A parameter that is given by its name, which is the parameter's own unless `flag` says otherwise."""

    flag: str = ""
    help: str = argparse.SUPPRESS  # one with no help isn't listed
    metavar: str | None = None
    least: int | None = None  # of a number
    heading: str = "Options"
    short: str = ""  # another spelling, such as `-m`


class _HelpFormatter(argparse.RawDescriptionHelpFormatter):
    """Has a width of its own, as argparse would import much to ask the terminal's, even when it shows no help."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=32, width=120)

    def add_usage(self, usage: Any, actions: Any, groups: Any, prefix: str | None = None) -> None:
        super().add_usage(usage, actions, groups, "Usage: " if prefix is None else prefix)


class CommandParser(argparse.ArgumentParser):
    """The parser of one command."""

    def __init__(self, name: str, command: Callable[..., None], *, options_only: bool = False) -> None:
        parameters = list(_parameters(command))
        places = [given.metavar for _, _, given, _ in parameters if isinstance(given, Argument)]
        super().__init__(
            prog=f"house {name}",
            usage=" ".join(["%(prog)s [OPTIONS]", *places]),
            description="\n".join(line.strip() for line in (command.__doc__ or "").splitlines()),
            formatter_class=_HelpFormatter,
            add_help=False,
            allow_abbrev=False,
        )
        self._name, self._command = name, command
        self.options: dict[str, argparse.Action] = {}  # by flag
        self._sections = {heading: self.add_argument_group(heading) for heading in ("Arguments", "Options")}
        for parameter, kind, given, default in parameters:
            if isinstance(given, Option):
                self._add_option(parameter, kind, given, default)
            elif not options_only:
                self._add_place(parameter, kind, given, default)
        if not options_only:
            self._sections["Options"].add_argument("-h", "--help", action="help", help="Show this message and exit.")

    def read(self, words: list[str]) -> dict[str, Any]:
        """The values of the function's parameters. Options may stand between arguments, until a `--`."""
        # `parse_intermixed_args` takes the same two steps, but loses the `--` before Python 3.12.
        options = CommandParser(self._name, self._command, options_only=True)
        values, others = options.parse_known_args(self._with_values_attached(words))
        return vars(self.parse_args(others, values))

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `house help{'' if self._name == 'help' else f' {self._name}'}`.")

    def _add_place(self, parameter: str, kind: Any, given: Argument, default: Any) -> None:
        settings: dict[str, Any] = {} if default is ... else {"nargs": "?", "default": default}
        if get_origin(_without_none(kind)) is list:
            settings["nargs"] = "+" if default is ... else "*"
            settings["default"] = []
        # The usage line has the brackets, and argparse's own messages read better without.
        metavar = given.metavar.removesuffix("...")
        metavar = metavar[1:-1] if metavar.startswith("[") and metavar.endswith("]") else metavar
        self._sections["Arguments"].add_argument(
            parameter, metavar=metavar, help=_literal(given.help), type=_reader(kind, None), **settings
        )

    def _add_option(self, parameter: str, kind: Any, given: Option, default: Any) -> None:
        settings: dict[str, Any]
        if _without_none(kind) is bool:
            settings = {"action": "store_true" if kind is bool else argparse.BooleanOptionalAction}
        else:
            settings = {"metavar": given.metavar, "type": _reader(kind, given.least)}
            settings["action"] = "append" if get_origin(_without_none(kind)) is list else "store"
        if given.heading not in self._sections:
            self._sections[given.heading] = self.add_argument_group(given.heading)
        flag = given.flag or "--" + parameter.replace("_", "-")
        settings |= {"required": True} if default is ... else {"default": default}
        flags = filter(None, (given.short, flag))
        action = self._sections[given.heading].add_argument(
            *flags, dest=parameter, help=_literal(given.help), **settings
        )
        self.options |= dict.fromkeys(action.option_strings, action)

    def _with_values_attached(self, words: list[str]) -> list[str]:
        """Make `--reason=-x` of `--reason -x`, whose value argparse would take for an option.

        An option that is repeated, and of which argparse would keep only the last, is refused.
        """
        attached: list[str] = []
        times: Counter[argparse.Action] = Counter()
        rest = iter(words)
        for word in rest:
            if word == "--":
                attached += [word, *rest]
                break
            if action := self.options.get(word.partition("=")[0]):
                times[action] += 1
                if action.nargs != 0 and "=" not in word and (value := next(rest, None)) is not None:
                    word += f"={value}"
            attached.append(word)
        for action, count in times.items():
            if count > 1 and not isinstance(action, argparse._AppendAction | argparse._StoreTrueAction):
                flags = " or ".join(action.option_strings)
                raise UsageError(f"{flags} was given {count} times, and `{self.prog}` takes it once.")
        return attached


def _parameters(command: Callable[..., None]) -> Iterator[tuple[str, Any, Argument | Option, Any]]:
    """Each one's name, type, description and default, which is `...` if it has none. `inspect` is slow to import."""
    annotations = {name: annotation for name, annotation in command.__annotations__.items() if name != "return"}
    defaults = dict(zip(reversed(annotations), reversed(command.__defaults__ or ()), strict=False))
    for name, annotation in annotations.items():
        kind, given = get_args(annotation)
        yield name, kind, given, defaults.get(name, ...)


def _without_none(kind: Any) -> Any:
    return get_args(kind)[0] if isinstance(kind, UnionType) else kind


def _reader(kind: Any, least: int | None) -> Callable[[str], object]:
    return partial(_number, least=least) if _without_none(kind) in (int, list[int]) else str


def _number(word: str, least: int | None) -> int:
    try:
        number = int(word)
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{word}' is not a whole number") from None
    if least is not None and number < least:
        raise argparse.ArgumentTypeError(f"give {least} or more, and not {number}")
    return number


def _literal(help_text: str) -> str:
    """argparse fills in what follows a `%`."""
    return help_text.replace("%", "%%") if "%" in help_text else help_text
