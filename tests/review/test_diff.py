import os
import subprocess

import pytest

from house_lsp.gate.review import hunks, tally, unreviewed
from tests.review.helpers import TEXT, by_hand, ids, shown
from tests.support.workspace import HOUSE


def test_ten_edits_to_one_line_are_one_hunk_and_a_change_taken_back_is_none(ws, agent):
    for number in range(10):
        agent.edit("a.txt", f"line 03{'!' * number}\n", f"line 03{'!' * (number + 1)}\n")
    agent.edit("b.txt", "line 05\nline 06\n", "other\n")
    agent.edit("b.txt", "other\n", "line 05\nline 06\n")
    assert shown(ws) == {"a.txt": [("line 03", "line 03!!!!!!!!!!")]}
    ws.cli("keep", "--all")
    assert unreviewed.waiting_paths(ws.house) == []


def test_a_file_that_was_garbled_and_written_again_shows_only_what_differs(ws, agent):
    agent.implement("a.txt", "garbage\n" * 19)
    agent.implement("a.txt", TEXT.replace("line 02", "two").replace("line 19", "nineteen"))
    assert shown(ws) == {"a.txt": [("line 02", "two"), ("line 19", "nineteen")]}


def test_the_persons_edits_before_between_and_after_are_not_shown_even_on_the_next_line(ws, agent):
    by_hand(ws, "a.txt", "line 04", "mine before")
    agent.edit("a.txt", "line 05", "five")
    by_hand(ws, "a.txt", "line 06", "mine between")
    agent.edit("a.txt", "line 07", "seven")
    by_hand(ws, "a.txt", "line 08", "mine after")
    assert shown(ws) == {"a.txt": [("line 05", "five"), ("line 07", "seven")]}


def test_lines_that_the_person_rewrote_are_theirs(ws, agent):
    agent.edit("a.txt", "line 05\nline 06\nline 07", "five\nsix\nseven")
    agent.edit("a.txt", "six", "SIX")
    by_hand(ws, "a.txt", "SIX", "mine")
    assert shown(ws) == {"a.txt": [("line 05", "five"), ("line 07", "seven")]}


def test_two_small_edits_far_apart_in_a_long_file_stay_small(ws, agent):
    ws.write("long.txt", "".join(f"row {number}\n\n" for number in range(30_000)))
    agent.edit("long.txt", "row 15000\n", "the agent's\n")
    by_hand(ws, "long.txt", "row 0\n", "mine\n")
    by_hand(ws, "long.txt", "row 29999\n", "mine too\n")
    assert shown(ws) == {"long.txt": [("row 15000", "the agent's")]}


def test_after_a_keep_a_later_change_shows_alone_and_all_brings_back_the_rest(ws, agent):
    agent.edit("a.txt", "line 05", "five")
    assert ws.json("keep", "a.txt")["paths"] == ["a.txt"]
    agent.edit("a.txt", "line 06", "six")
    assert shown(ws) == {"a.txt": [("line 06", "six")]}
    assert shown(ws, reviewed=True) == {"a.txt": [("line 05\nline 06", "five\nsix")]}
    assert ws.json("show", agent.id) == ws.json("diff", "--all", "--session", agent.id)


def test_what_was_approved_with_its_diff_is_reviewed_and_what_the_yes_covered_is_not(ws, agent):
    asking = ws.session()
    ws.approve(asking.edit("a.txt", "line 05", "five").question)
    assert not shown(ws)
    asking.edit("a.txt", "line 09", "nine")
    assert shown(ws) == {"a.txt": [("line 09", "nine")]}


def test_each_prompt_and_session_has_its_own_diff_and_a_hunk_of_it_can_be_kept(ws, agent):
    agent.edit("a.txt", "line 05", "five")
    agent.prompt("more")
    agent.edit("a.txt", "line 06", "six")
    agent.prompt("only look")
    other = ws.session(mode="review")
    other.edit("b.txt", "line 01", "one")
    assert shown(ws, prompts=["last"]) == {"b.txt": [("line 01", "one")]}
    assert shown(ws, prompts=["last"], session=agent.id) == {"a.txt": [("line 06", "six")]}
    assert hunks.prompt_title(ws.house, agent.id, 2) == "more"
    (hunk,) = ws.json("diff", "--prompt", 1, "--session", agent.id)["files"][0]["hunks"]
    about = {"line": 5, "removed": ["line 05\n"], "added": ["five\n"], "session": agent.id, "prompt": 1}
    assert hunk == about | {
        "question": None,
        "id": hunk["id"],
        "reason": "deferred",
        "edited": False,
        "formatting": False,
        "unsure": False,
        "merged": False,
    }
    assert ws.cli("keep", "--hunk", hunk["id"]).returncode == 0
    assert shown(ws, session=agent.id) == {"a.txt": [("line 06", "six")]}
    assert ws.json("status")["unreviewed"] == 2


