"""A stand-in for a model: a scripted Chat Completions server on loopback."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Raw(NamedTuple):
    """A response that is sent as it is."""

    status: int
    body: object


OVERFLOW = Raw(400, {"error": {"message": "too long", "code": "context_length_exceeded"}})


class StandIn:
    """Each step is as in a `--script` file, a `Raw`, or a function from the request's body to one of those.

    `usage` gives the prompt tokens to report for a request's body. Use it as a context manager.
    """

    def __init__(self, steps, usage=None):
        self.requests = []
        self.headers = []
        self._steps, self._usage = iter(steps), usage
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                stand_in.headers.append(self.headers)
                status, body = stand_in._respond(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                data = (body if isinstance(body, str) else json.dumps(body)).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.send_header("retry-after-ms", "1")
                with suppress(ConnectionError):  # the run may have been stopped meanwhile
                    self.end_headers()
                    self.wfile.write(data)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.options = ["--model", "stand-in", "--base-url", self.url]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _respond(self, request):
        self.requests.append(request)
        step = next(self._steps, Raw(400, {"error": "the stand-in has no more steps"}))
        step = step(request) if callable(step) else step
        if isinstance(step, Raw):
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
