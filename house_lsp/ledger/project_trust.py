"""Whether the person has said yes to a project's house.toml. The answer lies beside the ledger, where no clone writes.

As in VS Code, it is the folder that is trusted. An agent's later change to house.toml is always asked about.
"""

import os


class ProjectTrust:
    """Each answer is an empty file, which a hook can test for without a query."""

    def __init__(self, state: str) -> None:
        self._given, self._asked_for = os.path.join(state, "trusted"), os.path.join(state, "trust-asked-for")

    def is_given(self) -> bool:
        return os.path.exists(self._given)

    def give(self) -> None:
        _create(self._given)

    def is_first_to_ask(self) -> bool:
        """True for one caller only, who then tells the person that their yes is needed."""
        return _create(self._asked_for)


def _create(path: str) -> bool:
    try:
        with open(path, "x"):
            return True
    except FileExistsError:
        return False
