"""How the command line is read, and how `--help` looks. Typer does the work, and these two classes adjust it."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from house_lsp.errors import UsageError


class Command(TyperCommand):
    """One of the house's commands. It refuses a repeated option of which Typer would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for parameter, times in Counter(given).items():
            if times > 1 and _takes_one_value(parameter) and not ctx.resilient_parsing:
                names = " or ".join([*parameter.opts, *parameter.secondary_opts])
                raise UsageError(f"{names} was given {times} times, and `house {self.name}` takes it once.")
        return super().parse_args(ctx, args)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(str(given.metavar) for given in self.params if isinstance(given, TyperArgument))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Each with its own help alone. Typer would add Python's types and ranges."""
        rows = []
        for parameter in self.get_params(ctx):
            if isinstance(parameter, TyperArgument):
                rows.append(("Arguments", (str(parameter.metavar), parameter.help or "")))
            elif isinstance(parameter, TyperOption) and (record := parameter.get_help_record(ctx)):
                rows.append((parameter.rich_help_panel or "Options", (record[0], parameter.help or "")))
        _write_sections(formatter, rows)


class CommandList(TyperGroup):
    """The `house` command itself, whose help lists the others under headings."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = [
            (getattr(command, "rich_help_panel", ""), (name, (command.help or "").partition("\n")[0]))
            for name, command in self.commands.items()
        ]
        _write_sections(formatter, rows)


def _takes_one_value(parameter: object) -> bool:
    """A plain flag means the same however often it is given. One with an opposite, such as --wait, doesn't."""
    if not isinstance(parameter, TyperOption) or parameter.multiple:
        return False
    return not parameter.is_flag or bool(parameter.secondary_opts)


def _write_sections(formatter: Any, rows: Iterable[tuple[str, tuple[str, str]]]) -> None:
    """Each row is a heading, and a name with its help."""
    sections: dict[str, list[tuple[str, str]]] = {}
    for heading, row in rows:
        sections.setdefault(heading, []).append(row)
    for heading, section in sections.items():
        with formatter.section(heading):
            formatter.write_dl(section)
