"""The review and undo through real formatters, and through a person's typing on an agent's lines."""

import json
import random
import re
from collections import Counter

import pytest

from house_lsp.errors import ConflictError, WouldNotParseError
from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.keep import keep
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import redo, undo_selection
from tests.review import formatted_undos
from tests.review.formatted_undos import RUFF, Edit, formatted, play
from tests.review.helpers import by_hand, ids, shown
from tests.support.workspace import CHECKOUT

TAX = """\
import os
import sys


def total(price, count):
    subtotal = price * count
    log("total", subtotal)
    return subtotal


def log(*words):
    print(*words, file=sys.stderr)
"""
LONG_CALL = "    subtotal = round(price*count, ndigits=int(os.environ.get('DIGITS_AFTER_THE_POINT', '2')), even=True)\n"


@pytest.fixture
def coder(ws):
    ws.write("tax.py", TAX)
    return ws.session("change tax.py")


def save_formatted(ws, path="tax.py", style="on save"):
    ws.write(path, formatted(path, ws.read(path), style))


def undo(ws, force=False, **selection):
    return undo_selection(ws.house, Selection(**selection), "test", force=force)


def hunks(ws):
    return [hunk for file in unreviewed.files(ws.house) for hunk in file.hunks]


@pytest.mark.parametrize("form", ["hunk", "session"])
def test_a_line_that_format_on_save_wraps_stays_in_the_review_and_goes_whole(ws, coder, form):
    coder.edit("tax.py", "    subtotal = price * count\n", LONG_CALL)
    save_formatted(ws)
    saved = ws.read("tax.py")

    (hunk,) = hunks(ws)
    assert hunk.lines.removed == ["    subtotal = price * count\n"]
    assert (hunk.lines.added[0], hunk.lines.added[-1], hunk.edited) == ("    subtotal = round(\n", "    )\n", False)
    undo(ws, **({"hunks": [hunk.id]} if form == "hunk" else {"session": coder.id}))
    assert ws.read("tax.py") == TAX
    by_hand(ws, "tax.py", "import os\n", "import os  # mine\n")
    redo(ws.house, "test")
    assert ws.read("tax.py") == saved.replace("import os\n", "import os  # mine\n")


def test_restored_lines_take_the_present_line_ends_and_indentation(ws, coder):
    coder.edit("tax.py", '    log("total", subtotal)\n', "")
    ws.write("tax.py", ws.read("tax.py").replace("    ", "\t").replace("\n", "\r\n"))
    undo(ws, session=coder.id)
    assert ws.read("tax.py") == TAX.replace("    ", "\t").replace("\n", "\r\n")


def test_an_import_is_followed_as_it_is_sorted_beside_the_persons_own(ws, coder):
    coder.edit("tax.py", "import os\n", "import zlib\nimport os\n")
    by_hand(ws, "tax.py", "import sys\n", "import sys\nimport abc\n")
    save_formatted(ws)
    assert shown(ws) == {"tax.py": [("", "import zlib")]}
    undo(ws, session=coder.id)
    assert ws.read("tax.py") == f"import abc\n{TAX}"


def test_the_blank_lines_that_a_formatter_puts_round_a_new_function_go_with_it(ws, coder):
    coder.edit("tax.py", "def log(", "def one():\n  return 1\ndef two():\n  return 2\ndef log(")
    save_formatted(ws)
    assert len(hunks(ws)) == 1
    undo(ws, paths=["tax.py"])
    assert ws.read("tax.py") == TAX


def test_formatting_is_found_among_the_persons_real_edits(ws, coder):
    coder.edit("tax.py", "    subtotal = price * count\n", LONG_CALL)
    for old, new in [
        ('log("total", subtotal)', "audit(subtotal)"),
        ("def total(price, count)", "def cost(price, count)"),
    ]:
        by_hand(ws, "tax.py", old, new)
    save_formatted(ws)
    undo(ws, session=coder.id)
    assert ws.read("tax.py") == TAX.replace('log("total", subtotal)', "audit(subtotal)").replace(
        "def total", "def cost"
    )


