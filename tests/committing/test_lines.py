"""Which lines a commit holds."""

import random

import pytest

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.commands import observe
from house_lsp.gate.review.catching_up.catch_up import catch_up
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection
from tests.committing.helpers import changed_lines, commit, last_commit
from tests.review.helpers import TEXT, by_hand, ids, shown

CODE = "import sys\n\n\ndef first():\n    return 1\n\n\ndef last():\n    return 9\n"


@pytest.fixture
def coders(ws):
    ws.write("a.py", CODE)
    ws.commit()
    return ws.session(mode="review"), ws.session(mode="review")


def test_one_sessions_lines_are_committed_from_among_their_neighbours_and_are_kept(ws, agents):
    first, second = agents
    by_hand(ws, "a.txt", "line 04", "staged by hand")
    ws.write("staged.txt", "staged\n")
    ws.sh("git add -A")
    first.edit("a.txt", "line 05", "first's")
    second.edit("a.txt", "line 06", "second's")
    first.edit("a.txt", "line 07\n", "")
    by_hand(ws, "a.txt", "line 08", "typed")
    files = ws.tree()

    result = commit(ws, first)

    assert last_commit(ws) == ["-line 05", "+first's", "-line 07"]
    assert changed_lines(ws, "--cached") == ["-line 04", "+staged by hand", "+staged"]
    assert changed_lines(ws, "") == ["-line 06", "-line 08", "+second's", "+typed"]
    assert ws.tree() == files
    assert result[:3] == (
        ws.sh("git rev-parse HEAD").strip(),
        ["a.txt"],
        f"Committed a.txt (+1 -2) as {result.commit[:7]}.",
    )
    catch_up(ws.house)
    assert shown(ws) == {"a.txt": [("line 06", "second's")]}
    assert ws.sh("git log -1 --format=%an%n%B") == "test\nDo the work\n\n"


def test_an_agents_commit_hides_nothing_and_its_lines_are_committed_once(ws, agents):
    first, second = agents
    first.edit("a.txt", "line 05", "first's")
    second.edit("a.txt", "line 15", "second's")

    commit(ws, first, by_agent=True)

    catch_up(ws.house)
    assert shown(ws) == {"a.txt": [("line 05", "first's"), ("line 15", "second's")]}
    with pytest.raises(HouseError, match="there is nothing to commit"):
        commit(ws, first)


def test_with_no_choice_every_agents_lines_go_in_and_none_of_the_persons(ws, agents):
    for number, session in enumerate(agents, 1):
        session.edit("a.txt", f"line 0{number}", f"agent {number}")
    by_hand(ws, "a.txt", "line 03", "typed")
    commit(ws)
    assert last_commit(ws) == ["-line 01", "-line 02", "+agent 1", "+agent 2"]


def test_prompts_are_committed_in_turn_as_each_left_the_file(ws, agents):
    agent = agents[0]
    agent.edit("a.txt", "line 05\n", "draft\n")
    agent.edit("a.txt", "line 10\n", "line 10\nscaffold\n")
    agent.prompt("finish it")
    agent.edit("a.txt", "draft", "final")
    agent.edit("a.txt", "scaffold\n", "")

    with pytest.raises(
        HouseError, match=rf"stand on uncommitted lines that prompt 1 of .*{agent.id}\) wrote at a.txt:5,"
    ):
        commit(ws, agent, prompts=[2])
    commit(ws, agent, prompts=[1])
    assert last_commit(ws) == ["-line 05", "+draft", "+scaffold"]
    commit(ws, agent, prompts=[2])
    assert last_commit(ws) == ["-draft", "+final", "-scaffold"]
    by_hand(ws, "a.txt", "line 20", "typed")
    with pytest.raises(HouseError, match="there is nothing to commit"):
        commit(ws, agent, prompts=[1])


def test_only_the_kept_hunks_go_in_and_no_undone_one(ws, agents):
    agents[0].implement(
        "a.txt", TEXT.replace("line 02", "kept").replace("line 10", "waits").replace("line 18", "undone")
    )
    kept, _, undone = ids(ws, "a.txt")
    keep(ws.house, Selection(hunks=[kept]), "test")
    undo_selection(ws.house, Selection(hunks=[undone]), "test")
    commit(ws, kept=True)
    assert last_commit(ws) == ["-line 02", "+kept"]
    commit(ws)
    assert last_commit(ws) == ["-line 10", "+waits"]


