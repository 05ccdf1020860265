"""The review follows a file that the person renames or moves."""

import shutil

import pytest

from house_lsp.gate.questions.disk_changes import note_disk_changes
from house_lsp.gate.review import comments, tally
from house_lsp.gate.review.cache import ReviewCache
from house_lsp.gate.review.catching_up import rename_search
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import redo, undo_selection
from tests.review.helpers import by_hand, ids, shown

TAX = "".join(f"def rate_{name}(price):\n    return price * {len(name)}\n\n\n" for name in ("food", "books", "travel"))
HUNK = [("    return price * 5", "    return round(price * 0.07)")]


@pytest.fixture(params=["git", "no git"])
def writer(request, ws):
    """An agent that has changed one line of shop/tax.py."""
    ws.write("shop/tax.py", TAX)
    if request.param == "git":
        ws.commit()
    session = ws.session(mode="review")
    session.edit("shop/tax.py", "price * 5", "round(price * 0.07)")
    return session


in_git = pytest.mark.parametrize("writer", ["git"], indirect=True)


@pytest.mark.parametrize(
    ("command", "new"),
    [
        ("mv shop/tax.py shop/vat.py", "shop/vat.py"),
        ("mkdir lib && mv shop lib/store", "lib/store/tax.py"),
        ("mv shop/tax.py vat.py && echo '# mine' >> vat.py", "vat.py"),
        ("cp shop/tax.py vat.py && echo 'from vat import *' > shop/tax.py", "vat.py"),
    ],
)
def test_a_hunk_is_shown_and_undone_at_the_new_path(ws, writer, command, new):
    ws.sh(command)
    moved = ws.read(new)

    assert shown(ws) == shown(ws, paths=[new]) == {new: HUNK}
    assert undo_selection(ws.house, Selection([new]), "test").paths == [new]
    assert ws.read(new) == moved.replace("round(price * 0.07)", "price * 5")
    assert shown(ws) == {}
    redo(ws.house, "test")
    assert shown(ws) == {new: HUNK}


def test_formatting_after_the_rename_loses_nothing(ws, writer):
    ws.sh("mv shop/tax.py vat.py && sed -i 's/    /\t/; s/ [*] /*/' vat.py")

    assert [added for _, added in shown(ws)["vat.py"]] == ["\treturn round(price*0.07)"]


@in_git
def test_after_git_mv_a_hunk_is_counted_commented_on_and_kept_by_its_id(ws, writer):
    ws.sh("git mv shop/tax.py vat.py")

    assert tally.summary(ws.house, writer.id).startswith("This prompt changed 1 file ")
    assert comments.comment(ws.house, "vat.py", 6, "Why 7%?", "test").session == writer.id
    assert keep(ws.house, Selection(hunks=ids(ws, "vat.py")), "test").paths == ["vat.py"]
    assert shown(ws) == {}


@in_git
def test_the_persons_commit_of_a_renamed_file_keeps_its_hunks(ws, writer):
    ws.sh("git mv shop/tax.py vat.py && git commit -qam renamed")

    assert shown(ws) == {}
    assert shown(ws, reviewed=True) == {"vat.py": HUNK}


def test_a_file_is_followed_on_and_back(ws, writer):
    for old, new in [("shop/tax.py", "one.py"), ("one.py", "two.py"), ("two.py", "shop/tax.py")]:
        ws.sh(f"mv {old} {new}")
        assert shown(ws) == {new: HUNK}


@in_git
def test_a_branch_switch_that_renames_the_file_is_followed_both_ways(ws, writer):
    ws.run_in_place("git commit -qam work", writer)
    ws.sh("git switch -qc renamed && git mv shop/tax.py shop/vat.py && git commit -qm rename && git switch -q main")
    for branch, path in [("renamed", "shop/vat.py"), ("main", "shop/tax.py")]:
        ws.sh(f"git switch -q {branch}")
        assert shown(ws) == {path: HUNK}