def test_an_agents_formatting_is_listed_last_changes_no_owner_and_is_kept_at_once(ws, coder):
    ws.write("a.py", "x = [1,2]\n")
    coder.edit("tax.py", "    subtotal = price * count\n", LONG_CALL)
    coder.prompt("format a.py and tax.py")
    ws.run_in_place(f"{RUFF} format --isolated --no-cache", coder)

    files = ws.json("diff")["files"]
    assert [(file["path"], hunk["formatting"], hunk["prompt"]) for file in files for hunk in file["hunks"]] == [
        ("tax.py", False, 1),
        ("a.py", True, 2),
    ]
    walked = ws.cli("review", input="s\ny\n").stdout
    assert "Formatting only  1 hunk in a.py" in walked
    assert list(shown(ws)) == ["tax.py"]
    undo(ws, prompts=[1])
    assert (ws.read("tax.py"), ws.read("a.py")) == (TAX, "x = [1, 2]\n")


def test_an_agents_change_of_indentation_that_changes_the_meaning_is_no_formatting(ws, coder):
    ws.write("tax.py", "if a:\n    b()\n    c()\n")
    coder.edit("tax.py", "    c()", "c()")
    assert [hunk.formatting for hunk in hunks(ws)] == [False]


@pytest.mark.parametrize(
    ("old", "new"),
    [("rate = 0.2", "rate = 0.2  # ask about this"), ("(price + 1) * rate", "price + 1 * rate"), ("'a b'", "'a  b'")],
)
def test_a_hunk_that_the_person_edits_stays_in_one_piece_and_is_not_undone(ws, coder, old, new):
    written = ["    rate = 0.2\n", "    tax = (price + 1) * rate\n", "    name = 'a b'\n"]
    coder.edit("tax.py", "    return subtotal\n", f"{''.join(written)}    return subtotal\n")
    by_hand(ws, "tax.py", old, new)
    before = ws.tree()

    (hunk,) = ws.json("diff")["files"][0]["hunks"]
    assert (hunk["edited"], hunk["added"], hunk["removed"]) == (True, written, [])
    for selection in ({"hunks": [hunk["id"]]}, {"paths": ["tax.py"]}, {"session": coder.id}, {"force": True}):
        with pytest.raises(ConflictError):
            undo(ws, **selection)
    keep(ws.house, Selection(hunks=[hunk["id"]]), "test")
    assert (shown(ws), ws.tree()) == ({}, before)


def test_a_new_file_that_the_person_edits_shows_only_the_agents_words(ws, coder):
    coder.make("new.py", "rate = 0.2\n")
    by_hand(ws, "new.py", "0.2", "0.2  # private")
    printed = ws.cli("diff").stdout
    assert "+rate = 0.2\n" in printed
    assert "private" not in printed


def test_lines_that_the_person_moves_stay_in_the_review(ws, coder):
    coder.edit("tax.py", "def total(", "DEFAULT_RATE = 0.2\n\n\ndef total(")
    ws.write("tax.py", f"{TAX}DEFAULT_RATE = 0.2\n")
    assert shown(ws) == {"tax.py": [("", "DEFAULT_RATE = 0.2")]}


@pytest.mark.parametrize(
    ("path", "before", "line", "saved"),
    [
        ("a.py", "def f():\n    a()\n    b()\n", "    wipe()\n", "def f():\n    wipe()\n    a()\n    b()\n"),
        ("requirements.txt", "django\nflask\nrequests\n", "attrs\n", "attrs\ndjango\nflask\nrequests\n"),
        ("words.txt", "d\nb\nc\ne\n", "a\n", "a\nb\nc\nd\ne\n"),
    ],
)
def test_a_short_line_that_the_person_moves_stays_in_the_review(ws, path, before, line, saved):
    ws.write(path, before)
    ws.session(f"change {path}").implement(path, before + line)
    ws.write(path, saved)
    assert [(hunk.edited, hunk.agents_lines.added) for hunk in hunks(ws)] == [(True, [line])]


