"""A held change in a client with no plugin."""

import asyncio
from pathlib import Path

import pytest
from lsprotocol import types as lsp

from house_lsp.gate import questions
from house_lsp.server.addresses import file_path
from tests.server.editor import eventually

TAX = "src/tax.txt"


def spans(diagnostics):
    return [(one.range.start.line, one.range.end.line, one.range.end.character) for one in diagnostics]


async def test_a_held_change_is_a_warning_on_each_hunks_lines_with_every_action(editor, held):
    found = await editor.diagnostics(TAX, "held")

    assert spans(found) == [(1, 1, 6), (8, 9, 6)]
    assert {(one.source, one.severity) for one in found} == {("house", lsp.DiagnosticSeverity.Warning)}
    assert "src/tax.txt" in found[0].message
    assert "Your prompt didn't mention it" in found[0].message
    actions = await editor.actions(TAX, 9)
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
    assert await editor.actions(TAX, 5) == {}
    assert {"Approve hunk 1", "Approve hunk 2"} < set(await editor.actions(TAX, 0, 11))
    assert await editor.lenses(TAX) == [*((1, title) for title in actions), (8, "Approve this hunk")]
    assert editor.lens_refreshes
    assert "-line 8\n-line 9\n+eight" in await editor.hover(TAX, 8)
    assert await editor.hover(TAX, 5) is None


@pytest.mark.parametrize(
    ("title", "scope"), [("Approve", "file"), ("Approve once", "once"), ("Approve for the folder", "folder")]
)
async def test_approving_lands_the_bytes_and_takes_the_diagnostic_away(ws, editor, held, title, scope):
    await editor.diagnostics(TAX, "held")

    result = await editor.pick(TAX, title, 1)

    assert (result["ok"], result["outcome"], result["paths"]) == (True, "landed", [TAX])
    assert "one\n" in ws.read(TAX)
    assert editor.shown(TAX) == []
    (answer,) = ws.facts("session.question_answered")
    assert (answer.data["scope"], answer.data["by"]) == (scope, "test editor")


async def test_approving_one_hunk_lands_it_alone(ws, editor, held):
    await editor.diagnostics(TAX, "held")

    await editor.pick(TAX, "Approve this hunk", 8)

    assert "line 1\n" in ws.read(TAX)
    assert "line 7\neight\nline 10" in ws.read(TAX)


async def test_a_plain_client_gives_a_reason_by_saving_a_file(ws, editor, held):
    await editor.diagnostics(TAX, "held")
    await editor.pick(TAX, "Deny with a reason…", 1)
    (shown,) = await eventually(lambda: editor.client.shown_documents)
    assert ws.pending()

    Path(file_path(shown.uri)).write_text("use the old rate\n")

    await editor.cleared(TAX)
    (answer,) = ws.facts("session.question_answered")
    assert (answer.data["answer"], answer.data["reason"]) == ("no", "use the old rate")
    assert "line 1\n" in ws.read(TAX)


async def test_the_diff_is_a_real_file_that_goes_away_with_the_server(editor, held):
    await editor.diagnostics(TAX, "held")
    await editor.pick(TAX, "Show diff", 1)
    (shown,) = await eventually(lambda: editor.client.shown_documents)
    file = Path(file_path(shown.uri))

    assert "-line 1\n+one\n" in file.read_text()
    await editor.quit()
    assert not file.parent.exists()


async def test_a_client_that_can_show_no_document_is_told_the_path_and_gets_bare_commands(start, held):
    editor = await start(bare=True)
    await editor.diagnostics(TAX, "held")

    result = await editor.pick(TAX, "Show diff", 1)

    await eventually(lambda: f"house: Open {file_path(result['uri'])}" in editor.messages())
    assert all(isinstance(action, lsp.Command) for action in editor.offered)


async def test_of_two_editors_that_answer_at_once_one_counts_and_the_other_is_told(ws, start, held):
    one, other = await asyncio.gather(start(name="one"), start(name="other"))
    for editor in (one, other):
        await editor.diagnostics(TAX, "held")

    results = await asyncio.gather(*(editor.execute("house.approve", id=held.question) for editor in (one, other)))

    winner, loser = ("one", other) if results[0]["ok"] else ("other", one)
    assert sorted(result["ok"] for result in results) == [False, True]
    assert f"already answered by {winner}" in loser.errors()[0]
    assert len(ws.facts("session.trial_landed")) == 1
    await loser.cleared(TAX)


async def test_a_question_goes_away_when_a_person_changes_its_file_or_answers_elsewhere(ws, editor, held):
    ws.write("other.txt", "a\n")
    second = ws.session().edit("other.txt", "a", "b")
    await editor.diagnostics(TAX, "held")
    await editor.diagnostics("other.txt", "held")
    assert "Approve for the folder" not in await editor.actions("other.txt")

    ws.write(TAX, "mine\n")
    ws.deny(second.question)

    await editor.cleared(TAX)
    await editor.cleared("other.txt")
    result = await editor.execute("house.approve", id=held.question)
    assert not result["ok"]
    assert "stale" in editor.errors()[0]
    assert ws.read(TAX) == "mine\n"


async def test_a_question_goes_away_when_its_hook_dies(ws, start, held):
    hook = ws.house.presences.announce("hook")
    questions.set_holder(ws.house, held.question, hook.name)
    editor = await start()
    await editor.diagnostics(TAX, "held")

    hook.release()

    await editor.cleared(TAX)
    assert ws.facts("session.question_closed")[0].data["why"] == "withdrawn"


async def test_a_question_in_the_agents_own_dialog_offers_only_its_diff(ws, editor, held):
    await editor.diagnostics(TAX, "held")

    questions.set_holder(ws.house, held.question, questions.DIALOG)

    await eventually(lambda: "agent's own terminal" in editor.shown(TAX)[0].message)
    assert list(await editor.actions(TAX, 1)) == ["Show diff"]


async def test_diagnostics_come_again_at_an_open_and_follow_unsaved_edits(ws, editor, held):
    await editor.diagnostics(TAX, "held")
    editor.client.diagnostics.clear()

    editor.open(TAX)
    await editor.diagnostics(TAX, "held")
    editor.change(TAX, "new\nlines\n" + ws.read(TAX))

    await eventually(lambda: spans(editor.shown(TAX)) == [(3, 3, 6), (10, 11, 6)])


async def test_a_file_that_does_not_exist_yet_can_be_approved(ws, editor):
    ws.session(mode="ask").make("docs/new.md", "hello\n")

    assert spans(await editor.diagnostics("docs/new.md", "held")) == [(0, 0, 0)]
    await editor.pick("docs/new.md", "Approve")
    assert ws.read("docs/new.md") == "hello\n"


async def test_replies_come_while_another_process_holds_the_ledger(ws, editor, held):
    await editor.diagnostics(TAX, "held")
    with ws.house.transaction():
        approving = asyncio.create_task(editor.execute("house.approve", id=held.question))

        assert "+one" in await editor.hover(TAX, 1)
        assert "Approve" in await editor.actions(TAX, 1)
        assert not approving.done()
    assert (await approving)["ok"]


async def test_a_bad_argument_is_named_and_changes_nothing(ws, editor, held):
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
        result = await editor.execute_raw("house.approve", arguments)

        assert not result["ok"]
        assert said in result["message"]
        assert editor.errors()[-1] == f"house: {result['message']}"
    assert [question.id for question in ws.pending()] == [id]
