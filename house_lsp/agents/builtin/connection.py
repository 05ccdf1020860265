"""HTTP to one server: a request goes out, and JSON documents come back, however they are framed."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import httpx2

from house_lsp import __version__, limits
from house_lsp.agents.builtin.providers import ModelLocation
from house_lsp.agents.builtin.refusals import NO_REPLY, TIMED_OUT, UNREACHABLE, RefusalError
from house_lsp.errors import UsageError
from house_lsp.platform.signals import interruptibly

_CONNECT_SECONDS = 10
_GET_SECONDS = 5
_BEARER = "Authorization"
_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}

END = {"type": "[DONE]"}


class Connection:
    """A client for one server.

    A path lies under the server's address. One that starts with `/` lies under its root, beside `/v1`.
    """

    def __init__(self, target: ModelLocation, patience: float) -> None:
        anthropic = target.provider.wire == "messages"
        headers = {"User-Agent": f"house-lsp/{__version__}"}
        if anthropic:
            headers["anthropic-version"] = "2023-06-01"
        if target.key_variable == "OPENAI_API_KEY":
            headers |= {name: os.environ[variable] for name, variable in _ACCOUNT.items() if os.environ.get(variable)}
        self._key, self._key_header = target.key, "x-api-key" if anthropic else _BEARER
        try:
            self._address = httpx2.URL(target.address)
        except httpx2.InvalidURL as error:
            raise UsageError(f"--base-url isn't a web address ({error}). Mend it.") from None
        self._client = httpx2.Client(headers=headers, timeout=httpx2.Timeout(patience, connect=_CONNECT_SECONDS))
        self._timed_out = False

    def get_json(self, path: str, key_header: str | None = None) -> Any:
        """What the server says there, or {}. Its faults are left for the call to the model to report."""
        if self._timed_out:
            return {}
        try:
            response = self._client.get(self._url(path), timeout=_GET_SECONDS, **self._options_with_key(key_header, {}))
            return response.raise_for_status().json()
        except (ValueError, httpx2.HTTPError) as error:
            self._timed_out = isinstance(error, httpx2.TimeoutException)
            return {}

    @contextmanager
    def post(self, path: str, body: object, headers: Mapping[str, str] | None = None) -> Iterator[Iterator[Any]]:
        """Send a request, and give the reply's documents. Leaving closes the connection, which stops the server."""
        # A file name that isn't UTF-8 can't go on the wire as it is.
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        options = self._options_with_key(None, {"Content-Type": "application/json", **(headers or {})})
        try:
            request = self._client.build_request("POST", self._url(path), content=content, headers=options["headers"])
            send = partial(self._client.send, request, stream=True, follow_redirects=options["follow_redirects"])
            with closing(interruptibly(send)) as response:
                self._timed_out = False
                if not response.is_success:
                    interruptibly(response.read)
                    raise RefusalError(response.status_code, response.text, response.headers)
                yield _documents(response)
        except (httpx2.ReadTimeout, httpx2.WriteTimeout):
            raise RefusalError(TIMED_OUT, "") from None
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.TooManyRedirects) as error:
            raise RefusalError(UNREACHABLE, str(error)) from None
        except httpx2.HTTPError as error:
            raise RefusalError(NO_REPLY, str(error)) from None

    def _options_with_key(self, key_header: str | None, headers: dict[str, str]) -> dict[str, Any]:
        name = key_header or self._key_header
        if self._key:
            headers[name] = f"Bearer {self._key}" if name == _BEARER else self._key
        # A redirect to another host is sent no Authorization, but would be sent any other header.
        return {"headers": headers, "follow_redirects": name == _BEARER}

    def _url(self, path: str) -> httpx2.URL:
        base = self._address.path.rstrip("/")
        return self._address.copy_with(path=base.removesuffix("/v1") + path if path[0] == "/" else f"{base}/{path}")


def _documents(response: httpx2.Response) -> Iterator[Any]:
    """The JSON documents of a reply, as they arrive."""
    kind, size = response.headers.get("Content-Type", ""), 0
    texts: Iterator[str]
    if "text/event-stream" in kind:
        texts = (event.data for event in httpx2.EventSource(response, limits.PAYLOAD_BYTES))
    elif "ndjson" in kind:
        # `iter_lines` also breaks at characters that JSON leaves as they are, such as U+0085.
        texts = _lines(response)
    else:  # a server may ignore `stream`
        interruptibly(response.read)
        texts = iter([response.text, "[DONE]"])
    for text in filter(str.strip, iter(lambda: interruptibly(lambda: next(texts, None)), None)):
        if (size := size + len(text)) > limits.PAYLOAD_BYTES:
            raise RefusalError(400, f"a reply of over {limits.size(limits.PAYLOAD_BYTES)}")
        try:
            document = END if text.strip() == "[DONE]" else json.loads(text)
        except (ValueError, RecursionError):
            raise RefusalError(response.status_code, text) from None
        yield document
        if document is END:  # the connection may stay open
            return


def _lines(response: httpx2.Response) -> Iterator[str]:
    rest = ""
    for text in response.iter_text():
        *whole, rest = (rest + text).split("\n")
        yield from whole
    yield rest