@pytest.mark.parametrize(
    ("path", "before", "written"),
    [
        ("a.css", "a {\n  color: red;\n}\n", "a {\n  color: #FFF;\n  opacity: .50;\n  top: 1.0PX;\n}\n"),
        ("a.scss", "a {\n  top: 0;\n}\n", "a {\n  top: 0;\n}\nb{color:rgba(0,0,0,.5);background:#ABCDEF}\n"),
        ("a.html", "<p>one</p>\n", '<!DOCTYPE html>\n<p>one</p>\n<hr>\n<img src="a.png">\n<br/>\n'),
    ],
)
def test_what_prettier_respells_in_css_and_html_is_followed(ws, require, path, before, written):
    require((formatted_undos.TOOLS / ".installed").exists(), "the formatters that `make tools` installs")
    ws.write(path, before)
    agent = ws.session(f"change {path}")
    agent.implement(path, written)
    save_formatted(ws, path)
    assert {hunk.edited for hunk in hunks(ws)} == {False}
    undo(ws, session=agent.id)
    assert ws.read(path) == before


@pytest.mark.parametrize(
    "later", ["import os\nimport sys\n\n\ndef log(*words):\n    print(*words, file=sys.stderr)\n", "x = 1\n\n\ny = 2\n"]
)
def test_a_deleted_line_does_not_return_without_its_neighbours(ws, coder, later):
    coder.edit("tax.py", '    log("total", subtotal)\n', "")
    ws.write("tax.py", later)
    assert shown(ws) == {}
    with pytest.raises(ConflictError):
        undo(ws, session=coder.id)
    assert ws.read("tax.py") == later


SHORT = "def short(order):\n    check(order)\n    reserve(order)\n    charge(order)\n"
LONG = "def long(order):\n" + "".join(f"    step_number_{number}(order)\n" for number in range(9))


def test_a_deleted_line_goes_back_into_its_function_after_the_person_has_moved_that(ws, coder):
    ws.write("tax.py", f"{LONG}\n\n{SHORT}")
    coder.edit("tax.py", "    reserve(order)\n", "")
    ws.write("tax.py", f"{SHORT}\n\n{LONG}".replace("    reserve(order)\n", ""))
    assert [hunk.lines.removed for hunk in hunks(ws)] == [["    reserve(order)\n"]]
    undo(ws, session=coder.id)
    assert ws.read("tax.py") == f"{SHORT}\n\n{LONG}"


def test_a_line_that_is_moved_and_wrapped_in_one_save_stays_in_the_review(ws, coder):
    ws.write("tax.py", f"{LONG}\n\n{SHORT}")
    coder.edit("tax.py", "    reserve(order)\n", LONG_CALL)
    ws.write("tax.py", f"{SHORT}\n\n{LONG}".replace("    reserve(order)\n", LONG_CALL))
    save_formatted(ws)
    assert [(hunk.edited, hunk.agents_lines.added) for hunk in hunks(ws)] == [(True, [LONG_CALL])]


def test_a_line_that_is_typed_on_and_moved_with_its_function_stays_in_the_review(ws, coder):
    ws.write("tax.py", f"{LONG}\n\n{SHORT}")
    coder.edit("tax.py", "reserve(order)", "hold_the_stock(order)")
    ws.write("tax.py", f"{SHORT}\n\n{LONG}".replace("reserve(order)", "hold_the_stock(order, days)"))
    assert [(hunk.edited, *hunk.agents_lines.added) for hunk in hunks(ws)] == [(True, "    hold_the_stock(order)\n")]


def test_keeping_a_hunk_does_not_keep_a_line_that_the_person_has_moved_away_from_it(ws, coder):
    ws.write("tax.py", f"{LONG}\n\n{SHORT}")
    coder.edit("tax.py", "    reserve(order)\n", "    reserve(order, stock)\n    notify_the_buyer(order)\n")
    by_hand(ws, "tax.py", "    notify_the_buyer(order)\n", "")
    by_hand(ws, "tax.py", "def long(order):\n", "def long(order):\n    notify_the_buyer(order)\n")
    keep(ws.house, Selection(hunks=[hunks(ws)[1].id]), "test")
    assert [hunk.lines.added for hunk in hunks(ws)] == [["    notify_the_buyer(order)\n"]]


