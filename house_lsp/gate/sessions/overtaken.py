"""Telling a session that another agent has changed, stashed or discarded lines that it wrote."""

from collections import Counter
from typing import Any

from house_lsp.gate.house import House
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.gate.trials.reformatting import is_reformatting
from house_lsp.ledger import facts
from house_lsp.ledger.facts import Fact
from house_lsp.rules.change import Version
from house_lsp.rules.text import listed

_MOST_LANDINGS = 50


def others_deeds(house: House, session: str, after: int) -> list[Fact[Any]]:
    """The facts since a `seq` by which other sessions may have taken away lines of this one."""
    started = house.ledger.latest(session, facts.STARTED)
    since = max(after, started.seq if started else 0)
    found = house.ledger.after(since, facts.TRIAL_RECORDED, facts.TRIAL_LANDED, facts.STASHED)
    return [fact for fact in found if fact.session != session]


def news_of_deed(house: House, session: str, fact: Fact[Any]) -> str:
    """What one of those facts means for the session, or nothing."""
    if facts.STASHED.is_type_of(fact):
        paths = [path for path in fact.data["paths"] if house.history.standing(path, session)]
        did, advice = "stashed", "They are in `git stash list`, so don't write them again. Tell the person."
    else:
        paths = _paths_that_lost_lines(house, session, fact)
        did, advice = "changed or removed", "Read what is there now before you go on, and don't just put them back."
    if not paths or not fact.session:
        return ""
    agent = agent_title(house.views.session(fact.session).agent)
    return f"Another agent in this checkout ({agent}) has {did} lines that you wrote in {listed(paths)}. {advice}"


def _paths_that_lost_lines(house: House, session: str, fact: Fact[Any]) -> list[str]:
    trial = house.views.trial(fact.data["trial"])
    # A command's change is on disk when it is recorded, and an edit when it lands.
    is_arrival = trial.is_observed == facts.TRIAL_RECORDED.is_type_of(fact)
    if not is_arrival or trial.unsure or trial.reverts or (trial.is_observed and trial.part_of):
        return []
    paths = []
    for change in trial.changes:
        own = [entry.change for entry in house.history.standing(change.path, session) if entry.position < fact.seq]
        removed = _lines_only_in(house, change.before, change.after) if own else set()
        written = (_lines_only_in(house, mine.after, mine.before) for mine in own[-_MOST_LANDINGS:] if removed)
        if any(removed & lines for lines in written) and not is_reformatting(house, change):
            paths.append(change.path)
    return paths


def _lines_only_in(house: House, version: Version | None, other: Version | None) -> set[bytes]:
    """The lines with words in them that one version of a file has more often than another."""
    contents = (side and house.contents.small(side.digest) for side in (version, other))
    more, fewer = (Counter(line.strip() for line in (data or b"").splitlines()) for data in contents)
    return {line for line in more - fewer if line.strip(b"()[]{},;")}
