import unicodedata
from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from house_lsp.rules.requests import cues
from house_lsp.rules.requests.naming import FileInQuestion, Mention, Request, lines_that_count, mention
from house_lsp.rules.requests.symbols import defined_in
from house_lsp.rules.requests.tokens import candidates, plain
from house_lsp.rules.text import fold

TAX = "src/pay/tax.py"
SOURCE = (
    "class InvoiceService:\n    def round_total(self): ...\n\nclass Invoice: ...\nclass Log: ...\ndef main(): ...\n"
)
ROOT = "/home/a b/shop"
ITSELF, BROADLY, NONE, EXCLUDED = Mention.ITSELF, Mention.BROADLY, Mention.NONE, Mention.EXCLUDED


def check(request, path=TAX, others=(), source=SOURCE, links=None):
    def files_ending(*endings):
        return [file for file in (path, *others) if fold(file).endswith(endings)]

    found = mention(Request(request, links or {}), FileInQuestion(path, ROOT, files_ending, lambda: source))
    assert found is NONE or has_a_cue(cues.cues_in(request, links or {}), path, source), (
        "the gate wouldn't read this request"
    )
    if found is not NONE and (lines := lines_that_count(Request(request, links or {}), ROOT)) is not None:
        assert has_a_cue(cues.cues_in_plain(lines), path, source), "the gate would take this for a pasted trace"
    return found


def has_a_cue(stored, path, source):
    wanted = cues.own_cues(path, ROOT) | cues.broad_cues(path)
    wanted |= {cues.SYMBOL + name for name in defined_in(source)}
    if stored & cues.FOLDER_NOUNS:
        wanted |= cues.folder_words(path)
    name = cues.PATTERN + fold(path.rpartition("/")[2])
    return bool(stored & wanted) or any(fnmatchcase(name, cue) for cue in stored if cue.startswith(cues.PATTERN))


@pytest.mark.parametrize(
    "spelling",
    [
        *("src/pay/tax.py", "./src/pay/tax.py", "@src/pay/tax.py", "src\\pay\\tax.py", ".\\src\\pay\\tax.py"),
        *("/home/a b/shop/src/pay/tax.py", "file:///home/a%20b/shop/src/pay/tax.py", "SRC/Pay/TAX.py"),
        *("src/pay/tax.py:12", "src/pay/tax.py:12:3", "src/pay/tax.py#L12", "src/pay/tax.py#L12-L20"),
        *('"src/pay/tax.py"', "'src/pay/tax.py'", "`src/pay/tax.py`", "(src/pay/tax.py)", "[src/pay/tax.py]"),
        *("<src/pay/tax.py>", "“src/pay/tax.py”", "[the rates](src/pay/tax.py)", "**src/pay/tax.py**"),
        *("src/pay/tax.py.", "src/pay/tax.py,", "src/pay/tax.py?", "src/pay/tax.py's rates", "a.py,src/pay/tax.py"),
        *("tax.py", "pay/tax.py", "@tax.py", "请修改tax.py文件"),
    ],
)
@pytest.mark.parametrize("sentence", ["{}", "fix {}", "Fix {} for me"])
def test_a_path_names_its_file_however_it_is_spelled(spelling, sentence):
    assert check(sentence.format(spelling)) is ITSELF


@pytest.mark.parametrize(
    "words",
    [
        *("syntax.py", "tax.pyi", "old/tax.py", "blog", "tax", "tax.py.bak", "my-tax.py", "my_tax.py", "a.tax.py"),
        *("./tax.py", "../src/pay/tax.py", "/src/pay/tax.py", "/other/home/a b/shop/src/pay/tax.py", "tax.py/x"),
        *("https://example.com/src/pay/tax.py", "me@tax.py", "tax.py~", "tax.py#old", "#tax.py", "tax.py-old"),
        *("src", "pay", "pay/", ".", "./", "/", "*", "**", "**/*", "*.*", "src/pa", "src/payroll/", "src/pay/cart.py"),
        *("*.md", "src/*.py", "docs/**/*.py", "tax.p?x", "main", "invoice", "INVOICE", "Invoices", "Invoice.py"),
        *(
            "docs/Invoice",
            "Invoice-based",
            "Unknown",
            "src/[id].tsx",
            "src/(auth)/a.tsx",
            "src/文档.md",
            "src/{a,b}.py",
            "src/pay/**/pay/tax.py",
            "`other`",
            "tax*",
            "",
        ),
    ],
)
def test_a_near_miss_names_nothing(words):
    assert check(f"fix {words}") is NONE


