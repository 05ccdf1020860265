"""What a plugin is sent, so that it needs no rule of its own."""

from concurrent.futures import Future

import pytest
from pygls.exceptions import JsonRpcInvalidParams

from tests.server.editor import eventually, names

TAX = "src/tax.txt"


async def test_the_view_has_a_questions_files_hunks_and_actions(ws, plugin, held):
    question = await plugin.question()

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
        "deny",
        "denyWithReason",
        "showDiff",
    ]
    assert await plugin.request("house/view") == plugin.heard["view"][-1]
    status = await plugin.latest("status", lambda status: status["questions"])
    assert (status["text"], status["attention"]) == ("house: 1 held", True)

    await plugin.act(file["hunks"][0]["actions"], "approveHunk")

    assert ws.read(TAX).startswith("line 0\none\n")
    assert plugin.heard["landed"] == [{"uris": [plugin.uri(TAX)]}]
    assert plugin.heard["notice"][-1] == {"kind": "done", "message": f"Landed hunk 1 of {TAX}.", "actions": []}
    assert (plugin.heard["status"][-1]["text"], plugin.heard["status"][-1]["attention"]) == ("house", False)
    assert plugin.messages() == []


async def test_a_diff_has_two_documents_that_keep_the_name_and_offer_the_actions(ws, plugin, held):
    await plugin.act((await plugin.question())["actions"], "showDiff")

    shown = await plugin.latest("showDiff")
    (file,) = shown["files"]
    assert "approve" in names(shown["actions"])
    assert file["afterUri"].endswith("/tax.txt")
    assert await plugin.text(file["beforeUri"]) == ws.read(TAX)
    assert "line 7\neight\nline 10" in await plugin.text(file["afterUri"])
    assert plugin.shown(file["afterUri"]) == []
    await plugin.pick(file["afterUri"], "Approve this hunk", 8)
    assert "line 1\n" in ws.read(TAX)
    assert "eight" in ws.read(TAX)


async def test_a_file_that_does_not_exist_is_shown_on_its_proposed_text(ws, plugin):
    ws.session(mode="ask").make("a #1/new 100%.py", "x = 1\ny = 2\n")

    (file,) = (await plugin.question())["files"]

    (diagnostic,) = await plugin.diagnostics(file["afterUri"], "held")
    assert (file["uri"], diagnostic.range.end.line) == (file["afterUri"], 1)
    assert plugin.shown(file["fileUri"]) == []
    assert (await plugin.text(file["beforeUri"]), await plugin.text(file["uri"])) == ("", "x = 1\ny = 2\n")
    await plugin.pick(file["uri"], "Approve")
    assert ws.read("a #1/new 100%.py") == "x = 1\ny = 2\n"


async def test_an_insertion_is_anchored_on_the_line_above_it_or_above_the_first(ws, plugin):
    ws.write("list.txt", "a\nb\nc\n")
    ws.session().implement("list.txt", "top\na\nb\nmiddle\nc\n")

    hunks = (await plugin.question())["files"][0]["hunks"]

    assert [(hunk["range"]["start"]["line"], hunk["above"]) for hunk in hunks] == [(0, True), (1, False)]


async def test_a_move_has_no_hunk_to_pick_and_a_binary_file_says_what_it_is(ws, plugin):
    ws.write("logo.png", b"\x89PNG\0\0")
    ws.session().move("logo.png", "art/logo.png")

    files = {file["path"]: file for file in (await plugin.question())["files"]}

    assert "moves to art/logo.png" in files["logo.png"]["note"]
    assert [hunk["actions"] for file in files.values() for hunk in file["hunks"]] == [[], []]
    assert (await plugin.text(files["art/logo.png"]["afterUri"])).startswith("(binary")


async def test_a_plugin_is_asked_for_the_reason_and_may_cancel(ws, plugin, held):
    actions = (await plugin.question())["actions"]

    assert (await plugin.act(actions, "denyWithReason"))["outcome"] == "cancelled"
    assert ws.pending()
    assert plugin.errors() == []

    plugin.typed = "not that file"
    assert (await plugin.act(actions, "denyWithReason"))["outcome"] == "denied"
    assert ws.facts("session.question_answered")[0].data["reason"] == "not that file"
    assert [prompt["title"] for prompt in plugin.prompts] == ["Deny", "Deny"]


async def test_a_timeline_is_a_document_that_says_when_it_grows(ws, plugin):
    session = ws.session("write the notes")
    uri = (await plugin.latest("status", lambda status: status["sessions"]))["sessions"][0]["uri"]
    await plugin.execute("house.showLog", id=session.id)
    assert (await eventually(lambda: plugin.client.shown_documents))[0].uri == uri
    assert "you       write the notes" in await plugin.text(uri)

    session.make("notes.md", "hello\n")

    assert await plugin.latest("documentChanged") == {"uri": uri}
    timeline = await plugin.text(uri)
    assert "notes.md added" in timeline
    assert timeline.count("you       write the notes") == 1


async def test_a_new_question_is_announced_and_an_old_one_is_not(ws, held, start):
    plugin = await start(plugin=True)
    await plugin.question()
    ws.write("other.txt", "a\n")

    ws.session().edit("other.txt", "a", "b")

    notice = await plugin.latest("notice")
    assert plugin.heard["notice"] == [notice]
    assert (notice["kind"], notice["message"][:48]) == ("question", "Held: The built-in agent wants to edit other.txt")


async def test_a_plain_client_is_sent_nothing_of_the_plugin_protocol(editor, held):
    await editor.diagnostics(TAX, "held")

    await editor.pick(TAX, "Approve", 1)

    assert not any(editor.heard.values())
    assert f"house: Landed {TAX}." in editor.messages()


async def test_a_request_with_no_params_is_answered_and_a_document_that_was_never_given_is_refused(plugin, held):
    asked = b'{"jsonrpc": "2.0", "id": "bare", "method": "house/status"}'
    plugin.client.protocol._request_futures["bare"] = reply = Future()

    plugin.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(asked), asked))

    await eventually(reply.done, 10)
    assert reply.result().text.startswith("house")

    uri = (await plugin.question())["files"][0]["afterUri"]

    for wrong in ("house:", "file:///", uri.replace("tax.txt", "other.txt"), uri.replace("/after/", "/later/")):
        with pytest.raises(JsonRpcInvalidParams):
            await plugin.text(wrong)
