"""What counts as formatting, and how lines are followed through it."""

import random

import pytest

from house_lsp.rules.diff.blocks import blocks
from house_lsp.rules.diff.following import follow_persons_change, is_edit_of
from house_lsp.rules.diff.formatting import only_formats
from house_lsp.rules.diff.hunks import apply_hunks, differences, split_lines
from house_lsp.rules.trees.grammars import count_errors


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "x = f(a,b)\n", "x = f(\n    a,\n    b,\n)\n"),
        ("a.py", "x = u'it\\'s' + 'a' 'b'\r\n", 'x = "it\'s" + "ab"\n'),
        ("a.py", "if (a):\n  return (1, 2)\n", "if a:\n    return 1, 2\n"),
        ("a.py", "x = a + \\\n  b\n", "x = (\n    a\n    + b\n)\n"),
        (
            "a.py",
            "class A():\n  '''It\n  is.'''\n  x = 0XFF + 1.\n",
            'class A:\n    """It\n    is."""\n\n    x = 0xFF + 1.0\n',
        ),
        ("a.js", "f(a => new X, {'k': .50})\n", "f((a) => new X(), { k: 0.5 });\n"),
        ("a.js", "x = a && (b && c)\n", "x = a && b && c;\n"),
        ("a.ts", "type A = 'a' | 'b'\n", 'type A =\n  | "a"\n  | "b";\n'),
        ("a.tsx", "x = <p>one <b>two</b></p>\n", 'x = (\n  <p>\n    one{" "}\n    <b>two</b>\n  </p>\n);\n'),
        ("a.go", "package a\nfunc f(){if (x){g(1,2)}}\n", "package a\n\nfunc f() {\n\tif x {\n\t\tg(1, 2)\n\t}\n}\n"),
        (
            "a.rs",
            "fn f(){match x{A=>{g()} B=>return}}\n",
            "fn f() {\n    match x {\n        A => g(),\n        B => {\n return;\n}\n}\n}\n",
        ),
        ("a.json", '{"a":[1,2]}', '{\n  "a": [1, 2]\n}\n'),
        ("a.txt", "one\r\ntwo\r\n", "one\ntwo\n"),
    ],
)
def test_a_rewrite_that_keeps_the_syntax_tree_only_formats(path, before, after):
    assert only_formats(path, before, after)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
        ("a.py", "x = (a + b) * c\n", "x = a + b * c\n"),
        ("a.py", "x = 'a b'\n", "x = 'a  b'\n"),
        ("a.py", "x = '''a\n b'''\n", "x = '''a\n  b'''\n"),
        ("a.py", "x = (a,)\n", "x = (a)\n"),
        ("a.py", "x = ['a', 'b']\n", "x = ['a' 'b']\n"),
        ("a.py", "x = f()\n", "x = f\n"),
        ("a.py", "x = 'a'\n", "x = a\n"),
        ("a.py", "f('')\n", "f()\n"),
        ("a.py", "x = 10\n", "x = 100\n"),
        ("a.py", "x = 1\n", "x = 1.0\n"),
        ("a.py", "x = f'{a}'\n", "x = '{a}'\n"),
        ("a.js", "function f() { return a }\n", "function f() { return\n a }\n"),
        ("a.js", "f('')\n", "f()\n"),
        ("a.js", "x = a || (b && c)\n", "x = (a || b) && c\n"),
        ("a.rs", "fn f() { g() }\n", "fn f() { g(); }\n"),
        ("a.rs", "fn f() { vec![a, -b]; }\n", "fn f() { vec![a -b]; }\n"),
        ("a.java", "class A { Object c = 'a'; }\n", 'class A { Object c = "a"; }\n'),
        ("a.yaml", "a:\n  b: 1\n", "a:\nb: 1\n"),
    ],
)
def test_white_space_and_punctuation_that_mean_something_are_no_formatting(path, before, after):
    assert not only_formats(path, before, after)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.css", "#FAB {\n", "#fab {\n"),
        ("a.css", "a:hover #FAB {\n", "a:hover #fab {\n"),
        ("a.css", "a:hover #FAB,\n", "a:hover #fab,\n"),
        ("a.css", "fill: url(#FAB);\n", "fill: url(#fab);\n"),
        ("a.css", 'content: "1.50";\n', 'content: "1.5";\n'),
        ("a.css", "width: 10px;\n", "width: 100px;\n"),
        ("a.css", "width: 1.05em;\n", "width: 1.5em;\n"),
        ("a.css", "color: #000;\n", "color: #0000;\n"),
        ("a.css", "top: var(--Gap-1A);\n", "top: var(--Gap-1a);\n"),
        ("a.html", "<path>\n", "<path />\n"),
        ("a.html", "<p>Price: 1.50;</p>\n", "<p>Price: 1.5;</p>\n"),
        ("a.xml", "<br>\n", "<br />\n"),
    ],
)
def test_a_spelling_that_may_mean_something_else_is_not_followed_as_formatting(path, before, after):
    assert not only_formats(path, before, after, at_least="likely")


