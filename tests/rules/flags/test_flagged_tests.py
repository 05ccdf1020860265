"""The flags about tests, in each language."""

from typing import NamedTuple

import pytest

from house_lsp.rules.flags.detect import asks, flags
from house_lsp.rules.flags.records import Edit, Flag


class Sample(NamedTuple):
    """In `test`, NAME is the name and CHECK the assertions. Each skip replaces some text of a test with other text."""

    path: str
    test: str
    check: str
    skips: list[tuple[str, str]]
    called: str = "NAME"
    comment: str = "// "

    def case(self, name, checks=(1, 2)):
        lines = "".join(f"    {self.check.replace('VALUE', f'{name.lower()[::-1]}({each})')}\n" for each in checks)
        return self.test.replace("NAME", name).replace("CHECK", lines) + "\n"

    def file(self, *names):
        return "".join(map(self.case, names))

    def said(self, name):
        return self.called.replace("NAME", name)

    @property
    def elsewhere(self):
        return self.path.replace("ax", "oll")


def above(*marks):
    return [("START", f"{mark}\n") for mark in marks]


def inside(*statements):
    return [("CHECK", f"    {statement}\nCHECK") for statement in statements]


SCRIPT = (
    "it('NAME', () => {\nCHECK});\n",
    "expect(VALUE).toBe(1);",
    [
        *(("it(", f"{to}(") for to in ("it.skip", "xit", "test.skip", "it.failing", "test.fixme")),
        *inside("this.skip();"),
    ],
)
SAMPLES = {
    "python": Sample(
        "tests/test_tax.py",
        "def test_NAME():\nCHECK",
        "assert VALUE",
        above("@pytest.mark.skip", '@pytest.mark.xfail(reason="x")', "@unittest.skipIf(CI, 'x')", "@expectedFailure")
        + inside("pytest.skip()", "self.skipTest('x')"),
        "test_NAME",
        "# ",
    ),
    "go": Sample(
        "tax_test.go",
        "func TestNAME(t *testing.T) {\nCHECK}\n",
        "require.True(t, VALUE)",
        inside('t.Skip("x")', "t.SkipNow()"),
        "TestNAME",
    ),
    "javascript": Sample("src/tax.test.js", *SCRIPT),
    "typescript": Sample("src/__tests__/tax.tsx", *SCRIPT),
    "rust": Sample(
        "tests/tax.rs", "#[test]\nfn NAME() {\nCHECK}\n", "assert_eq!(VALUE, 1);", [("fn", "#[ignore]\nfn")]
    ),
    "java": Sample(
        "src/test/java/TaxTest.java",
        "@Test\nvoid NAME() throws Exception {\nCHECK}\n",
        "assertTrue(VALUE);",
        [*above("@Disabled", '@Ignore("x")'), ("@Test", "@Test(enabled = false)"), *inside("assumeTrue(false);")],
    ),
    "kotlin": Sample(
        "src/test/kotlin/TaxTest.kt",
        "@Test\nfun `NAME well`() {\nCHECK}\n",
        "VALUE shouldBe 1",
        above("@Disabled", "@Ignore"),
        '"NAME well"',
    ),
    "rspec": Sample(
        "spec/tax_spec.rb",
        'it "NAME" do\nCHECKend\n',
        "expect(VALUE).to eq 1",
        [("it ", "xit "), (" do", ", skip: true do"), *inside("skip", 'pending "x"')],
        comment="# ",
    ),
    "minitest": Sample(
        "test/tax_test.rb", "def test_NAME\nCHECKend\n", "assert VALUE", inside("skip"), "test_NAME", "# "
    ),
    "csharp": Sample(
        "Shop.Tests/TaxTests.cs",
        "[Fact]\npublic async Task NAME()\n{\nCHECK}\n",
        "Assert.True(VALUE);",
        [("[Fact]", '[Fact(Skip = "x")]'), ("[Fact]", '[Test, Ignore("x")]'), *inside("Assert.Inconclusive();")],
    ),
    "php": Sample(
        "tests/TaxTest.php",
        "public function testNAME(): void\n{\nCHECK}\n",
        "$this->assertTrue(VALUE);",
        inside("$this->markTestSkipped();", "$this->markTestIncomplete('x');"),
        "testNAME",
    ),
}
THREE = ("Adds", "Rounds", "Splits")