def test_a_line_goes_in_as_the_person_has_left_it(ws, agents):
    agents[0].edit("a.txt", "line 05\n", "line 05\nthe totl is right\nprint the password\n")
    agents[0].edit("a.txt", "line 15", "overwritten")
    by_hand(ws, "a.txt", "totl", "total")
    by_hand(ws, "a.txt", "print the password\n", "")
    by_hand(ws, "a.txt", "overwritten", "all mine")

    result = commit(ws, agents[0])

    assert last_commit(ws) == ["+the total is right"]
    assert result.message.endswith("That includes edits by hand to 1 line of the agent's.")


def test_a_line_that_was_committed_in_another_form_is_not_committed_again(ws, agents):
    agents[0].edit("a.txt", "line 05\n", "line 05\nthe total is 100\n")
    by_hand(ws, "a.txt", "100", "200")
    ws.commit()
    by_hand(ws, "a.txt", "200", "300")
    with pytest.raises(HouseError, match="there is nothing to commit"):
        commit(ws, agents[0])


def test_functions_that_two_agents_append_each_take_their_own_blank_lines(ws, coders):
    added = [f"\n\ndef {name}():\n    return 9\n" for name in ("one", "two")]
    for session, function in zip(coders, added, strict=True):
        session.implement("a.py", ws.read("a.py") + function)
    commit(ws, coders[1])
    assert ws.sh("git show HEAD:a.py") == CODE + added[1]
    commit(ws, coders[0])
    assert ws.sh("git status --short") == ""


def test_formatting_goes_with_the_chosen_lines_and_the_rest_of_it_stays(ws, coders):
    coders[0].edit("a.py", "return 1", "return max( 1,2 )")
    by_hand(ws, "a.py", "max( 1,2 )", "max(\n        1,\n        2,\n    )")
    by_hand(ws, "a.py", "def last():", "def last( ):")
    commit(ws, coders[0])
    assert changed_lines(ws, "") == ["-def last():", "+def last( ):"]
    coders[1].edit("a.py", "def last( ):", "def last(tax):")
    commit(ws, coders[1])
    assert ws.sh("git status --short") == ""


def test_a_line_that_was_only_formatted_before_any_agent_came_is_nobodys_to_stand_on(ws, coders):
    by_hand(ws, "a.py", "def first():", "def first(\n):")
    by_hand(ws, "a.py", "def last():", "def last( ):")
    coders[0].edit("a.py", "def first(", "def renamed(")
    commit(ws, coders[0])
    assert changed_lines(ws, "") == ["-def last():", "+def last( ):"]


def test_a_line_keeps_its_side_of_one_that_the_person_had_changed_before_any_agent_came(ws, coders):
    by_hand(ws, "a.py", "return 1", "return (\n        1\n    )")
    coders[0].edit("a.py", "    return (", "    log( 2 )\n    return (")
    by_hand(ws, "a.py", "    log( 2 )", "    log(2)")
    coders[1].edit("a.py", "return 9", "return 10")
    by_hand(ws, "a.py", "    log(2)", "    typed = 3\n    log(2)")
    commit(ws, coders[0])
    assert ws.sh("git show HEAD:a.py") == CODE.replace("    return 1", "    log(2)\n    return 1")


def test_a_block_that_the_person_moved_stays_where_it_was_with_the_chosen_lines_in_it(ws, agents):
    agents[0].edit("a.txt", "line 02\nline 03\nline 04\n", "added line\nline 02\nline 04\n")
    block = "line 01\nadded line\nline 02\nline 04\nline 05\n"
    ws.write("a.txt", ws.read("a.txt").removeprefix(block) + block)
    commit(ws, agents[0])
    assert ws.sh("git show HEAD:a.txt") == block + TEXT.partition("line 05\n")[2]


@pytest.mark.parametrize(
    ("theirs", "own", "line"),
    [
        (("return 1", "return 2"), ("return 2", "return 3"), 5),
        (("def last", "def new():\n    x = 1\n\n\ndef last"), ("x = 1\n", "x = 1\n    y = 2\n"), 8),
        (("import sys\n", "import sys\nimport os\n"), ("return 9", "return os.getpid()"), 2),
        (("def first", "def rate():\n    return 2\n\n\ndef first"), ("return 9", "return rate()"), 4),
    ],
    ids=["replaced", "inside", "imported", "called"],
)
def test_lines_that_stand_on_anothers_are_refused_until_those_are_committed(ws, coders, theirs, own, line):
    coders[0].edit("a.py", *theirs)
    coders[1].edit("a.py", *own)
    with pytest.raises(HouseError, match=rf"\(session {coders[0].id}\) wrote at a.py:{line}, so nothing was committed"):
        commit(ws, coders[1])
    assert ws.sh("git rev-list --count HEAD") == "1\n"
    commit(ws, coders[0])
    assert ws.sh("git show HEAD:a.py") == CODE.replace(*theirs)
    commit(ws, coders[1])
    assert ws.sh("git status --short") == ""


