import pytest
from hypothesis import given
from hypothesis import strategies as st

from house_lsp.errors import CallError
from house_lsp.rules.diff.format_2_alignment import format_2_differences
from house_lsp.rules.diff.hunks import Hunk, apply_hunks, hunks, split_lines
from house_lsp.rules.edits.find_replace import Pair, apply_pairs, as_body_of
from house_lsp.rules.edits.syntax import syntax_error
from house_lsp.rules.text import clip, counted, decode, encode, is_binary, listed, one_line, visible


@pytest.mark.parametrize(
    ("before", "find", "replace", "after"),
    [
        ("a\nb\n", "b", "c\nd", "a\nc\nd\n"),
        ("a\r\nb\r\nc\r\n", "a\nb\n", "x\ny\nz\n", "x\r\ny\r\nz\r\nc\r\n"),
        ("a\r\nb\r\n", "a\r\nb", "x\r\ny", "x\r\ny\r\n"),
        ("a\r\nb", "b", "b\nc", "a\r\nb\r\nc"),
        ("a\r\nb\r\n", "\nb", "", "a\r\n"),
        ("a\r\nb\nc\r\nd\n", "a\nb\nc\n", "a\nx\nb\nc\n", "a\r\nx\r\nb\nc\r\nd\n"),
        ("a\r\nb\nc\r\n", "b", "x\ny", "a\r\nx\ny\nc\r\n"),
        ("a\nb\n", "b", "x\r\ny", "a\nx\ny\n"),
        ("\ufeffa\udce9\nb", "b", "c", "\ufeffa\udce9\nc"),
        ("a\nb\r\nc", "c", "c\nd", "a\nb\r\nc\r\nd"),
        ("\r\na", "a", "b", "\r\nb"),
        ("a\nb\r\nc\n", "a\nb\n", "a\nx\nb\n", "a\nx\nb\r\nc\n"),
        ("", "", "new\n", "new\n"),
        ("a", "a", "b\nc", "b\nc"),
    ],
)
def test_a_pair_changes_only_what_it_finds_and_takes_the_files_line_ends(before, find, replace, after):
    assert apply_pairs(before, [Pair(find, replace)]) == after


@pytest.mark.parametrize(("find", "said"), [("x", "nothing"), ("aa", "more than once"), ("", "is empty")])
def test_a_find_must_match_exactly_once(find, said):
    with pytest.raises(CallError, match=f"pair 2: .*{said}"):
        apply_pairs("b", [Pair("b", "aaa"), Pair(find, "")])


def test_a_whole_body_keeps_the_mark_and_the_line_ends_of_the_file():
    assert as_body_of("\ufeffa\r\nb\r\n", "x\ny\n") == "\ufeffx\r\ny\r\n"
    assert as_body_of("\ufeffa\n", "\ufeffx\n") == "\ufeffx\n"
    assert as_body_of("", "x\r\ny\n") == "x\r\ny\n"


@pytest.mark.parametrize(("existing", "ending"), [("\r\n", "\r\n"), ("\na\r\n", "\n"), ("\r", "\n")])
def test_a_whole_body_takes_the_end_of_the_first_line(existing, ending):
    assert as_body_of(existing, "x\n") == f"x{ending}"


def test_lines_end_where_an_editor_ends_them():
    assert split_lines("a\x0cb\u2028c\r\nd\re\n\nf") == ["a\x0cb\u2028c\r\n", "d\r", "e\n", "\n", "f"]


def test_each_run_of_changed_lines_is_a_hunk():
    found = hunks("a\nb\nc\nd\ne\n", "a\nB\nB\nc\ne\n")
    assert found == [Hunk(1, ["b\n"], 1, ["B\n", "B\n"]), Hunk(3, ["d\n"], 4, [])]
    assert apply_hunks("a\nb\nc\nd\ne\n", found[1:]) == "a\nb\nc\ne\n"
    assert apply_hunks("a\nb\nc\nd\ne\n", found) == "a\nB\nB\nc\ne\n"
    assert hunks("a\n", "a\nb\n") == [Hunk(1, [], 1, ["b\n"])]
    assert hunks("q\na\nb\n", "a\nx\nb\n") == [Hunk(0, ["q\n"], 0, []), Hunk(2, [], 1, ["x\n"])]


@pytest.mark.parametrize(("middle", "count"), [(19_998, 2), (19_999, 1)])
def test_format_2_took_a_huge_changed_region_with_no_line_that_stands_once_for_one_hunk(middle, count):
    lines = "".join(f"{number // 2 % 9999}\n" for number in range(middle))
    before, after = f"top\na\n{lines}a\nend\n", f"top\nb\n{lines}b\nend\n"
    found = format_2_differences(split_lines(before), split_lines(after))
    assert (len(found), found[0][::2]) == (count, (1, 1))
    assert apply_hunks(before, found) == after
    assert len(hunks(before, after)) == 2


def test_two_lines_that_change_places_are_a_change():
    assert apply_hunks("a\nb\n", hunks("a\nb\n", "b\na\n")) == "b\na\n"


