"""Whose each line is. A text is its lines' letters: "abc" is three lines, and a dot takes off the last end."""

import pytest

from house_lsp.rules.change import Change, Version
from house_lsp.rules.diff.changed_file import FileBody
from house_lsp.rules.diff.hunks import apply_hunks, differences
from house_lsp.rules.diff.lineage import Lineage
from house_lsp.rules.diff.stitches import ChangeId
from house_lsp.rules.diff.weave import Weave

FILE, SCRIPT, LINK = 0o100644, 0o100755, 0o120777


def text_of(letters):
    lines = "".join(f"{letter.strip('_')}\n" for letter in letters.rstrip("."))
    return lines[:-1] if letters.endswith(".") else lines


def letters_of(lines):
    return "".join(line.strip() or "_" for line in lines) + ("." if lines and not lines[-1].endswith("\n") else "")


def version(letters):
    """An x makes it a script, an @ a link, and a # binary."""
    mode = SCRIPT if letters.startswith("x ") else LINK if letters.startswith("@") else FILE
    return None if letters == "-" else Version(letters.removeprefix("x "), mode)


class Story:
    """Steps such as "abc 1:aBc aBcd": the person's versions, and those of numbered landings."""

    def __init__(self, steps):
        self.lineage = Lineage(lambda one: None if one.digest.startswith("#") else text_of(one.digest))
        self.now = None
        self.tell(steps)

    def tell(self, steps):
        for step in steps.split():
            landing, _, letters = step.rpartition(":")
            after = version(letters.replace("x+", "x "))
            if landing:
                self.lineage.land(Change("f", self.now, after), ChangeId(landing, "f"))
            self.file, self.now = self.lineage.see("f", after), after

    def chosen(self, landings):
        return {stitch for landing in landings for stitch in self.lineage.stitches[ChangeId(landing, "f")]}

    def hunks(self, landings):
        runs = self.file.difference(self.chosen(landings)).hunks
        return " ".join(f"{old}{letters_of(gone)}>{new}{letters_of(come)}" for (old, gone, new, come), *_ in runs)

    def undo(self, stitches, count=1):
        self.lineage.switch(stitches, count)
        body = self.file.body()
        self.now = version(body.digest or letters_of(body.lines)) if body else None
        return self.now.digest if body else "-"


@pytest.mark.parametrize(
    ("steps", "chosen", "hunks", "without"),
    [
        ("abc 1:aBc", "1", "1b>1B", "abc"),
        ("abc 1:aBc 2:aCc 3:aDEc", "123", "1b>1DE", "abc"),
        ("abc 1:aBc 2:abc", "12", "", "abc"),
        ("abcde 1:ABcDe", "1", "0ab>0AB 3d>3D", "abcde"),
        ("abc 1:aBc pqaBrc", "1", "3b>3B", "pqabrc"),
        ("abc 1:aBc apBc", "1", "2b>2B", "apbc"),
        ("abcd 1:aBCd aBpCd", "1", "1b>1B 3c>3C", "abpcd"),
        ("abc 1:aBCc apBCc", "1", "2b>2BC", "apbc"),
        ("abc 1:ABC ApC", "1", "0a>0A 2c>2C", "apc"),
        ("abc 1:aBc 2:aCc apc", "12", "", "apc"),
        ("abc 1:aBc ac", "1", "", "ac"),
        ("abc 1:aXYc apYc", "1", "1b>1 3>2Y", "abpc"),
        ("abc 1:aBCc apc", "1", "", "apc"),
        ("abc 1:ac apc", "1", "1b>1", "abpc"),
        ("abc 1:ac abc", "1", "", "abc"),
        ("abc 1:ac abc ac", "1", "1b>1", "abc"),
        ("abc 1:aBc abc aBc", "1", "1b>1B", "abc"),
        ("abc 1:aBc 2:aCc", "1", "", "aCc"),
        ("abc 1:aBc 2:aCc", "2", "1B>1C", "aBc"),
        ("abcd 1:WXY 2:PbcQ", "12", "0a>0P 3d>3Q", "abcd"),
        ("a_bc 1:ac ap_qc", "1", "1_b>1", "a_bp_qc"),
        ("a__bc 1:ac ap__qc", "1", "1__b>1", "a__bp__qc"),
        ("a_c 1:ac a_c", "1", "", "a_c"),
        ("a. 1:aB.", "1", "1>1B.", "a."),
        ("ab. 1:abC.", "1", "2>2C.", "ab."),
        ("ab. 1:abC abCp", "1", "2>2C", "abp"),
        ("ab. 1:aB. aBp.", "1", "1b>1B", "abp."),
        ("ab. 1:ab", "1", "1b.>1b", "ab."),
        ("abc 1:Abc.", "1", "0a>0A 2c>2c.", "abc"),
        ("- 1:AB", "1", "0>0AB", "-"),
        ("- 1:AB ApB", "1", "0>0A 1>2B", "p"),
        ("ab 1:-", "1", "0ab>0", "ab"),
        ("abc 1:ac -", "1", "", "-"),
        ("ab 1:x+aB", "1", "0>0 1b>1B", "ab"),
        ("ab 1:#1 2:#2", "12", "0ab>0", "ab"),
        ("#1 1:ab", "1", "0>0ab", "#1"),
        ("@1 1:@2", "1", "0>0", "@1"),
    ],
)
def test_the_review_shows_the_chosen_landings_net_effect_and_undoing_its_hunks_leaves_the_rest(
    steps, chosen, hunks, without
):
    story = Story(steps)
    assert story.hunks(chosen) == hunks
    stitches = [stitch for run in story.file.difference(story.chosen(chosen)).hunks for stitch in run.stitches]
    assert story.undo(stitches) == without
    assert story.hunks(chosen) == ""
    story.undo(stitches, -1)
    assert story.hunks(chosen) == hunks


