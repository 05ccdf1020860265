"""Masks in the place of secrets. Every secret here is made up, and is put together so that no scanner reports it."""

import hashlib

import pytest

from house_lsp.rules.flags.masking import Secret, masked, masks_in, may_hold_secret, secrets_in, unmasked

BODY = "q7Rk2Lm9Zt4Wb8Nc3Vd6Hs1Jf5Gp0TyA1b2C"
TOKEN = "ghp_" + BODY
BEGIN, END = "-----BEGIN PRIVATE" + " KEY-----", "-----END PRIVATE KEY-----"


def mask(kind, secret):
    return f"[masked {kind} {hashlib.sha256(secret.encode()).hexdigest()[:8]}]"


def test_each_secret_is_masked_where_it_stands_and_can_be_put_back():
    other, originals = "hf_" + BODY, {}
    text = f"a={other} b={TOKEN}, c"
    hidden = masked(text, originals)
    assert hidden == masked(text) == f"a={mask('Hugging Face token', other)} b={mask('GitHub token', TOKEN)}, c"
    assert masks_in(hidden) == [mask("Hugging Face token", other), mask("GitHub token", TOKEN)]
    assert unmasked(hidden, originals) == text


def test_a_text_with_no_secret_or_mask_stays_as_it_is():
    assert not may_hold_secret("a = 1")
    assert masked("a = 1") == unmasked("a = 1", {mask("GitHub token", TOKEN): TOKEN}) == "a = 1"
    assert masks_in("a = 1") == []


def test_a_mask_that_is_not_among_the_originals_stays():
    assert unmasked(mask("API key", "a"), {mask("API key", "b"): "b"}) == mask("API key", "a")


def test_of_a_private_key_only_the_body_is_masked_with_all_its_lines():
    body = f"\n{BODY}\n{BODY}\nab=="
    assert masked(f"{BEGIN}{body}\n{END}") == f"{BEGIN}{mask('private key', body)}\n{END}"


@pytest.mark.parametrize("inside", ["AKIA" + "Q7RK2LM9ZT4WB8NC", "AIza" + BODY[:35]])
def test_a_secret_inside_another_gets_no_mask_of_its_own(inside):
    for body in (f"\n{BODY}\n{inside}", f"{inside}\n{BODY}"):
        assert masked(f"{BEGIN}{body}; {TOKEN}") == f"{BEGIN}{mask('private key', body)}; {mask('GitHub token', TOKEN)}"
    assert masked(f"glpat-{inside}-a") == mask("GitLab token", f"glpat-{inside}-a")


def test_of_two_secrets_that_overlap_the_second_is_masked_from_the_end_of_the_first():
    first, rest = TOKEN, f"-{BODY}"
    text = f"{BEGIN}\n{BODY}\n{BODY}/glpat{rest} {first}"
    expected = mask("private key", f"\n{BODY}\n{BODY}/glpat") + mask("GitLab token", rest)
    assert masked(text) == f"{BEGIN}{expected} {mask('GitHub token', first)}"


def test_a_key_with_a_byte_that_is_not_utf_8_is_masked_too():
    assert masked(f"{BEGIN}\nComment: \udc80\n{BODY}") == BEGIN + mask("private key", f"\nComment: ?\n{BODY}")


def test_a_token_ends_with_its_word():
    assert masked(f"{TOKEN} {BODY}") == f"{mask('GitHub token', TOKEN)} {BODY}"


def test_a_token_starts_a_word_or_follows_an_escaped_line_end():
    assert list(secrets_in(f"\\n{TOKEN} a{TOKEN}")) == [Secret("a GitHub token", 2, 42)]
