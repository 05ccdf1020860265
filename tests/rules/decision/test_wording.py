import pytest

from house_lsp.rules.change import Change, Version
from house_lsp.rules.decision import hazards
from house_lsp.rules.decision.outcome import Decision
from house_lsp.rules.decision.wording import AskedFile, covers, question, quotation_of_ban, with_nothing_unsaved

A, B, LINK = Version("a", 0o100644), Version("b", 0o100644), Version("a", 0o120777)
UNNAMED = Decision("ask", "target_not_named", "was here before this session", "was_here")


def asked(change, lines=None, decision=UNNAMED, grave=False, flags=()):
    return AskedFile(change, decision, grave, flags, lines)


@pytest.mark.parametrize(
    ("change", "lines", "wants", "happened"),
    [
        (Change("f", A, B), (3, 1), "edit f (+3 −1)", "f was edited (+3 −1)"),
        (Change("f", A, B), (0, 1), "edit f (+0 −1)", "f was edited (+0 −1)"),
        (Change("f", A, B), None, "edit f", "f was edited"),
        (Change("f", A, None), (0, 120), "delete f (120 lines)", "f was deleted (120 lines)"),
        (Change("f", A, None), None, "delete f", "f was deleted"),
        (Change("f", None, A), (1, 0), "create f (1 line)", "f was created (1 line)"),
        (Change("f", None, A), None, "create f", "f was created"),
        (Change("f", None, LINK), (1, 0), "make f a link", "f was made a link"),
        (Change("f", None, A, "g"), None, "move g to f", "g was moved to f"),
        (
            Change("f", B, A, "g"),
            None,
            "move g to f, replacing the file there",
            "g was moved to f, replacing the file there",
        ),
        (
            Change("f", A, A._replace(mode=0o100755)),
            None,
            "change the permissions of f",
            "the permissions of f were changed",
        ),
    ],
)
def test_a_question_opens_with_what_the_agent_wants_to_do_or_what_happened(change, lines, wants, happened):
    because = "Your prompt didn't mention it"
    assert question("the agent", [asked(change, lines)], 0, "", False) == [f"The agent wants to {wants}", because]
    assert question("the agent", [asked(change, lines)], 0, "a \n b", True) == [
        f"While the agent ran `a b`, {happened}",
        because,
    ]


@pytest.mark.parametrize(
    ("reason", "cause", "grave", "said"),
    [
        ("target_not_named", "was_here", True, "Your prompt didn't name it"),
        ("target_not_named", "another_session", False, "Your prompt didn't mention it, which another session created"),
        ("protected", "", True, "You are asked about every change to it, as with any protected file"),
        ("excluded", "denial", False, "You said no to it earlier"),
    ],
)
def test_it_says_why_the_person_is_asked(reason, cause, grave, said):
    file = asked(Change("f", A, B), None, Decision("ask", reason, "why", cause), grave)
    assert question("Codex", [file], 0, "", False)[1:] == [said]


def test_several_files_are_named_with_their_reasons_and_flags_and_the_rest_are_counted():
    flagged = asked(Change("t", A, B), None, Decision("ask", "flagged", ""), flags=["skips x", "removes y"])
    files = [asked(Change("old", A, None)), asked(Change("new", None, A, "old")), asked(Change("f", A, B)), flagged]
    assert question("Codex", files, 2, "x" * 81, False) == [
        f"Codex wants to move old to new, edit f, edit t and change 2 more files, by running `{'x' * 79}…`",
        "Your prompt didn't mention old, new or f",
        "The change to t skips x and removes y",
    ]
    assert question("Codex", [flagged], 1, "x", True) == [
        "While Codex ran `x`, t was edited and 1 more file changed",
        "The change to t skips x and removes y",
    ]
    assert question("Codex", [flagged], 0, "", False)[1:] == ["The change skips x and removes y"]


def test_it_says_what_a_yes_covers():
    assert covers("file", 1) == "A yes covers this file for the rest of the session"
    assert covers("file", 2, happened=True) == "Keeping it covers these files for the rest of the session"


def test_a_ban_is_quoted_and_an_earlier_prompt_is_named_by_its_number_and_its_opening():
    file = asked(Change("f", A, B), None, Decision("ask", "excluded", "", "ban", quotation_of_ban("skip {a,b}.py")))
    assert question("Codex", [file], 0, "", False)[1:] == ['Your prompt said "skip {a,b}.py"']
    assert quotation_of_ban("skip f", (2, "Add refunds\n to the shop, and then skip f")) == (
        'your earlier prompt 2 ("Add refunds to the shop, and …") said "skip f"'
    )


@pytest.mark.parametrize(
    ("work", "path", "words"),
    [
        (hazards.UncommittedWork(14, 2), "a.py", "14 lines that you wrote in a.py"),
        (hazards.UncommittedWork(0, 1), "a.py", "the removal of 1 line that you made in a.py"),
        (hazards.UncommittedWork(), "a.png", "changes that you made to a.png"),
    ],
)
def test_uncommitted_work_is_told_by_its_size_and_its_author(work, path, words):
    assert hazards.work_in_words(work, "you", path) == words


