"""The record of an agent's commands, and what it says about the agent's own test runs."""

from house_lsp.gate.house import House
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.rules.flags.masking import masked
from house_lsp.rules.runs.own_tests import result_of_tests
from house_lsp.rules.states import OwnTestResult
from house_lsp.rules.text import clip

_MOST_CHARACTERS = 2000


def record_command(house: House, session: str, command: str, status: int | None, *, failed: bool = False) -> None:
    """A command has ended. Some agents give no `status`, and some of those still say that it `failed`."""
    # A token that the cut went through would no longer be known for one.
    data = facts.CommandRan(command=clip(masked(command[: 4 * _MOST_CHARACTERS]), _MOST_CHARACTERS), status=status)
    if result := result_of_tests(command, status, failed=failed):
        data["tests"] = result
    with transaction(house) as tx:
        tx.append(session, facts.COMMAND_RAN, data)


def failing_tests(house: House, session: str) -> str:
    """The agent's latest test command, if it failed."""
    latest = _latest_test_run(house, session)
    return clip(latest.data["command"], 100) if latest and latest.data.get("tests") == "failed" else ""


def tests_since_last_edit(house: House, session: str) -> OwnTestResult | None:
    """How the agent's latest test run went, or None if it has run none since it last changed a file."""
    latest, edit = _latest_test_run(house, session), house.history.latest(session)
    return latest.data.get("tests") if latest and latest.seq > (edit.seq if edit else 0) else None


def _latest_test_run(house: House, session: str) -> facts.Fact[facts.CommandRan] | None:
    return house.ledger.latest_with(session, facts.COMMAND_RAN, "tests")