@pytest.mark.parametrize(
    ("theirs", "own"),
    [
        (("def first():", "def first(tax=0):"), ("return 1", "return 2")),
        (("import sys\n", "import sys\nimport os\n"), ("return 9", "return sys.os or 'os'  # os")),
        (("import sys\n", "import sys\nrate = 2\n"), ("def last():\n    return 9", "def last(rate):\n    return rate")),
    ],
    ids=["under a changed line", "only spelled alike", "a parameter"],
)
def test_lines_that_only_lie_near_anothers_are_committed(ws, coders, theirs, own):
    coders[0].edit("a.py", *theirs)
    coders[1].edit("a.py", *own)
    commit(ws, coders[1])
    assert ws.sh("git show HEAD:a.py") == CODE.replace(*own)


def test_lines_in_the_persons_new_file_or_around_what_they_typed_over_are_refused(ws, agents):
    ws.write("new.txt", "mine\n")
    agents[0].edit("new.txt", "mine\n", "mine\nmore\n")
    agents[1].edit("a.txt", "line 05\n", "line 05\nopen\nread\nclose\n")
    by_hand(ws, "a.txt", "read", "something else")
    for session, place in zip(
        agents, ("the uncommitted file new.txt", "uncommitted lines that you wrote at a.txt:7"), strict=True
    ):
        with pytest.raises(HouseError, match=f"stand on {place},"):
            commit(ws, session)


def test_a_file_that_would_not_parse_is_refused(ws, agents):
    ws.write("a.json", '{\n"a": 1\n}\n')
    ws.commit()
    by_hand(ws, "a.json", '"a": 1', '"a": 1000,\n"b": 2,')
    agents[0].edit("a.json", "}", '"c": 3\n}')
    with pytest.raises(HouseError, match=r"a.json wouldn't parse with only these lines"):
        commit(ws, agents[0])


def test_new_moved_deleted_binary_and_linked_files_and_modes_go_in_but_no_ignored_file(ws, agents):
    for path, content in {"old.txt": TEXT, "gone.txt": "gone\n", "run.sh": "true\n", ".gitignore": "*.log\n"}.items():
        ws.write(path, content)
    ws.commit()
    agent = agents[0]
    by_hand(ws, "old.txt", "line 01", "typed")
    agent.move("old.txt", "moved.txt")
    agent.make("é [new]/empty.txt", "")
    agent.make("bare.txt", "no end")
    ws.run_in_place(r"rm gone.txt; chmod +x run.sh; ln -s a.txt link; printf 'a\0b' > x.bin; echo x > x.log", agent)
    for question in ws.pending():
        ws.approve(question.id)

    result = commit(ws, agent)

    assert result.paths == [
        "bare.txt",
        "gone.txt",
        "link",
        "moved.txt",
        "old.txt",
        "run.sh",
        "x.bin",
        "é [new]/empty.txt",
    ]
    assert ws.sh("git status --short") == " M moved.txt\n"
    assert changed_lines(ws, "") == ["-line 01", "+typed"]


def test_a_file_that_the_person_renamed_is_committed_under_its_old_name(ws, agents):
    agents[0].edit("a.txt", "line 05", "first's")
    ws.sh("git mv a.txt b.txt")
    assert commit(ws, agents[0]).paths == ["a.txt"]
    assert ws.sh("git status --short") == "R  a.txt -> b.txt\n"


def test_a_change_whose_question_is_open_is_not_committed(ws, agents):
    ws.run_in_place("sed -i s/05/five/ a.txt", agent := ws.session("Don't touch a.txt"))
    (question,) = ws.pending()
    with pytest.raises(HouseError, match=f"question {question.id} about the change to a.txt is open"):
        commit(ws, agent)


def test_a_dry_run_and_bad_input_change_nothing(ws, agents):
    agents[0].edit("a.txt", "line 05", "first's")
    listing = "find .git -type f | sort | xargs cksum"
    before = ws.sh(listing)
    assert commit(ws, text="", dry_run=True)[:3] == (None, ["a.txt"], "Would commit a.txt (+1 -1).")
    with pytest.raises(UsageError, match="there is no prompt 7"):
        commit(ws, agents[0], prompts=[7])
    with pytest.raises(UsageError, match="a commit needs a message"):
        commit(ws, text=" \n")
    assert ws.sh(listing) == before
    ws.sh("rm -rf .git")
    with pytest.raises(HouseError, match="is in no git repository"):
        commit(ws)


