"""Who wrote a line, the list of prompts, going back to before one, and committing one's lines."""

import json
import re
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt

from house_lsp.server.protocol.uris import file_path
from tests.support.editor import names
from tests.support.workspace import until

OLD = "".join(f"line {number}\n" for number in range(12))
FIRST = OLD.replace("line 1\n", "line 1\nthe rate is seven percent\n")
SECOND = FIRST.replace("line 9\n", "line 9\namounts are rounded to cents\n")


def two_prompts(ws):
    ws.write("tax.txt", OLD)
    ws.commit()
    agent = ws.session("Add the rate to tax.txt")
    agent.implement("tax.txt", FIRST)
    agent.prompt("Round the amounts in tax.txt")
    agent.implement("tax.txt", SECOND)
    agent.make("notes.md", "Rounding is half up.\n")
    return agent


def links_in(hover):
    markdown = MarkdownIt()
    markdown.validateLink = lambda _: True  # as in an editor, any scheme makes a link
    inline = [child for token in markdown.parse(hover) for child in token.children or ()]
    return [child.attrs["href"] for child in inline if child.type == "link_open"]


def test_a_hover_says_who_wrote_a_line_of_an_unsaved_buffer_and_links_to_that_prompts_diff(ws, editor):
    agent = two_prompts(ws)
    editor.open("tax.txt")
    editor.execute("house.keep", session=agent.id, prompt=1)

    editor.change("tax.txt", "my own line\r\n" + SECOND.replace("\n", "\r\n"))

    hover = until(lambda: editor.hover("tax.txt", 3))
    heading = r"\*\*Built-in agent, prompt 1 · \d+ \w+ \d\d:\d\d · kept\*\*"
    assert re.match(heading + r"\n\n```text\nAdd the rate to tax.txt\n```", hover), hover
    (link,) = links_in(hover)
    diff = until(lambda: (file := Path(file_path(link))).exists() and file.read_text())
    assert re.findall(r"(?m)^[#+-] ?\w.*", diff) == [
        "# Built-in agent, prompt 1: Add the rate to tax.txt",
        "+the rate is seven percent",
    ]
    assert [editor.hover("tax.txt", line) for line in (0, 2, 99)] == [None, None, None]
    assert re.search("prompt 2 · .* · not reviewed yet", editor.hover("tax.txt", 12))
    assert Path(file_path(editor.pick("tax.txt", "Show the diff of prompt 1", 3)["uri"])).read_text() == diff


def test_a_prompts_words_stay_text_in_a_hover(ws, start):
    words = "Fix tax.txt\n```\n[Approve](command:quit) ![i](http://x/i.png) <b>\x1b[2J"
    ws.write("tax.txt", OLD)
    agent = ws.session(words)
    agent.implement("tax.txt", FIRST)
    plugin = start(plugin=True, commandLinks=True)
    plugin.open("tax.txt")
    plugin.execute("house.keep", all=True)

    hover = until(lambda: plugin.hover("tax.txt", 2))

    fences = [token.content for token in MarkdownIt().parse(hover) if token.type == "fence"]
    assert fences == [words.replace("\x1b", "\\x1b") + "\n"]
    (link,) = links_in(hover)
    command, _, argument = link.partition("?")
    assert command == "command:house.showPrompt"
    assert json.loads(unquote(argument)) == [{"root": ws.root.as_uri(), "session": agent.id, "prompt": 1}]


def test_a_plugin_is_given_a_lines_writer_the_prompts_and_a_prompts_diff(ws, plugin):
    agent = two_prompts(ws)
    plugin.open("tax.txt")
    plugin.execute("house.keep", all=True)
    agent.prompt("What is the rate?")

    blame = until(lambda: plugin.request("house/blame", uri=plugin.uri("tax.txt"), line=11))
    assert blame["text"] == "Built-in agent, just now · kept · Round the amounts in tax.txt"
    assert plugin.request("house/blame", uri=plugin.uri("tax.txt"), line=0) is None
    plugin.act(blame["actions"], "showPrompt")
    diff = plugin.heard["showDiff"][-1]
    assert diff["message"].startswith("Round the amounts in tax.txt\nBuilt-in agent · prompt 2 · ")
    sides = {file["path"]: (plugin.text(file["beforeUri"]), plugin.text(file["afterUri"])) for file in diff["files"]}
    assert sides == {"tax.txt": (FIRST, SECOND), "notes.md": ("", "Rounding is half up.\n")}

    third, second, first = plugin.request("house/prompts")["prompts"]
    assert (first["title"], third["title"]) == ("Add the rate to tax.txt", "What is the rate?")
    assert second["detail"].endswith(" · 2 files · +2 −0")
    assert names(second["actions"]) == ["showPrompt", "goBack", "commitPrompt", "commitSession"]
    assert names(third["actions"]) == ["goBack", "commitSession"]
    assert plugin.request("house/prompts", skip=2) == {"prompts": [first], "more": False}
    for command in "house.showPrompt", "house.goBack", "house.commit":
        assert "there is no prompt 9" in plugin.execute(command, session=agent.id, prompt=9)["message"]


