"""A command's change that is in question, as `house diff` shows it."""

import pytest

from house_lsp.errors import UsageError
from house_lsp.gate.questions import answer
from house_lsp.gate.questions.in_review import keep_and_answer, undo_and_answer
from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing import undo

WITH_ASKED = Selection(asked=True)


def asked(ws):
    return [(question.reason, question.paths) for question in ws.pending()]


def shown(ws):
    return {file.path: {hunk.question for hunk in file.hunks} for file in unreviewed.files(ws.house, WITH_ASKED)}


def test_a_change_in_question_is_in_the_diff_where_a_keep_or_an_undo_answers_for_its_file(ws, start):
    start().runs("sed -i s/1/2/ app.py src/*.py")
    (question,) = ws.pending()
    assert shown(ws) == {"app.py": {""}, "src/constants.py": {question.id}, "src/util.py": {question.id}}
    assert f"question {question.id}" in ws.cli("diff", "--stat").stdout

    (hunk,) = next(file.hunks for file in unreviewed.files(ws.house, WITH_ASKED) if file.path == "src/constants.py")
    undo_and_answer(ws.house, Selection(hunks=[hunk.id]), "test")
    assert (ws.read("src/constants.py"), asked(ws)) == ("LIMIT = 1\n", [("target_not_named", ["src/util.py"])])

    assert ws.cli("keep", "--all").stdout.startswith("Kept app.py, src/util.py. That answers question")
    assert (shown(ws), asked(ws), ws.read("src/util.py")) == ({}, [], "x = 2\n")
    undo.redo(ws.house, "test")
    assert shown(ws) == {"src/constants.py": {""}}


def test_a_question_is_not_answered_by_half_a_file_nor_a_protected_one_by_keeping_all(ws, start):
    start("Tidy up").runs("sed -i 's/return/yield/' app.py; echo A=1 > .env")
    first, _ = next(file.hunks for file in unreviewed.files(ws.house, WITH_ASKED) if file.path == "app.py")
    with pytest.raises(UsageError, match="answered for the whole file"):
        keep_and_answer(ws.house, Selection(hunks=[first.id]), "test")
    assert "still waits for a yes of its own" in keep_and_answer(ws.house, Selection(), "test").message
    answer.approve(ws.house, ws.pending()[0].id, "test", unseen=True)
    assert shown(ws) == {}


def test_the_list_of_changed_files_says_whose_each_is(ws, start):
    first, second = start(), start()
    first.edit("app.py", "return 1", "return 10")
    assert first.id not in ws.cli("diff", "--stat").stdout
    second.make("new.py", "x = 1\n")
    rows = ws.cli("diff", "--stat").stdout.splitlines()[:2]
    assert [(row.split()[0], row.split()[-1]) for row in rows] == [("app.py", first.id), ("new.py", second.id)]