def test_a_deleted_last_line_never_goes_back_to_where_its_function_used_to_be(ws, coder):
    ws.write("tax.py", f"{LONG}\n\n{SHORT}")
    coder.edit("tax.py", "    charge(order)\n", "")
    moved = f"{SHORT}\n\n{LONG}".replace("    charge(order)\n", "")
    ws.write("tax.py", moved)
    with pytest.raises(ConflictError):
        undo(ws, session=coder.id)
    assert ws.read("tax.py") == moved


def test_a_deleted_import_goes_back_between_its_neighbours_when_a_formatter_has_changed_their_quotes(ws):
    imports = "import './reset'\nimport './theme'\nimport './print'\nimport {\n  run\n} from './app'\n"
    ws.write("main.js", imports)
    agent = ws.session("change main.js")
    agent.edit("main.js", "import './theme'\n", "")
    ws.write("main.js", 'import "./reset"\nimport "./print"\nimport { run } from "./app"\n')
    undo(ws, session=agent.id)
    assert re.findall(r"\./(\w+)", ws.read("main.js")) == ["reset", "theme", "print", "app"]


def test_formatting_is_followed_in_a_file_whose_grammar_stumbles_over_sound_code(ws):
    source = "interface Get {\n  <Key>(key: Key): Key\n  <Key>(key: Key, or: Key): Key\n}\n"
    ws.write("store.ts", source)
    agent = ws.session("change store.ts")
    agent.edit("store.ts", "or: Key", "fallback: Key")
    ws.write(
        "store.ts",
        "interface Get {\n  <Key>(key: Key): Key;\n  <Key>(\n    key: Key,\n    fallback: Key,\n  ): Key;\n}\n",
    )
    assert [hunk.edited for hunk in hunks(ws)] == [False]
    undo(ws, session=agent.id)
    assert ws.read("store.ts") == source.replace("(key: Key): Key", "(key: Key): Key;")


def test_a_call_that_is_wrapped_in_a_language_with_no_grammar_is_followed(ws):
    ws.write("tax.c", "int total() {\n  return add(price, 0);\n}\n")
    agent = ws.session("change tax.c")
    agent.edit("tax.c", "price, 0", "price, shipping")
    ws.write("tax.c", ws.read("tax.c").replace("price, ", "price,\n             "))
    undo(ws, session=agent.id)
    assert ws.read("tax.c") == "int total() {\n  return add(price, 0);\n}\n"


def test_an_import_whose_names_are_sorted_where_it_stands_is_followed(ws, coder):
    coder.edit("tax.py", "import sys\n", "import sys\nfrom math import floor, ceil\n")
    save_formatted(ws)
    undo(ws, session=coder.id)
    assert ws.read("tax.py") == TAX


def test_lines_whose_quotes_the_agent_changed_come_back_with_the_indentation_that_they_have_since_been_given(ws, coder):
    coder.edit("tax.py", '"total"', "'total'")
    ws.write("tax.py", ws.read("tax.py").replace("    ", "  "))
    undo(ws, session=coder.id)
    assert ws.read("tax.py") == TAX.replace("    ", "  ")


def test_the_build_line_that_gofmt_derives_from_an_agents_goes_with_it(ws):
    ws.write("term.go", "// +build linux\n\npackage term\n")
    agent = ws.session("change term.go")
    agent.edit("term.go", "linux", "linux darwin")
    ws.write("term.go", "//go:build linux || darwin\n" + ws.read("term.go"))
    undo(ws, session=agent.id)
    assert ws.read("term.go") == "// +build linux\n\npackage term\n"


def test_a_value_that_the_person_and_the_agent_flip_in_turn_is_a_conflict(ws, coder):
    coder.edit("tax.py", "def log(", "class Rules:\n    strict = True\n    rounds = 2\n\n\ndef log(")
    by_hand(ws, "tax.py", "strict = True", "strict = False")
    coder.edit("tax.py", "strict = False", "strict = True")
    with pytest.raises(ConflictError):
        undo(ws, session=coder.id)