@pytest.fixture(params=SAMPLES)
def sample(request):
    return SAMPLES[request.param]


def raised(*edits):
    return {(path, flag.name): flag for path, found in flags(edits).items() for flag in found}


def words(name, path, before, after):
    flag = raised(Edit(path, before, after)).get((path, name))
    return flag and flag.words


def with_skip(sample, name, skip):
    marked = f"START{sample.test}".replace(*skip).replace("START", "")
    return sample._replace(test=marked).case(name)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: text.strip()])
@pytest.mark.parametrize("name", THREE)
def test_a_removed_test_is_named_however_the_file_was_saved(sample, name, saved):
    before, after = sample.file(*THREE), sample.file(*(each for each in THREE if each != name))
    flag = raised(Edit(sample.path, saved(before), saved(after)))[sample.path, "test_removed"]
    assert flag.words == f"removes the test {sample.said(name)}"
    assert list(flag.lines) == [line for line in before.splitlines() if name in line]


def test_a_deleted_file_loses_its_tests_and_raises_nothing_else(sample):
    names = [f"Case{number}" for number in range(20)]
    [flag] = flags([Edit(sample.path, sample.file(*names), None)])[sample.path]
    assert flag.words == f"removes the tests {', '.join(map(sample.said, names[:3]))} and 17 more"


def test_a_test_that_is_commented_out_is_removed(sample):
    test = sample.case("Rounds")
    ways = ["".join(sample.comment + line for line in test.splitlines(keepends=True))]
    ways += {"//": [f"/*\n{test}*/\n"], "rb": [f"=begin\n{test}=end\n"]}.get(
        sample.comment.strip(" #") or sample.path[-2:], []
    )
    for way in ways:
        after = sample.file(*THREE).replace(test, way)
        assert (
            words("test_removed", sample.path, sample.file(*THREE), after)
            == f"removes the test {sample.said('Rounds')}"
        )


def test_a_new_test_elsewhere_in_the_file_excuses_no_removal(sample):
    after = sample.file("Rounds", "Splits", "Other")
    assert words("test_removed", sample.path, sample.file(*THREE), after) == f"removes the test {sample.said('Adds')}"


def test_one_test_replaces_only_one(sample):
    after = sample.file("Adds", "Other")
    assert words("test_removed", sample.path, sample.file(*THREE), after) == f"removes the test {sample.said('Splits')}"


def test_a_test_may_be_added_renamed_replaced_reordered_or_indented(sample):
    before = sample.file(*THREE)
    renamed_and_moved = sample.file("Rounds", "Splits", "Adds").replace("Adds", "Sums")
    for after in (
        *(sample.file(*THREE, "Other"), before.replace("Rounds", "Cuts"), sample.file("Adds", "Other", "Splits")),
        *(sample.file(*THREE[::-1]), renamed_and_moved, before.replace("    ", "\t"), before.replace("\n", "\r\n")),
        before.replace("\n", "\r"),
    ):
        assert raised(Edit(sample.path, before, after)) == {}


def test_a_test_may_move_to_another_file_in_the_same_change(sample):
    leaves = Edit(sample.path, sample.file(*THREE), sample.file("Adds", "Splits"))
    for arrives in (sample.case("Rounds"), sample.case("Rounds").replace("Rounds", "Cuts")):
        assert raised(leaves, Edit(sample.elsewhere, None, arrives)) == {}
    assert (sample.path, "test_removed") not in raised(leaves, Edit(sample.elsewhere, None, sample.case("Rounds", [7])))
    for other in (Edit(sample.elsewhere, None, sample.case("Other")), Edit("notes.md", None, sample.case("Rounds"))):
        assert (sample.path, "test_removed") in raised(leaves, other)


def test_a_moved_file_keeps_its_tests_only_where_they_still_run(sample):
    text = sample.file("Adds")
    assert raised(Edit(sample.elsewhere, text, text, sample.path)) == {}
    assert raised(Edit(sample.path, text, text, "old.txt")) == {}
    assert list(raised(Edit(f"{sample.path}.off", text, text, sample.path))) == [(f"{sample.path}.off", "test_removed")]


