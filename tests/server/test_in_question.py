"""A change that is on disk while its question is open: it is in the review too, where it can be answered."""

from pathlib import Path

from house_lsp.gate.commands import observe
from house_lsp.server.protocol.uris import file_path

OLD = "".join(f"line {number}\n" for number in range(12))


def asked(ws):
    """An unreviewed hunk in a.txt, and one question about a command's change to a.txt and b.txt."""
    ws.write("house.toml", '[gate]\ntrust = "file"\n')
    ws.write("a.txt", OLD)
    ws.write("b.txt", OLD)
    ws.session("tidy a.txt").implement("a.txt", OLD.replace("line 1\n", "one\n"))
    ws.run_in_place("sed -i 's/line 9/nine/' a.txt b.txt", ws.session("tidy up"))
    (question,) = ws.pending()
    return question.id


def action(offer, name):
    return next(action for action in offer["actions"] if action["name"] == name)


def test_a_plugin_lists_it_with_its_question_and_a_keep_or_an_undo_that_names_the_question_answers_it(ws, plugin):
    question = asked(ws)
    plugin.open("a.txt")

    review = plugin.latest("review", lambda review: review["files"] == 2)
    a, b = review["prompts"][0]["files"]
    assert (b["path"], b["detail"]) == ("b.txt", f"+1 −1 · question {question}")
    assert plugin.text(b["baseUri"]) == OLD
    assert plugin.heard["status"][-1]["text"] == "house: 1 observed · 1 to review"
    assert [hunk["added"] for hunk in plugin.latest("hunks")["hunks"]] == [["one"]]  # the question draws the other
    assert plugin.request("house/next", uri=plugin.uri("a.txt"), line=1)["line"] == 9
    assert plugin.request("house/next", uri=plugin.uri("a.txt"), line=1, skipQuestions=True)["line"] == 1
    for offer, name in (b, "keepFile"), (b, "undoFile"), (review["prompts"][0], "keepPrompt"), (review, "keepAll"):
        assert ws.pending()[0].message in action(offer, name)["confirm"]

    assert plugin.act(b["actions"], "undoFile")["outcome"] == "undone"
    assert (ws.read("b.txt"), [question.paths for question in ws.pending()]) == (OLD, [["a.txt"]])
    stale = plugin.act(a["actions"], "keepFile")
    assert (stale["ok"], len(ws.pending())) == (False, 1), "its confirmation named the question before the split"

    assert plugin.act(plugin.heard["review"][-1]["actions"], "keepAll")["paths"] == ["a.txt"]
    assert (ws.pending(), plugin.heard["review"][-1]["text"]) == ([], "Nothing to review")


def test_an_action_that_cant_ask_first_leaves_the_question_open(ws, editor):
    question = asked(ws)
    editor.open("a.txt")
    editor.diagnostics("a.txt", "observed")

    patch = Path(file_path(editor.pick("a.txt", "Show all unreviewed changes")["uri"])).read_text()
    assert f"# The change to b.txt is part of question {question}." in patch
    assert patch.count("+nine") == 2

    assert editor.pick("a.txt", "Keep everything")["message"] == "Kept 1 hunk in a.txt."
    assert [question.id for question in ws.pending()] == [question]


def test_it_leaves_the_review_when_its_question_is_answered_elsewhere(ws, plugin):
    question = asked(ws)
    plugin.latest("review", lambda review: review["files"] == 2)

    ws.deny(question)

    review = plugin.latest("review", lambda review: review["files"] == 1)
    assert [file["detail"] for prompt in review["prompts"] for file in prompt["files"]] == ["+1 −1"]


def test_a_question_about_an_edit_that_no_command_made_doesnt_speak_of_one(ws, plugin):
    ws.write(".env", "A=1\n")
    agent = ws.session()
    observe.begin(ws.house, agent.id, "call", "", agent.mode)
    ws.write(".env", "A=2\n")
    observe.end(ws.house, agent.id, "call")

    assert plugin.question()["title"] == "An edit changed .env"
    ws.write(".env", "A=1\n")
    notice = plugin.latest("notice", lambda notice: notice["kind"] == "judged")
    assert notice["message"] == ".env is as it was before that change, so there is nothing left to keep or revert."
