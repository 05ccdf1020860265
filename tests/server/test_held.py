"""A held change in a client with no plugin."""

from pathlib import Path

import pytest
from lsprotocol import types as lsp

from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.transaction import transaction
from house_lsp.ledger.mark_kinds import QUESTION_HOLDER
from house_lsp.server.protocol.uris import file_path
from tests.support.workspace import until

TAX = "src/tax.txt"


def set_holder(ws, question, holder):
    with transaction(ws.house) as tx:
        tx.set_mark(QUESTION_HOLDER, question, holder)


def spans(diagnostics):
    return [
        (diagnostic.range.start.line, diagnostic.range.end.line, diagnostic.range.end.character)
        for diagnostic in diagnostics
    ]


def test_a_held_change_is_a_warning_on_each_hunks_lines_with_every_action(editor, held):
    found = editor.diagnostics(TAX, "held")

    assert spans(found) == [(1, 1, 6), (8, 9, 6)]
    assert {(diagnostic.source, diagnostic.severity) for diagnostic in found} == {
        ("house", lsp.DiagnosticSeverity.Warning)
    }
    assert "src/tax.txt" in found[0].message
    assert "Your prompt didn't mention it" in found[0].message
    actions = editor.actions(TAX, 9)
    assert list(actions) == [
        "Approve",
        "Approve once",
        "Approve this hunk",
        "Approve for the folder",
        "Deny",
        "Deny with a reason…",
        "Show diff",
    ]
    assert (actions["Approve"].command, list(actions["Approve"].arguments)) == (
        "house.approve",
        [{"id": held.question}],
    )
    assert editor.actions(TAX, 5) == {}
    assert {"Approve hunk 1", "Approve hunk 2"} < set(editor.actions(TAX, 0, 11))
    assert editor.lenses(TAX) == [*((1, title) for title in actions), (8, "Approve this hunk")]
    assert editor.lens_refreshes
    assert "-line 8\n-line 9\n+eight" in editor.hover(TAX, 8)
    assert editor.hover(TAX, 5) is None


@pytest.mark.parametrize(
    ("title", "scope"), [("Approve", "file"), ("Approve once", "once"), ("Approve for the folder", "folder")]
)
def test_approving_lands_the_bytes_and_takes_the_diagnostic_away(ws, editor, held, title, scope):
    editor.diagnostics(TAX, "held")

    result = editor.pick(TAX, title, 1)

    assert (result["ok"], result["outcome"], result["paths"]) == (True, "landed", [TAX])
    assert "one\n" in ws.read(TAX)
    assert editor.shown(TAX) == []
    (answer,) = ws.facts("session.question_answered")
    assert (answer.data["scope"], answer.data["by"]) == (scope, "test editor")


def test_approving_one_hunk_lands_it_alone(ws, editor, held):
    editor.diagnostics(TAX, "held")

    editor.pick(TAX, "Approve this hunk", 8)

    assert "line 1\n" in ws.read(TAX)
    assert "line 7\neight\nline 10" in ws.read(TAX)


def test_a_plain_client_gives_a_reason_by_saving_a_file(ws, editor, held):
    editor.diagnostics(TAX, "held")
    editor.pick(TAX, "Deny with a reason…", 1)
    (shown,) = until(lambda: editor.shown_documents)
    assert ws.pending()

    Path(file_path(shown.uri)).write_text("use the old rate\n")

    editor.cleared(TAX)
    (answer,) = ws.facts("session.question_answered")
    assert (answer.data["answer"], answer.data["reason"]) == ("no", "use the old rate")
    assert "line 1\n" in ws.read(TAX)


def test_the_diff_is_a_real_file_that_goes_away_with_the_server(editor, held):
    editor.diagnostics(TAX, "held")
    editor.pick(TAX, "Show diff", 1)
    (shown,) = until(lambda: editor.shown_documents)
    file = Path(file_path(shown.uri))

    assert "-line 1\n+one\n" in file.read_text()
    editor.quit()
    assert not file.parent.exists()


def test_a_client_that_can_show_no_document_is_told_the_path_and_gets_bare_commands(start, held):
    editor = start(bare=True)
    editor.diagnostics(TAX, "held")

    result = editor.pick(TAX, "Show diff", 1)

    until(lambda: f"house: Open {file_path(result['uri'])}" in editor.messages())
    assert all(isinstance(action, lsp.Command) for action in editor.offered)


