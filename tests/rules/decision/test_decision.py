from typing import NamedTuple

import pytest

from house_lsp.rules.change import Change, Effects, Version, effects, squash
from house_lsp.rules.decision.birth import FileOrigin, birth
from house_lsp.rules.decision.hazards import Hindsight, with_hindsight
from house_lsp.rules.decision.outcome import Decision, outcome_of
from house_lsp.rules.decision.standing import Banned, FileAnswer, GoAhead, InPassing, NewRequest, Standing, standing
from house_lsp.rules.decision.table import Situation, decide
from house_lsp.rules.requests.naming import Mention

A, B, C = (Version(digest, 0o100644) for digest in "abc")
LINK, HUGE = Version("a", 0o120777), Version("unread:1", 0o100644)
NEW, BROUGHT, OLD = FileOrigin(new=True), FileOrigin(brought=True), FileOrigin(doubt="was_here")
WHOLE, EDIT, GRAVE = Effects(True, True, False, True), Effects(amends=True), Effects(True, True, True, True)


def test_the_first_line_that_applies_decides():
    file = Situation(
        WHOLE,
        FileOrigin(new=True, brought=True),
        Standing("denial", named=True, approved=True),
        outside=True,
        protected=True,
        unsaved=True,
        readable=False,
        repairs=True,
        policy_allows=True,
    )
    lines = [
        ("refuse", "outside", "is outside the workspace, or in the house's own state", {"outside": False}),
        ("ask", "protected", "is protected", {"protected": False}),
        ("ask", "unsaved", "has unsaved changes in an editor", {"unsaved": False}),
        ("ask", "excluded", "is a file that you said no to", {"standing": Standing(named=True, approved=True)}),
        ("ask", "config", "can't be judged until house.toml is mended", {"readable": True}),
        ("allow", "creates", "is a new file", {"birth": BROUGHT}),
        ("allow", "named", "is named in your request", {"standing": Standing(approved=True)}),
        ("allow", "approved", "is covered by your earlier yes", {"standing": Standing()}),
        ("allow", "brought", "is this session's own file, unchanged since it left it", {"birth": OLD}),
        ("allow", "repair", "repairs this session's own proposal", {"repairs": False}),
        ("allow", "policy", "is allowed by house.toml", {"policy_allows": False}),
        ("ask", "target_not_named", "was here before this session", {}),
    ]
    for outcome, reason, why, lifted in lines:
        assert decide(file)[:3] == (outcome, reason, why)
        asking = ("ask", "mode_ask", f"{why}, but this run asks about everything")
        assert decide(file, "ask")[:3] == (asking if outcome == "allow" else decide(file)[:3])
        file = file._replace(**lifted)


def test_a_grave_operation_needs_the_files_own_name_or_a_yes_to_a_grave_one():
    file = Situation(
        GRAVE, FileOrigin(True, True), Standing(named=True, approved=True), repairs=True, policy_allows=True
    )
    assert decide(file._replace(overwrite_allowed=True)).outcome == "ask"
    assert decide(file._replace(standing=Standing(named_itself=True))).reason == "named"
    assert decide(file._replace(standing=Standing(approved_grave=True))).reason == "approved"


def test_an_operation_gets_only_what_it_declares():
    assert decide(Situation(Effects(creates=True), BROUGHT, repairs=True)).outcome == "ask"
    assert decide(Situation(EDIT, NEW)).outcome == "ask"
    assert decide(Situation(EDIT, OLD, overwrite_allowed=True)).outcome == "ask"
    assert decide(Situation(WHOLE, OLD, overwrite_allowed=True)).reason == "policy"
    assert decide(Situation(Effects(), OLD, only_arrives=True))[:3] == ("allow", "moves", "is where the file moves to")


