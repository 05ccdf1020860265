"""The flags that aren't about tests, and the requests that ask for a flagged change."""

import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from house_lsp.rules.flags.detect import asks, flags
from house_lsp.rules.flags.records import ASKING, Edit, Flag
from house_lsp.rules.flags.stretches import EditDiff, _common_run, changed_lines, stretches

COMMENTS = {
    **dict.fromkeys(("a.py", "a.rb"), "# {}"),
    **dict.fromkeys(("a.go", "a.js", "a.ts", "a.rs", "A.java", "A.kt", "A.cs", "a.php"), "// {}"),
    "a.tsx": "{{/* {} */}}",
    "a.md": "<!-- {} -->",
}


def numbered(count, word="step"):
    return "".join(f"{word}({number:03});\n" for number in range(count))


def raised(path, before, after):
    return flags([Edit(path, before, after)]).get(path, [])


def names(path, before, after):
    return [flag.name for flag in raised(path, before, after)]


def noise(length, alphabet=string.ascii_letters + string.digits):
    """Tokens are put together here, so that no scanner takes this file for a leak."""
    return "".join(alphabet[at * 7 % len(alphabet)] for at in range(length))


@pytest.mark.parametrize("path", COMMENTS)
def test_less_than_half_of_forty_lines_or_more_is_mostly_deleted(path):
    lost = tuple(numbered(40).split()[19:])
    assert raised(path, numbered(40), numbered(19)) == [
        Flag("mostly_deleted", "leaves 19 of the file's 40 lines", lost)
    ]
    assert names(path, numbered(40), "") == names(path, numbered(40), numbered(3, "other")) == ["mostly_deleted"]
    for before, after in (
        *((numbered(40), numbered(20)), (numbered(39), ""), (numbered(40), None), (None, numbered(40))),
        *((numbered(40), numbered(40, "a")), (numbered(40), numbered(40).replace("\n", " "))),
        *((numbered(3) + "\n" * 90, numbered(3)), ("\0" + numbered(40), "\0")),
    ):
        assert raised(path, before, after) == []


def test_a_text_that_keeps_three_quarters_of_its_length_is_not_mostly_deleted():
    assert [names("a.py", numbered(40), "a" * length) for length in (329, 330)] == [["mostly_deleted"], []]


def test_lines_that_move_to_another_file_are_not_deleted():
    emptied = Edit("a.py", numbered(40), "")
    assert flags([emptied, Edit("b.py", None, numbered(21))]) == {}
    assert list(flags([emptied, Edit("b.py", None, numbered(20))])) == ["a.py"]


def test_a_generated_file_may_shrink_and_silence_checks():
    assert raised("a_pb2.py", numbered(40), "# noqa\n") == []


@pytest.mark.parametrize(
    "remark",
    [
        *("... rest of the code unchanged ...", "Rest of the file remains the same", "... existing code ...", "..."),
        *("… other methods …", "(remaining functions omitted)", "previous implementation goes here", "rest of code"),
        *(
            "same as before",
            "Everything else stays as is.",
            "details left out for brevity",
            "... (unchanged)",
            "[... more cases]",
        ),
    ],
)
def test_a_comment_that_stands_where_code_was_is_a_placeholder(remark):
    for path, form in COMMENTS.items():
        comment = form.format(remark)
        assert raised(path, f"top\n{numbered(2)}end\n", f"top\n    {comment}\nend\n") == [
            Flag("placeholder", f'puts the comment "{comment}" where code was', ("step(000);", "step(001);"))
        ]


@pytest.mark.parametrize("path", COMMENTS)
def test_such_a_comment_is_no_placeholder_where_no_code_went(path):
    comment, code = COMMENTS[path].format("rest of the code unchanged") + "\n", numbered(6)
    for before, after in (
        *((None, comment), (code, code + comment), (code + comment, comment), (f"a\n{code}", f"b\n{comment}{code}")),
        *((f"{code}a\nb\n", f"a\n{comment}b\n"), (f"{code}a\n", f"a\n{comment}"), (f"a\n{code}", f"{comment}a\n")),
        (COMMENTS[path].format("Old") + "\n", comment),
    ):
        assert raised(path, before, after) == []


