"""A stand-in for a model: a scripted server on loopback."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

SOON = {"retry-after-ms": "1"}


class Raw(NamedTuple):
    """A response that is sent as it is."""

    status: int
    body: object
    headers: dict = SOON


class Stream(NamedTuple):
    """Events that are sent one by one, each an object or a line of text. A generator may wait between them."""

    events: object
    kind: str = "text/event-stream"


OVERFLOW = Raw(400, {"error": {"message": "too long", "code": "context_length_exceeded"}})


class Loopback:
    """What every stand-in for a model is built on. `get` and `post` return a `Raw` or a `Stream`.

    It takes a port of its own, or a socket that is listening already. Use it as a context manager.
    """

    def __init__(self, listener=None):
        self.hung_up = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=not listener)
        if listener:
            self._server.socket.close()
            self._server.socket = listener
        self._server.stand_in = self
        self.root = f"http://127.0.0.1:{self._server.socket.getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def get(self, path, headers):
        return Raw(404, "not found")

    def post(self, path, headers, request):
        raise NotImplementedError


class StandIn(Loopback):
    """Each step is as in a `--script` file, a `Raw`, a `Stream`, or a function from the request's body to one of those.

    It speaks Chat Completions. `usage` gives the prompt tokens to report for a request's body.
    """

    def __init__(self, steps, usage=None):
        super().__init__()
        self.requests, self.headers = [], []
        self._steps, self._usage = iter(steps), usage
        self.url = f"{self.root}/v1"
        self.options = ["--model", "stand-in", "--base-url", self.url]

    def post(self, path, headers, request):
        step = self.take(headers, request)
        if isinstance(step, Raw | Stream):
            return step
        message = {"role": "assistant", "content": step if isinstance(step, str) else None}
        if not isinstance(step, str):
            message["tool_calls"] = [
                {
                    "id": f"call_{len(self.requests)}_{number}",
                    "type": "function",
                    "function": {"name": call["tool"], "arguments": call.get("raw") or json.dumps(call["args"])},
                }
                for number, call in enumerate(step)
            ]
        body = {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
        if self._usage:
            body["usage"] = {"prompt_tokens": self._usage(request), "completion_tokens": 10}
        return Raw(200, body)

    def take(self, headers, request):
        self.headers.append(headers)
        self.requests.append(request)
        step = next(self._steps, Raw(400, {"error": "the stand-in has no more steps"}))
        return step(request) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(self.server.stand_in.get(self.path, self.headers))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._send(self.server.stand_in.post(self.path, self.headers, request))

    def _send(self, response):
        if isinstance(response, Stream):
            status, headers = 200, {"Content-Type": response.kind}
            pieces = (_framed(event, response.kind) for event in response.events)
        else:
            status, body, more = response
            pieces = [(body if isinstance(body, str) else json.dumps(body)).encode()]
            headers = {"Content-Type": "application/json", "Content-Length": str(len(pieces[0])), **more}
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # the run may have been stopped meanwhile
            self.end_headers()
            for piece in pieces:
                self.wfile.write(piece)
            return
        self.server.stand_in.hung_up.set()

    def log_message(self, *_):
        pass


def _framed(event, kind):
    if isinstance(event, str):
        return f"{event}\n\n".encode()
    data = json.dumps(event, ensure_ascii=False)
    name = f"event: {event['type']}\n" if "type" in event else ""
    return (f"{name}data: {data}\n\n" if kind == "text/event-stream" else f"{data}\n").encode()