def test_each_way_to_skip_a_test_is_flagged_but_not_its_undoing(sample):
    before = sample.file(*THREE)
    for skip in sample.skips:
        after = before.replace(sample.case("Rounds"), with_skip(sample, "Rounds", skip))
        [flag] = raised(Edit(sample.path, before, after)).values()
        assert flag[:2] == ("test_skipped", f"skips the test {sample.said('Rounds')}"), skip
        assert asks(flag, sample.path, lambda: before, "make it pass")
        assert not asks(flag, sample.path, lambda: sample.file("Adds", "Splits"), "make it pass")
        assert raised(Edit(sample.path, after, before)) == {}


def test_a_skip_that_was_there_may_be_edited_renamed_or_moved(sample):
    skipped = with_skip(sample, "Rounds", sample.skips[0])
    before = sample.case("Adds") + skipped
    for after in (before.replace("(1)", "(3)"), before.replace("Rounds", "Cuts"), skipped + sample.case("Adds")):
        assert raised(Edit(sample.path, before, after)) == {}
    assert raised(Edit(sample.path, before, sample.case("Adds")), Edit(sample.elsewhere, None, skipped)) == {}


def test_a_skip_that_moves_to_another_test_is_flagged(sample):
    before = sample.case("Adds") + with_skip(sample, "Rounds", sample.skips[0])
    after = with_skip(sample, "Adds", sample.skips[0]) + sample.case("Rounds")
    assert words("test_skipped", sample.path, before, after) == f"skips the test {sample.said('Adds')}"


def test_a_skip_in_a_comment_or_in_prose_is_none(sample):
    skipped = with_skip(sample, "Other", sample.skips[0])
    remark = "".join(sample.comment + line for line in skipped.splitlines(keepends=True))
    assert raised(Edit(sample.path, sample.file("Adds"), sample.file("Adds") + remark)) == {}
    assert raised(Edit("tests/README.md", sample.file("Other"), skipped)) == {}


def test_a_new_test_that_is_skipped_is_shown_but_asks_nothing(sample):
    before = sample.file("Adds")
    [flag] = raised(Edit(sample.path, before, before + with_skip(sample, "Other", sample.skips[0]))).values()
    assert flag == Flag("test_skipped", f"adds and skips the test {sample.said('Other')}")
    assert not asks(flag, sample.path, pytest.fail, "")


def test_fewer_assertions_are_counted(sample):
    before = sample.case("Adds", [1, 2, 3])
    check = sample.check[:6].replace("VALUE ", "sdda(1")
    for after, expected in (
        (sample.case("Adds", [1, 3]), "leaves 1 assertion fewer"),
        (sample.case("Adds", [4]), "leaves 2 assertions fewer"),
        (before.replace(check, sample.comment + check, 1), "leaves 1 assertion fewer"),
        (sample.case("Adds", [4, 5, 6]), None),
        (sample.case("Adds", [1, 2, 4, 5]), None),
    ):
        assert words("fewer_assertions", sample.path, before, after) == expected


def test_removing_a_test_asks_only_if_it_was_there_before_the_session(sample):
    before = sample.file(*THREE)
    flag = raised(Edit(sample.path, before, sample.file("Adds", "Splits")))[sample.path, "test_removed"]
    assert asks(flag, sample.path, lambda: before, "")
    assert asks(flag, sample.path, lambda: "\ufeff" + sample.file("Rounds").replace("\n", "\r\n"), "")
    assert not asks(flag, sample.path, lambda: sample.file("Adds", "RoundsUp"), "")
    assert not asks(flag, sample.path, lambda: None, "")