def test_in_format_2_a_line_that_stands_once_held_its_place_from_two_hundred_changed_lines_on():
    twice = [f"{number % 99}\n" for number in range(199)]

    def moved_past(lines):
        return format_2_differences(["top\n", "a\n", *lines], ["top\n", *lines, "a\n"])

    assert moved_past(twice[:198]) == [Hunk(1, ["a\n"], 1, []), Hunk(200, [], 199, ["a\n"])]
    assert moved_past(twice) == [Hunk(1, [], 1, twice), Hunk(2, twice, 201, [])]


@given(st.text("ab\r\n"), st.text("ab\r\n"))
def test_all_the_hunks_give_the_new_text(before, after):
    assert apply_hunks(before, hunks(before, after)) == after


@given(st.binary())
def test_any_bytes_survive_as_text(data):
    assert encode(decode(data)) == data


def test_a_byte_that_is_not_utf_8_rides_along():
    assert (decode(b"\xc3\xa9\xe9"), encode("é\udce9")) == ("é\udce9", b"\xc3\xa9\xe9")


def test_what_could_steer_a_terminal_is_spelled_out():
    assert (
        visible("a\x1b[2J\r\n\tb\x9b\u202e\udce9\udc80\udcff\ud800é")
        == "a\\x1b[2J\n\tb\\x9b\\u202e\\xe9\\x80\\xff\\ud800é"
    )
    assert one_line("a\r\nb") == "a\\r\\nb"


def test_words_are_counted_listed_and_clipped():
    assert [counted(1, "step"), counted(2, "step")] == ["1 step", "2 steps"]
    assert [listed(list("abcde")), listed(list("abcdef"))] == ["a, b, c, d, e", "a, b, c, d, e and 1 more"]
    assert [clip("abc", 3), clip("abcd", 3)] == ["abc", "ab…"]
    assert is_binary(b"a" * 7999 + b"\0")
    assert not is_binary(b"a" * 8000 + b"\0")


@pytest.mark.parametrize(
    ("path", "before", "after", "said"),
    [
        ("a.py", None, b"# not t'a'\ndef (:\n", "Python syntax error on line 2"),
        ("a.PYI", b"x = 1\n", b"x = (\n", "Python"),
        ("a.py", None, b"x = 1\0", "Python"),
        ("a.py", None, b"x = ) # \xe9\ny = t'a'\n", "Python syntax error on line 1"),
        ("a.py", None, b"# coding: nothing\n", "Python syntax error on line 1"),
        ("a.json", b'{"a": 1,}', b"{", "JSON syntax error"),
        ("a.json", None, b"// note\n{", "JSON syntax error"),
        ("a.py", None, b"x = (\ny = f'{a}'\n", "Python"),
        ("a.json", b"{}", b'{"a": 1,}', "JSON syntax error"),
        ("a.json", b"{}", b"{} // note", "JSON"),
        ("a.json", None, b'{"a": "http://x",}', "JSON"),
        ("a.json", b"// note\n{}", b"/* a\nb */\n{", "line 3"),
        ("a.jsonc", None, b"{", "JSON"),
        ("a.toml", b"a = 1", b"a = ", "TOML syntax error"),
    ],
)
def test_a_file_that_parsed_or_is_new_must_parse(path, before, after, said):
    assert said in syntax_error(path, before, after)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", b"print 'old'\n", b"print 'new'\n"),
        ("a.py", None, b"\xef\xbb\xbfx = '\\d'\r\n"),
        ("a.py", None, b"await main()\n"),
        ("a.py", None, b"import a\ntype Pair[T] = tuple[T, T]\nx = 1\n"),
        ("a.py", None, b"def first[T](items: list[T]) -> T: ...\n"),
        ("a.py", None, b'x = f"{d["key"]}"\n'),
        ("a.py", None, b'x = t"{name}"\n'),
        ("a.py", None, b"try:\n    pass\nexcept A, B:\n    pass\n"),
        ("tsconfig.json", b"{}", b'{"a": 1, /* note */}'),
        (".vscode/settings.json", None, b'{"a": "//x,]",}'),
        ("a.json", None, b'// note\n{"a": 1}'),
        ("a.jsonc", None, b"// only a note"),
        ("a.json", b'{"a": 1} // note', b'{"a": 2,} // note'),
        ("a.json", b"{{ template }}", b"{{ other }}"),
        ("a.json", None, b'\xef\xbb\xbf{"a": "\xe9"}'),
        ("a.json", None, b" \n"),
        ("a.toml", None, b"\xef\xbb\xbfa = 1\r\n"),
        ("a.txt", None, b"def (:"),
    ],
)
@pytest.mark.filterwarnings("error::SyntaxWarning", "error::DeprecationWarning")
def test_comments_newer_syntax_and_old_faults_are_let_through(path, before, after):
    assert syntax_error(path, before, after) == ""


def test_nesting_too_deep_for_the_parser_says_nothing_against_a_file():
    assert syntax_error("a.py", None, b"x = " + b"-" * 50_000 + b"1") == ""
    assert syntax_error("a.json", None, b"[" * 50_000 + b"]" * 50_000) == ""
