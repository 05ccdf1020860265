"""A provider's refusal as one line for a person, which ends with the mend."""

import difflib
from collections.abc import Callable, Sequence
from typing import assert_never

from house_lsp.agents.builtin.providers import UNKNOWN, ModelLocation, named_in, without_password
from house_lsp.agents.builtin.refusals import DECLINED, NO_REPLY, TIMED_OUT, UNREACHABLE, RefusalCause, RefusalError
from house_lsp.rules.text import clip, listed

_SHORTEST_KEY = 12  # local servers are given words such as "none" and "lm-studio"


def explain(refusal: RefusalError, target: ModelLocation, models: Callable[[], Sequence[str]]) -> str:
    """The line for a refusal. `models` lists the server's, and is called only if the model's name was wrong."""
    provider, address = target.provider, without_password(target.address)
    who = address if provider is UNKNOWN else f"{provider.title} at {address}"
    said = refusal.message.replace(target.key, "[key]") if len(target.key) >= _SHORTEST_KEY else refusal.message
    said = clip(" ".join(said.split()), 300).rstrip(".")
    if refusal.status == UNREACHABLE:
        first = "Check the network" if provider.hosted else "Start the server"
        return f"can't reach {who} ({said}). {first}, or check --base-url."
    if refusal.status == TIMED_OUT:
        return f"{who} didn't answer in time. Check it, or raise HOUSE_MODEL_TIMEOUT."
    if refusal.status == NO_REPLY:
        return f"{who} broke off its reply ({said}). Check it, and resume."
    what = "declined to answer" if refusal.status == DECLINED else f"answered {refusal.status}"
    return f"{who} {what}{f': {said}' if said else ''}. {_mend(refusal, target, models)}"


def _mend(refusal: RefusalError, target: ModelLocation, models: Callable[[], Sequence[str]]) -> str:
    match cause := refusal.cause:
        case RefusalCause.KEY:
            return f"{'Check' if target.key else 'Set'} {target.key_variable}."
        case RefusalCause.MODEL:
            return _other_model(target, models())
        case RefusalCause.ADDRESS:
            usual = target.provider.address
            where = f"--base-url, which is usually {usual}." if usual else "--base-url, which usually ends in /v1."
            return (
                f"Check --model, and {where}" if refusal.status == 404 else f"That is no model's reply: check {where}"
            )
        case RefusalCause.TOOLS:
            return "The agent needs tool calls: turn them on in the server, or choose another --model."
        case RefusalCause.CREDIT:
            return "The account's credit or quota is used up: add to it, or choose another --model."
        case RefusalCause.BUSY:
            return f"It asks you to wait {duration(wait)}." if (wait := refusal.wait or 0) >= 1 else "Try again later."
        case RefusalCause.DECLINED:
            return "Say it another way, or choose another --model."
        case RefusalCause.FAULT | RefusalCause.OTHER | RefusalCause.WINDOW:
            return "Resume when it is mended."
    assert_never(cause)


def _other_model(target: ModelLocation, models: Sequence[str]) -> str:
    if (prefix := named_in(target.model)) and (prefix, target.provider.name) != ("mistral", "ollama"):
        return f"With an address, a model's name is sent as typed. If you meant the provider, give --provider {prefix}."
    near = difflib.get_close_matches(target.model, models, 3, 0.3) or list(models)
    first = f"Run `ollama pull {target.model}`, or check" if target.provider.name == "ollama" else "Check"
    return f"{first} --model{f': it has {listed(near, 3)}' if near else ''}."


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} minutes"
