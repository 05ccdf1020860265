"""How each language declares, skips and asserts in its tests. Patterns are multi-line, and none reads text twice."""

from house_lsp.rules.paths.companions import is_test
from house_lsp.tuples import NamedTuple


class Language(NamedTuple):
    """The patterns that find one language's tests, skips, assertions and comments.

    The groups of `declares` and `skips` say what was found.
    `test` or `title` is a test's name. `marked` is one only after a `mark`, and no name is one after an `unless`.
    A skip applies to the test on its line or `below` it, to the one `above` it, or to all `others` in the file.
    """

    declares: str
    skips: str
    asserts: str
    comments: str
    # Whether a test may stand in a file that isn't named as a test.
    anywhere: bool = False


_LINE = r"^[ \t]*+"
_TITLE = r"""(?:"[^"\n]{0,300}+"|'[^'\n]{0,300}+'|`[^`\n]{0,300}+`)"""
_HASHES = rf"{_LINE}#.*"
# Documentation comments stay, since PHP marks tests in them.
_SLASHES = rf"{_LINE}(?://.*|/\*(?!\*)(?s:.*?)(?:\*/|\Z))"
_IT = rf"{_LINE}(?:[xf]?it|x?test|specify|Deno\.test)(?:\.(?:only|skip|todo|concurrent|serial|failing|fails|fixme))*+"

_PYTHON = Language(
    declares=rf"{_LINE}(?:(?P<unless>@[\w.]*fixture)|(?:async )?def (?:(?P<test>test\w*+)|(?P<marked>\w++)))",
    skips=rf"{_LINE}(?:(?P<below>@(?:\w++\.)*+(?:skip(?:if|If|Unless)?|xfail|expectedFailure)\b)"
    r"|(?P<above>(?:pytest\.(?:skip|xfail)|self\.skipTest|raise (?:unittest\.)?SkipTest)\b)"
    r"|(?P<others>pytestmark\b.{0,200}\.(?:skip|xfail)))",
    asserts=rf"{_LINE}assert\b|\.assert\w*+\(|{_LINE}assert_\w++\(|\bpytest\.(?:raises|warns)\(",
    comments=_HASHES,
)
_GO = Language(
    declares=rf"^func (?:\([^)\n]{{0,80}}+\) )?(?P<test>(?:Test(?!Main\b)|Fuzz)(?![a-z])\w*+)"
    rf"|{_LINE}[XFP]?It\((?P<title>{_TITLE})",
    skips=r"(?P<above>\b(?:[tbf]|tb|T\(\))\.Skip(?:f|Now)?\()"
    rf"|{_LINE}(?:(?P<below>[XP](?:It|Describe)\()|(?P<others>F(?:It|Describe)\())",
    asserts=r"\b(?:t\.(?:Error|Fatal|Fail)\w*+|(?:assert|require)\.\w++|Expect)\(",
    comments=_SLASHES,
)
_SCRIPT = Language(
    declares=rf"{_IT}(?:\(\s*+(?P<test>{_TITLE})|(?P<mark>\.(?:each|for|skipIf|runIf)\b))|[)`]\(\s*+(?P<marked>{_TITLE})",
    skips=rf"{_LINE}(?:(?P<others>(?:it|test|describe|context|suite)(?:\.\w++)?\.only\b|f(?:it|describe)\()"
    r"""|(?P<above>(?:this|t|ctx)\.skip\(|test\.(?:skip|fixme|fail)\((?!\s*+["'`]))"""
    r"|(?P<below>(?:it|test|describe|context|suite)(?:\.\w++)?\.(?:skip|skipIf|todo|fixme|failing|fails)\b"
    r"|x(?:it|test|describe|context)\b[.(]|(?:it|test)\(.{0,300}\{ ?skip: (?!false)))",
    asserts=r"\b(?:expect(?:\.soft)?|assert\w*+(?:\.\w++)?|t\.(?:is|true|false|deepEqual|equal|ok|throws))\(|\.should\b",
    comments=_SLASHES,
)
_RUST = Language(
    declares=rf"{_LINE}(?P<mark>#\[(?:\w++::)*+(?:test|rstest|test_case)\b)|\bfn (?P<marked>\w++)",
    skips=r"(?P<below>#\[(?:ignore\b|cfg_attr\(.{0,200}, ?ignore\b))",
    asserts=r"\bassert\w*+!",
    comments=_SLASHES,
    anywhere=True,
)
_JVM = Language(
    declares=r"(?P<mark>@(?:\w++\.)*+(?:Parameterized|Repeated)?Test\b)"
    rf"|\bpublic void (?P<test>test[A-Z_]\w*+)(?=\(\))|\b(?:void|fun) (?P<marked>\w++|{_TITLE})"
    rf"|{_LINE}x?(?:it|test|should)\((?P<title>{_TITLE})(?=\) ?\{{)",
    skips=r"(?P<below>@(?:\w++\.)*+(?:Disabled\w*+|Ignore)\b|@Test ?\(.{0,200}enabled ?= ?false"
    rf"|{_LINE}x(?:it|test|should|describe)\()|(?P<above>\bassume(?:True\(false|False\(true)\b)",
    asserts=r"\b(?:assert\w*+|verify|fail) ?[({<]|\bshould(?:Be|Not|Throw|Contain|Have)",
    comments=_SLASHES,
    anywhere=True,
)
_RUBY = Language(
    declares=rf"{_LINE}(?:def (?P<test>test_\w++)|[xf]?(?:it|test|specify|scenario)[ (]++(?P<title>{_TITLE}|\{{.*))",
    skips=rf"{_LINE}(?:(?P<others>f(?:it|describe|context) "
    r"|(?:it|describe|context)\b.{0,300}, (?::focus\b|focus: true))"
    r"|(?P<below>x(?:it|specify|scenario|describe|context)\b"
    r"|(?:it|describe|context)\b.{0,300}, (?::skip\b|skip: (?!false)))"
    r"""|(?P<above>(?:skip|pending)(?:[ \t]*+$|\(| ["']| if | unless )))""",
    asserts=rf"{_LINE}(?:assert|refute)\w*+|\b(?:expect ?[({{]|is_expected\b)|\.(?:should|must_\w++)\b",
    comments=rf"{_HASHES}|^=begin(?s:.*?)(?:^=end|\Z)",
)
_CSHARP = Language(
    declares=rf"{_LINE}(?P<mark>\[(?:\w{{0,40}}(?:Fact|Theory)|Test|TestCase|TestCaseSource|(?:Data)?TestMethod)\b)"
    r"|\b(?:void|Task|public \w++) (?P<marked>\w++)(?= ?\()",
    skips=r"(?P<below>\[(?:Fact|Theory)\(.{0,200}\bSkip ?=|(?:\[|, ?)(?:Ignore|Explicit)[\](])"
    r"|(?P<above>\bAssert\.(?:Ignore|Inconclusive|Skip)\()",
    asserts=r"Assert\.(?!Ignore|Inconclusive|Skip)\w|\.Should\w*+\(|\.Verify\(",
    comments=_SLASHES,
    anywhere=True,
)
_PHP = Language(
    declares=r"(?P<mark>@test\b|#\[(?:\\?\w++\\)*+Test\])|\bfunction (?:(?P<test>test\w*+)|(?P<marked>\w++))"
    rf"|{_LINE}(?:it|test)\(\s*+(?P<title>{_TITLE})",
    skips=r"(?P<above>\bmarkTest(?:Skipped|Incomplete)\(|^\}\)->(?:skip|todo)\()|(?P<others>^\}\)->only\()",
    asserts=r"\b(?:assert\w*+|expect(?:Exception\w*+)?)\(",
    comments=rf"{_SLASHES}|{_LINE}#(?!\[).*",
)

