"""A question names nothing by what was pasted into it."""

import pytest

from house_lsp.rules.requests.pasted import own_words
from tests.rules.requests.test_naming import BROADLY, EXCLUDED, ITSELF, NONE, check

PYTHON = """Traceback (most recent call last):
  File "/home/a b/shop/src/pay/tax.py", line 3, in round_total
    fix(InvoiceService)
ZeroDivisionError: division by zero"""
OUTPUTS = [
    ("src/pay/tax.py", PYTHON),
    ("src/tax.js", "$ node .\n/home/a b/shop/src/tax.js:3\n  a.b();\n    ^\n\nTypeError: a\n    at f (tax.js:3:5)"),
    ("src/tax.js", "Error: no\n    at src/tax.js:3:5\n    at async main (src/tax.js:9:1)"),
    ("src/Tax.java", 'Exception in thread "main" java.lang.NullPointerException\n\tat shop.Tax.total(Tax.java:3)'),
    (
        "tax.go",
        "panic: no\n\ngoroutine 1 [running]:\nmain.Invoice(0x0)\n\t/home/a b/shop/tax.go:3 +0x1d\nexit status 2",
    ),
    ("tax_test.go", "--- FAIL: TestTax (0.00s)\n    tax_test.go:3: got 1\nFAIL"),
    ("src/tax.rs", "error[E0308]: mismatched types\n --> src/tax.rs:3:5\n  |\n3 |     Invoice\n  |     ^ here"),
    ("src/tax.rs", "thread 'main' panicked at src/tax.rs:3:5:\nno"),
    ("lib/tax.rb", "lib/tax.rb:3:in `total': no (RuntimeError)\n\tfrom lib/tax.rb:9:in `<main>'"),
    ("test_tax.py", "___ test_a ___\n\n    def test_a():\n>       Invoice()\nE       no\n\ntest_tax.py:3: TypeError"),
    ("test_tax.py", "test_tax.py .F   [100%]\nFAILED test_tax.py::test_a - assert 1"),
    ("test_tax.py", "___ ERROR collecting ___\nImportError while importing 'test_tax.py'.\nE   no"),
    ("src/tax.ts", "src/tax.ts(3,5): error TS2322: no\nsrc/tax.ts:3:5 - error TS2322: no"),
    ("src/tax.c", "src/tax.c:3:5: error: no\nmake: *** [all] Error 1"),
    ("tax.php", "PHP Fatal error: no in tax.php:3\n#0 tax.php(9): total()"),
    ("src/tax.py", "2026-01-02 03:04:05 loading src/tax.py"),
    (
        "src/tax.py",
        "diff --git src/tax.py src/tax.py\n--- src/tax.py\n+++ src/tax.py\n@@ -1 +1 @@\n-Invoice\n+Invoice()",
    ),
]


@pytest.mark.parametrize(("path", "output"), OUTPUTS)
def test_a_question_names_nothing_by_its_output_and_an_order_does(path, output):
    for form in ("{}\n{}", "{}\n\n```\n{}\n```", "{1}\n\n{0}", "{} {}", "{}\n~~~python\n{}\n~~~\n"):
        for text in (form, form.replace("\n", "\r\n")):
            assert check(text.format("Why does this fail?", output), path) is NONE, form
            assert check(text.format("Fix this:", output), path) is ITSELF, form
            assert check(text.format(f"Why does {path} fail?", output), path) is ITSELF, form
    assert check(output, path) is ITSELF


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        *((each, NONE) for each in ("why is this", "Please explain this.", "How would I fix it?", "Is this bad?")),
        *((each, NONE) for each in ("What does this change mean?", "Can you tell me why?", "WHAT IS THIS", "为什么？")),
        *((each, ITSELF) for each in ("Why? Fix it.", "Can you fix this?", "Could you port it?", "I get this somehow")),
        *((each, ITSELF) for each in ("Find out why, and fix it", "What broke? Please make it pass")),
        ("Why? Don't touch tax.py", EXCLUDED),
        ("Why is Invoice wrong?", BROADLY),
    ],
)
def test_only_a_request_that_orders_no_change_only_asks(words, expected):
    assert check(f"{words}\n{PYTHON}") is expected


@pytest.mark.parametrize(
    "words",
    [
        *("Why does tax.py fail?", "Why does this fail? tax.py:12", "Why?\ntax.py:12", "tax.py:12: why is this slow?"),
        *("Why?\nError: a\nIt began in tax.py", "Why?\nIt began in tax.py\nError: a", "Why?\n  see tax.py"),
        *(
            "Error: a\nIs it tax.py?\nError: b",
            "Why?\nError: a\n\nSee tax.py\n\nError: b",
            "Why?\nError: a\n- see tax.py",
        ),
        *("Why?\n@@ -1 +1 @@\n-a\n\n- see tax.py", "Why?\n```\na\n```\nSee tax.py", "Why?\n```py\nopen('tax.py')\n```"),
        *("Why?\nError: a\nSee\n  tax.py", "Why?\nError: a\n```py\na\n```\n  see tax.py", "Why?\n\n  see tax.py"),
        "Why?\n  ```\n  a\n  ```\nSee tax.py",
        "Why?\n  ```\n  a\n  ```\nSee tax.py\n  ```\n  b\n  ```",
        "Why?\nError: a\nIs it tax.py?\nError: b",
        "Why?\n```X\ntax.py\n```",
    ],
)
def test_a_path_in_the_persons_own_words_still_names(words):
    assert check(words) is ITSELF


@pytest.mark.parametrize(
    "words",
    [
        *("Why?\n```\nloading tax.py\n```", "Why?\n```LOG\nloading tax.py", "Why? Error: no tax.py"),
        "Why?\n  at total (tax.py:3)",
        "Why?\n```X\nError: tax.py",
        *("explain this: Error: no tax.py", "Why? Error: a\n  in tax.py", "Why?\nError: a\n\n  in tax.py"),
        *("Why?\n@@ -1 +1 @@\n-a\n+tax.py", "Why?\n@@ -1 +1 @@\n+a\n-tax.py", "why\n  ```\n  tax.py\n  ```"),
    ],
)
def test_output_reaches_as_far_as_its_shape_shows(words):
    assert check(words) is NONE


def test_code_between_two_blocks_of_output_stays_the_persons_own():
    assert "tax.py" in own_words("```\na\n```\n```py\nopen('tax.py')\n```\nError: b")


def test_own_words_keep_their_places():
    assert own_words("Why? Error: a\n  b\nThanks") == "Why?         \n   \nThanks"
    assert own_words("a\n \t\nb") == "a\n \t\nb"
