"""A program's arguments, split into options and operands as getopt would."""

from collections.abc import Sequence


class OptionsAndOperands:
    """`valued` lists the options that take a value. `attached` lists short ones that end their cluster, as `-i.bak`."""

    def __init__(self, words: Sequence[str], valued: str = "", attached: str = "") -> None:
        self._valued, self._attached = valued.split(), attached.split()
        self._options: dict[str, list[str]] = {}
        self.leading: list[str] = []  # the operands before any `--`
        self.trailing: list[str] | None = None  # those after it
        rest = iter(words)
        for word in rest:
            if word == "--":
                self.trailing = list(rest)
            elif word == "-" or not word.startswith("-"):
                self.leading.append(word)
            elif (option := self._take(word)) is not None:
                self._options[option] = [*self._options.get(option, ()), next(rest, "")]

    @property
    def operands(self) -> list[str]:
        return [*self.leading, *(self.trailing or ())]

    def has(self, options: str) -> bool:
        return any(option in self._options for option in options.split())

    def values(self, options: str) -> list[str]:
        return [value for option in options.split() for value in self._options.get(option, ())]

    def _take(self, word: str) -> str | None:
        """Note the options in a word. Returns the one whose value is the next word, if there is one."""
        if word.startswith("--"):
            option, sign, value = word.partition("=")
            if option in self._valued and not sign:
                return option
            self._options.setdefault(option, []).append(value)
            return None
        for at in range(1, len(word)):
            option = f"-{word[at]}"
            if option in self._valued and at == len(word) - 1:
                return option
            if option in self._valued or option in self._attached:
                self._options.setdefault(option, []).append(word[at + 1 :])
                return None
            self._options.setdefault(option, [])
        return None
