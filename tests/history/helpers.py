import os

from house_lsp.gate.history.blame import blame
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.transaction import transaction
from house_lsp.gate.upkeep import gc
from house_lsp.ledger import facts
from tests.support.workspace import Session

TAX = """\
def rate(country):
    return RATES.get(country, DEFAULT_RATE)


def total(amount, country):
    tax = amount * rate(country)
    return amount + tax
"""
ROUNDING = "    tax = round_half_up(tax, digits=2, currency=currency_of(country))"


class Agent(Session):
    """A session whose prompts are counted as an outside agent's are."""

    def __init__(self, ws, name="claude", mode="review"):
        self.house, self.mode = ws.house, mode
        self.id = sessions.start(self.house, name)

    def prompt(self, request):
        with transaction(self.house) as tx:
            tx.append(self.id, facts.INVOKED, facts.Invoked(mode=self.mode, steps_cap=None, wait=False, driven=False))
        self.say(request)

    def adds_rounding(self):
        self.prompt("Round the tax in tax.py")
        return self.edit("tax.py", "    return amount", f"{ROUNDING}\n    return amount")


def writers(ws, path):
    """Each line's text, with `person`, `unknown`, or an agent's session and prompt."""
    lines = blame(ws.house, path).lines
    return [(line.text, (line.origin.session, line.origin.prompt) if line.origin else line.by) for line in lines]


def not_the_persons(ws, path):
    return {text: writer for text, writer in writers(ws, path) if writer != "person"}


def collect_all_garbage(ws):
    """`house gc --days 0`, as if every copy were old."""
    for digest in ws.house.contents.digests():
        os.utime(ws.house.contents.path(digest), (0, 0))
    return gc.collect_garbage(ws.house, 0)