def test_of_two_editors_that_answer_at_once_one_counts_and_the_other_is_told(ws, start, held):
    one, other = start(name="one"), start(name="other")
    for editor in (one, other):
        editor.diagnostics(TAX, "held")

    clicks = [editor.begin("house.approve", id=held.question) for editor in (one, other)]
    results = [click.result(60) for click in clicks]

    winner, loser = ("one", other) if results[0]["ok"] else ("other", one)
    assert sorted(result["ok"] for result in results) == [False, True]
    assert f"already answered by {winner}" in loser.errors()[0]
    assert len(ws.facts("session.trial_landed")) == 1
    loser.cleared(TAX)


def test_a_question_goes_away_when_a_person_changes_its_file_or_answers_elsewhere(ws, editor, held):
    ws.write("other.txt", "a\n")
    second = ws.session().edit("other.txt", "a", "b")
    editor.diagnostics(TAX, "held")
    editor.diagnostics("other.txt", "held")
    assert "Approve for the folder" not in editor.actions("other.txt")

    ws.write(TAX, "mine\n")
    ws.deny(second.question)

    editor.cleared(TAX)
    editor.cleared("other.txt")
    result = editor.execute("house.approve", id=held.question)
    assert not result["ok"]
    assert "stale" in editor.errors()[0]
    assert ws.read(TAX) == "mine\n"


def test_a_question_goes_away_when_its_hook_dies(ws, start, held):
    hook = ws.house.presences.announce("hook")
    set_holder(ws, held.question, hook.name)
    editor = start()
    editor.diagnostics(TAX, "held")

    hook.release()

    editor.cleared(TAX)
    assert ws.facts("session.question_closed")[0].data["why"] == "withdrawn"


def test_a_question_in_the_agents_own_dialog_offers_only_its_diff(ws, editor, held):
    editor.diagnostics(TAX, "held")

    set_holder(ws, held.question, questions.DIALOG)

    until(lambda: "agent's own terminal" in editor.shown(TAX)[0].message)
    assert list(editor.actions(TAX, 1)) == ["Show diff"]


def test_diagnostics_come_again_at_an_open_and_follow_unsaved_edits(ws, editor, held):
    editor.diagnostics(TAX, "held")
    editor.published.clear()

    editor.open(TAX)
    editor.diagnostics(TAX, "held")
    editor.change(TAX, "new\nlines\n" + ws.read(TAX))

    until(lambda: spans(editor.shown(TAX)) == [(3, 3, 6), (10, 11, 6)])


def test_a_file_that_does_not_exist_yet_can_be_approved(ws, editor):
    ws.session(mode="ask").make("docs/new.md", "hello\n")

    assert spans(editor.diagnostics("docs/new.md", "held")) == [(0, 0, 0)]
    editor.pick("docs/new.md", "Approve")
    assert ws.read("docs/new.md") == "hello\n"


def test_replies_come_while_another_process_holds_the_ledger(ws, editor, held):
    editor.diagnostics(TAX, "held")
    with transaction(ws.house):
        approving = editor.begin("house.approve", id=held.question)

        assert "+one" in editor.hover(TAX, 1)
        assert "Approve" in editor.actions(TAX, 1)
        assert not approving.done()
    assert approving.result(60)["ok"]


def test_a_bad_argument_is_named_and_changes_nothing(ws, editor, held):
    id = held.question
    for arguments, said in [
        (None, "needs the key id"),
        ([id], "takes one object"),
        ([{"id": None}], "needs the key id"),
        ([{"id": 7}], "id must be a string"),
        ([{"id": "q-wrong"}], "there is no question q-wrong"),
        ([{"id": id, "hunk": [1]}], "has no key hunk"),
        ([{"id": id, "hunks": []}], "a list of hunk numbers"),
        ([{"id": id, "hunks": [True]}], "a list of hunk numbers"),
        ([{"id": id, "hunks": [9]}], "there is no hunk 9"),
        ([{"id": id, "scope": "world"}], "there is no scope world"),
        ([{"id": id, "root": ws.root.parent.as_uri()}], "no folder of this workspace"),
    ]:
        result = editor.execute_raw("house.approve", arguments)

        assert not result["ok"]
        assert said in result["message"]
        assert editor.errors()[-1] == f"house: {result['message']}"
    assert [question.id for question in ws.pending()] == [id]