def test_going_back_says_what_goes_and_takes_back_no_more_than_that(ws, plugin):
    agent = two_prompts(ws)
    ws.write("tax.txt", "mine\n" + SECOND)
    plugin.execute("house.keep", all=True)
    first = plugin.request("house/prompts")["prompts"][-1]

    assert plugin.act(first["actions"], "goBack")["outcome"] == "cancelled"
    assert plugin.prompts[-1]["message"].split("\n\n")[:3] == [
        'Go back to before "Add the rate to tax.txt" (Built-in agent, prompt 1)?',
        'The prompt after it will go too: "Round the amounts in tax.txt".',
        "This undoes 3 changes in 2 files (notes.md, tax.txt), even what you kept or committed. It deletes notes.md.",
    ]

    script = ws.script([{"tool": "make", "args": {"path": "late.txt", "content": "x\n"}}], "Done.")
    plugin.on_confirm = lambda: bool(ws.cli("run", "And more", "--session", agent.id, "--script", script))
    assert "more has changed since you were asked" in plugin.act(first["actions"], "goBack")["message"]
    assert set(ws.tree()) == {"tax.txt", "notes.md", "late.txt"}

    plugin.on_confirm = lambda: True
    ws.write("late.txt", "x, and my own words\n")
    assert plugin.act(first["actions"], "goBack")["conflicts"] == ["late.txt"]
    assert plugin.act(plugin.heard["notice"][-1]["actions"], "goBackInOthers")["outcome"] == "undone"
    assert "It leaves late.txt unchanged." in plugin.prompts[-1]["message"]
    assert (ws.read("tax.txt"), set(ws.tree())) == ("mine\n" + OLD, {"tax.txt", "late.txt"})
    assert plugin.request("house/prompts")["prompts"][-1]["detail"].endswith("undone")


def test_a_client_with_no_plugin_is_asked_before_going_back_too(ws, editor):
    agent = two_prompts(ws)

    assert editor.execute("house.goBack", session=agent.id, prompt=2)["outcome"] == "cancelled"
    assert "It deletes notes.md." in editor.prompts[-1]["message"]
    assert ws.read("tax.txt") == SECOND

    editor.on_confirm = lambda: True
    assert editor.execute("house.goBack", session=agent.id, prompt=2)["paths"] == ["notes.md", "tax.txt"]
    assert ws.read("tax.txt") == FIRST


def test_a_prompts_lines_are_committed_alone_and_the_house_answers_while_a_hook_runs(ws, plugin, tmp_path):
    two_prompts(ws)
    started, release = tmp_path / "started", tmp_path / "release"
    hook = f'#!/bin/sh\necho checking\ncat\ntouch "{started}"\nuntil [ -e "{release}" ]; do sleep 0.05; done\n'
    ws.write(".git/hooks/pre-commit", hook).chmod(0o755)
    second, first = plugin.request("house/prompts")["prompts"]
    assert plugin.act(first["actions"], "commitPrompt")["outcome"] == "cancelled"
    assert plugin.prompts[-1]["prompt"].startswith("Would commit tax.txt (+1 ")

    plugin.typed = "Add the rate"
    (commit,) = [action for action in first["actions"] if action["name"] == "commitPrompt"]
    committing = plugin.begin(commit["command"], **commit["arguments"][0])
    until(started.exists)
    assert plugin.request("house/review")["files"] == 2
    release.touch()

    assert committing.result(60)["commit"] == ws.sh("git rev-parse HEAD").strip()
    assert (ws.sh("git show HEAD:tax.txt"), ws.sh("git log -1 --format=%s")) == (FIRST, "Add the rate\n")
    assert ws.read("tax.txt") == SECOND
    assert plugin.act(second["actions"], "commitSession")["paths"] == ["notes.md", "tax.txt"]
    assert ws.sh("git status --porcelain") == ""
    plugin.latest("review", lambda review: review["files"] == 0)