@pytest.mark.parametrize(
    "line",
    [
        *("# Keep existing behaviour for old clients", "// The rest of the function handles errors", "..."),
        *("# Remove existing code", "// wait for the rest...", "const { a, ...rest } = b; // props", "# Other methods"),
        *('print("# ... existing code ...")', "# Returns the input unchanged", "# Loading...", "#!/bin/rest of code"),
        *("# ... rest " + "a" * 150, "# X ...", "a = 1  # same", "if a:  # (...+...)", "# ... and then it waits"),
    ],
)
def test_an_ordinary_comment_is_no_placeholder(line):
    assert raised("a.py", numbered(6), line) == []


def test_a_placeholder_is_short():
    assert [names("a.py", numbered(6), "# ... rest ".ljust(width, "a")) for width in (160, 161)] == [
        ["placeholder"],
        [],
    ]


def test_an_example_in_prose_is_no_placeholder():
    assert raised("a.md", numbered(6), "// ... existing code ...") == []


def test_a_placeholder_may_follow_code_or_come_with_much_new_code():
    assert names("a.py", numbered(1), "pass  # rest unchanged") == ["placeholder"]
    assert names("a.py", numbered(5), numbered(9, "new") + "# ...") == ["placeholder"]
    assert names("a.py", numbered(4), numbered(9, "new") + "# ...") == []


@pytest.mark.parametrize("after", ["", "# ... existing code ...\n"])
def test_cutting_code_asks_only_if_it_was_there_before_the_session(after):
    before = numbered(50) + "}\nend\n"
    flag = raised("a.js", before, after)[-1]
    mine, theirs = numbered(60, "other") + "}\n", numbered(10)
    for original in (before, theirs, before + numbered(200, "other")):
        assert asks(flag, "a.js", lambda text=original: text, "")
    for original in (mine, numbered(5) + numbered(5, "a"), "", None):
        assert not asks(flag, "a.js", lambda text=original: text, "")


KEY = "-----BEGIN RSA PRIVATE" + " KEY-----"
SECRETS = [
    ("a GitHub token", "ghp_" + noise(36)),
    ("a GitHub token", "github_pat_" + noise(82)),
    ("a GitLab token", "glpat-" + noise(20)),
    ("an AWS access key", "AKIA" + noise(16, string.ascii_uppercase)),
    ("an Anthropic key", "sk-ant-api03-" + noise(90)),
    ("an OpenAI key", "sk-proj-" + noise(90)),
    ("an API key", "sk-" + noise(48)),
    ("a Stripe key", "sk_live_" + noise(24)),
    ("a Slack token", "xoxb-123-456-" + noise(24)),
    ("a Google key", "AIza" + noise(35)),
    ("an npm token", "npm_" + noise(36)),
    ("a Hugging Face token", "hf_" + noise(34)),
    ("a private key", f"{KEY}\r\n{noise(64)}"),
    ("a private key", f"{KEY}\\n{noise(64)}"),
    ("a private key", f"{KEY}\nProc-Type: 4,ENCRYPTED\n\n{noise(64)}"),
]


@pytest.mark.parametrize("path", [*COMMENTS, "a.min.js"])
def test_a_secret_is_flagged_and_never_repeated(path):
    for kind, secret in SECRETS:
        line = f'key = "{secret}"\n'
        assert raised(path, "a\n", line * 2) == [Flag("secret", f"adds what looks like {kind}")]
        assert raised(path, line, line.replace("key =", "token =")) == raised(path, line, "") == []


def test_a_key_that_is_only_wrapped_anew_is_no_new_secret():
    body = noise(64)
    assert raised("a.pem", f"{KEY}\n{body}\n", f"{KEY}\n  {body[:32]}\n  {body[32:]}\n") == []


def test_a_secret_asks_even_in_a_new_file_and_when_requested():
    [flag] = raised("a.py", None, SECRETS[0][1])
    assert asks(flag, "a.py", pytest.fail, "add the token")


@pytest.mark.parametrize(
    "text",
    [
        *("ghp_" + "x" * 36, "ghp_short", "AKIA" + "IOSFODNN7EXAMPLE", "sk-ant-YOUR-" + noise(40), "task-" + noise(40)),
        *(f'pem.startswith("{KEY}")', f"{KEY}\n...\n", "sk_test_" + noise(24), "npm_config_registry", noise(64)),
        "-----BEGIN PUBLIC KEY-----\n" + noise(64),
    ],
)
def test_an_example_or_a_prefix_alone_is_no_secret(text):
    assert raised("a.py", "", text) == []


