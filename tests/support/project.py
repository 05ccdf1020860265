"""The file that the editors' tests work on, and an agent's edit to it."""

from tests.support.workspace import call

TAX = """\
RATE = 0.2


def with_tax(amount):
    return amount * (1 + RATE)


def label(amount):
    return f"{amount} EUR"
"""
TWO_HUNKS = call(
    "edit",
    path="tax.py",
    pairs=[{"find": "RATE = 0.2", "replace": "RATE = 0.25"}, {"find": "{amount} EUR", "replace": "{amount:.2f} EUR"}],
)