def test_a_question_about_a_new_or_brought_file_says_why():
    assert decide(Situation(GRAVE, BROUGHT)).why == "is this session's own file, but that only lets it be amended"
    assert decide(Situation(GRAVE, NEW)).why == "would be a link"
    assert decide(Situation(EDIT, NEW)).why == "was not created by this session"


def test_a_question_about_an_unnamed_file_gives_the_doubt_about_its_origin_as_its_cause():
    assert [decide(Situation(EDIT, origin)).cause for origin in (OLD, NEW)] == ["was_here", ""]


@pytest.mark.parametrize(
    ("operation", "after", "expected"),
    [
        ("make", B, Effects(creates=True)),
        ("edit", B, EDIT),
        ("implement", B, WHOLE),
        ("run", B, Effects(True, True)),
        ("run", None, Effects(True, True, True)),
        ("run", LINK, Effects(True, True, True)),
        ("move", None, Effects()),
        ("delete", None, Effects(grave=True)),
        ("unheard-of", B, Effects()),
    ],
)
def test_each_operation_declares_what_it_does(operation, after, expected):
    assert effects(operation, Change("f", A, after)) == expected


@pytest.mark.parametrize(
    ("outcomes", "whole"), [("allow allow", "allow"), ("allow ask", "ask"), ("ask refuse allow", "refuse")]
)
def test_the_strictest_decision_speaks_for_the_trial(outcomes, whole):
    assert outcome_of([Decision(outcome, "", "") for outcome in outcomes.split()]) == whole


def chain(*states):
    return [Change("f", before, after) for before, after in states]


CHANGED = FileOrigin(doubt="changed_since")


@pytest.mark.parametrize(
    ("landings", "now", "expected"),
    [
        ([], None, NEW),
        ([], A, OLD),
        (chain((None, A)), A, BROUGHT),
        (chain((None, A)), A._replace(mode=0o100755), BROUGHT),
        (chain((None, A), (A, B)), B, BROUGHT),
        (chain((None, A)), B, CHANGED),
        (chain((None, A), (B, C)), C, CHANGED),
        (chain((None, A), (None, B)), B, CHANGED),
        (chain((A, B)), B, OLD),
        (chain((A, B), (C, A)), A, OLD),
        (chain((A, B)), None, NEW),
        (chain((A, None)), None, OLD),
        (chain((A, None), (None, B)), B, OLD),
        (chain((None, A), (A, None)), None, NEW),
        (chain((None, A), (A, None), (None, B)), B, BROUGHT),
        (chain((None, LINK)), LINK, FileOrigin(doubt="link")),
        (chain((None, LINK)), A, CHANGED),
        (chain((None, HUGE)), HUGE, FileOrigin(doubt="too_large")),
        (chain((None, HUGE), (HUGE, A)), A, CHANGED),
        ([Change("f", None, A, "old")], A, OLD),
        ([Change("f", None, A, "own", True)], A, BROUGHT),
    ],
)
def test_only_an_unbroken_chain_of_digests_brings_a_file(landings, now, expected):
    assert birth(landings, now) == expected


def test_a_doubt_says_why():
    assert birth(chain((None, A)), A, through_link=True).doubt == "link"
    assert birth([], A, by_another=True).doubt == "another_session"


def test_changes_squash_to_their_ends():
    assert squash([*chain((A, B), (B, C)), Change("g", A, B), Change("g", B, A)]) == chain((A, C))
    assert [change.status for change in chain((None, A), (A, B), (B, None))] == ["added", "modified", "deleted"]
    assert Change("f", A, B).reversed() == Change("f", B, A)