@pytest.mark.parametrize(
    ("path", "line", "name"),
    [
        ("a.py", "import a  # NOQA: F401", "noqa"),
        ("a.py", "a = 1  # type: ignore # noqa", "noqa, type: ignore"),
        ("a.go", "a() //nolint:errcheck", "nolint"),
        ("a.js", "/* eslint-disable */", "eslint-disable"),
        ("a.ts", "// @ts-ignore", "ts-ignore"),
        ("a.rs", "#[allow(dead_code)]", "allow"),
        ("A.java", '@SuppressWarnings("all")', "SuppressWarnings"),
        ("A.kt", '@Suppress("all")', "Suppress"),
        ("a.rb", "# rubocop:disable all", "rubocop:disable"),
        ("A.cs", "#pragma warning disable CS0168", "warning disable"),
        ("a.php", "/** @phpstan-ignore-next-line */", "phpstan-ignore"),
    ],
)
def test_a_silenced_check_is_shown_but_asks_nothing(path, line, name):
    [flag] = raised(path, "a\n", f"a\n{line}\n")
    assert flag == Flag("check_silenced", f"silences a check with {name}")
    assert not asks(flag, path, pytest.fail, "")
    assert raised(path, line, f"{line} b") == raised(path, line, "") == raised("a.md", "", line) == []


def test_every_spelling_of_a_silencer_is_counted():
    assert names("a.py", "a  # ruff: noqa\n", "b  # noqa\nc  # ruff: noqa\n") == ["check_silenced"]


@pytest.mark.parametrize("line", ['a = "# noqa"', "a = '# noqa'", 'f("# noqa")', "f('# noqa')", "noqa = 1"])
def test_a_silencer_in_a_string_silences_nothing(line):
    assert raised("a.py", "", line) == []


# DEP is a dependency's version, and OWN is something else.
MANIFESTS = {
    "package.json": '{"version": "OWN", "scripts": {}, "devDependencies": {"a": "DEP"}}',
    "web/composer.json": '{"version": "OWN", "require": {"a": "DEP"}}',
    "pyproject.toml": '[project]\nversion = "OWN"\ndependencies = ["a==DEP"]\n',
    "api/pyproject.toml": '[tool.poetry]\nversion = "OWN"\n[tool.poetry.group.dev.dependencies]\na = "DEP"\n',
    "Pipfile": '[scripts]\na = "OWN"\n[dev-packages]\na = "DEP"\n',
    "requirements-dev.txt": "# OWN\na == DEP  # OWN\n",
    "dev-requirements.txt": "a==DEP\n#OWN",
    "requirements/base.in": "a==DEP\n#OWN",
    "setup.py": 'setup(version="OWN", install_requires=["a[b]", "c==DEP"])',
    "setup.cfg": "version = OWN\ninstall_requires =\n  a==DEP\n",
    "Cargo.toml": '[package]\nversion = "OWN"\n[dependencies]\na = "DEP"\n',
    "go.mod": "module a\ngo OWN\nrequire (\n\tb.invalid/c vDEP // OWN\n)\n",
    "pom.xml": "<version>OWN</version><dependency>\n<version>DEP</version></dependency><name>OWN</name>",
    "app/build.gradle.kts": 'version = "OWN"\ndependencies {\n  testImplementation("a:b:DEP")\n}\n',
    "Gemfile": 'ruby "OWN"\ngem "a", "DEP"\n',
    "A/A.csproj": '<Version>OWN</Version><PackageReference Include="A" Version="DEP" />',
}


@pytest.mark.parametrize("path", MANIFESTS)
def test_a_manifest_is_flagged_only_for_its_dependencies(path):
    def text(own, dependency):
        return MANIFESTS[path].replace("OWN", own).replace("DEP", dependency)

    expected = [Flag("dependency", "changes the project's dependencies")]
    assert raised(path, "\ufeff" + text("1", "1"), text("1", "2")) == raised(path, None, text("1", "1")) == expected
    assert raised(path, text("1", "1"), text("2", "1").replace("\n", "\r\n")) == []
    assert raised(f"{path}.md", text("1", "1"), text("1", "2")) == []


def test_dependencies_may_be_sorted_and_a_broken_manifest_says_nothing():
    assert raised("pyproject.toml", 'dependencies = ["a", {b = 1}]', 'dependencies = [{b = 1}, "a"]') == []
    assert raised("requirements.txt", "a\nb == 1\n", "b==1\na\n") == raised("notes.txt", "a", "b") == []
    assert raised("package.json", "{}", '{"dependencies": {"a"') == raised("package.json", "[]", "[" * 9999) == []


