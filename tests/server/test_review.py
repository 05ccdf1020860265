"""Unreviewed changes, for a plugin and for a client with none."""

import base64
import os
from pathlib import Path

from house_lsp.gate.review import cache
from house_lsp.gate.sessions import news
from house_lsp.ledger import facts
from house_lsp.server.protocol.uris import file_path
from tests.support.workspace import until

OLD = "".join(f"line {number}\n" for number in range(20))
NEW = OLD.replace("line 3\n", "three\n").replace("line 10\n", "").replace("line 15\n", "line 15\nmore\nand more\n")


def prompted(ws, request, session=None):
    """A session at its next prompt."""
    session = session or ws.session("")
    ws.forge(session.id, facts.INVOKED, facts.Invoked(mode="auto", steps_cap=None, wait=False, driven=False))
    session.say(request)
    return session


def edited(ws):
    ws.write("tax.txt", OLD)
    session = prompted(ws, "tidy tax.txt")
    session.implement("tax.txt", NEW)
    return session


def places(hunks):
    return [(hunk["line"], hunk["count"]) for hunk in hunks]


def test_hunks_follow_typing_and_are_kept_undone_and_redone_one_by_one(ws, plugin):
    assert plugin.capabilities.experimental == {"house": {"protocol": 2}}
    edited(ws)
    plugin.latest("status", lambda status: status["text"] == "house: 1 to review")
    plugin.open("tax.txt")

    file = plugin.latest("hunks")
    change, deletion, addition = file["hunks"]
    assert places(file["hunks"]) == [(3, 1), (10, 0), (15, 2)]
    assert [(hunk["kind"], hunk["removed"]) for hunk in file["hunks"]] == [
        ("change", ["line 3"]),
        ("delete", ["line 10"]),
        ("add", []),
    ]
    assert change["label"] == "Built-in agent, prompt 1: tidy tax.txt"
    assert plugin.text(file["baseUri"]) == OLD
    assert plugin.published == {}
    assert plugin.heard["view"][-1] == {"questions": []}
    assert plugin.lenses("tax.txt") == []

    sent = {name: len(plugin.heard[name]) for name in ("review", "hunks", "view", "status")}
    typed = "mine\n" + NEW.replace("and more", "my own\nand more")
    plugin.type("tax.txt", typed)
    assert places(plugin.latest("hunksMoved")["places"]) == [(4, 1), (11, 0), (16, 3)]
    assert plugin.latest("documentChanged") == {"uri": file["baseUri"]}
    assert plugin.text(file["baseUri"]) == "mine\n" + OLD.replace("line 15\n", "line 15\nmy own\n")
    assert {name: len(plugin.heard[name]) for name in sent} == sent
    assert "-line 3\n+three" in plugin.hover("tax.txt", 4)
    assert "Keep these 3 hunks" in plugin.actions("tax.txt", 0, 20)

    assert plugin.act(deletion["actions"], "keepHunk")["outcome"] == "kept"
    assert places(plugin.heard["hunks"][-1]["hunks"]) == [(4, 1), (16, 3)]
    assert plugin.act(change["actions"], "undoHunk")["outcome"] == "cancelled"
    assert (ws.read("tax.txt"), plugin.prompts[-1]["uris"]) == (NEW, [plugin.uri("tax.txt")])

    plugin.on_save = lambda: plugin.write("tax.txt", typed) or True
    assert plugin.act(change["actions"], "undoHunk")["outcome"] == "undone"
    assert ws.read("tax.txt") == typed.replace("three", "line 3")
    assert plugin.heard["landed"][-1] == {"uris": [plugin.uri("tax.txt")]}
    assert plugin.act(plugin.heard["review"][-1]["actions"], "redo")["outcome"] == "redone"
    assert ws.read("tax.txt") == typed

    plugin.act(file["actions"], "keepFile")
    assert (plugin.heard["hunks"][-1]["hunks"], plugin.heard["review"][-1]["text"]) == ([], "Nothing to review")
    assert plugin.text(file["baseUri"]) == typed
    assert "isn't there any more" in plugin.act(addition["actions"], "undoHunk")["message"]
    for command in ("house.keep", "house.undo"):
        assert "needs the key" in plugin.execute(command)["message"]