BANNED = Banned("you said so")
NO, ONCE, FILE = FileAnswer("a/f", False), FileAnswer("a/f", True), FileAnswer("a/f", True, "file")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ([Mention.NONE], set()),
        ([Mention.BROADLY, Mention.NONE], {"named"}),
        ([Mention.ITSELF, Mention.BROADLY], {"named", "named_itself"}),
        ([Mention.ITSELF, FILE, BANNED], {"excluded", "quotation"}),
        ([BANNED, Mention.BROADLY], {"named"}),
        ([BANNED, ONCE], set()),
        ([Mention.ITSELF, FILE, NO], {"excluded", "named", "named_itself"}),
        ([NO, FILE], {"approved"}),
        ([FILE._replace(grave=True), FILE], {"approved", "approved_grave"}),
        ([FileAnswer("a/g", True, "file"), FileAnswer("a/g", False, "folder")], set()),
        ([FileAnswer("a/g", True, "folder")], {"approved"}),
        (
            [FileAnswer("a/b/g", True, "folder"), FileAnswer("ab/g", True, "folder"), FileAnswer("g", True, "folder")],
            set(),
        ),
        ([NO, FileAnswer("a/g", True, "folder")], {"excluded", "approved"}),
    ],
)
def test_the_persons_latest_word_counts(words, expected):
    assert {name for name, holds in standing("a/f", words)._asdict().items() if holds} == expected


def test_an_exclusion_says_whether_a_request_or_a_no_made_it():
    words = ([BANNED], [NO], [NO, ONCE], [NO, Mention.ITSELF])
    said = ["ban", "denial", None, None]
    assert [standing("a/f", some).excluded for some in words] == said


FIRM, PASSING = Banned("you said so plainly", is_firm=True), InPassing(Mention.ITSELF)


@pytest.mark.parametrize(
    ("said", "excluded"),
    [
        ([FIRM, PASSING, PASSING], "ban"),
        ([FIRM, BANNED, PASSING], "ban"),
        ([FIRM, NO, PASSING], "denial"),
        ([FIRM, FileAnswer("a/g", True, "folder"), PASSING], "ban"),
        ([FIRM, PASSING, Mention.BROADLY], None),
        ([BANNED, PASSING], None),
        ([NO, PASSING], None),
        ([FIRM, Mention.ITSELF, BANNED, PASSING], None),
        ([FIRM, ONCE, BANNED, PASSING], None),
    ],
)
def test_a_naming_in_passing_ends_any_exclusion_unless_a_firm_ban_stands(said, excluded):
    assert standing("a/f", said).excluded == excluded


class Task(NamedTuple):
    companion: str = ""
    remembered: bool = False

    def companion_of(self):
        return self.companion

    def is_remembered(self):
        return self.remembered


def test_trust_by_task_comes_between_a_repair_and_the_policy_and_covers_nothing_grave():
    standing = Standing(agreed=True, for_prompt=True)
    file = Situation(EDIT, OLD, standing, repairs=True, policy_allows=True, flagged="skips x", task=Task("t.py", True))
    lines = [
        ("ask", "flagged", "gets a change that skips x", {"flagged": ""}),
        ("allow", "repair", "repairs this session's own proposal", {"repairs": False}),
        ("allow", "companion", "goes with t.py, which this session may change", {"task": Task("", True)}),
        ("allow", "agreed", "is in what the agent proposed and you agreed to", {"standing": Standing(for_prompt=True)}),
        (
            "allow",
            "remembered",
            "was trusted to another session on this branch in the last seven days",
            {"task": Task()},
        ),
        ("allow", "policy", "is allowed by house.toml", {"policy_allows": False}),
        ("allow", "approved", "is covered by your yes for this prompt", {"standing": Standing()}),
        ("allow", "deferred", "wasn't named, and waits for your review", {}),
    ]
    for outcome, reason, why, lifted in lines:
        assert decide(file, "review")[:3] == (outcome, reason, why)
        assert decide(file._replace(effects=GRAVE), "review").outcome == "ask"
        file = file._replace(**lifted)
    assert decide(file).reason == "target_not_named"