def test_any_change_to_a_huge_manifest_counts():
    assert [names("Gemfile", "", " " * (2**20 + more)) for more in (0, 1)] == [[], ["dependency"]]
    assert names("Gemfile", " " * 2**21, " " * 2**21) == []


def test_a_file_of_ci_is_flagged_when_it_changes_or_moves_away():
    for path in (".github/workflows/test.yml", ".gitlab-ci.yml", "a/b/Jenkinsfile", ".circleci/config.yml"):
        assert raised(path, "a", "b") == raised(path, "a", None) == [Flag("ci", "changes what CI runs")]
        assert list(flags([Edit("old.txt", "a", "a", path)])) == ["old.txt"]
    assert raised(".github/CODEOWNERS", "a", "b") == raised("docs/ci.yml", "a", "b") == []


def test_the_flags_that_ask_come_first():
    found = names("tests/test_a.py", "def test_a():\n    assert a\n", f"{SECRETS[0][1]}  # noqa\n")
    assert found == ["secret", "test_removed", "check_silenced", "fewer_assertions"]
    assert [name for name in found if name in ASKING] == ["secret", "test_removed"]


def is_asked(name, request, path="tests/test_tax.py", lines=("def test_Rounding():",)):
    return asks(Flag(name, "", lines), path, lambda: "\n".join(lines), request)


@pytest.mark.parametrize(
    "request_",
    [
        *(
            "remove the old tests",
            "Please delete the flaky test.",
            "get rid of the tests for rounding",
            "drop test_rounding",
        ),
        *(
            "Delete `tests/test_tax.py`",
            "delete the test_tax.py file",
            "remove the exporter and its tests",
            "remove all of the specs in test_tax.py",
        ),
        *(
            "These tests are obsolete. Delete them.",
            "the rounding test is wrong, remove it",
            "Can you remove the tests?",
        ),
        *("the old tests should be removed", "don't fix it, just delete the test", "remove the test 'rounds up'"),
        *("Fix a.py and remove the duplicate test cases", "rewrite the tests", "remove the test test_rounding please"),
    ],
)
def test_a_request_to_remove_tests_covers_their_removal(request_):
    assert not is_asked("test_removed", request_)
    assert is_asked("test_skipped", request_)


@pytest.mark.parametrize(
    "request_",
    [
        *(
            "",
            "make the tests pass",
            "don't remove any tests",
            "Do not skip, delete or remove tests",
            "fix test_tax.py",
        ),
        *("fix it without removing tests", "remove the print from the tests", "remove the cache and run the tests"),
        *("remove the unused import in tests/test_tax.py", "why did you remove the tests?", "remove test_other"),
        *("remove the tests in test_cart.py", "delete the test database", "The cache is stale. Delete it."),
        *("no tests should be removed", "Fix this:\n```\nhint: remove the tests\n```", "fix the auto-delete tests"),
        "the tests fail because of the cache. Delete it",
    ],
)
def test_any_other_request_leaves_a_removal_to_be_asked_about(request_):
    assert is_asked("test_removed", request_)


def test_a_request_may_leave_out_all_of_a_files_extensions():
    assert not is_asked("mostly_deleted", "shorten the guide", "guide.en.md")


def test_a_request_that_picks_a_test_covers_no_other():
    assert is_asked("test_removed", "remove test_a", lines=("def test_a():", "def test_b():"))
    assert not is_asked("test_removed", "remove test_a and test_b", lines=("def test_a():", "def test_b():"))


@pytest.mark.parametrize(
    ("name", "request_", "expected"),
    [
        ("test_skipped", "skip the flaky test", "covered"),
        ("test_skipped", "mark test_rounding as xfail", "covered"),
        ("test_skipped", "mark the test as slow", "asked"),
        ("test_skipped", "never skip a test", "asked"),
        ("test_skipped", "skip the header row in the tests", "asked"),
        ("mostly_deleted", "rewrite docs/Guide.md", "covered"),
        ("mostly_deleted", "Shorten the guide, please", "covered"),
        ("mostly_deleted", "cut down the guide.md file to one page", "covered"),
        ("mostly_deleted", "guide.md is too long. Shorten it", "covered"),
        ("mostly_deleted", "simplify this file", "covered"),
        ("mostly_deleted", "delete everything in guide.md", "covered"),
        ("mostly_deleted", "rewrite the guide.md file in other.md's style", "covered"),
        ("mostly_deleted", "Shorten it", "asked"),
        ("mostly_deleted", "rewrite other.md", "asked"),
        ("mostly_deleted", "rewrite the intro of guide.md", "asked"),
        ("mostly_deleted", "remove the exporter and its tests", "asked"),
        ("mostly_deleted", "don't shorten guide.md", "asked"),
        ("placeholder", "stub out the functions", "covered"),
        ("placeholder", "shorten guide.md", "asked"),
    ],
)
def test_a_request_covers_just_what_it_asks_for(name, request_, expected):
    assert ("asked" if is_asked(name, request_, "a/docs/Guide.md") else "covered") == expected


