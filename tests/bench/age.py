"""What a house's age costs. Each row compares a house in which one thing has grown a hundredfold with a young one."""

import itertools
import shutil
from contextlib import contextmanager
from functools import partial

from house_lsp.gate.history.blame import BlameCache
from house_lsp.gate.house import House
from house_lsp.gate.transaction import transaction
from house_lsp.ledger.mark_kinds import SILENT_REQUESTS
from tests.bench.growth import first_status, run_in
from tests.bench.resident import Resident, switched_off
from tests.bench.subjects import Claude, launcher, medians, timed
from tests.support import aging
from tests.support.aging import FILES

_FLAT = 1.5
_NUMBERS = itertools.count()


class _AgedHouse:
    """A house that `aging` has built. Its conversation goes on through real hooks, and its commands are real too."""

    def __init__(self, conversation, program):
        self.root, self.state, self._program = conversation.ws.root, conversation.ws.house.state, program
        conversation.ws.house.close()
        self._claude = Claude(self.root, program, conversation.id)

    def turn(self, claude=None):
        """The hooks of a prompt, an edit, a step and the end of the turn."""
        claude = claude or self._claude
        seconds = claude.prompt(f"Change {FILES[1]} again")
        Resident(self.root).rest()
        seconds += sum(claude.edit(FILES[1])) + claude.hook("PostToolBatch", tool_calls=[])
        return seconds + claude.hook("Stop", "This prompt changed 1 file")

    def first_turn(self):
        return self.turn(Claude(self.root, self._program))

    def first_edit_of_the_quoted_file(self):
        with House(str(self.root)) as house, transaction(house) as tx:  # what the last round learned of that file
            for name in house.marks.all(SILENT_REQUESTS):
                tx.clear_mark(SILENT_REQUESTS, name)
        self._claude.prompt("Tidy the src/ folder")
        Resident(self.root).rest()
        return sum(self._claude.edit(FILES[0]))

    def command(self, *words, expect=""):
        return run_in(self.root, self._program, *words, expect=expect)

    def status(self):
        return self.command("status", expect="1 changed file")

    def first_status(self):
        return first_status(self.root, 1)


def age_costs(scratch):
    """Rows for the report: what, measured, baseline and target."""
    houses = partial(_old_and_young, scratch)
    with houses(aging.with_prompts, 3) as compare:
        yield "a turn's hooks after 300 prompts with an edit each, against 3", *compare(9, _AgedHouse.turn), _FLAT
        yield "… `house status`", *compare(7, _AgedHouse.status), _FLAT
        yield "… the language server's first status", *compare(3, _AgedHouse.first_status), _FLAT
        yield "… `house prompts`, which lists them all", *compare(3, _command("prompts", expect="#3")), 10
    with houses(aging.with_pasted_prompts, 1) as compare:
        what = "a file's first edit after 100 questions that quote it in 10 KB of a trace, against 1"
        yield what, *compare(7, _AgedHouse.first_edit_of_the_quoted_file), _FLAT
    with houses(aging.with_sessions, 3) as compare:
        yield "a new session's first turn after 300 that ended, against 3", *compare(7, _AgedHouse.first_turn), _FLAT
        yield "… `house status`", *compare(7, _AgedHouse.status), _FLAT
        yield "… the language server's first status", *compare(3, _AgedHouse.first_status), _FLAT
    with houses(aging.with_open_sessions, 2) as compare:
        yield "a turn's hooks beside 200 sessions that are open, against 2", *compare(7, _AgedHouse.turn), _FLAT
    with houses(aging.with_comments, 3) as compare:
        yield "a turn's hooks after 300 comments, against 3", *compare(7, _AgedHouse.turn), _FLAT
    with houses(aging.with_grants, 3) as compare:
        yield "a turn's hooks after a yes for each of 300 files, against 3", *compare(7, _AgedHouse.turn), _FLAT
        yield "… `house grants`, which lists them all", *compare(3, _command("grants", expect="more/2/")), 10
    with houses(aging.with_worktrees, 1) as compare:
        yield from _among_worktrees(compare)
    with houses(aging.with_unseen_commits, 2) as compare, switched_off():
        yield "the first `house status` after 200 commits, against 2", *compare(5, _status_as_the_first), 2


def _among_worktrees(compare):
    prompts = _command("prompts", expect="/0")
    yield "the first `house prompts` with 100 other worktrees, against 1", *compare(1, prompts), 100
    yield "… a later one, which lists the prompts of them all", *compare(3, prompts), 10
    yield "… `house blame`", *compare(5, _command("blame", FILES[1], expect="unreviewed")), _FLAT
    yield "… blame for a hover, after a keystroke", *compare(21, _hover), _FLAT
    yield "… a turn's hooks", *compare(7, _AgedHouse.turn), _FLAT


@contextmanager
def _old_and_young(scratch, build, size):
    """Gives a function that times something in both houses."""
    with switched_off():
        built = [build(scratch / f"{build.__name__}-{count}", count) for count in (100 * size, size)]
    houses = [_AgedHouse(conversation, launcher(scratch)) for conversation in built]
    try:
        yield lambda rounds, measure: medians(rounds, *(partial(measure, house) for house in houses))
    finally:
        for house in houses:
            Resident(house.root).end()


def _command(*words, expect):
    return lambda house: house.command(*words, expect=expect)


def _hover(aged):
    text = (aged.root / FILES[1]).read_text()
    with House(str(aged.root)) as house:
        cache = BlameCache(house)
        cache.line(FILES[1], 1, text)
        return timed(lambda: cache.line(FILES[1], 1, f"typed = {next(_NUMBERS)}\n{text}"))


def _status_as_the_first(aged):
    """The record is put back afterwards, so that the commits are new to the next round too."""
    shutil.copytree(aged.state, copy := f"{aged.state}-before")
    seconds = aged.command("status", expect="2 changed files")
    shutil.rmtree(aged.state)
    shutil.move(copy, aged.state)
    return seconds
