"""Errors that a person or a model can act on. Each message names the cause and the mend."""


class HouseError(Exception):
    """Something failed, was stale or was refused."""

    status = 1


class UsageError(HouseError):
    """A bad argument, id or input file."""

    status = 2


class ConfigError(UsageError):
    """A mistake in a house.toml. `line` counts from 1. `user_file` is its path if it is the user's own, else empty."""

    def __init__(self, problem: str, line: int, user_file: str = "") -> None:
        super().__init__(f"{user_file or 'house.toml'}:{line}: {problem}")
        self.problem = problem
        self.line = line
        self.user_file = user_file

    @property
    def place(self) -> str:
        """Words such as "line 3", for a sentence that has spoken of house.toml."""
        return f"line {self.line} of {self.user_file}" if self.user_file else f"line {self.line}"


class LedgerError(HouseError):
    """The ledger can't be read or written, so the gate allows nothing."""


class CallError(HouseError):
    """An agent's call can't be carried out as written. The agent is told, and carries on."""


class StaleError(HouseError):
    """A path no longer holds the bytes that a change began from. Nothing was written."""


class ConflictError(StaleError):
    """A later change overlaps the one to take back. Nothing was written."""

    def __init__(self, message: str, conflicts: list[str]) -> None:
        super().__init__(message)
        self.conflicts = conflicts


class WouldNotParseError(ConflictError):
    """An undo would leave a file that no longer parses. It wouldn't if the `partners`, other hunks, went too."""

    def __init__(self, message: str, conflicts: list[str], partners: list[str]) -> None:
        super().__init__(message, conflicts)
        self.partners = partners


def describe(error: BaseException) -> str:
    """Any failure as one line, for the edges where a traceback would help nobody."""
    if isinstance(error, HouseError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror}. Mend that and try again."
    return f"internal error ({type(error).__name__}: {error}). Set HOUSE_DEBUG=1 for a traceback to report."