@pytest.mark.parametrize(
    ("steps", "overlaps"),
    [
        ("abc 1:aBc pBq", False),
        ("abc 1:aBc abc", False),
        ("ac 1:aBc ac", False),
        ("ac 1:aBc aBpc 2:aBpCc", False),
        ("apc 1:aBpCc", False),
        ("- 1:A -", False),
        ("ac 1:aBc ac -", False),
        ("abc 1:aBc 2:aCc 3:aDc", False),
        ("ad 1:aBCd", False),
        ("abc 1:ac 9:- ac", False),
        ("abc 1:ac 2:abc 9:ac", False),
        ("abc 9:ac", False),
        ("abc 1:aBc apc", True),
        ("abc 1:aBc ac", True),
        ("ac 1:aBc apc", True),
        ("ac 1:aBc 9:ac", True),
        ("ad 1:aBCd aBpqCd", True),
        ("abc 1:ac -", True),
        ("- 1:A Ap", True),
        ("ab 1:- p", True),
        ("ab. 1:- p", True),
        ("ab 1:- ab", False),
    ],
)
def test_a_later_change_overlaps_where_it_rewrites_or_splits_what_was_chosen(steps, overlaps):
    story = Story(steps)
    chosen = [source.trial for source in story.lineage.stitches if source.trial != "9"]
    assert story.file.is_built_on(story.chosen(chosen)) == overlaps


@pytest.mark.parametrize(
    ("steps", "later", "blocks"),
    [
        ("abc 1:aBc", "pabc", False),
        ("abc 1:aBc", "apc", True),
        ("ac 1:aBc", "-", True),
        ("ab 1:-", "abp", True),
        ("- 1:A", "p", True),
        ("ab. 1:Ab", "abp", False),
        ("ab 1:x+ab", "abp", False),
        ("ab 1:x+ab", "x+ab", True),
    ],
)
def test_a_redo_is_blocked_by_a_change_where_the_undo_was(steps, later, blocks):
    story = Story(steps)
    story.undo(story.chosen("1"))
    step = story.lineage.step
    story.tell(later)
    assert story.file.blocks_redo(step, story.chosen("1")) == blocks


def test_a_stitch_is_marked_by_its_line_in_its_own_landing():
    story = Story("abc 1:x+aBCc.")
    assert sorted(stitch.label for stitch in story.chosen("1")) == ["+1", "+2", "+bare", "+mode", "-1", "-mode"]
    assert {stitch.label for stitch in Story("abc 1:a").chosen("1")} == {"-1", "-2"}


def test_the_rest_of_a_landing_does_not_split_the_lines_chosen_from_it():
    story = Story("ae 1:aBCDe")
    assert not story.file.is_built_on({stitch for stitch in story.chosen("1") if stitch.label != "+2"})


