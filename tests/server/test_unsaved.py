"""Unsaved text is never landed over, and a buffer that holds none raises no question."""

import pytest

from house_lsp.gate.live.editors import editor_in_use, unsaved_paths
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.sessions import news
from house_lsp.gate.transaction import transaction
from house_lsp.ledger.mark_kinds import EDITOR_USED_AT
from tests.agents.payloads import Answer, Hooks
from tests.support.workspace import until


def unsaved(ws, editor):
    editor.settle()
    return unsaved_paths(ws.house)


def test_a_named_file_with_unsaved_text_is_asked_about_and_not_landed_over(ws, editor):
    ws.write("tax.txt", "a\n")
    editor.open("tax.txt")
    editor.change("tax.txt", "a\ntyped\n")
    editor.settle()
    session = ws.session("fix tax.txt")

    assert session.reasons(session.edit("tax.txt", "a", "b")) == ["unsaved"]
    editor.diagnostics("tax.txt", "held")
    assert not editor.pick("tax.txt", "Approve")["ok"]
    assert "unsaved changes" in editor.errors()[0]
    assert ws.read("tax.txt") == "a\n"

    editor.change("tax.txt", "a\n")
    editor.settle()
    assert (ws.read("tax.txt"), ws.pending()) == ("b\n", [])  # with the text discarded, nothing is left to ask


def test_a_buffer_that_lags_or_reloads_is_not_unsaved(ws, editor):
    session = ws.session()
    session.make("notes.md", "v1\n")
    editor.open("notes.md")
    editor.settle()
    for old, new in (("v1", "v2"), ("v2", "v3")):
        assert session.edit("notes.md", old, new).state == "landed"
        assert unsaved(ws, editor) == set()

    for text in ("v2\n", "v3\n"):
        editor.change("notes.md", text)
        assert unsaved(ws, editor) == set()
    editor.change("notes.md", "v4\n")
    assert unsaved(ws, editor) == {"notes.md"}


def test_how_an_editor_reads_a_file_makes_no_unsaved_text(ws, editor):
    files = {
        "crlf.txt": (b"a\r\nb\n", "a\nb\n"),
        "bom.txt": (b"\xef\xbb\xbfa\n", "a\n"),
        "unended.txt": (b"a", "a\n"),
        "latin.txt": (b"caf\xe9\n", "café\n"),
        "wide.txt": ("a\n".encode("utf-16"), "a\n"),
    }
    for name, (data, text) in files.items():
        ws.write(name, data)
        editor.open(name, text)
    editor.open("new.txt", "\n")
    assert unsaved(ws, editor) == set()

    for name in (*files, "new.txt"):
        editor.change(name, "cafe!\n")
    assert unsaved(ws, editor) == {*files, "new.txt"}


def test_the_mark_ends_with_a_save_a_close_or_the_servers_death(ws, editor):
    for name in ("saved.txt", "closed.txt", "restored.txt"):
        ws.write(name, "a\n")
        editor.open(name, "typed before the server started\n")
    assert len(unsaved(ws, editor)) == 3

    ws.write("saved.txt", "typed before the server started\n")
    editor.save("saved.txt")
    editor.close("closed.txt")
    assert unsaved(ws, editor) == {"restored.txt"}

    editor.kill()
    assert unsaved_paths(ws.house) == set()


def test_a_plugins_own_list_replaces_the_guess(ws, plugin):
    ws.write("guessed.txt", "a\n")
    (ws.root / "link.txt").symlink_to(ws.write("told.txt", "a\n"))
    plugin.open("guessed.txt", "different\n")

    plugin.notify("house/unsaved", uris=[plugin.uri("link.txt"), "untitled:1", ws.root.parent.as_uri()])
    assert unsaved(ws, plugin) == {"told.txt"}

    plugin.notify("house/unsaved", uris=[])
    assert unsaved(ws, plugin) == set()
    plugin.notify("house/unsaved", uris="told.txt")
    until(lambda: "a list of strings" in "".join(plugin.errors()))


@pytest.mark.parametrize("has_plugin", [False, True])
def test_an_editor_is_in_use_from_its_start_and_at_each_sign_of_the_person(ws, start, has_plugin):
    assert not editor_in_use(ws.house)
    editor = start(plugin=has_plugin)
    until(lambda: editor_in_use(ws.house))
    (name,) = ws.house.marks.all(EDITOR_USED_AT)
    with transaction(ws.house) as tx:
        tx.set_mark(EDITOR_USED_AT, name, 0)  # long ago

    def used_again():
        editor.notify("house/used") if has_plugin else editor.open("a.txt", "")
        return editor_in_use(ws.house)

    until(used_again)

    editor.quit()
    assert not editor_in_use(ws.house)


def test_a_save_has_a_change_judged_again_and_both_the_person_and_a_waiting_hook_are_told(ws, plugin, children):
    old = "".join(f"line {number}\n" for number in range(12))
    session = ws.session("fix named.txt and clash.txt")

    def saved(path, typed):
        ws.write(path, old)
        plugin.open(path)
        plugin.type(path, typed)
        plugin.settle()
        outcome = session.edit(path, "line 9", "nine")
        assert session.reasons(outcome) == ["unsaved"]
        plugin.write(path, typed)
        (notice,) = until(
            lambda: [
                notice for notice in plugin.heard["notice"] if notice["kind"] == "judged" and path in notice["message"]
            ]
        )
        return notice["message"], questions.wait_for(ws.house, outcome.question, 0)

    message, question = saved("named.txt", "mine\n" + old)
    assert (ws.read("named.txt"), "was written" in message) == ("mine\n" + old.replace("line 9", "nine"), True)
    assert "was then written" in news.outcome_of(question)
    assert [file["path"] for file in plugin.heard["review"][-1]["prompts"][0]["files"]] == ["named.txt"]

    message, _ = saved("clash.txt", old.replace("line 9", "mine"))
    assert ("mine" in ws.read("clash.txt"), "was dropped" in message, ws.pending()) == (True, True, [])

    message, question = saved("other.txt", "mine\n" + old)
    assert ("still needs your answer" in message, question.reason, ws.pending()) == (
        True,
        "target_not_named",
        [question],
    )
    plugin.execute("house.approve", id=question.id)
    assert ws.read("other.txt") == "mine\n" + old.replace("line 9", "nine")

    ws.write("tax.txt", old)
    plugin.open("tax.txt")
    plugin.type("tax.txt", "mine\n" + old)
    plugin.settle()
    claude = Hooks(ws, children, "claude", "conversation")
    hook = claude.hold(claude.write("tax.txt", old.replace("line 9", "nine")))
    first = plugin.question()

    plugin.write("tax.txt", "mine\n" + old)

    view = plugin.latest("view", lambda view: first["id"] not in [question["id"] for question in view["questions"]])
    (question,) = view["questions"]
    assert (first["reason"], question["reason"], hook.poll()) == ("unsaved", "target_not_named", None)
    plugin.act(question["actions"], "approve")
    answer = Answer(hook.stdout.read())
    assert (answer.decision, ws.read("tax.txt")) == ("deny", "mine\n" + old.replace("line 9", "nine"))
    assert "was applied" in answer.told
