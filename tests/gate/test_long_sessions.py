"""In a long session, only the requests that may speak of a file are read, and what they say still holds."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from house_lsp.gate.trust.instructions import Instructions
from house_lsp.ledger import facts
from house_lsp.rules.requests import naming

TAX = "shop/tax.py"


@pytest.fixture
def shop(ws):
    ws.write(TAX, "class Invoice: ...\nx = 0\n")
    ws.write("shop/cart.py", "x = 0\n")
    return ws


@pytest.fixture
def texts_read(monkeypatch):
    read, reading = [], naming._reading
    monkeypatch.setattr(naming, "_reading", lambda text, *rest: read.append(text) or reading(text, *rest))
    return read


def reason(agent, path=TAX):
    return agent.reasons(agent.edit(path, "x = ", "x =  "))[0]


@pytest.mark.parametrize("ban", ["tax.py", "shop/", "*.py", "Invoice", "shop/t[a-z]x.*"])
def test_an_early_ban_is_found_and_the_other_requests_are_not_read(shop, texts_read, ban):
    agent = shop.session(f"Don't touch {ban}")
    for number in range(20):
        agent.prompt(f"The tax in the shop is wrong, says shop/log_{number}.txt at rows[0].Price")
    assert reason(agent) == "excluded"
    assert texts_read == [f"Don't touch {ban}"]


def test_of_many_requests_that_name_a_file_only_the_latest_is_read(shop, texts_read):
    agent = shop.session()
    for number in range(20):
        agent.prompt(f"Fix tax.py, try {number}")
    assert reason(agent) == "named"
    assert texts_read == ["Fix tax.py, try 19"]


def test_a_name_that_the_file_once_defined_is_found_without_reading_its_old_versions_again(shop, monkeypatch):
    agent = shop.session("Work on Invoice")
    agent.edit(TAX, "Invoice", "Bill")
    for number in range(12):
        agent.prompt(f"See to Problem{number}")
        assert reason(agent) == "named"
    versions, text_of = set(), shop.house.text_of
    monkeypatch.setattr(shop.house, "text_of", lambda path, version: versions.add(version) or text_of(path, version))
    assert reason(agent) == "named"
    assert len(versions) <= 6  # of 14


WORDS = ["Fix tax.py", "Tidy shop/", "Don't touch tax.py", "Leave shop/ alone", "Only change cart.py", "Go on"]
WORDS += ["Why did you change tax.py?", "Skip tax.py", "Fix Invoice", "Don't touch the shop folder"]
ANSWERS = [
    (word, scope, path)
    for word in ("yes", "no")
    for scope in ("once", "file", "folder", "prompt")
    for path in (TAX, "shop/cart.py")
]


@settings(max_examples=150, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(WORDS) | st.sampled_from(ANSWERS) | st.just(None), max_size=7))
def test_stopping_early_gives_what_reading_every_request_would(shop, steps):
    agent = shop.session()
    for step in steps:
        if isinstance(step, str):
            agent.prompt(step)
        elif step:
            answer = {"question": "q", "by": "test", "answer": step[0], "scope": step[1], "files": {step[2]: True}}
            shop.forge(agent.id, facts.QUESTION_ANSWERED, answer)
        else:
            comment = {"comment": f"c{shop.house.ledger.last_seq()}", "path": TAX, "text": "Round it"}
            shop.forge(agent.id, facts.COMMENTED, comment)

    class ReadingAll(Instructions):
        def _mentions_that_count(self, paths, now, chain, others, silent):
            requests = shop.house.ledger.of(agent.id, facts.REQUESTED)
            return [(fact.seq, said) for fact in requests for said in self._mentions(fact.seq, paths, now)]

    quick, thorough = (kind(shop.house, agent.id).standing(TAX, None, []) for kind in (Instructions, ReadingAll))
    assert quick == thorough


def test_requests_that_only_quote_a_file_are_read_for_it_once(shop, texts_read):
    agent = shop.session("Don't touch tax.py")
    for number in range(10):
        agent.prompt(f'Why is this?\nTraceback (most recent call last):\n  File "shop/tax.py", line {number}, in add')
    assert reason(agent) == "excluded"
    assert len(texts_read) == 11
    texts_read.clear()
    assert reason(agent) == "excluded"
    assert texts_read == ["Don't touch tax.py"]


def test_a_request_is_read_again_if_its_meaning_turns_on_other_files(shop):
    shop.write("old/tax.py", "x = 0\n")
    agent = shop.session()
    for _ in range(10):
        agent.prompt("Fix tax.py")
    assert reason(agent) == "target_not_named"
    (shop.root / "old/tax.py").unlink()
    assert reason(agent) == "named"