@pytest.mark.parametrize(
    "words",
    [
        *("src/pay/", "src/pay", "src/", "./src", "`src/pay`", "src\\pay", "/home/a b/shop/src", "src/pay/."),
        *("src/**/*.py", "*.py", "**/*.py", "src/*/t?x.py", "src/**", "./src/pay/*", "src/pay/[st]ax.py", "`*.py`."),
        *("src/pay/**/tax.*", "InvoiceService", "Invoice", "round_total", "`main`", "`main()`", "Invoice.total"),
        *("the Invoice.", "src/[pq]ay/[st]ax.py"),
    ],
)
def test_a_folder_a_pattern_or_a_symbol_names_broadly(words):
    assert check(f"fix {words}") is check(words) is BROADLY


@pytest.mark.parametrize("words", ["tax.py and syntax.py", "tax.pyi and tax.py"])
def test_a_near_miss_hides_no_name(words):
    assert check(words) is ITSELF


def test_the_workspace_is_read_only_if_the_answer_turns_on_it():
    subject = FileInQuestion(TAX, "/shop", files_ending=pytest.fail, source=pytest.fail)
    assert [mention(Request(words, {}), subject) for words in (f"fix {TAX}", "fix a.py")] == [ITSELF, NONE]


def test_a_request_keeps_its_words_as_they_were_typed():
    assert Request("Fix **a.py**", {}).text == "Fix **a.py**"


def test_a_workspace_may_be_the_root_of_the_file_system():
    assert plain("fix /a.py", "/", {}) == "fix ./a.py"


def test_an_ending_that_several_files_share_names_none_of_them():
    assert check("fix tax.py", others=["old/TAX.py"]) is NONE
    assert check("fix pay/tax.py", others=["old/tax.py"]) is ITSELF
    assert check("fix tax.py", others=["old/syntax.py"]) is ITSELF


def test_a_whole_path_names_its_file_even_if_others_end_so():
    assert check("update README.md", "README.md", ["docs/README.md"]) is ITSELF
    assert check("update README.md", "docs/README.md", ["README.md"]) is NONE


@pytest.mark.parametrize(
    "path",
    ["deploy/Dockerfile", "docs/release notes.md", "app/[id].tsx", "a/100%.txt", "a/#1.md", "文档/说明.md", "-rf.txt"],
)
def test_an_odd_name_is_named_with_or_without_quotes(path):
    for words in (path, f'"{path}"', path.rpartition("/")[2]):
        assert check(f"update {words} please", path) is ITSELF


def test_the_last_word_of_a_name_with_spaces_names_no_other_file():
    for words in ("docs/release notes.md", "release notes.md"):
        assert check(words, "notes.md", ["docs/release notes.md"]) is NONE
    assert check("edit another notes.md", "notes.md", ["docs/release notes.md"]) is ITSELF


def test_a_literal_path_is_tried_before_a_pattern():
    assert check("fix app/[id].tsx", "app/i.tsx", ["app/[id].tsx"]) is NONE
    assert check("fix ./app/[id].tsx", "app/i.tsx", ["app/[id].tsx"]) is NONE
    assert check("fix app/[id]/*.tsx", "app/[id]/page.tsx") is BROADLY