@pytest.mark.parametrize("by_command", [False, True])
def test_an_agent_may_edit_the_new_path_before_anyone_looks(ws, writer, by_command):
    ws.sh("mv shop/tax.py vat.py")
    if by_command:
        ws.run_in_place("sed -i 's/price . 4/0/' vat.py", writer)
    else:
        writer.edit("vat.py", "price * 4", "0")

    assert shown(ws) == {"vat.py": [("    return price * 4", "    return 0"), *HUNK]}


def test_an_agent_may_make_the_old_path_again_before_anyone_looks(ws, writer):
    ws.sh("mv shop/tax.py vat.py")
    writer.make("shop/tax.py", "from vat import *\n")
    assert shown(ws) == {"shop/tax.py": [("", "from vat import *")], "vat.py": HUNK}

    undo_selection(ws.house, Selection(["vat.py"]), "test")

    assert ws.read("vat.py") == TAX
    assert shown(ws) == {"shop/tax.py": [("", "from vat import *")]}


def test_an_older_look_alike_is_not_taken_for_a_deleted_file(ws, writer):
    ws.write("shop/like.py", TAX)
    shutil.copy(ws.root / "shop/tax.py", ws.root / "shop/copy.py")
    ws.run_in_place("true", writer)
    writer.edit("shop/tax.py", "price * 4", "price * 3")
    for path in ("shop/like.py", "shop/copy.py"):
        by_hand(ws, path, "rate_food", "rate_meals")
    ws.sh("rm shop/tax.py")

    assert shown(ws) == {}
    assert ws.facts("house.moved") == []


def test_twins_in_a_renamed_folder_each_keep_their_own_work(ws, writer):
    for folder in ("a", "b"):
        writer.make(f"shop/{folder}/__init__.py", "")
    ws.sh("mv shop store")

    assert sorted(shown(ws)) == ["store/a/__init__.py", "store/b/__init__.py", "store/tax.py"]
    sources = {path: file.get("moved_from") for path, file in ws.facts("house.moved")[0].data["report"].items()}
    assert sources["store/b/__init__.py"] == "shop/b/__init__.py"


def test_a_fruitless_search_is_not_made_again(ws, writer, monkeypatch):
    ws.sh("rm shop/tax.py")
    assert shown(ws) == {}
    monkeypatch.setattr(rename_search, "walk", lambda *_, **__: pytest.fail("searched again"))

    assert shown(ws) == {}
    writer.make("shop/other.py", "OTHER = 1\n")
    assert tally.summary(ws.house, writer.id).startswith("This prompt changed 1 file.")


def test_an_editors_review_follows_from_its_watchers_hint(ws, writer):
    cache = ReviewCache(ws.house)
    cache.refresh()
    seq = ws.house.ledger.last_seq()
    ws.sh("mv shop store")

    note_disk_changes(ws.house, ["shop"])
    cache.note(ws.house.ledger.read(after=seq), [])
    cache.refresh()

    assert [file.whole.path for file in cache.files] == ["store/tax.py"]


def test_many_files_that_are_renamed_and_edited_are_each_compared_with_few(ws, monkeypatch):
    for number in range(25):
        ws.write(f"old/{number}.py", "import os\n" + "".join(f"name_{number}_{row} = {row}\n" for row in range(9)))
    ws.commit()
    ws.run_in_place("sed -i 's/= 7/= 77/' old/*.py", ws.session("change old/"))
    ws.sh("mkdir new && for n in $(seq 0 24); do mv old/$n.py new/m$n.py; done")
    ws.sh("sed -i '1i# moved' new/m1*.py new/m[2-9].py new/m2[0-2].py")
    compared, share_in = [], rename_search.share_in
    monkeypatch.setattr(rename_search, "share_in", lambda *texts: compared.append(texts) or share_in(*texts))
    assert shown(ws) == {f"new/m{n}.py": [(f"name_{n}_7 = 7", f"name_{n}_7 = 77")] for n in range(25)}
    assert len(compared) < 25 * 5
