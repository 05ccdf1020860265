"""How deep a line comes back, once a formatter or the person has indented the lines around it anew."""

import random

import pytest
import yaml

from house_lsp.errors import ConflictError
from house_lsp.gate.review.selection import Selection
from house_lsp.gate.review.undoing.undo import undo_selection
from tests.review.helpers import by_hand


def undone(ws, path, before, written, saved):
    ws.write(path, before)
    agent = ws.session(f"change {path}")
    agent.implement(path, written)
    ws.write(path, saved)
    undo_selection(ws.house, Selection(session=agent.id), "test")
    return ws.read(path)


FLUSH = "env:\n  A:\n    B: 1\n  C: 2\nsteps:\n- name: one\n  run: x\n  shell: sh\n- name: two\n  run: y\nlast: 1\n"


def with_its_list_indented(text):
    head, steps = text.split("steps:\n")
    return f"{head}steps:\n" + "".join(f"  {line}" if line[0] in " -" else line for line in steps.splitlines(True))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("C: 2", "C: 3"),
        ("  C: 2\n", ""),
        ("name: two", "name: second"),
        ("  run: y\n", ""),
        ("- name: two\n  run: y\n", ""),
        ("last: 1\n", ""),
        ("last: 1", "last: 2"),
    ],
)
def test_a_line_of_yaml_goes_back_into_its_own_block_when_a_list_has_been_indented(ws, old, new):
    written = FLUSH.replace(old, new)
    assert undone(ws, "a.yml", FLUSH, written, with_its_list_indented(written)) == with_its_list_indented(FLUSH)


@pytest.mark.parametrize("line", ["  x: 5\n", ""])
def test_a_line_stays_in_its_block_when_the_person_takes_its_neighbour_out_of_it(ws, line):
    result = undone(ws, "a.yml", "a:\n  x: 1\n  y: 2\n", f"a:\n{line}  y: 2\n", f"a:\n{line}y: 2\n")
    assert result == "a:\n  x: 1\ny: 2\n"


def test_a_script_in_yaml_comes_back_with_its_own_indentation(ws):
    script = "  run: |\n    if a:\n      b\n    c\n"
    result = undone(ws, "a.yml", f"job:\n  name: x\n{script}", "job:\n  name: x\n", "job:\n    name: x\n")
    assert yaml.safe_load(result) == {"job": {"name": "x", "run": "if a:\n  b\nc\n"}}


def test_a_block_that_the_person_indents_elsewhere_does_not_move_a_line_in_any_language(ws):
    before = "- one\n  - a\n- two\n  - b\n  - c\n  - d\n"
    saved = "- one\n  - A!\n- two\n    - b\n    - c\n    - d\n"
    assert undone(ws, "a.md", before, before.replace("- a", "- A!"), saved) == saved.replace("- A!", "- a")


def test_the_lines_of_a_long_string_say_nothing_of_how_deep_the_code_is(ws):
    before = 'def f():\n    q = """\n    a\n    b\n    c\n    """\n    run(q)\n'
    written = before.replace("    run(q)\n", "")
    result = undone(ws, "a.py", before, written, written.replace("    q", "  q"))
    assert result == before.replace("    q", "  q").replace("    run", "  run")


def test_an_undo_refuses_where_formatted_yaml_would_hold_other_data(ws):
    ws.write("a.yml", "-   a:\n        x: 1\n    b: 2\n")
    agent = ws.session("change a.yml")
    agent.edit("a.yml", "-   a:", "-   c:")
    by_hand(ws, "a.yml", "-   c:\n        x: 1\n    b: 2\n", "- c:\n    x: 1\n  b: 2\n")
    by_hand(ws, "a.yml", "  b: 2\n", "")
    with pytest.raises(ConflictError):
        undo_selection(ws.house, Selection(session=agent.id), "test")


class IndentingDumper(yaml.SafeDumper):
    def increase_indent(self, flow=False, indentless=False):
        return super().increase_indent(flow, False)


def some_data(dice, names, depth=0):
    def value():
        kind = dice.choice(["word", "word", "map", "list"]) if depth < 3 else "word"
        if kind == "list":
            return [some_data(dice, names, depth + 1) for _ in range(dice.randint(1, 2))]
        return some_data(dice, names, depth + 1) if kind == "map" else f"value{next(names)}"

    return {f"key{next(names)}": value() for _ in range(dice.randint(2, 3))}


def with_one_key_changed(dice, data):
    if isinstance(data, list):
        return [*data[:-1], with_one_key_changed(dice, data[-1])]
    key = dice.choice(list(data))
    if not isinstance(data[key], str) and dice.random() < 0.7:
        return data | {key: with_one_key_changed(dice, data[key])}
    return dice.choice([data | {key: "changed"}, {name: data[name] for name in data if name != key}])


def test_seeded_changes_to_yaml_are_undone_to_the_same_data_after_its_lists_are_indented(ws):
    for seed in range(40):
        dice = random.Random(seed)
        data = some_data(dice, iter(range(100, 1000)))
        changed = with_one_key_changed(dice, data)
        before, written = (yaml.safe_dump(side, sort_keys=False) for side in (data, changed))
        saved = yaml.dump(changed, Dumper=IndentingDumper, sort_keys=False)
        assert yaml.safe_load(undone(ws, f"{seed}.yml", before, written, saved)) == data, seed