def test_files_are_listed_under_their_prompts_and_a_prompt_is_undone_alone(ws, plugin):
    session = edited(ws)
    session.make("notes.md", "a\nb\n")
    prompted(ws, "again in tax.txt", session).implement("tax.txt", NEW.replace("three", "3").replace("line 0", "zero"))
    session.make(odd := os.fsdecode(b"caf\xe9.txt"), "x\n")

    review = plugin.latest("review", lambda review: review["files"] == 3)
    second, first = review["prompts"]
    assert (second["title"], first["title"]) == ("again in tax.txt", "tidy tax.txt")
    assert second["detail"] == "Built-in agent · prompt 2 · 2 files · +3 −2"
    assert [(file["path"], file["detail"]) for file in first["files"]][1:] == [("notes.md", "new file, 2 lines")]
    assert plugin.text(second["files"][0]["baseUri"]) == NEW
    plugin.act(second["actions"], "showReview")
    assert [file["path"] for file in plugin.heard["showReview"][0]["files"]] == ["tax.txt", "caf\\xe9.txt"]

    plugin.act(second["files"][1]["actions"], "keepFile")
    (take_back,) = [action for action in second["actions"] if action["name"] == "undoPrompt"]
    assert "in 2 files (tax.txt, caf\\xe9.txt)? That deletes caf\\xe9.txt." in take_back["confirm"]
    plugin.act([take_back], "undoPrompt")
    assert (ws.read("tax.txt"), ws.read(odd)) == (NEW, "x\n")

    ws.write("tax.txt", NEW.replace("three", "mine"))
    result = plugin.execute("house.undo", session=session.id, prompt=1)
    assert (result["ok"], result["conflicts"], ws.read("notes.md")) == (False, ["tax.txt"], "a\nb\n")
    plugin.act(plugin.heard["notice"][-1]["actions"], "undoOthers")
    assert not (ws.root / "notes.md").exists()

    ws.commit()
    plugin.latest("review", lambda review: not review["files"])


def test_what_was_approved_or_kept_can_be_undone_from_the_history(ws, plugin, held):
    approved = plugin.act(plugin.question()["files"][0]["hunks"][0]["actions"], "approveHunk")
    assert ("The rest was turned down" in approved["message"], "line 8\n" in ws.read("src/tax.txt")) == (True, True)
    edited(ws)
    plugin.execute("house.keep", all=True)

    history = plugin.request("house/history")

    assert ([change["label"] for change in history["changes"]], history["more"]) == (["tax.txt", "src/tax.txt"], 0)
    for change in history["changes"]:
        assert plugin.act(change["actions"], "undo")["ok"]
    assert (ws.read("tax.txt"), "line 1\n" in ws.read("src/tax.txt")) == (OLD, True)
    assert plugin.request("house/history")["changes"] == []


def test_a_comment_goes_to_the_line_on_disk_and_says_when_it_was_delivered(ws, plugin):
    session = edited(ws)
    plugin.open("tax.txt")
    plugin.type("tax.txt", "mine\nmine\n" + NEW)
    file = plugin.latest("hunks")
    plugin.typed = "why two lines?"

    plugin.execute("house.comment", uri=plugin.uri("tax.txt"), line=5, text="spell it out")
    plugin.act(file["hunks"][2]["actions"], "comment")
    plugin.execute("house.comment", uri=file["baseUri"], line=20, text="and line 18?")

    comments = plugin.heard["review"][-1]["comments"]
    assert [(comment["line"], comment["text"], comment["delivered"]) for comment in comments] == [
        (5, "spell it out", False),
        (17, "why two lines?", False),
        (21, "and line 18?", False),
    ]
    assert "> 4: three" in "\n".join(news.take_news(ws.house, session.id))
    review = plugin.latest("review", lambda review: review["comments"][0]["delivered"])
    assert review["comments"][0]["state"] == "Delivered to Built-in agent"