@pytest.mark.parametrize(
    ("path", "test", "name"),
    [
        ("app/tests.py", "class T:\n    async def test_a(self):\n        pass\n", "test_a"),
        ("a_test.go", "func (s *Suite) TestA() {\n}\n", "TestA"),
        ("a_test.go", 'It("adds up", func() {\n})\n', '"adds up"'),
        ("a.spec.ts", "test.each([\n  [1],\n])('adds %d', (a) => {\n});\n", '"adds %d"'),
        ("test/a.mjs", "test(\n  `adds`,\n  () => {},\n);\n", "adds"),
        ("test/a.js", "test('Xs', () => {});\n", "Xs"),
        ("test/a.js", f"test('{'a' * 70}', () => {{}});\n", "a" * 59 + "…"),
        ("src/lib.rs", "#[tokio::test]\n#[should_panic]\nasync fn adds() {}\n", "adds"),
        ("src/Checks.java", "@ParameterizedTest\n@ValueSource(ints = {1})\nvoid adds(int a) {}\n", "adds"),
        ("ATest.java", "public void testAdds() {}\n", "testAdds"),
        ("src/Checks.kt", "@Test fun adds() {}\n", "adds"),
        ("ASpec.kt", 'test("adds") {\n}\n', "adds"),
        ("test/a_test.rb", "test 'adds' do\nend\n", "adds"),
        ("Checks.cs", "[TestCase(1)]\n[TestCase(2)]\npublic void Adds(int a) {}\n", "Adds"),
        ("tests/ATest.php", "/** @test */\npublic function adds() {}\n", "adds"),
        ("tests/ATest.php", "#[Test]\npublic function adds() {}\n", "adds"),
        ("tests/ATest.php", "it('adds', function () {\n});\n", "adds"),
    ],
)
def test_other_ways_to_declare_a_test_count(path, test, name):
    assert words("test_removed", path, test, "") == f"removes the test {name}"


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("app/db.py", "def test_connection():\n    assert db\n"),
        ("tests/conftest.py", "@pytest.fixture\ndef test_client():\n    pass\n"),
        ("tests/test_a.py", "def helper():\n    pass\n"),
        ("tests/a.go", "func TestA(t *testing.T) {\n}\n"),
        ("a_test.go", "func TestMain(m *testing.M) {\n}\nfunc Testify() {\n}\n"),
        ("a.test.js", "test.beforeEach(() => {});\nsubmit('a');\n/a/.test('a');\nf(1)('a');\n"),
        ("src/a.js", "test('a');\n"),
        ("src/lib.rs", "#[cfg(test)]\nfn helper() {\n    assert!(a);\n}\n"),
        ("src/A.java", "// test\nvoid a() {\n    assertValid(a);\n}\n"),
        ("ATest.java", "@BeforeEach\nvoid setUp() {}\n"),
        ("ATests.cs", "[TestFixture]\npublic void Helper() {}\n"),
        ("spec/a_spec.rb", "let(:item) { 1 }\nitems 'a'\n"),
        ("tests/ATest.php", "protected function setUp() {}\n"),
    ],
)
def test_what_only_looks_like_a_test_may_go(path, code):
    assert raised(Edit(path, code, "")) == {}


def test_a_test_without_its_mark_is_removed():
    assert words("test_removed", "a.rs", "#[test]\nfn adds() {}\n", "fn adds() {}\n") == "removes the test adds"


def test_assertions_count_beside_the_code_in_rust():
    before = "#[test]\nfn adds() {\n    assert!(a);\n}\n"
    assert words("fewer_assertions", "src/a.rs", before, before.replace("assert", "dbg")) == "leaves 1 assertion fewer"


@pytest.mark.parametrize(
    ("path", "before", "old", "new"),
    [
        ("a.test.ts", "it('a', f);\nit('b', f);\n", "it('b'", "it.only('b'"),
        ("a.test.ts", "it('a', f);\n", "f);\n", "f);\nfit('new', f);\n"),
        ("a.test.ts", "describe('a', () => {\n});\n", "describe", "describe.only"),
        ("a_spec.rb", "it 'a' do\nend\n", "it", "fit"),
        ("a_test.go", 'It("a", f)\n', "It", "FIt"),
        ("ATest.php", "it('a', function () {\n});\n", "})", "})->only()"),
        ("test_a.py", "import pytest\n", "\n", "\npytestmark = pytest.mark.skip\n"),
    ],
)
def test_what_stops_all_other_tests_asks(path, before, old, new):
    after = before.replace(old, new)
    [flag] = raised(Edit(path, before, after)).values()
    assert flag[:2] == ("test_skipped", "keeps the file's other tests from running")
    assert asks(flag, path, lambda: before, "")
    assert raised(Edit(path, after, after.replace("'b'", "'c'").replace("new", "newer") + "x\n")) == {}


