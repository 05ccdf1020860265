"""The wire to a real server process. `editor.py` builds on it, and the benchmark uses it bare."""

import itertools
import json
import subprocess
import threading
from concurrent.futures import Future
from queue import SimpleQueue

from tests.support.workspace import HOUSE

SERVER = [HOUSE, "lsp"]
PATIENCE = 120


class Refused(AssertionError):
    """The server answered with an error, or went away."""


class Client:
    """Starts a server, initializes it, and speaks JSON-RPC to it.

    `heard` is called from another thread with the parameters of each `publishDiagnostics`, and `notified` queues the
    methods of the other messages. Or `receive(method, params)` takes them all, and returns a request's reply.
    `options` are a plugin's `initializationOptions`, and `more` joins the parameters of `initialize`.
    """

    def __init__(
        self,
        root,
        start=subprocess.Popen,
        heard=lambda params: None,
        options=None,
        command=SERVER,
        receive=None,
        **more,
    ):
        self._ids, self._replies, self._heard = itertools.count(1), {}, heard
        self._writing, self._receive = threading.Lock(), receive or self._note
        self.diagnostics, self.notified = {}, SimpleQueue()
        self.server = start(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        params = {"processId": None, "capabilities": {}, "workspaceFolders": [folder(root)]}
        self.initialized = self.ask("initialize", params | {"initializationOptions": options} | more)
        self.tell("initialized", {})

    def send(self, method, params=None):
        """Send a request, and return a future of its reply."""
        id = next(self._ids)
        self._replies[id] = reply = Future()
        self._write(id=id, method=method, **({} if params is None else {"params": params}))
        return reply

    def ask(self, method, params=None):
        return self.send(method, params).result(PATIENCE)

    def tell(self, method, params):
        self._write(method=method, params=params)

    def execute(self, command, argument):
        return self.ask("workspace/executeCommand", {"command": command, "arguments": [argument]})

    def quit(self):
        with self.server:
            try:
                if self.server.poll() is None:
                    self.ask("shutdown")
                    self.tell("exit", None)
                    self.server.wait(PATIENCE)
            finally:
                self.server.kill()
                self._listener.join(PATIENCE)

    def _note(self, method, params):
        if method == "textDocument/publishDiagnostics":
            self.diagnostics[params["uri"]] = params["diagnostics"]
            self._heard(params)
        else:
            self.notified.put(method)

    def _write(self, **message):
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        with self._writing:
            self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def _listen(self):
        try:
            with open(self.server.stdout.fileno(), "rb", closefd=False) as stream:
                while headers := dict(line.split(b":", 1) for line in iter(lambda: stream.readline().strip(), b"")):
                    self._take(json.loads(stream.read(int(headers[b"Content-Length"]))))
        finally:
            for reply in list(self._replies.values()):
                reply.set_exception(Refused("the server has gone"))

    def _take(self, message):
        if "method" in message:
            result = self._receive(message["method"], message.get("params"))
            if "id" in message:
                self._write(id=message["id"], result=result)
        elif "error" in message:
            self._replies.pop(message["id"]).set_exception(Refused(message["error"]))
        else:
            self._replies.pop(message["id"]).set_result(message.get("result"))


def folder(path):
    return {"uri": path.as_uri(), "name": path.name}