def test_hundreds_of_files_are_all_listed_quietly_and_walked_in_order(ws, plugin):
    ws.write("house.toml", '[gate]\nallow = ["many/**"]\n')
    for number in range(300):
        ws.write(f"many/{number:03}.txt", "a\nb\nc\n")
    ws.write("many/logo.png", b"\x89PNG\0old")
    ws.run_in_place("sed -i 's/[ac]/x/' many/*.txt && printf '\\211PNG\\0newer' > many/logo.png")

    review = plugin.latest("review", lambda review: review["files"] == 301)
    assert (review["text"], review["cut"]) == ("301 files to review (+600 −600)", "")
    logo = review["prompts"][0]["files"][-1]
    assert logo["detail"] == "picture, 8 bytes → 10 bytes"
    assert base64.b64decode(plugin.request("house/bytes", uri=logo["baseUri"])["base64"]) == b"\x89PNG\0old"
    assert (plugin.published, plugin.heard["hunks"]) == ({}, [])
    assert len(plugin.request("house/hunks")["files"]) == 301

    def step(path=None, **given):
        stop = plugin.request("house/next", uri=path and plugin.uri(path), **given)
        return stop["uri"].rpartition("/")[2], stop["line"], stop["text"]

    assert step() == step("many/logo.png", line=0) == ("000.txt", 0, "Change 1 of 601")
    assert step("many/000.txt", line=0) == ("000.txt", 2, "Change 2 of 601")
    assert step("many/000.txt", line=99) == ("001.txt", 0, "Change 3 of 601")
    assert step("many/001.txt", line=0, backwards=True) == ("000.txt", 2, "Change 2 of 601")

    assert len(plugin.act(review["actions"], "undoAll")["paths"]) == 301
    assert (ws.read("many/299.txt"), plugin.request("house/next")) == ("a\nb\nc\n", None)


def test_a_client_with_no_plugin_reviews_through_code_actions(ws, editor):
    edited(ws).make("notes.md", "a\n")
    editor.open("tax.txt")
    editor.settle()

    assert list(editor.actions("tax.txt", 3)) == [
        "Keep this hunk",
        "Undo this hunk",
        "Comment to the agent…",
        "Keep this file",
        "Undo this file",
        "Keep this prompt's changes",
        "Undo this prompt's changes",
        "Show this file's changes",
        "Undo",
        "Show diff",
        "Go to the next unreviewed hunk",
        "Show all unreviewed changes",
        "Keep everything",
        "Undo everything unreviewed",
        "Show the diff of prompt 1",
    ]
    assert (3, "Keep this hunk") in editor.lenses("tax.txt")
    diff = Path(file_path(editor.pick("tax.txt", "Show all unreviewed changes", 7)["uri"])).read_text()
    assert ("-line 3\n+three\n" in diff, "notes.md" in diff) == (True, True)
    editor.pick("tax.txt", "Go to the next unreviewed hunk", 16)
    until(lambda: editor.shown_documents[-1].uri == editor.uri("notes.md"))

    editor.pick("tax.txt", "Undo this hunk", 9)
    assert "line 10\n" in ws.read("tax.txt")
    editor.pick("tax.txt", "Redo the last undo", 7)
    editor.pick("tax.txt", "Keep this prompt's changes", 3)
    assert (ws.read("tax.txt"), editor.shown("tax.txt")) == (NEW, [])
    assert list(editor.actions("tax.txt", 3)) == ["Show the diff of prompt 1"]
    editor.pick("tax.txt", "Switch the house to the mode ask")
    assert ws.json("mode") == {"mode": "ask"}
    assert not any(editor.heard.values())