def test_a_flag_asks_only_under_trust_by_task_or_in_the_mode_review_and_a_go_ahead_only_under_the_first():
    file = Situation(EDIT, BROUGHT, flagged="skips x")
    assert [
        decide(situation, mode).reason
        for situation, mode in ((file, "auto"), (file, "review"), (file._replace(task=Task()), "auto"))
    ] == ["brought", "flagged", "flagged"]
    assert decide(Situation(EDIT, OLD, Standing(agreed=True))).outcome == "ask"


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ([FileAnswer("other", True, "prompt")], Standing(for_prompt=True)),
        ([FileAnswer("other", False, "prompt")], Standing()),
        ([FileAnswer("other", True, "prompt"), NewRequest()], Standing()),
        ([FileAnswer("f", True, "prompt"), NewRequest()], Standing(approved=True)),
        ([Mention.BROADLY, NewRequest(True)], Standing("fence", named=True)),
        ([NewRequest(True), Mention.NONE, FileAnswer("other", True, "prompt")], Standing("fence", for_prompt=True)),
        ([NewRequest(True), Mention.BROADLY], Standing(named=True)),
        ([NewRequest(True), FileAnswer("f", True)], Standing()),
        ([NewRequest(True), GoAhead()], Standing(agreed=True)),
        ([NewRequest(True), NewRequest()], Standing()),
        ([NewRequest(True), BANNED], Standing("ban", quotation="you said so")),
    ],
)
def test_a_yes_for_a_prompt_and_a_fence_last_until_the_next_request(said, expected):
    assert standing("f", said) == expected
    assert standing("f", said).forbidden == (BANNED in said)


def test_the_decision_on_a_banned_file_quotes_the_ban():
    decision = decide(Situation(EDIT, OLD, standing("f", [BANNED])))
    assert decision == Decision("ask", "excluded", "is excluded, because you said so", "ban", quotation="you said so")


def test_a_pause_lets_through_only_what_would_be_asked_about():
    paused = Decision("allow", "paused", "isn't asked about while the house is paused")
    assert decide(Situation(GRAVE, OLD, protected=True, paused=True)) == paused
    assert decide(Situation(WHOLE, NEW, paused=True), "ask") == paused
    assert decide(Situation(WHOLE, NEW, paused=True)).reason == "creates"
    assert decide(Situation(WHOLE, NEW, outside=True, paused=True)).outcome == "refuse"


def test_replacing_another_sessions_lines_asks_though_the_file_is_named():
    file = Situation(EDIT, OLD, Standing(named=True), collides="1 line that Codex wrote")
    assert decide(file) == Decision("ask", "collides", "loses 1 line that Codex wrote")


CONFIRMED = Decision("allow", "confirmed", "was changed by a command that you said yes to")
TAKEN_BACK = Decision("allow", "takes_back", "is put back as it was before this session changed it")


@pytest.mark.parametrize(
    ("outcome", "reason", "known", "amended"),
    [
        ("allow", "named", Hindsight(lost="a line"), Decision("ask", "discards", "loses a line")),
        ("ask", "protected", Hindsight(lost="a line"), None),
        ("ask", "excluded", Hindsight(lost="a line"), None),
        ("allow", "named", Hindsight(is_command_approved=True), None),
        ("ask", "target_not_named", Hindsight(), None),
        ("ask", "target_not_named", Hindsight(is_command_approved=True), CONFIRMED),
        ("ask", "protected", Hindsight(is_command_approved=True), None),
        ("ask", "protected", Hindsight(is_command_approved=True, was_in_question=True), CONFIRMED),
        ("ask", "target_not_named", Hindsight(takes_back_own_work=True), TAKEN_BACK),
        ("ask", "flagged", Hindsight(takes_back_own_work=True), TAKEN_BACK),
        ("ask", "protected", Hindsight(takes_back_own_work=True), None),
    ],
)
def test_hindsight_amends_the_decision_on_a_commands_change(outcome, reason, known, amended):
    decision = Decision(outcome, reason, "why")
    assert with_hindsight(decision, known) == (amended or decision)
