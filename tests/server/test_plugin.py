"""What a plugin is sent, so that it needs no rule of its own."""

import pytest
from pygls.exceptions import JsonRpcInvalidParams

from tests.support.client import Refused
from tests.support.editor import names
from tests.support.workspace import until

TAX = "src/tax.txt"


def test_the_view_has_a_questions_files_hunks_and_actions(ws, plugin, held):
    question = plugin.question()

    (file,) = question["files"]
    assert (question["id"], question["kind"], question["root"]) == (held.question, "held", ws.root.as_uri())
    assert (file["path"], file["status"], file["uri"]) == (TAX, "modified", plugin.uri(TAX))
    assert [
        (hunk["number"], hunk["range"]["start"]["line"], hunk["removed"], hunk["added"]) for hunk in file["hunks"]
    ] == [
        (1, 1, ["line 1"], ["one"]),
        (2, 8, ["line 8", "line 9"], ["eight"]),
    ]
    assert names(question["actions"]) == [
        "approve",
        "approveOnce",
        "approveFolder",
        "approvePrompt",
        "deny",
        "denyWithReason",
        "showDiff",
    ]
    assert plugin.request("house/view") == plugin.heard["view"][-1]
    status = plugin.latest("status", lambda status: status["questions"])
    assert (status["text"], status["attention"]) == ("house: 1 held", True)

    plugin.act(file["hunks"][0]["actions"], "approveHunk")

    assert ws.read(TAX).startswith("line 0\none\n")
    assert plugin.heard["landed"] == [{"uris": [plugin.uri(TAX)]}]
    assert plugin.heard["notice"][-1] == {
        "kind": "done",
        "message": f"Applied hunk 1 of {TAX}. The rest was turned down, and the agent is told.",
        "actions": [],
        "tone": "plain",
        "id": None,
    }
    assert (plugin.heard["status"][-1]["text"], plugin.heard["status"][-1]["attention"]) == ("house", False)
    assert plugin.messages() == []


def test_a_diff_has_two_documents_that_keep_the_name_and_offer_the_actions(ws, plugin, held):
    plugin.act(plugin.question()["actions"], "showDiff")

    shown = plugin.latest("showDiff")
    (file,) = shown["files"]
    assert "approve" in names(shown["actions"])
    assert file["afterUri"].endswith("/tax.txt")
    assert plugin.text(file["beforeUri"]) == ws.read(TAX)
    assert "line 7\neight\nline 10" in plugin.text(file["afterUri"])
    assert plugin.shown(file["afterUri"]) == []
    plugin.pick(file["afterUri"], "Approve this hunk", 8)
    assert "line 1\n" in ws.read(TAX)
    assert "eight" in ws.read(TAX)


def test_a_file_that_does_not_exist_is_shown_on_its_proposed_text(ws, plugin):
    ws.session(mode="ask").make("a #1/new 100%.py", "x = 1\ny = 2\n")

    (file,) = plugin.question()["files"]

    (diagnostic,) = plugin.diagnostics(file["afterUri"], "held")
    assert (file["uri"], diagnostic.range.end.line) == (file["afterUri"], 1)
    assert plugin.shown(file["fileUri"]) == []
    assert (plugin.text(file["beforeUri"]), plugin.text(file["uri"])) == ("", "x = 1\ny = 2\n")
    plugin.pick(file["uri"], "Approve")
    assert ws.read("a #1/new 100%.py") == "x = 1\ny = 2\n"


def test_an_insertion_is_anchored_on_the_line_above_it_or_above_the_first(ws, plugin):
    ws.write("list.txt", "a\nb\nc\n")
    ws.session().implement("list.txt", "top\na\nb\nmiddle\nc\n")

    hunks = plugin.question()["files"][0]["hunks"]

    assert [(hunk["range"]["start"]["line"], hunk["above"]) for hunk in hunks] == [(0, True), (1, False)]


def test_a_move_has_no_hunk_to_pick_and_a_binary_file_says_what_it_is(ws, plugin):
    ws.write("logo.png", b"\x89PNG\0\0")
    ws.session().move("logo.png", "art/logo.png")

    files = {file["path"]: file for file in plugin.question()["files"]}

    assert "moved to art/logo.png" in files["logo.png"]["note"]
    assert [hunk["actions"] for file in files.values() for hunk in file["hunks"]] == [[], []]
    assert plugin.text(files["art/logo.png"]["afterUri"]).startswith("(binary")


def test_a_plugin_is_asked_for_the_reason_and_may_cancel(ws, plugin, held):
    actions = plugin.question()["actions"]

    assert plugin.act(actions, "denyWithReason")["outcome"] == "cancelled"
    assert ws.pending()
    assert plugin.errors() == []

    plugin.typed = "not that file"
    assert plugin.act(actions, "denyWithReason")["outcome"] == "denied"
    assert ws.facts("session.question_answered")[0].data["reason"] == "not that file"
    assert [prompt["title"] for prompt in plugin.prompts] == ["Deny", "Deny"]


def test_a_timeline_is_a_document_that_says_when_it_grows(ws, plugin):
    session = ws.session("write the notes")
    uri = plugin.latest("status", lambda status: status["sessions"])["sessions"][0]["uri"]
    plugin.execute("house.showLog", id=session.id)
    assert until(lambda: plugin.shown_documents)[0].uri == uri
    assert "you       write the notes" in plugin.text(uri)

    session.make("notes.md", "hello\n")

    assert plugin.latest("documentChanged") == {"uri": uri}
    timeline = plugin.text(uri)
    assert "notes.md added" in timeline
    assert timeline.count("you       write the notes") == 1


def test_a_new_question_is_announced_and_an_old_one_is_not(ws, held, start):
    plugin = start(plugin=True)
    plugin.question()
    ws.write("other.txt", "a\n")

    ws.session().edit("other.txt", "a", "b")

    notice = plugin.latest("notice")
    assert plugin.heard["notice"] == [notice]
    assert (notice["kind"], notice["message"][:48]) == ("question", "Held: The built-in agent wants to edit other.txt")


def test_a_plain_client_is_sent_nothing_of_the_plugin_protocol(editor, held):
    editor.diagnostics(TAX, "held")

    editor.pick(TAX, "Approve", 1)

    assert not any(editor.heard.values())
    assert f"house: Applied the change to {TAX}." in editor.messages()


@pytest.mark.parametrize("protocol", [None, 1])
def test_an_outdated_plugin_is_told_once_to_update_and_its_questions_can_still_be_answered(ws, start, held, protocol):
    outdated = start(plugin=True, protocol=protocol)
    outdated.diagnostics(TAX, "held")

    outdated.pick(TAX, "Approve", 1)

    (message,) = outdated.errors()
    assert "Update the plugin, and restart the editor." in message
    assert "eight" in ws.read(TAX)
    assert not any(outdated.heard.values())


def test_a_request_with_no_params_is_answered_and_a_document_that_was_never_given_is_refused(plugin, held):
    assert plugin.client.ask("house/status")["text"].startswith("house")

    uri = plugin.question()["files"][0]["afterUri"]

    for wrong in ("house:", "file:///", uri.replace("tax.txt", "other.txt"), uri.replace("/after/", "/later/")):
        with pytest.raises(Refused, match=str(JsonRpcInvalidParams.CODE)):
            plugin.text(wrong)
