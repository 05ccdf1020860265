"""What a provider's "no" means. Servers agree on neither the status nor the field, so mostly the words decide."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

# In place of a status, where there is none.
UNREACHABLE, TIMED_OUT, NO_REPLY, DECLINED = -1, -2, -3, -4


class RefusalCause(Enum):
    """Why a provider refused, which decides whether the house waits, tries again or gives up."""

    WINDOW = auto()
    BUSY = auto()  # a rate limit, or an overloaded server
    CREDIT = auto()
    KEY = auto()
    MODEL = auto()
    TOOLS = auto()
    ADDRESS = auto()
    FAULT = auto()  # which may pass
    DECLINED = auto()
    OTHER = auto()


_WORDS = {
    RefusalCause.WINDOW: r"""
        context_length_exceeded | exceeds?\ (?:the\ |max\ )?context\ (?:length|window|limit)  # OpenAI, Ollama
      | maximum\ context\ length                                   # OpenAI, DeepSeek, Mistral, OpenRouter, vLLM
      | request\ too\ large\ for\ .*\ tokens\ per\ min             # OpenAI: more than a minute's allowance, at once
      | prompt\ (?:is\ )?too\ long | request_too_large             # Anthropic
      | exceeds\ the\ maximum\ number\ of\ tokens                  # Gemini
      | maximum\ prompt\ length                                    # xAI
      | maximum\ model\ length | max_tokens\ must\ be\ at\ least\ 1,\ got\ -  # vLLM
      | exceed_context_size_error | exceeds\ the\ available\ context\ size | context\ size\ has\ been  # llama.cpp
      | context\ length\ of\ only | greater\ than\ the\ context\ length | reached\ context\ length  # LM Studio""",
    RefusalCause.CREDIT: r"insufficient[_\ ](?:quota|balance|credits) | credit\ balance | RequestsPerDay | per-day",
    RefusalCause.KEY: r"api[\ _]key\ (?:not\ valid|expired) | (?:a\ valid|invalid|incorrect)[\ _]api[\ _]key",
    RefusalCause.TOOLS: r"does\ not\ support\ tools | support\ tool\ use | enable-auto-tool-choice | requires\ --jinja",
    RefusalCause.MODEL: r"""model_not_found | invalid[\ _]model | model\ not\ exist | not\ a\ valid\ model | "model:\s
      | models?\b[^\n]{0,200}(?:not\ found|does\ not\ exist) | supported\ api\ model\ names | no\ models\ loaded""",
}
_STATUSES = {
    **dict.fromkeys((429, 503, 529), RefusalCause.BUSY),
    **dict.fromkeys((401, 403), RefusalCause.KEY),
    **dict.fromkeys((200, 301, 302, 307, 308, 404, 405), RefusalCause.ADDRESS),
    **dict.fromkeys((408, 409, UNREACHABLE, TIMED_OUT, NO_REPLY), RefusalCause.FAULT),
    402: RefusalCause.CREDIT,
    413: RefusalCause.WINDOW,
    DECLINED: RefusalCause.DECLINED,
}
# For an error that comes in the middle of a stream, after a 200.
_KINDS = {
    "overloaded_error": 529,
    "server_is_overloaded": 503,
    "slow_down": 503,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "invalid_request_error": 400,
}
_MOST_READ = 20_000


class RefusalError(Exception):
    """A request that brought no reply, with the status and the body that came instead."""

    def __init__(self, status: int, body: str, headers: Mapping[str, str] | None = None) -> None:
        self.status, self.body, self._headers = status, body[:_MOST_READ], headers or {}

    @classmethod
    def in_stream(cls, error: Any) -> "RefusalError":
        code, kind = (error.get("code"), error.get("type")) if isinstance(error, dict) else (None, None)
        named = _KINDS.get(str(code)) or _KINDS.get(str(kind)) or 500
        return cls(code if isinstance(code, int) and 400 <= code < 600 else named, json.dumps({"error": error}))

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.body, re.IGNORECASE | re.VERBOSE))

    @property
    def cause(self) -> RefusalCause:
        worded = (cause for cause, words in _WORDS.items() if self.says(words))
        return next(worded, None) or _STATUSES.get(
            self.status, RefusalCause.FAULT if self.status >= 500 else RefusalCause.OTHER
        )

    @property
    def wait(self) -> float | None:
        """The seconds that the provider asks for. Gemini asks in the body."""
        after = self._headers.get("retry-after", "")
        delay = re.search(r'"retryDelay":\s*"([\d.]+)s"', self.body)
        for text, unit in (
            (self._headers.get("retry-after-ms", ""), 0.001),
            (after, 1),
            (delay[1] if delay else "", 1),
        ):
            if re.fullmatch(r"\d{1,9}(\.\d+)?", text):
                return float(text) * unit
        with suppress(ValueError, OverflowError):
            return max(0, parsedate_to_datetime(after).timestamp() - time.time())
        return None

    @property
    def message(self) -> str:
        """The provider's sentence, without the JSON around it."""
        with suppress(ValueError, RecursionError):
            return _sentence(json.loads(self.body)) or self.body
        return self.body


def _sentence(value: Any) -> str:
    if isinstance(value, list):
        return _sentence(value[0]) if value else ""
    if isinstance(value, dict):
        # OpenRouter keeps what the model's own provider said in `metadata.raw`.
        found = (_sentence(value.get(name)) for name in ("error", "metadata", "raw", "message", "detail"))
        return next(filter(None, found), "")
    return value if isinstance(value, str) else ""
