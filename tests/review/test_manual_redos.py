"""Ctrl+Z and a save, after an undo: the lines are the agent's again."""

import pytest

from house_lsp.errors import HouseError
from house_lsp.gate.review.catching_up.hand_changes import has_urgent_news, take_news
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import redo, undo_selection
from tests.review.helpers import TEXT, by_hand, ids, shown

TEN = [("line 10", "ten")]


def undo(ws, **selection):
    """Undo, and return the files as an editor's history still has them."""
    earlier = {path: content for path, (content, _) in ws.tree().items()}
    undo_selection(ws.house, Selection(**selection), "test")
    return earlier


def test_the_lines_wait_again_the_agent_hears_nothing_and_the_undo_is_no_longer_a_no(ws, agent):
    agent.edit("a.txt", "line 10", "ten")
    ws.write("a.txt", undo(ws)["a.txt"])

    assert not has_urgent_news(ws.house, agent.id)
    assert take_news(ws.house, agent.id) == []
    assert shown(ws) == {"a.txt": TEN}
    assert agent.edit("a.txt", "line 15", "fifteen").state == "landed"
    with pytest.raises(HouseError, match="no undo to take back"):
        redo(ws.house, "test")


def test_an_agent_that_heard_of_the_undo_hears_that_the_lines_are_back(ws, agent):
    agent.edit("a.txt", "line 10", "ten")
    earlier = undo(ws)
    assert take_news(ws.house, agent.id) == ["The person undid your change to a.txt."]
    ws.write("a.txt", earlier["a.txt"])

    assert agent.edit("a.txt", "line 15", "fifteen").state == "landed"
    assert shown(ws) == {"a.txt": [*TEN, ("line 15", "fifteen")]}
    assert take_news(ws.house, agent.id) == [
        "The person took back their undo in a.txt, so that change is in place again."
    ]


def test_the_undo_stands_for_its_other_files_and_redo_does_only_those(ws, agent):
    ws.run_in_place("sed -i 's/line 10/ten/' a.txt b.txt", agent)
    ws.write("a.txt", undo(ws)["a.txt"])

    assert take_news(ws.house, agent.id) == ["The person undid your change to b.txt."]
    assert shown(ws) == {"a.txt": TEN}
    assert agent.edit("b.txt", "line 15", "fifteen").state == "held"
    assert redo(ws.house, "test").paths == ["b.txt"]
    assert shown(ws) == {"a.txt": TEN, "b.txt": TEN}


@pytest.mark.parametrize(
    ("steps_back", "waiting"), [(1, [("line 15", "fifteen")]), (2, [*TEN, ("line 15", "fifteen")])]
)
def test_ctrl_z_may_take_back_the_last_undo_or_several(ws, agent, steps_back, waiting):
    agent.implement("a.txt", TEXT.replace("line 10", "ten").replace("line 15", "fifteen"))
    history = [undo(ws, hunks=ids(ws, "a.txt")[:1])["a.txt"] for _ in range(2)]
    ws.write("a.txt", history[-steps_back])
    by_hand(ws, "a.txt", "line 01", "mine")

    assert shown(ws) == {"a.txt": waiting}


def test_format_on_save_may_rewrite_the_lines_that_come_back(ws, agent):
    ws.write("shop.py", "import tax\n")
    agent.implement("shop.py", "import tax\nprint( 'total',tax.total() )\n")
    undo(ws)
    ws.write("shop.py", 'import tax\n\nprint(\n    "total",\n    tax.total(),\n)\n')

    assert take_news(ws.house, agent.id) == []
    assert list(shown(ws)) == ["shop.py"]
    undo(ws)
    assert ws.read("shop.py").strip() == "import tax"


def test_a_new_file_that_is_saved_again_is_the_agents_again(ws, agent):
    agent.make("new.txt", "new\n")
    ws.write("new.txt", undo(ws)["new.txt"])

    assert shown(ws) == {"new.txt": [("", "new")]}


def test_the_persons_own_work_in_that_place_takes_back_no_undo(ws, agent):
    agent.edit("a.txt", "line 10", "ten\neleven\ntwelve")
    undo(ws)
    by_hand(ws, "a.txt", "line 10", "ten")

    assert shown(ws) == {}
    assert take_news(ws.house, agent.id) == ["The person undid your change to a.txt."]


def test_the_agent_hears_of_an_undo_and_that_the_present_branch_still_has_the_lines(ws, agent):
    ws.run_in_place("sed -i 's/line 10/ten/' a.txt && git commit -qam work && git branch earlier", agent)
    undo(ws)
    ws.sh("git commit -qam undone && git switch -q earlier")

    assert take_news(ws.house, agent.id) == [
        "The person undid your change to a.txt.",
        "The person undid your change to a.txt on another branch. The one that is now checked out still has it.",
    ]
