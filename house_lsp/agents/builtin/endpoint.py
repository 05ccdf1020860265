"""A model behind any OpenAI-compatible endpoint."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, cast
from urllib.parse import urlsplit

import openai

from house_lsp.agents.builtin.model import Call, Message, Reply, WindowFullError
from house_lsp.errors import HouseError, UsageError
from house_lsp.rules.text import clip
from house_lsp.workspace.process import time_limit

_RETRIES = 2
# Servers agree on neither the status nor the field, so the words decide.
_WINDOW_FULL = re.compile(
    r"""context_length_exceeded | exceeds\ the\ context\ window            # OpenAI
      | maximum\ context\ length                                           # OpenAI, vLLM
      | maximum\ model\ length | max_tokens\ must\ be\ at\ least\ 1,\ got\ -  # vLLM
      | exceed_context_size_error | exceeds\ the\ available\ context\ size # llama.cpp
      | exceeds?\ (?:the\ |max\ )?context\ (?:length|window)               # Ollama, llama-cpp-python
      | prompt\ (?:is\ )?too\ long""",
    re.IGNORECASE | re.VERBOSE,
)


class Endpoint:
    def __init__(self, model: str, base_url: str | None) -> None:
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not base_url and not key:
            raise UsageError("there is no endpoint. Set OPENAI_API_KEY, or give --base-url for a local server.")
        self._model, self._base_url = model, base_url
        self._where = _host(base_url or "https://api.openai.com/v1")
        self._client = openai.OpenAI(
            base_url=base_url,
            api_key=key or "none",  # the client insists on one, and a local server ignores it
            timeout=openai.Timeout(time_limit("HOUSE_MODEL_TIMEOUT", 600), connect=10),
            max_retries=_RETRIES,
        )

    @property
    def launch(self) -> Mapping[str, Any]:
        return {"model": self._model, "base_url": self._base_url}

    def complete(self, messages: Sequence[Message], tools: Sequence[Message]) -> Reply:
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self._model, messages=cast(Any, messages), tools=cast(Any, tools)
            )
        except openai.APIStatusError as error:
            raise self._refusal(error.status_code, error.response.text) from None
        except openai.APITimeoutError:
            raise HouseError(f"{self._where} didn't answer in time. Check it, or raise HOUSE_MODEL_TIMEOUT.") from None
        except openai.APIConnectionError as error:
            cause = error.__cause__ or error
            raise HouseError(f"can't reach {self._where} ({cause}). Start the server, or check --base-url.") from None
        try:
            return _reply(json.loads(response.content))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._refusal(response.status_code, response.text) from None

    def _refusal(self, status: int, body: str) -> Exception:
        if _WINDOW_FULL.search(body):
            return WindowFullError()
        mends = {
            200: "That is no chat completion: check --base-url, which usually ends in /v1.",
            401: "Check OPENAI_API_KEY.",
            403: "Check OPENAI_API_KEY.",
            404: "Check --model, and --base-url, which usually ends in /v1.",
        }
        said = clip(" ".join(body.replace(self._client.api_key, "[key]").split()), 300)
        return HouseError(f"{self._where} answered {status}: {said} {mends.get(status, 'Resume when it is mended.')}")


def _reply(document: Any) -> Reply:
    choice = document["choices"][0]
    message = choice["message"]
    calls = [_call(call) for call in message.get("tool_calls") or ()]
    # No limit is set on the reply, so one that was cut short ran into the window.
    if choice.get("finish_reason") == "length" and not calls:
        raise WindowFullError
    content = message.get("content") or message.get("refusal") or ""
    text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    usage = document.get("usage") or {}
    tokens = (usage.get("prompt_tokens") or 0) + (usage.get("completion_tokens") or 0)
    if not (read := usage.get("prompt_tokens")):
        return Reply(text, calls)
    return Reply(text, calls, tokens, {"input": read, "cached": 0, "output": tokens - read})


def _call(call: Any) -> Call:
    function = call.get("function") or {}
    arguments = function.get("arguments") or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return Call(str(call.get("id") or ""), str(function.get("name") or "unnamed"), text)


def _host(url: str) -> str:
    """The address without any password in it."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    except ValueError:
        pass
    raise UsageError("--base-url isn't a web address. Give one such as http://localhost:8080/v1.")