def test_grants_are_revoked_the_mode_is_switched_and_a_broken_house_toml_leads_to_its_line(ws, plugin, editor):
    session = prompted(ws, "do the work")
    for name in ("a.txt", "b.txt", "c.txt"):
        ws.write(name, "a\n")
    session.edit("a.txt", "a", "b")
    plugin.act(plugin.question()["actions"], "approvePrompt")
    assert session.edit("b.txt", "a", "b").state == "landed"

    grants = {grant["path"]: grant for grant in plugin.request("house/grants")["grants"]}

    assert grants["a.txt"]["detail"].startswith("Any file, until your next prompt · Built-in agent")
    plugin.act(grants["a.txt"]["actions"], "revoke")
    assert session.edit("c.txt", "a", "b").state == "held"
    editor.open("b.txt")
    assert editor.pick("b.txt", "Revoke the yes to b.txt")["ok"]
    assert plugin.request("house/grants") == {"grants": [], "actions": []}
    assert "either the key path or the key all" in plugin.execute("house.revoke")["message"]

    (house,) = plugin.latest("status")["houses"]
    assert (house["mode"], [choice["mode"] for choice in house["modes"]]) == ("auto", ["auto", "review", "ask"])

    plugin.act([house["modes"][1]["action"]], "mode")

    assert (plugin.heard["status"][-1]["houses"][0]["mode"], ws.json("mode")) == ("review", {"mode": "review"})
    assert "there is no mode loud" in plugin.execute("house.mode", mode="loud")["message"]
    ws.write("house.toml", "[agent]\n\ncontinuatoins = 2\n")
    status = plugin.latest("status", lambda status: status["problem"])
    assert (status["text"], status["tone"]) == ("house: house.toml line 3 is broken · 1 held · 1 to review", "error")
    assert (status["problem"]["uri"], status["problem"]["range"]["start"]["line"]) == (plugin.uri("house.toml"), 2)


def test_a_flag_shows_in_the_question_and_in_the_review_where_its_file_comes_first(ws, plugin):
    tests = "def test_one():\n    assert 1\n\n\ndef test_two():\n    assert 2\n"
    for name in ("test_held.py", "test_named.py", "a.py"):
        ws.write(name, tests)
    session = prompted(ws, "tidy a.py and test_named.py")
    session.edit("a.py", "assert 1", "assert 3")
    for name in ("test_named.py", "test_held.py"):
        session.edit(name, "\n\ndef test_two():\n    assert 2\n", "")

    question = plugin.question()

    flag = question["flags"][0]
    assert (flag["name"], "test_two" in flag["words"]) == ("test_removed", True)
    assert plugin.shown("test_held.py")[0].message.count(flag["words"]) == 1
    first, second = plugin.heard["review"][-1]["prompts"][0]["files"]
    assert (first["path"], flag["words"] in first["detail"], second["flags"]) == ("test_named.py", True, [])
    plugin.open("test_named.py")
    plugin.latest("hunks")
    assert flag["words"] in plugin.hover("test_named.py", 1)


def test_past_the_limit_files_are_counted_and_an_open_one_is_still_read(ws, monkeypatch):
    monkeypatch.setattr(cache, "_MOST_FILES", 2)
    session, unreviewed = ws.session(), cache.ReviewCache(ws.house)
    for name in "abcde":
        session.make(name, "x\n")

    assert unreviewed.refresh()
    assert ([file.whole.path for file in unreviewed.files], unreviewed.unread) == (["a", "b"], 3)
    assert not unreviewed.refresh(["a", "unknown"])
    assert unreviewed.refresh(["e"])
    assert ([file.whole.path for file in unreviewed.files], unreviewed.unread) == (["a", "b", "e"], 2)


def test_the_last_keep_can_be_taken_back(ws, plugin):
    edited(ws)
    plugin.latest("status", lambda status: status["unreviewed"] == 1)
    plugin.execute("house.keep", all=True)
    plugin.latest("status", lambda status: status["unreviewed"] == 0)
    assert plugin.execute("house.undoKeep")["paths"] == ["tax.txt"]
    plugin.latest("status", lambda status: status["unreviewed"] == 1)
    assert "no keep to take back" in plugin.execute("house.undoKeep")["message"]


def test_the_status_shows_a_pause_from_anywhere(ws, plugin):
    ws.cli("pause")
    status = plugin.latest("status", lambda status: status["paused"])
    assert (status["text"], status["tone"]) == ("house: not asking", "warning")
    plugin.execute("house.resume")
    assert plugin.latest("status", lambda status: not status["houses"][0]["paused"])["text"] == "house"
    plugin.execute("house.pause")
    assert ws.json("status")["paused"]