@pytest.mark.parametrize("path", ["a.js", "a.c"])
def test_an_undo_of_a_path_never_leaves_half_of_a_call(ws, path):
    ws.write(path, "start();\nsend(1);\nstop();\n")
    ws.session(f"change {path}").edit(path, "send(1);\n", "send(\n  first,\n  second\n);\n")
    by_hand(ws, path, "first,", "mine(),")
    with pytest.raises(ConflictError):
        undo(ws, paths=[path])


def test_a_line_that_the_person_replaced_altogether_is_theirs_and_the_rest_can_go(ws, coder):
    coder.edit("tax.py", "import sys\n", "import sys\nA = 1\nB = 2\nC = 3\n")
    by_hand(ws, "tax.py", "B = 2", "mine = 'x'")
    undo(ws, paths=["tax.py"])
    assert ws.read("tax.py") == TAX.replace("import sys\n", "import sys\nmine = 'x'\n")


@pytest.mark.parametrize(
    ("path", "opening", "closing"),
    [
        ("a.py", "x = [\n", "]\n"),
        ("a.js", "if (a) {\n", "}\n"),
        ("a.rb", "if a\n", "end\n"),
        ("a.rs", "mod a {\n", "}\n"),
    ],
)
def test_an_undo_that_would_stop_a_file_parsing_names_the_hunks_that_must_go_too(ws, path, opening, closing):
    body = "fn a() {}\n" if path == "a.rs" else "a(),\n" if path == "a.py" else "a()\n"
    ws.write(path, body * 3)
    ws.session(f"change {path}").implement(path, f"{body}{opening}{body}{closing}{body}\n")
    first, second, _ = ids(ws, path)

    with pytest.raises(WouldNotParseError, match=f"--hunk {second}`") as refused:
        undo(ws, hunks=[first])
    assert refused.value.partners == [second]
    assert ws.cli("undo", "--hunk", first, "--force").returncode == 0
    assert ws.read(path) == f"{body}{body}{closing}{body}\n"


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("ci.yml", "a: 1\nb: 2\nc: 3\n", "a: &one 1\nb: 2\nc: *one\n"),
        ("ci.yaml", "---\na: !Ref x\nb: 2\nc: 3\n---\n", "---\na: [\nb: 2\n]\n---\n"),
        ("pom.xml", "<a>\n<b/>\n</a>\n", "<a>\n<c>\n<b/>\n</c>\n</a>\n"),
    ],
)
def test_an_undo_does_not_break_yaml_or_xml(ws, path, before, after):
    ws.write(path, before)
    ws.session(f"change {path}").implement(path, after)
    first, second = ids(ws, path)

    with pytest.raises(WouldNotParseError, match=f"--hunk {second}`"):
        undo(ws, hunks=[first])
    undo(ws, hunks=[first, second])
    assert ws.read(path) == before


def test_a_template_that_never_parsed_as_yaml_is_undone_by_hunk(ws):
    ws.write("chart.yaml", "{{- if .on }}\na: 1\nb: 2\nc: 3\n{{- end }}\n")
    ws.session("change chart.yaml").implement("chart.yaml", "{{- if .on }}\na: 4\nb: 2\nc: 5\n{{- end }}\n")
    undo(ws, hunks=ids(ws, "chart.yaml")[:1])
    assert ws.read("chart.yaml") == "{{- if .on }}\na: 1\nb: 2\nc: 5\n{{- end }}\n"


def test_a_prompt_goes_with_a_commands_change_whose_question_is_open(ws, coder):
    ws.write("rates.py", "A = 1\n")
    coder.edit("tax.py", "import os\n", "import os\nfrom rates import B\n")
    ws.run_in_place("echo 'B = 2' >> rates.py", coder)
    assert len(ws.pending()) == 1

    undo(ws, prompts=[1])
    assert (ws.read("tax.py"), ws.read("rates.py"), ws.pending()) == (TAX, "A = 1\n", [])
    redo(ws.house, "test")
    assert sorted(shown(ws)) == ["rates.py", "tax.py"]