@pytest.mark.parametrize(("typed", "stored"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_unicode_form_and_case_are_ignored(typed, stored):
    assert check(unicodedata.normalize(typed, "fix CAFÉ.md"), unicodedata.normalize(stored, "a/café.md")) is ITSELF
    assert check("İİİ fix ΟΔΟΣ.md", "οδος.md") is ITSELF
    assert check("fix İZMİR.md", "izmir.md") is ITSELF


def test_naming_a_link_names_its_target():
    assert check("fix rates.py.", links={"rates.py": TAX}) is ITSELF
    assert check("fix my-rates.py", links={"rates.py": TAX}) is NONE
    assert check("fix rates.py and l.py", links={"rates.py": TAX, "l.py": "a.py"}) is ITSELF
    assert plain("fix l.py", "/shop", {"l.py": "a.py"}) == "fix ./a.py"
    assert check("fix lib/", links={"lib/": "src/pay/"}) is BROADLY
    assert candidates("see `a/b.py:3:4`, [x](c.md#L2) or @X\\e.") == {"see", "a/b.py", "x", "c.md", "or", "X/e"}
    assert candidates("see https://example.invalid/?file=tax.py") == {"see"}


@pytest.mark.parametrize(
    "definition",
    [
        *("func Total() {", "func (c *Cart) Total() int {", "pub fn Total()", "pub(crate) struct Total;"),
        *("export default async function Total() {", "type Total = int", "export interface Total {"),
        *("public enum Total {", "trait Total {", "    async def Total(self):", "\ufeffclass Total:\r\n"),
    ],
)
def test_a_definition_in_any_language_counts(definition):
    assert check("fix Total", source=definition) is BROADLY


@pytest.mark.parametrize("use", ["x = Total()", "# the class Total is elsewhere", "class Totals:", "class total:", ""])
def test_a_file_that_only_uses_a_symbol_is_not_named(use):
    assert check("fix Total", source=use) is NONE


@pytest.mark.parametrize(
    "words",
    [
        *("don't touch tax.py", "Don’t touch tax.py", "do not edit src/pay/tax.py", "never modify tax.py"),
        *("fix cart.py without changing tax.py", "everything in src/pay/ except tax.py", "leave tax.py alone"),
        *("fix src/, but leave tax.py as is", "keep tax.py unchanged", "tax.py must not be changed"),
        *("tax.py is off limits", "all of src/ but tax.py", "fix cart.py, not tax.py", "no changes to tax.py"),
        *("don't touch a.py, b.py or tax.py", "don't edit, move or delete tax.py", "avoid tax.py", "skip tax.py"),
        *("Don't touch:\n- a.py\n- tax.py", "don't touch src/pay/", "don't touch pay/", "don't change *.py"),
        *("don't change InvoiceService", "fix tax.py. No wait, don't touch tax.py", "hands off tax.py"),
        *("you shouldn't need to change tax.py", "fix src/ other than tax.py", "don't make any changes to tax.py"),
    ],
)
def test_a_request_can_exclude_a_file(words):
    assert check(words) is EXCLUDED


@pytest.mark.parametrize(
    "words",
    [
        *("don't touch cart.py. Fix tax.py", "don't touch cart.py but fix tax.py", "fix tax.py, don't touch cart.py"),
        *(
            "without changing cart.py, fix tax.py",
            "don't touch cart.py and fix tax.py",
            "fix tax.py and leave a.py alone",
        ),
        *("leave cart.py alone and fix tax.py", "don't forget to update tax.py", "the tests don't pass in tax.py"),
        *("tax.py doesn't work", "don't touch anything except tax.py", "don't change anything but tax.py"),
        *("leave src/ alone and fix src/pay/tax.py", "don't touch cart.py\nfix tax.py", "fix skip.py and tax.py"),
        *("in tax.py, don't change Invoice", "fix tax.py. cart.py must not be changed", "not only change tax.py"),
        "leave a.py alone, fix tax.py, and leave b.py alone",
    ],
)
def test_an_exclusion_ends_with_its_clause(words):
    assert check(words) is ITSELF


def test_an_ambiguous_name_excludes_every_file_that_it_could_mean():
    assert check("don't touch tax.py", others=["old/tax.py"]) is EXCLUDED


@pytest.mark.parametrize(
    "words",
    [
        *("use tax.py for reference", "tax.py is read-only", "change cart.py instead of tax.py"),
        *("edit cart.py rather than tax.py", "all of src/ besides tax.py", "tax.py needs no change"),
        *("tax.py doesn't need any changes.", "Off limits: tax.py", "out of scope: tax.py", "do **not** edit tax.py"),
        *("do _not_ edit tax.py", "Leave these alone:\n- a.py\n- tax.py", "Don't touch the following.\n1. tax.py"),
        *("Don't edit these files\n\n* a.py\n* the rates in tax.py", "don't touch a.py or\nthe old tax.py"),
        *("don't touch a.py\ntax.py", "Read tax.py. Don't change it.", "see tax.py (do not edit)"),
        *("Look at tax.py, but leave it alone", "Read tax.py first. That file must not change"),
        *("don't touch a.py. Don't touch tax.py", "leave a.py alone. Leave tax.py alone"),
        *("don't touch anything but a.py, and don't edit tax.py", "don't touch e.g. tax.py"),
        *("Don't touch:\r\n- a.py\r\n- the file tax.py", "don't touch tax.py, except for a.py"),
        "don't touch a.py or\r\nthe old tax.py",
        *("The old code is off limits: tax.py", "Leave these alone\n- tax.py", "don't touch tax.py. Fix all but a.py"),
        *("Read tax.py. Leave it alone. Fix a.py", "Leave tax.py alone. Fix a.py", ": read tax.py. Leave it alone"),
    ],
)
def test_an_exclusion_follows_lists_wrapped_lines_and_pronouns(words):
    assert check(words) is EXCLUDED


@pytest.mark.parametrize(
    "words",
    [
        *("Don't touch:\n- a.py\nThen fix tax.py", "Fix tax.py. Read a.py. Don't change it"),
        *("Fix tax.py. Read a.py, but leave it alone", "Fix tax.py. Don't change it.py"),
        *("Fix tax.py. Don't change these: a.py", "Fix tax.py. Leave these alone: a.py"),
        *("leave a.py alone: fix tax.py", "Don't touch a.py\n- fix tax.py", "Leave the rest alone\n- fix tax.py"),
        *("Fix tax.py. Don't change the API", "Fix tax.py. Leave the API alone", "see https://x.invalid/a then tax.py"),
        *("Don't touch a.py. Fix tax.py, and all but b.py", "Fix tax.py. Leave these files alone: a.py"),
        *("Fix tax.py. Don't touch anything but a.py", "Don't change it. Fix tax.py", "Leave it alone. Fix tax.py"),
        *("Fix tax.py. Don't touch a.py. Don't change it", "Read a.py. Don't change it. Fix tax.py"),
    ],
)
def test_a_list_or_a_pronoun_takes_in_no_more_than_it_should(words):
    assert check(words) is ITSELF


@pytest.mark.parametrize(
    ("words", "path", "expected"),
    [
        ("fix the build", "bin/build", NONE),
        ("fix the build", "BUILD", NONE),
        ("Build it", "BUILD", NONE),
        ("fix BUILD", "a/BUILD", ITSELF),
        ("fix `build`", "bin/build", ITSELF),
        ("`build` fails", "bin/build", ITSELF),
        ("fix bin/build", "bin/build", ITSELF),
        ("./build", "build", ITSELF),
        ("fix the readme", "README", ITSELF),
        ("fix 说明", "a/说明", ITSELF),
        ("don't touch build", "bin/build", EXCLUDED),
    ],
)
def test_a_plain_word_names_a_file_only_if_it_is_marked_as_a_name(words, path, expected):
    assert check(words, path) is expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        *(("Log the total", NONE), ("Do this. Log the total", NONE), ("Do this:\n- Log the total", NONE)),
        *(("Log is wrong", BROADLY), ("Log doesn't flush", BROADLY), ("Log", BROADLY), ("fix Log now", BROADLY)),
        *(("InvoiceService rounds badly", BROADLY), ("`main` fails", BROADLY), ("`a` main`", NONE)),
        *(("the `main branch`", NONE), ("old-a.Invoice", NONE), ("old/a.Invoice", NONE)),
    ],
)
def test_a_verb_that_opens_an_order_is_no_symbol(words, expected):
    assert check(words) is expected


