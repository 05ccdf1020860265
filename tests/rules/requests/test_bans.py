"""Which words ban a file, what outweighs them, and how they are quoted."""

from pathlib import Path

import pytest

from house_lsp.rules.requests.naming import FileInQuestion, Request, finding
from house_lsp.rules.requests.outline import list_items, outline_of
from tests.rules.requests.test_naming import BROADLY, EXCLUDED, ITSELF, NONE, TAX, check

LABELLED = Path(__file__).with_name("labelled")


def labelled(name):
    """The requests in one of the model-labelled files, and those among them that the rules are known to get wrong."""
    lines = (LABELLED / name).read_text(encoding="utf-8").splitlines()
    requests = [line.replace("¶", "\n") for line in lines if line and not line.startswith("// ")]
    wrong = [request.removeprefix("WRONG ") for request in requests if request.startswith("WRONG ")]
    return [request.removeprefix("WRONG ") for request in requests], wrong


def quoted(request, path=TAX):
    return finding(Request(request, {}), FileInQuestion(path, "/shop", lambda *_: [], lambda: "")).words


def test_every_labelled_ban_is_caught_but_for_the_known_misses():
    requests, known = labelled("bans.txt")
    assert [request for request in requests if check(request) is not EXCLUDED] == known


def test_no_other_labelled_request_bans_but_for_the_known_mistakes():
    requests, known = labelled("no_bans.txt")
    assert [request for request in requests if check(request) is EXCLUDED] == known


def test_the_requests_that_the_rules_were_not_tuned_on_are_read_as_well_as_the_docs_say():
    """Only the counts are shown, so that nobody is led to tune on these."""
    missed = sum(check(request) is not EXCLUDED for request in labelled("held_out_bans.txt")[0])
    mistaken = sum(check(request) is EXCLUDED for request in labelled("held_out_no_bans.txt")[0])
    assert {"missed": missed, "mistaken": mistaken} == {"missed": 15, "mistaken": 5}


@pytest.mark.parametrize("ban", ["No changes to tax.py", "tax.py is read-only", "Don't rename tax.py", "Skip tax.py"])
@pytest.mark.parametrize(
    "order",
    ["Fix the loop in tax.py", "## tax.py", "File: tax.py", "- tax.py: add a flag", "Files to change:\n- tax.py"],
)
def test_an_order_outweighs_a_ban_that_is_not_plain_but_then_covers_no_deletion(order, ban):
    assert check(f"{order}\n\n{ban}") is BROADLY
    assert check(f"{ban}\n\n{order}") is BROADLY
    assert check(f"The rates are in tax.py\n\n{ban}") is EXCLUDED
    assert check(f"{order}\n\nDon't touch tax.py") is EXCLUDED


def test_an_order_for_a_folder_outweighs_no_ban_of_what_is_in_it():
    assert check("Reformat src/. Skip src/pay/") is EXCLUDED
    assert check("Reformat src/. Skip tax.py") is EXCLUDED


def test_it_bans_an_ordered_file_only_if_nothing_else_could_be_meant():
    assert check("Revert tax.py, and don't touch it again") is EXCLUDED
    assert check("Add a flag to tax.py. The default is 3, don't change it") is BROADLY
    assert check("Simplify tax.py, but don't delete it") is BROADLY
    assert check("The rates are in tax.py.\n\nThe default is 3, don't change it") is ITSELF


def test_only_a_plain_ban_holds_for_a_symbol_and_only_if_the_request_has_no_other_of_its_file():
    assert check("don't change InvoiceService") is EXCLUDED
    assert check("don't rename InvoiceService") is NONE
    assert check("don't change InvoiceService, and fix round_total") is BROADLY


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ("Add refunds. Do NOT touch `src/pay/tax.py`, since it is audited.", "Do NOT touch src/pay/tax.py"),
        ("Fix the cart and leave  tax.py alone", "leave tax.py alone"),
        ("Read tax.py. Don't change it.", "tax.py. Don't change"),
        ("## Do not edit\n- cart.py\n- tax.py has the rates", "Do not edit … tax.py"),
        ("Read tax.py\nand b.py's test, or just tax.py\nDon't edit it", "tax.py … Don't edit"),
        (f"don't touch {'a.py, ' * 20}tax.py or b.py", "don't touch … tax.py"),
        ("Arregla el carrito sin tocar tax.py", "sin tocar tax.py"),
        ("Fix tax.py", ""),
        ("Fix a.py", ""),
        (f"tax.py, {'a.py, ' * 20}b.py are off limits", "tax.py … are off limits"),
        (f"leave tax.py, {'a.py, ' * 20}b.py alone", f"leave tax.py, {'a.py, ' * 17}a.p…"),
    ],
)
def test_a_ban_is_quoted_in_the_requests_own_words(request_, words):
    assert quoted(request_) == words