@pytest.mark.parametrize("seed", range(2))
def test_blocks_full_of_like_lines_are_committed_in_any_order(ws, seed):
    """Three sessions and the person add and delete whole functions, which differ only in their first line."""
    rng = random.Random(seed)
    blocks = dict.fromkeys(range(8))  # in the file's order, each with who added it
    deleted_by, committed = {}, set(blocks)

    def text(names):
        return "".join(f"function f{name}() {{\n  run();\n}}\n\n" for name in names)

    ws.write("a.js", text(blocks))
    ws.commit()
    sessions = [ws.session(mode="review") for _ in range(3)]
    for name in range(8, 24):
        writer, standing = rng.choice([*sessions, "person"]), [other for other in blocks if other not in deleted_by]
        if rng.random() < 0.3:
            deleted_by[rng.choice([other for other in standing if other in committed])] = writer
        else:
            # Beside a deleted one, nothing says which of the two comes first.
            order = list(blocks.items())
            places = [at for at in range(1, len(order)) if not {order[at - 1][0], order[at][0]} & deleted_by.keys()]
            order.insert(rng.choice(places), (name, writer))
            blocks = dict(order)
        now = text(other for other in blocks if other not in deleted_by)
        ws.write("a.js", now) if writer == "person" else writer.implement("a.js", now)
        if writer != "person" and rng.random() < 0.4:
            committed |= {other for other in blocks if blocks[other] is writer and other not in deleted_by}
            committed -= {other for other in deleted_by if deleted_by[other] is writer}
            commit(ws, writer, by_agent=rng.random() < 0.5)
            assert ws.sh("git show HEAD:a.js") == text(other for other in blocks if other in committed)


def test_a_deletion_that_went_into_a_stash_with_its_formatting_isnt_committed(ws):
    ws.write("a.py", "first( 1,2 )\nsecond( 3,4 )\nthird( 5,6 )\n")
    ws.commit()
    agent = ws.session(mode="review")
    agent.implement("a.py", "first(1, 2)\nsecond(3, 4)\nthird(5, 6)\n")
    agent.edit("a.py", "second(3, 4)\n", "")
    ws.sh("git stash -q")
    agent.edit("a.py", "third( 5,6 )\n", "third( 5,6 )\nfourth()\n")

    commit(ws, agent)

    assert last_commit(ws) == ["+fourth()"]


def test_the_persons_edit_of_a_line_that_the_agent_only_formatted_stays_out(ws):
    ws.write("a.py", "first( 1,2 )\nsecond( 3,4 )\n")
    ws.commit()
    agent = ws.session(mode="review")
    agent.implement("a.py", "first(1, 2)\nsecond(3, 4)\nthird()\n")
    by_hand(ws, "a.py", "first(1, 2)", "first(1, 2, 9)")

    commit(ws, agent)

    assert changed_lines(ws, "") == ["-first(1, 2)", "+first(1, 2, 9)"]


@pytest.mark.parametrize("is_person_first", [False, True])
def test_a_file_without_lines_that_the_person_changed_too_is_refused_for_that_reason(ws, agents, is_person_first):
    def change(old, new):
        ws.write("wide.txt", (ws.root / "wide.txt").read_text("utf-16").replace(old, new).encode("utf-16"))

    ws.write("wide.txt", TEXT.encode("utf-16"))
    ws.commit()
    if is_person_first:
        change("line 18", "mine")
    observe.begin(ws.house, agents[0].id, "call", "./convert", "review")
    change("line 02", "the agent's")
    observe.end(ws.house, agents[0].id, "call")
    if not is_person_first:
        change("line 18", "mine")

    with pytest.raises(HouseError, match=r"wide.txt has other changes too.*UTF-16.*`git commit`") as refusal:
        commit(ws)
    assert "no such lines" not in str(refusal.value)


@pytest.mark.parametrize(
    ("rename", "said"),
    [("git mv", "your uncommitted rename of a.txt to b.txt,"), ("mv", "b.txt, which you have created or renamed")],
)
def test_a_refusal_names_the_rename_that_lines_stand_on(ws, agents, rename, said):
    ws.sh(f"{rename} a.txt b.txt")
    agents[0].edit("b.txt", "line 05", "five")

    with pytest.raises(HouseError, match=said):
        commit(ws)