@pytest.mark.parametrize(
    ("words", "path", "others", "expected"),
    [
        ("update the README", "README.md", ["docs/README.md"], BROADLY),
        ("update the README", "docs/README.md", ["README.md"], NONE),
        ("update the readme", "docs/README.rst", ["old-readme.md"], BROADLY),
        ("update the readme", "a/README.md", ["b/README"], NONE),
        ("update the README", "README.md", ["README.txt"], NONE),
        ("add it to the changelog.", "CHANGELOG.md", [], BROADLY),
        ("update docs/README.md", "README.md", [], NONE),
        ("don't touch the README", "a/README.md", ["b/README.md"], EXCLUDED),
        ("update every page except the README", "README.md", [], EXCLUDED),
        ("update the ReleaseNotes", "ReleaseNotes.md", [], BROADLY),
        ("add a tab to AdminSettings", "web/AdminSettings.svelte", ["web/AdminSettings.test.ts"], BROADLY),
        ("add a tab to AdminSettings", "web/AdminSettings.svelte", ["old/AdminSettings.vue"], NONE),
        ("don't touch AdminSettings", "web/AdminSettings.svelte", [], EXCLUDED),
        ("fix user_store", "app/user_store.py", [], BROADLY),
        ("fix the `config`", "app/config.py", [], NONE),
        ("Search the logs", "web/Search.vue", [], NONE),
    ],
)
def test_a_stem_names_the_only_file_that_has_it_or_the_one_at_the_root(words, path, others, expected):
    assert check(words, path, others, source="") is expected