def test_an_overlap_is_found_below_a_line_that_was_undone():
    story = Story("ac 9:Zac 1:ZaBc")
    story.undo(story.chosen("9"))
    story.tell("apc")
    assert story.file.is_built_on(story.chosen("1"))


def test_each_landing_undo_and_piece_of_news_is_one_turn():
    story = Story("- 1:A A Ap 2:ABp")
    assert story.lineage.step == 3
    story.undo(story.chosen("2"))
    assert story.lineage.step == 4
    assert not Weave(["a"]).is_changed_since(0)


def test_a_file_whose_making_is_undone_has_no_version():
    story = Story("- 1:A")
    story.undo(story.chosen("1"))
    assert story.file.version is None
    assert {stitch.undos for stitch in story.chosen("1")} == {1}


def test_a_difference_has_the_file_before_and_after_even_if_they_are_alike():
    story = Story("a 1:x+A 2:a")
    plain = FileBody("f", FILE, ["a\n"])
    assert story.file.difference(story.chosen("12")) == (plain, plain, [], None)
    assert story.file.difference(story.chosen("2"))[:2] == (FileBody("f", SCRIPT, ["A\n"]), plain)


def test_a_picture_without_an_earlier_change_is_its_latest_version():
    story = Story("#1 1:#2 2:#3")
    assert story.file.body(story.chosen("1")).digest == "#3"


@pytest.mark.parametrize("text", ["a\r", "a ", "X"])
def test_a_last_line_is_given_back_as_it_was(text):
    assert Lineage(lambda one: one.digest).see("f", Version(text, FILE)).body().lines == [text]


def test_a_path_means_the_file_that_moved_there_and_not_the_one_deleted_there():
    lineage = Lineage(lambda one: text_of(one.digest))
    file = lineage.see("old", version("a"))
    lineage.land(Change("new", version("z"), None), ChangeId("1", "new"))
    step = lineage.step
    lineage.land(Change("new", None, version("a"), "old"), ChangeId("2", "new"), Change("old", version("a"), None))
    assert lineage.see("new", version("a")) is file
    stitches = set(lineage.stitches[ChangeId("2", "new")])
    assert {stitch.label for stitch in stitches} == {"-name", "+name"}
    assert (file.blocks_redo(step, stitches), file.blocks_redo(step + 1, stitches)) == (True, False)


def test_a_moved_file_is_one_hunk_and_goes_back_with_the_persons_lines_beside_a_new_one():
    lineage = Lineage(lambda one: text_of(one.digest))
    lineage.land(Change("new", None, version("aBc"), "old"), ChangeId("1", "new"), Change("old", version("abc"), None))
    moved, other = lineage.see("new", version("aBcp")), lineage.see("old", version("z"))
    stitches = lineage.stitches[ChangeId("1", "new")]
    assert (lineage.of(moved, stitches), lineage.of(other, stitches)) == (set(stitches), set())
    before, after, (run,), _ = moved.difference(set(stitches))
    assert (before, after.path) == (FileBody("old", FILE, list(map("{}\n".format, "abcp"))), "new")
    assert (run.lines, set(run.stitches)) == ((1, ["b\n"], 1, ["B\n"]), set(stitches))
    assert not other.blocks_redo(0, set(stitches))


def test_the_persons_lines_cannot_join_a_picture():
    story = Story("#1 1:AB ABp")
    assert (story.file.body().is_whole, story.file.body(story.chosen("1")).is_whole) == (True, False)


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_last_line_with_no_end_is_the_same_line_once_another_follows_it(end):
    lineage = Lineage(lambda one: one.digest)
    lineage.land(Change("f", Version(f"a{end}b", FILE), Version(f"a{end}b{end}c", FILE)), ChangeId("1", "f"))
    (run,) = lineage.files[0].difference(set(lineage.stitches[ChangeId("1", "f")])).hunks
    assert run.lines == (2, [], 2, ["c"])


def test_a_long_text_is_compared_between_the_lines_that_stand_once_and_in_order():
    old = [line for number in range(300) for line in (f"{number}\n", "\n")]
    new = ["299\n", *old[:100], "new\n", "\n", "newer\n", *old[103:-2], "\n"]
    found = differences(old, new)
    assert [(hunk.removed, hunk.added) for hunk in found] == [
        ([], ["299\n"]),
        (["50\n"], ["new\n"]),
        (["51\n"], ["newer\n"]),
        (["299\n"], []),
    ]
    assert apply_hunks("".join(old), found) == "".join(new)