def test_an_id_survives_changes_elsewhere_differs_between_like_hunks_and_fails_once_gone(ws, agent):
    agent.implement("a.txt", TEXT.replace("line 05\n", "line 05\nsame\n").replace("line 15\n", "line 15\nsame\n"))
    first, second = ids(ws, "a.txt")
    by_hand(ws, "a.txt", "line 01\n", "mine\nmine too\n")
    assert ids(ws, "a.txt") == [first, second] != [first, first]
    assert ws.cli("undo", "--hunk", first).returncode == 0
    before = ws.tree()
    for command in ("undo", "keep"):
        gone = ws.cli(command, "--hunk", second, "--hunk", first)
        assert (gone.returncode, first in gone.stderr, ws.tree(), ids(ws, "a.txt")) == (1, True, before, [second])


def test_an_agents_commit_hides_nothing_and_the_persons_keeps_what_it_brings(ws, agent):
    ws.run_in_place("sed -i s/'line 02'/two/ a.txt && git commit -qam mine", agent)
    agent.edit("a.txt", "line 10", "ten")
    agent.edit("b.txt", "line 10", "ten")
    ws.sh("git add a.txt")
    agent.edit("a.txt", "line 18", "eighteen")
    assert len(shown(ws)["a.txt"]) == 3
    ws.sh("git commit -qm staged")
    assert shown(ws) == {"a.txt": [("line 02", "two"), ("line 18", "eighteen")], "b.txt": [("line 10", "ten")]}


def test_many_commits_in_a_row_are_read_together_and_keep_only_what_they_bring(ws, agent):
    for number in range(1, 19):
        agent.edit("a.txt", f"line {number:02}", f"changed {number}")
        ws.sh("git commit -qam work")
    agent.edit("a.txt", "line 20", "uncommitted")
    assert shown(ws) == {"a.txt": [("line 20", "uncommitted")]}
    assert len(ws.facts("house.kept")) <= 6


def test_a_commit_keeps_a_crlf_file_that_git_stores_with_lf(ws, agent):
    ws.write("w.txt", "one\r\ntwo\r\n")
    ws.sh("git config core.autocrlf true && git add w.txt && git commit -qm w")
    agent.edit("w.txt", "two", "2")
    agent.make("new.txt", "new\n")
    ws.sh("git add -A && git commit -qm all")
    assert not shown(ws)


def test_changes_go_and_come_back_with_their_branch(ws, agent):
    ws.run_in_place("git switch -qc one && sed -i '/line 02/d; s/line 09/nine/' a.txt && git commit -qam one", agent)
    on_one = shown(ws)
    ws.sh("git switch -q main")
    assert not shown(ws)
    ws.run_in_place("sed -i s/'line 15'/fifteen/ a.txt && git commit -qam main", agent)
    assert shown(ws) == {"a.txt": [("line 15", "fifteen")]}
    ws.cli("keep", "--all")
    ws.sh("git switch -q one")
    assert shown(ws) == on_one == {"a.txt": [("line 02", ""), ("line 09", "nine")]}


def test_files_come_flagged_then_unnamed_then_named_then_new_then_generated(ws, agent):
    ws.write("uv.lock", "1\n")
    ws.write("z.py", "x = 1\n")
    agent.prompt("change a.txt and z.py")
    agent.edit("uv.lock", "1", "2")
    agent.make("0-new.txt", "new\n")
    agent.edit("a.txt", "line 01", "one")
    agent.edit("b.txt", "line 01", "one")
    agent.edit("z.py", "1", "1  # noqa")
    files = ws.json("diff")["files"]
    assert [file["path"] for file in files] == ["z.py", "b.txt", "a.txt", "0-new.txt", "uv.lock"]
    assert [file["flags"] for file in files[:2]] == [["check_silenced"], []]