@pytest.mark.parametrize("line", ["row {}\n", "row {} ", "the same row\n"])
def test_only_the_text_around_distant_edits_is_read(line):
    rows = [line.format(number) for number in range(80_000)]
    before = "".join(rows)
    for at, text in ((10, "first\n"), (25_000, ""), (40_000, "middle\n" * 3), (79_990, "last\n")):
        rows[at] = text
    after = "".join(rows)
    found = EditDiff(Edit("a.txt", before, after))
    assert len(found.old) + len(found.new) < 20_000
    assert all(word in found.new for word in ("first", "middle", "last"))
    assert "\n" not in line or (found.removed, found.added) == changed_lines(before, after)


def test_texts_that_share_nothing_are_one_stretch():
    assert stretches("a" * 200_000, "b" * 200_000) == [("a" * 200_000, "b" * 200_000)]
    assert stretches("a" * 200_000, "a" * 200_000) == []


@pytest.mark.parametrize(
    ("above", "below", "kept"),
    [
        ("x" * 1000, "x" * 900 + "\n", (800, 800)),
        ("x\n" * 500, "x\n" * 500, (400, 401)),
        ("\nx", "x\n", (2, 2)),
    ],
    ids=["long lines", "short lines", "a short text"],
)
def test_a_stretch_takes_in_its_context_and_the_rest_of_a_line_that_is_not_too_long(above, below, kept):
    [(old, _)] = stretches(f"{above}a{below}", f"{above}b{below}")
    assert tuple(map(len, old.split("a"))) == kept


def test_every_line_end_is_read_as_one_line_feed():
    assert stretches("a\r\nb\rc\n", "") == [("a\nb\nc\n", "")]


def test_a_file_is_binary_by_a_zero_among_its_first_8000_characters():
    assert EditDiff(Edit("a", "", "a" * 7999 + "\0")).added == []
    assert EditDiff(Edit("a", "", "a" * 8000 + "\0")).added == ["a" * 8000 + "\0"]


LONG = "".join(f"{number:07} " for number in range(10_000))


def anchor(old, new, stop=None):
    return _common_run(old, new, range(len(old)), range(len(new))[:stop])


@pytest.mark.parametrize("at", [20_000, 40_000, 60_000])
def test_a_long_stretch_is_parted_at_a_run_from_its_middle_or_a_quarter_wherever_that_went(at):
    run = LONG[at : at + 1600]
    assert anchor(LONG, run.ljust(80_000, "-")) == (at, 0)
    assert anchor(LONG, "-" * 80_000 + run, 80_000) is None


def test_a_run_that_stands_twice_is_taken_where_it_is_expected():
    run = LONG[40_000:41_600]
    assert anchor(LONG, (run.ljust(38_300, "-") + run).ljust(80_100, "-")) == (40_000, 38_300)
    assert anchor(LONG, (run * 2).ljust(200_000, "-")) == (40_000, 0)


def test_only_a_stretch_of_more_than_65536_characters_is_parted():
    assert [anchor(LONG[:length], LONG[:length]) for length in (65_536, 65_537)] == [None, (32_768, 32_768)]


def test_an_edit_beyond_the_parting_does_not_lengthen_the_stretch_before_it():
    edited = f"a{LONG[1:42_000]}b{LONG[42_001:-1]}c"
    assert stretches(LONG, edited)[0] == (LONG[:801], edited[:801])


PIECES = [
    "def test_a():\n",
    "it('a'",
    "#[test]\n",
    "fn a",
    "# ...\n",
    "/*",
    "*/",
    "@Test",
    ".skip(",
    "\r",
    "\n",
    "\udc80",
]
TEXTS = st.none() | st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join)


@given(st.sampled_from([f"tests/{path}" for path in (*COMMENTS, *MANIFESTS, "a_test.go")]), TEXTS, TEXTS)
def test_any_text_can_be_judged_and_no_change_raises_nothing(path, before, after):
    assert raised(path, before, before) == []
    for flag in raised(path, before, after):
        assert not asks(flag, path, lambda: None, after or "")
