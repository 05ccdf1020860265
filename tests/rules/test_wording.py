import pytest

from house_lsp.rules.change import Change, Version
from house_lsp.rules.decision.outcome import Decision
from house_lsp.rules.decision.wording import AskedFile, covers, question, quotation_of_ban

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