@pytest.mark.parametrize(
    ("path", "sound"),
    [
        ("a.js", "function f() {\n}\n"),
        ("a.ts", "interface A {\n}\n"),
        ("a.tsx", "const a = (\n<b/>\n)\n"),
        ("a.go", "package a\nfunc f() {\n}\n"),
        ("a.rs", "fn f() {\n}\n"),
        ("A.java", "class A {\n}\n"),
        ("a.kt", "fun f() {\n}\n"),
        ("a.rb", "def f\nend\n"),
        ("A.cs", "class A {\n}\n"),
        ("a.php", "<?php\nfunction f() {\n}\n"),
    ],
)
def test_every_language_that_the_flags_know_is_parsed(path, sound):
    lines = split_lines(sound)
    assert count_errors(path, lines) == 0
    assert count_errors(path, lines[:-1]) > 0


def test_blocks_end_where_both_texts_break_a_line_at_the_same_depth():
    old = ["a = f(1,\n", "  2)\n", "same\n", "b = (3 +\n", "  4)\n", "c = 5\n"]
    new = ["a = f(\n", "    1,\n", "    2,\n", ")\n", "same\n", "b = 3 + 4\n", "c = 6\n"]
    assert [(hunk.removed, hunk.added) for hunk in blocks(old, new)] == [
        (old[:1], new[:2]),
        (old[1:2], new[2:4]),
        (old[3:5], new[5:6]),
        (["c = 5\n"], ["c = 6\n"]),
    ]


def test_lines_between_which_a_comma_has_moved_are_one_block():
    old, new = ["var a = 1\n", "  , b = 2;\n", "c()\n"], ["var a = 1,\n", "  b = 2;\n", "c();\n"]
    assert [(hunk.removed, hunk.added) for hunk in blocks(old, new)] == [(old[:2], new[:2]), (old[2:], new[2:])]


def test_imports_are_followed_as_they_are_sorted_and_joined():
    old = split_lines("import zlib\nfrom a import y\nimport os\nfrom a import x\n")
    new = split_lines("import os\nimport zlib\n\nfrom a import x, y\n")
    links = {(tuple(link.old), tuple(link.new)) for link in follow_persons_change("a.py", old, new).links}
    assert ((1, 3), (3,)) in links
    assert links & {((0,), (1,)), ((2,), (0,))}


@pytest.mark.parametrize(
    ("old", "new", "is_edit"),
    [
        ("rate = 0.2", "rate = 0.2  # check this with the accountant before Friday", True),
        ("rate = 0.2", "rate = 0.3", True),
        ("five", "fives", True),
        ("}", "} // the end", True),
        ("five", "mine", False),
        ("total = price * count", "return None", False),
        ("", "anything", False),
    ],
)
def test_a_line_is_edited_while_most_of_it_is_left(old, new, is_edit):
    assert is_edit_of(old, new) == is_edit


def test_two_changed_lines_in_a_repetitive_file_are_two_small_hunks():
    old = ["{\n", '  "on": true\n', "},\n"] * 400
    new = [*old[:100], '  "on": false\n', *old[101:481], '  "on": false\n', *old[482:]]
    assert [(hunk.old_start, len(hunk.removed), len(hunk.added)) for hunk in differences(old, new)] == [
        (100, 1, 1),
        (481, 1, 1),
    ]


def test_added_lines_start_where_their_block_does():
    old = split_lines("if a {\n  one\n}\nif c {\n  one\n}\n")
    new = split_lines("if a {\n  one\n}\nif b {\n  one\n}\nif c {\n  one\n}\n")
    assert [hunk.added for hunk in differences(old, new)] == [["if b {\n", "  one\n", "}\n"]]


@pytest.mark.parametrize("size", [8, 40, 1500])
def test_hunks_and_blocks_always_make_the_new_text_of_the_old(size):
    dice = random.Random(size)
    words = ["a\n", "b\n", " a\n", "\n", "f(\n", ")\n", "f(a)\n", "a, b\n", "'\n", "ab\n"]
    for _ in range(3000 // size):
        old, new = (dice.choices(words, k=dice.randint(0, size)) for _ in range(2))
        for hunks in differences(old, new), blocks(old, new):
            assert apply_hunks("".join(old), hunks) == "".join(new)
            assert all(new[hunk.new_start : hunk.new_end] == hunk.added for hunk in hunks)