def test_a_quotation_is_short():
    path = f"{'a' * 200}.py"
    assert quoted(f"don't touch {path}", path) == f"don't touch … {'a' * 120}"
    longest = f"don't touch {'b' * 95}.py or tax.py"
    assert quoted(f"Add refunds. {longest}") == longest
    assert quoted(f"Add refunds. {longest.replace('b.py', 'bb.py')}") == "don't touch … tax.py"


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("Why not change a.py? Don't touch tax.py", EXCLUDED),
        ("Nothing is ready. Format all except tax.py", EXCLUDED),
        ("don't touch a.py don't edit b.py. Don't edit tax.py", EXCLUDED),
        ("Read a.py (do not edit)\n- tax.py has the bug", ITSELF),
        ("Fix a.py, and don't touch these: \n- tax.py", EXCLUDED),
        ("Fix the loop in tax.py. Files to change:\n\nFiles to change:\n- a.py\n\nSkip tax.py", BROADLY),
        ("Fix tax.py. No toques tax.py", EXCLUDED),
        ("Fix tax.py. Formatea todo excepto tax.py", BROADLY),
        ("No toques:\n- a.py\n\nNo edites:\n- tax.py", EXCLUDED),
        ("Fix src/pay/. Don't rename InvoiceService", BROADLY),
    ],
)
def test_each_sentence_and_each_list_is_read_by_itself(request_, expected):
    assert check(request_) is expected


@pytest.mark.parametrize(
    ("text", "outline"),
    [
        ("fix skip.py, then src/", "fix §§§§§§§, then §§§§"),
        ('"fix a.py." see §2', '"fix §§§§.  see ?2'),
        ("a ```py\nb.c\n``` d", f"a {' ' * 13} d"),
        ("a.py or\nb.py\n- c", "§§§§ or §§§§\n- c"),
    ],
)
def test_an_outline_marks_paths_blanks_code_and_joins_wrapped_lines(text, outline):
    assert outline_of(text) == outline


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("these:\n- a\n  1. b\n\n- c\n1. d", ["a", "b", "c"]),
        ("these:\n9. a\n10. b\nthe end", ["a", "b"]),
        ("these:\n- a\n- others:\n- b", ["a"]),
        ("- these:\n- a", []),
        ("x\n- these:\n - a\n- b", ["a"]),
        ("x\n - these:\n - a", []),
        ("\n- these:\n- a", []),
    ],
)
def test_a_list_ends_at_another_kind_of_line_and_lies_deeper_than_a_heading_with_a_bullet(text, items):
    assert [text[item.start : item.stop] for item in list_items(text, text.index(":") + 1)] == items


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("Fix tax.py. Don't edit outside tax.py", ITSELF),
        ("Don't touch anything in src/ outside src/pay/", BROADLY),
        ("Don't touch src/, except for src/pay/", BROADLY),
        ("Read src/pay/. Don't touch src/", EXCLUDED),
        ("Do not modify:\n- anything outside src/", BROADLY),
        ("Out of scope: everything except tax.py", ITSELF),
        ("Don't touch files that are not in src/", BROADLY),
        ("Don't change anything that isn't in tax.py", ITSELF),
        ("Don't touch a.py skip tax.py", EXCLUDED),
        ("Out of scope: everything except a.py. Don't touch tax.py", EXCLUDED),
        ("Don't touch src/ except src/pay/. Don't touch *.py", EXCLUDED),
        (" Outside src/pay/, don't touch src/", BROADLY),
        ("Reformat everything outside src/", EXCLUDED),
        ("Move the helper outside tax.py", ITSELF),
        ("No toques nada fuera de src/", BROADLY),
        ("Ändere nichts außerhalb von src/", BROADLY),
    ],
)
def test_an_exception_from_a_ban_is_allowed_and_one_from_an_order_is_banned(request_, expected):
    assert check(request_) is expected


@pytest.mark.parametrize(
    "request_",
    [
        *("The tests won't pass without changing tax.py", "We can't fix this without touching tax.py"),
        *("There is no way to do it without editing tax.py", "Don't finish without updating tax.py"),
        *("Remove the DO NOT EDIT comment from tax.py", 'Put a "do not modify" banner in tax.py'),
        *("Drop the do-not-edit marker in tax.py", "Remove DO NOT EDIT from tax.py"),
        *("Don't touch a.py - tax.py is where the bug is", "Don't touch a.py, tax.py has the bug"),
        *("Don't change the API — tax.py should do the rounding",),
    ],
)
def test_two_noes_a_notice_and_a_new_clause_ban_nothing(request_):
    assert check(request_) is ITSELF


@pytest.mark.parametrize(
    "request_",
    [
        *("Make sure it doesn't crash without touching tax.py", "It doesn't work, so mend it without editing tax.py"),
        *("No new deps and without changing tax.py", "Don't wait and do it without touching tax.py"),
        *("Don't touch these - tax.py and a.py", "Don't edit the header or tax.py", "a.py, tax.py must not be changed"),
    ],
)
def test_the_bans_that_look_like_those_hold(request_):
    assert check(request_) is EXCLUDED