_LANGUAGES = {
    **dict.fromkeys(("js", "jsx", "ts", "tsx", "mjs", "cjs", "mts", "cts"), _SCRIPT),
    "py": _PYTHON,
    "go": _GO,
    "rs": _RUST,
    "java": _JVM,
    "kt": _JVM,
    "rb": _RUBY,
    "cs": _CSHARP,
    "php": _PHP,
}
# In lower case: one of these is in each line that declares a test, in each assertion, and in each skip.
TEST_HINTS = (
    *("test", "it(", "it.", "it ", "specify", "scenario", "should(", "fact", "theory", "fuzz"),
    *("fn ", "fun ", "function ", "void ", "task ", "public "),
)
ASSERTION_HINTS = ("assert", "expect", "should", "require.", "t.", "verify", "fail", "refute", "must_")
SKIP_HINTS = (
    *("skip", "xfail", "expectedfailure", "only", "todo", "fixme", ".fail", "ignore", "disabled", "enabled", "assume"),
    *("pending", "focus", "explicit", "inconclusive", "incomplete", "xit", "fit", "pit(", "xtest", "xshould"),
    *("xdescribe", "fdescribe", "pdescribe", "xcontext", "fcontext", "xspecify", "xscenario"),
)


def language_of(path: str) -> Language | None:
    """The language of a file's tests, or None if no test in such a file would be run."""
    language = _LANGUAGES.get(path.rpartition(".")[2])
    if language is _GO:
        return language if path.endswith("_test.go") else None
    return language if language and (language.anywhere or is_test(path)) else None
