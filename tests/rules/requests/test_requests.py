"""Requests that agree, and requests that fence the work."""

import pytest

from house_lsp.rules.requests.fences import is_fence
from house_lsp.rules.requests.go_ahead import is_go_ahead
from tests.rules.requests.test_naming import BROADLY, ITSELF, check


@pytest.mark.parametrize(
    "words",
    [
        *("yes", "Yes.", "y", "ok", "ok, do it", "go ahead with 1 and 2", "sounds good", "LGTM!", "proceed", "1", "12"),
        *("yes please, and run the tests too", "option B", "both", "the second one", "do all of them", "Let’s do it"),
        *("continue", "Looks good to me, thanks", "yes, use a dataclass", "ok and update the docs", "fix them", "👍"),
        *("great, go ahead and commit", "yes, do it now", "yes, rename now", "sí", "好的", "yes " + "a" * 196),
        *("Yes, go ahead, and do it on a branch", "I prefer 2", "fix all 5", "fix them as well", "address issue 3"),
        *("Fix it on a new branch", "address these, and add a test", "fix the top two", "let's tackle 1 and 4"),
        *("it's perfect", "fix it up"),
    ],
)
def test_agreement_is_a_go_ahead(words):
    assert is_go_ahead(words)


@pytest.mark.parametrize(
    "words",
    [
        *("", "no", "wait", "No, do it", "yes, but ask me first", "ok?", "好的？", "should I say yes", "thanks", "404"),
        *("don’t do it", "don't", "ok, add a login page", "yes. Now add a login page", "yes, next write the docs"),
        *("1. add a page", "fix the login", "go to the settings", "yesterday it worked", "make sure it builds"),
        *("continue reading tax.py", "hold on", "explain option 2", "yes " + "a" * 197, "do items", "that's it"),
        *("I prefer tabs", "fix all the typos", "fix issue 4711", "I like it"),
    ],
)
def test_a_doubt_a_question_or_a_new_task_is_no_go_ahead(words):
    assert not is_go_ahead(words)


@pytest.mark.parametrize(
    "words",
    [
        *(
            "Only change README.md",
            "Reword README.md. Nothing else.",
            "don't touch any other file",
            "edit only `a.py`.",
        ),
        *("Fix the rounding, but only touch src/tax.py and tests/test_tax.py", "Please modify src/a.py only"),
        *(
            "Fix it.\r\n- only edit files in src/pay/\r\n- be brief",
            "Fix a.py and nothing else",
            "only change this file",
        ),
        *(
            "Fix a.py. Do not change anything else.",
            "fix a.py without touching other files",
            "Fix a.py. No other files.",
        ),
        *("Don’t touch anything except a.py", "change nothing but a.py", "Fix a.py; leave everything else alone"),
        *("fix a.py and leave the other files untouched", "only update the README", "only alter .env.local"),
        *("```\nlog\n```\nonly edit a.py\n```\nlog\n```", "don't modify any file other than a.py"),
        "only  change\ta.py",
        "```py\nb\n```\nonly edit a.py",
        "don't touch other files.```b```",
        "DON’T TOUCH ANY OTHER FILE",
    ],
)
def test_a_request_can_fence_the_work(words):
    assert is_fence(words)


@pytest.mark.parametrize(
    "but", ["outside", "outside of", "beyond", "other than", "apart from", "aside from", "except", "besides", "but"]
)
@pytest.mark.parametrize(
    "sentence",
    [
        *("Don't modify files {}", "Don't change anything {}", "Do not edit any other file {}", "Change nothing {}"),
        *("No changes {}", "Don't make any changes to anything else {}", "Fix it without touching code {}"),
        *("Leave everything {} alone", "Nothing {} should change", "Everything {} is off limits"),
        *("Files {} must not be changed", "Keep all files {} unchanged", "Avoid changes {}"),
    ],
)
def test_a_ban_of_everything_but_some_files_is_a_fence_that_names_them(sentence, but):
    for files, named in (("src/", BROADLY), ("a.py and tax.py", ITSELF)):
        for before in ("", f"Fix {files}. "):
            words = before + sentence.format(f"{but} {files}")
            assert is_fence(words)
            assert check(words) is named


@pytest.mark.parametrize(
    "words",
    [
        *("It is used outside tax.py", "Move the helper outside tax.py", "Nothing outside tax.py uses it"),
        *("Don't change anything outside the loop in tax.py", "Don't change the code, but tax.py needs a comment"),
        *("", "It only fails in tax.py", "only change the colour", "only change the colour in a.css", "fix a.py"),
        *("not only change a.py", "the script should only update cache.json", "only update a.json when it is stale"),
        *("Fix the typo. Nothing else.", "It prints a.txt and nothing else", "Fix a.py, since nothing else works"),
        *(
            "Fix a.py. Don't change anything else in that function",
            "change it like the other files",
            "only change v1.2",
        ),
        *(
            "Fix this:\n```\nOnly change a.py\n```",
            "Fix this:\n```py\n# a\nonly change a.py\n```",
            "> Only change a.py",
        ),
        *(
            "Fix this:\nERROR: locked, only edit a.py",
            "no other files use it, so change a.py",
            "only change a.py's title",
        ),
        *(
            "don't change anything but the colour",
            "Add a flag, e.g. verbose. Nothing else",
            "update the read-only a.py",
        ),
    ],
)
def test_a_word_like_only_is_no_fence(words):
    assert not is_fence(words)