def test_every_kind_of_change_is_called_what_it_is_and_git_takes_the_diff_back(ws, agent):
    odd = 'sp ace/"é"\udce9.txt'
    files = {
        "gone.txt": "x\n",
        "run.sh": "x\n",
        "pic.png": b"\0\1",
        "cr.txt": "a\rb\rc\r",
        "bare.txt": "a\nb",
        odd: "x\n",
    }
    for path, content in (files | {"ends.txt": "a\nb"}).items():
        ws.write(path, content)
    before = ws.tree()
    agent.prompt("change gone.txt, ./link and b.txt")
    changes = r"""rm gone.txt; chmod +x run.sh; printf '\0\2' > pic.png; ln -s a.txt link
        : > empty.txt; echo n > new.txt
        mv b.txt moved.txt; sed -i s/'line 03'/three/ moved.txt; sed -i s/b/B/ cr.txt; printf '\nc' >> bare.txt
        echo >> ends.txt; echo y | tee sp*/*"""
    ws.run_in_place(changes, agent)
    said = {file["path"]: (file["status"], file["note"], len(file["hunks"])) for file in ws.json("diff")["files"]}
    assert said == dict.fromkeys(("cr.txt", "bare.txt", "ends.txt", odd), ("modified", "", 1)) | {
        "gone.txt": ("deleted", "", 1),
        "run.sh": ("modified", "mode changed from 644 to 755", 1),
        "pic.png": ("modified", "binary, or too large to show", 1),
        "link": ("added", "a link", 1),
        "empty.txt": ("added", "", 1),
        "new.txt": ("added", "", 1),
        "moved.txt": ("moved", "moved from b.txt", 1),
    }
    assert not ws.house.history.latest(path="run.sh").change.moved_from
    assert shown(ws)["bare.txt"] == [("", "c")]
    subprocess.run(f"{HOUSE} diff | git apply -R", shell=True, cwd=ws.root, check=True)
    assert (ws.tree(), shown(ws)) == (before, {})


def test_a_diff_stores_nothing(ws, agent):
    agent.edit("a.txt", "line 05", "five")
    by_hand(ws, "a.txt", "line 01", "private")
    stored = set(ws.house.contents.digests())
    assert "+five" in ws.cli("diff").stdout
    assert set(ws.house.contents.digests()) == stored


def test_on_a_terminal_words_are_marked_escapes_are_text_and_a_long_diff_is_paged(ws, agent, tmp_path):
    agent.edit("a.txt", "line 05", "line 55")
    agent.make("long.txt", "\x1b]0;title\x07\n" * 100)
    terminal, screen = os.openpty()
    env = os.environ | {"PAGER": f"cat > {tmp_path}/paged", "TERM": "xterm", "LINES": "24"}
    subprocess.run([HOUSE, "diff"], cwd=ws.root, env=env, stdin=screen, stdout=screen, check=True)
    os.close(terminal)
    os.close(screen)
    paged = (tmp_path / "paged").read_text()
    assert "\x1b[32m+line \x1b[0m\x1b[32;7m55" in paged
    assert "\x1b]" not in paged


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("diff nowhere.txt", "there is no file nowhere.txt"),
        ("keep ../x", "outside the workspace"),
        ("diff --prompt 7", "has had 1 prompt"),
        ("undo --prompt 0", "there is no prompt 0"),
        ("keep --prompt first", "Give its number"),
        ("undo --session s0", "there is no session"),
        ("undo --hunk 3", "isn't the id of a hunk"),
        ("undo a.txt", "house undo --path a.txt"),
        ("keep", "say what to keep"),
        ("comment a.txt:99 why", "has 20 lines"),
        ("mode loud", "auto, ask or review"),
    ],
)
def test_a_bad_argument_gets_its_cause_and_changes_nothing(ws, agent, arguments, said):
    agent.edit("a.txt", "line 05", "five")
    before = ws.tree(), ws.facts()
    done = ws.cli(*arguments.split())
    assert (done.returncode, said in done.stderr, (ws.tree(), ws.facts())) == (2, True, before), done.stderr


def test_a_file_is_shown_once_however_it_has_moved(ws, agent):
    agent.edit("b.txt", "line 01", "one")
    ws.approve(ws.session().move("b.txt", "0.txt").question)
    assert ([file.path for file in unreviewed.files(ws.house)], tally.waiting_files(ws.house)) == (["0.txt"], 1)
    agent.edit("0.txt", "line 09", "nine")
    assert [(file.path, len(file.hunks)) for file in unreviewed.files(ws.house)] == [("0.txt", 2)]
    agent.move("0.txt", "a.txt")
    assert sorted((file.path, file.status) for file in unreviewed.files(ws.house)) == [
        ("0.txt", "deleted"),
        ("a.txt", "modified"),
    ]


def test_a_move_to_where_the_person_has_deleted_a_changed_file_shows_only_the_move(ws, agent):
    agent.edit("a.txt", "line 01", "one")
    (ws.root / "a.txt").unlink()
    agent.move("b.txt", "a.txt")
    assert [(file.path, file.status) for file in unreviewed.files(ws.house)] == [("a.txt", "moved")]


def test_git_takes_back_a_hunk_that_lies_just_above_a_last_line_that_lost_its_end(ws, agent):
    agent.edit("a.txt", "line 19\nline 20\n", "nineteen\nline 20\n")
    agent.edit("a.txt", "line 20\n", "line 20")
    subprocess.run(f"{HOUSE} diff | git apply -R", shell=True, cwd=ws.root, check=True)
    assert ws.read("a.txt") == TEXT