TIP = "0123456789abcdef"
NO_COPY = "was deleted, up to the commit 0123456789ab. The house has no copy of it, but a remote or a backup may"


@pytest.mark.parametrize(
    ("branch", "number", "told"),
    [
        ("a;b", 1, "1 commit of a;b was left on no branch. `git branch 'rescued-a;b' 0123456789ab` brings it back"),
        ("", 2, "2 commits of HEAD were left on no branch. `git branch rescued-0123456 0123456789ab` brings them back"),
        ("main", None, f"the history of main {NO_COPY}"),
        ("", None, f"the history of HEAD {NO_COPY}"),
    ],
)
def test_a_question_about_lost_commits_says_how_to_get_them_back(branch, number, told):
    losses = [hazards.LostCommits(branch, TIP, number)]
    assert hazards.question_about_history("Codex", "git  gc\n", losses) == f"While Codex ran `git gc`, {told}"


def test_of_many_lost_branches_every_tip_is_given():
    losses = [hazards.LostCommits(branch, TIP, None) for branch in [*"abcdefgh", ""]]
    told = ". Also, ".join(f"the history of {branch} {NO_COPY}" for branch in "abc")
    rest = ", ".join(f"{branch} (0123456789ab)" for branch in [*"defgh", "HEAD"])
    assert hazards.question_about_history("Codex", "x" * 81, losses) == (
        f"While Codex ran `{'x' * 79}…`, {told}. Also, commits were lost of {rest}"
    )


def test_uncommitted_work_needs_no_path():
    assert hazards.work_in_words(hazards.UncommittedWork(), "Codex") == "changes that Codex made"


def test_an_agent_that_would_sweep_up_anothers_lines_is_given_the_command_for_its_own():
    assert "`house commit --session s1 -m MESSAGE`" in hazards.advice_on([hazards.Hazard("sweeps", "")], "s1")


def test_an_edit_that_has_happened_is_told_without_a_command():
    files = [asked(Change("f", A, B)), asked(Change("g", A, B))]
    assert question("Codex", files, 0, "", happened=True)[0] == "In an edit by Codex, f was edited and g was edited"


def test_a_question_about_unsaved_text_stays_true_once_that_is_saved():
    unsaved = asked(Change("f", A, B), decision=Decision("ask", "unsaved", ""))
    reason = question("Codex", [unsaved], 0, "", happened=False)[1]
    assert with_nothing_unsaved(reason) == "You are asked because, at the time, you hadn't saved it"


def test_a_question_about_a_command_tells_its_first_three_deeds_and_why():
    found = [hazards.Hazard("excluded", f"change {name}", [name], f"Not {name}") for name in "abcd"]
    assert hazards.question_about_command("the agent", "rm  a\n", [found[0]._replace(because="")] * 2) == (
        "The agent wants to run `rm a`, which would change a. A yes covers this one command"
    )
    assert hazards.question_about_command("Codex", "x" * 81, found) == (
        f"Codex wants to run `{'x' * 79}…`, which would change a, change b, change c and do 1 more thing of the kind. "
        "Not a. Not b. Not c. A yes covers this one command"
    )
    assert hazards.deeds_in_words(found[:2]) == "change a and change b"


def test_an_agent_whose_command_is_stopped_hears_each_piece_of_advice_once():
    found = [hazards.Hazard(reason, "") for reason in ("protected", "discards", "protected")]
    assert hazards.advice_on(found, "s1") == (
        "Leave that file as it is, and tell the person what it needs. "
        "That work isn't yours. To take back your own changes, edit just those lines."
    )


OFF_LIMITS = (
    "Off limits to you: a. Restore what was there, or ask the person whether your change may stay. "
    "Don't commit or push it."
)
LOSS = (
    "It destroyed work that isn't yours. The person reads: a loses a line. Tell them, and leave those files alone "
    "until they have answered: `house deny q1` lets them bring it back."
)


@pytest.mark.parametrize(
    ("reason", "advice"),
    [
        ("protected", OFF_LIMITS),
        ("excluded", OFF_LIMITS),
        ("discards", LOSS),
        ("collides", LOSS),
        ("flagged", "The change is in place, and the person will keep or revert it. Go on with your work."),
    ],
)
def test_an_agent_is_told_what_to_do_about_a_change_in_question(reason, advice):
    told = hazards.advice_afterwards("q1", [(Change("a", A, None), Decision("ask", reason, "loses a line"))])
    assert told == f"Question q1 asks the person about what you did: a was deleted. {advice}"


@pytest.mark.parametrize("reason", ["collides", "discards"])
def test_a_question_about_lost_lines_says_whose_they_are(reason):
    file = asked(Change("{a}", A, B), decision=Decision("ask", reason, "loses 1 line that you wrote"))
    assert question("Codex", [file], 0, "", False)[1] == "{a} loses 1 line that you wrote"