def test_an_ignored_file_goes_back_only_when_it_is_named(ws, coder):
    ws.write(".gitignore", "*.db\n")
    ws.write("dev.db", "one\n")
    ws.commit()
    coder.edit("tax.py", "import os\n", "")
    ws.run_in_place("echo two >> dev.db", coder)

    assert "dev.db stays as it is" in undo(ws, prompts=[1]).message
    assert (ws.read("tax.py"), ws.read("dev.db")) == (TAX, "one\ntwo\n")
    undo(ws, paths=["dev.db"])
    assert ws.read("dev.db") == "one\n"


def test_a_cell_is_followed_when_jupyter_saves_its_source_as_a_list(ws):
    def notebook(source):
        return json.dumps({"cells": [{"cell_type": "code", "source": source}], "nbformat": 4}, indent=1) + "\n"

    ws.write("a.ipynb", earlier := notebook(["x = 1\n", "y = 2"]))
    agent = ws.session("change a.ipynb")
    agent.implement("a.ipynb", notebook("x = [1]\nz = 3"))
    ws.write("a.ipynb", notebook(["x = [1]\n", "z = 3"]))
    assert "z = 3" in str(shown(ws))
    undo(ws, session=agent.id)
    assert ws.read("a.ipynb") == earlier


GO = """package tax
import (
"sort"
"fmt"
)
type Item struct {
Name string
UnitPrice int
}
func Total(items []Item) int {
total:=0
for _,item:=range items {
total+=item.UnitPrice
fmt.Println(item.Name,total)
}
sort.Ints(nil)
return total
}
"""
RUST = """use std::fmt;
use std::cmp;
struct Item { name: String, unit_price: u32 }
fn total(items: &[Item], discount_in_percent: u32, rounding: fn(u32) -> u32, label: &str) -> u32 {
  let mut total = 0;
  for item in items { total += item.unit_price; }
  let names: Vec<_> = items.iter().map(|item| { item.name.clone() }).filter(|name| !name.is_empty()).collect();
  println!("{label}: {names:?} {total}");
  rounding(total * (100 - discount_in_percent) / 100)
}
"""


def seeded_edits(name, text, count):
    """Edits that delete a line, repeat one, or rename a word. Those that don't parse are passed over later."""
    dice, lines = random.Random(name), text.splitlines(keepends=True)
    for number in range(count):
        edited = list(lines)
        for at in sorted(dice.sample(range(len(lines)), 2), reverse=True):
            renamed = re.sub(r"[a-z]{4,}(?=[.,)])", "a_much_longer_name_that_makes_the_line_wrap", lines[at], count=1)
            is_whole = lines[at].count("(") == lines[at].count(")") and not lines[at].rstrip().endswith(("{", "}", ":"))
            edited[at : at + 1] = dice.choice([[], [lines[at], renamed], [renamed]]) if is_whole else [renamed]
        yield Edit(str(number), name, text, "".join(edited))


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("a.py", (CHECKOUT / "house_lsp/ledger/contents.py").read_text(), 8),
        ("a.ts", (CHECKOUT / "editors/vscode/src/executable.ts").read_text(), 4),
        ("a.go", GO, 8),
        ("a.rs", RUST, 6),
    ],
    ids=["ruff", "prettier", "gofmt", "rustfmt"],
)
def test_seeded_edits_stay_in_sight_through_a_real_formatter_and_no_undo_is_wrong(ws, require, name, text, count):
    require(
        name == "a.py" or (formatted_undos.TOOLS / ".installed").exists(), "the formatters that `make tools` installs"
    )
    edits = list(seeded_edits(name, text, count))
    results = Counter(play(ws, edit, style) for edit in edits for style in formatted_undos.STYLES)
    assert set(results) - {None} == {"right"}


def test_prompts_that_each_write_the_file_unformatted_again_are_undone_in_its_present_style(ws, coder):
    first = TAX.replace("    return subtotal\n", "    import io\n    return subtotal\n")
    for text in first, first.replace("price * count", "price * count * 2"):
        coder.implement("tax.py", text)
        save_formatted(ws, style="whole file")
    undo(ws, session=coder.id)
    assert formatted("tax.py", ws.read("tax.py"), "on save") == TAX