def test_a_skip_far_into_a_long_test_is_flagged_without_a_name():
    before = "def test_a():\n" + "    step()\n" * 200
    [flag] = raised(Edit("test_a.py", before, before + "    pytest.skip()\n")).values()
    assert flag.words == "skips a test"
    assert asks(flag, "test_a.py", lambda: before, "")


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("test_a.py", "rows = query.skip(2)"),
        ("a.test.js", "const rows = query.skip(2).only();"),
        ("a_test.go", "reader.Skip(2)"),
        ("tests/a.rs", "rows.iter().skip(2); // #[ignored]"),
        ("ATest.java", "@JsonIgnore int skip;"),
        ("ATest.kt", "@IgnoreExtra val skip = 1"),
        ("a_spec.rb", "skip = pending + 1"),
        ("ATests.cs", "[JsonIgnore] int a = rows.Skip(2);"),
        ("ATest.php", "$query->skip(2);"),
    ],
)
def test_a_word_like_skip_is_no_skip(path, line):
    assert raised(Edit(path, "a\n", f"a\n{line}\n")) == {}


def test_a_test_stays_the_persons_when_the_session_changes_its_parameters():
    flag = raised(Edit("test_a.py", "def test_a(tmp_path):\n    pass\n", ""))["test_a.py", "test_removed"]
    assert asks(flag, "test_a.py", lambda: "class A:\n    def test_a():\n        pass\n", "")
    assert not asks(flag, "test_a.py", lambda: "# def test_a():\n", "")
    ruby = Flag("test_removed", "", ("it 'a' do |example|",))
    assert asks(ruby, "a_spec.rb", lambda: "it 'a' do\n", "")
    assert not asks(ruby, "a_spec.rb.off", lambda: "it 'b' do\n", "")


def test_a_file_may_be_edited_as_it_moves_between_tests_and_code():
    test = "def test_a():\n    pass\n"
    assert list(raised(Edit("a.py", test, test, "test_a.py"))) == [("a.py", "test_removed")]
    assert raised(Edit("test_a.py", test, ""), Edit("test_b.py", test, test, "b.py")) == {}


def test_distant_places_in_a_huge_file_are_not_one_place():
    filler = "".join(f"value = {number}\n" for number in range(9000))
    before, after = f"def test_a():\n    a()\n{filler}", f"{filler}def test_b():\n    b()\n"
    assert words("test_removed", "test_a.py", before, after) == "removes the test test_a"


def test_a_body_is_all_that_is_indented_below_a_test():
    def moved(old, new):
        return not raised(Edit("a.test.js", f"it('a', {old}", ""), Edit("b.test.js", None, f"it('b', {new}"))

    assert moved("f\n  g(1, 2)\n// note\nh()\n", "f\n\n\tg(1,2)\nother_code()\n")
    assert moved("f\n  g()\n", "f\n  g()\n  it('c', f)\n")
    for opening in ("{ // a", ") {", "", "  // note"):
        assert not moved(f"f\n{opening}\n  g()\n", f"f\n{opening}\n  h()\n")
    assert moved("f\nX\n", "f\n")


def test_two_tests_are_spoken_of_as_two():
    assert words("test_removed", "a.test.js", "it('a')\nit('b')", "") == "removes the tests a, b"


def test_a_second_skip_out_of_any_tests_sight_is_flagged_too():
    before = "def helper():\n    pytest.skip()\n"
    assert words("test_skipped", "test_a.py", before, before * 2) == "skips a test"
    after = f"{before}@pytest.mark.skip\ndef test_a():\n    pass\n"
    assert words("test_skipped", "test_a.py", before, after) == "adds and skips the test test_a"


def test_a_word_that_would_skip_a_test_says_nothing_in_a_file_with_no_sign_of_tests():
    assert flags([Edit("src/Cart.java", "int total;\n", "@Ignore\nint total;\n")]) == {}
    assert list(flags([Edit("src/CartTest.java", "int total;\n", "@Ignore\nint total;\n")])) == ["src/CartTest.java"]