PIECES = st.sampled_from(
    [*"*?[]()`'\"\\/.@#:,-\n İß\0\udc80文", "**", "tax.py", "don't touch ", "file:", "src", "except "]
)


@given(st.lists(PIECES | st.text(max_size=3), max_size=30).map("".join))
def test_no_request_names_a_file_with_which_it_shares_no_word_or_pattern(text):
    found = check(text, "zq/zq.zq", source="")
    assert found is NONE or "zq" in fold(text) or set(text) & set("*?[")


@given(st.lists(st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=6), min_size=1, max_size=4))
def test_any_path_names_its_file_and_no_longer_one(parts):
    path = "/".join(parts) + ".txt"
    assert check(f"change ./{path} now", path, source="") is ITSELF
    assert check(f"change ./{path}x now", path, source="") is NONE
    assert check(f"don't touch ./{path}", path, source="") is EXCLUDED


@pytest.mark.parametrize(
    ("link", "path"),
    [
        ("docs/release%20notes.md", "docs/release notes.md"),
        ("<./docs/caf%C3%A9.md>", "docs/café.md"),
        ("/home/a%20b/shop/app/%5Bid%5D.tsx#L3", "app/[id].tsx"),
        ('docs/a%20b.md "the title"', "docs/a%20b.md"),
    ],
)
def test_a_markdown_link_names_its_file_though_its_path_is_percent_encoded(link, path):
    assert check(f"update [this]({link})", path) is ITSELF
    assert check(f"don't touch [this]({link})", path) is EXCLUDED


def test_only_a_link_to_a_file_is_decoded():
    for words in ("fix a%20b.md", "see [this](https://example.invalid/x%20a%20b.md)"):
        assert check(words, "a b.md") is NONE


def test_of_a_question_about_a_trace_only_the_persons_own_lines_count():
    trace = 'Traceback (most recent call last):\n  File "src/pay/tax.py", line 3, in total\nTypeError: no\n'
    question = Request(f"Why is this so?\n{trace}\n?\n{trace}\nIs rates.py sound?", {})
    assert lines_that_count(question, ROOT) == "Why is this so?\n?\nIs rates.py sound?"
    assert lines_that_count(Request(f"Why? Don't touch rates.py\n{trace}", {}), ROOT) == "Why? Don't touch rates.py"
    assert lines_that_count(Request(f"Fix this.\n{trace}", {}), ROOT) is None


def test_pasted_lines_that_a_ban_is_about_count_too():
    listing = "  src/pay/tax.py:3: error: no\n  src/pay/vat.py:4: error: no"
    question = Request(f"Why do they fail? Don't touch these files:\n{listing}", {})
    assert check(question.text) is EXCLUDED
    assert lines_that_count(question, ROOT) == question.text
