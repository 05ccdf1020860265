"""Other people's names and text stay text, and positions are counted as the client counts them."""

import os

import pytest
from markdown_it import MarkdownIt

from house_lsp.gate.questions import lifecycle as questions
from tests.support.workspace import until


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 9), ("utf-16", 5), ("utf-32", 4)])
def test_positions_use_the_clients_encoding_and_lsps_line_ends(ws, start, encoding, width):
    ws.write("wide.txt", "\ufeffa\x0cb\u2028c\r\nx\r\n日🙂 a\r\nz\r\n")
    ws.session().edit("wide.txt", "🙂 a", "b")
    editor = start(encoding=encoding)

    (found,) = editor.diagnostics("wide.txt", "held")

    assert (found.range.start.line, found.range.end.line, found.range.end.character) == (2, 2, width)


def test_odd_names_are_shown_and_approved(ws, editor):
    for name in (
        "a b/100% #1?.txt",
        "日本語.txt",
        "-rf",
        "%41.txt",
        "two\nlines.txt",
        os.fsdecode(b"caf\xe9/\xff.txt"),
    ):
        ws.write(name, "a\n")
        ws.session().edit(name, "a", "b")

        (found,) = editor.diagnostics(name, "held")

        assert found.message.isprintable()
        assert editor.pick(name, "Show diff")["ok"]
        assert editor.pick(name, "Approve")["ok"]
        assert ws.read(name) == "b\n"


def test_a_uri_is_understood_however_the_editor_escapes_it(ws, editor):
    ws.write("a@(b).txt", "a\n")
    ws.session().edit("a@(b).txt", "a", "b")
    editor.diagnostics("a@(b).txt", "held")
    unescaped = f"{ws.root.as_uri()}/a@(b).txt"

    editor.open(unescaped, "a\n")

    editor.diagnostics(unescaped, "held")
    assert "Approve" in editor.actions(unescaped)


def test_markdown_and_escapes_in_a_hover_stay_text(ws, editor):
    name = "[click](command:quit) `x`.md"
    ws.write(name, "```\nold\n")
    ws.session().edit(name, "old", "````\n# big ![i](x.png) <b>\x1b[2J\u202e")
    editor.diagnostics(name, "held")

    hover = editor.hover(name, 1)

    assert [token.type for token in MarkdownIt().parse(hover)] == ["fence", "fence"]
    assert name in hover
    assert "+# big ![i](x.png) <b>\\x1b[2J\\u202e" in hover


def test_an_agents_words_make_no_link_in_a_message(ws, editor):
    editor.settle()

    questions.ask_person(ws.house, ws.session().id, "[Approve](command:quit)\x1b[2J")

    until(editor.messages)
    assert editor.messages() == ["house: The agent asks: [Approve] (command:quit)\\x1b[2J"]
