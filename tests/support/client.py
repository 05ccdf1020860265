"""The least of an LSP client, with no event loop, for a test or a benchmark that is busy with other things."""

import itertools
import json
import subprocess
import threading
from concurrent.futures import Future
from queue import SimpleQueue

from tests.support.workspace import HOUSE


class Client:
    """`heard` is called from another thread with the parameters of each `publishDiagnostics`.

    With `options` it is a plugin, and `notified` queues the methods of the other notifications.
    """

    def __init__(self, root, start=subprocess.Popen, heard=lambda params: None, options=None):
        self._ids, self._replies, self._heard = itertools.count(1), {}, heard
        self.diagnostics, self.notified = {}, SimpleQueue()
        self.server = start([HOUSE, "lsp"], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        threading.Thread(target=self._listen, daemon=True).start()
        folders = [{"uri": root.as_uri(), "name": root.name}]
        params = {"processId": None, "capabilities": {}, "workspaceFolders": folders, "initializationOptions": options}
        self.ask("initialize", params)
        self.tell("initialized", {})

    def ask(self, method, params):
        id = next(self._ids)
        self._replies[id] = Future()
        self._send(id=id, method=method, params=params)
        reply = self._replies[id].result(120)
        assert "error" not in reply, reply
        return reply.get("result")

    def tell(self, method, params):
        self._send(method=method, params=params)

    def execute(self, command, argument):
        return self.ask("workspace/executeCommand", {"command": command, "arguments": [argument]})

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def _listen(self):
        with open(self.server.stdout.fileno(), "rb", closefd=False) as stream:
            while headers := dict(line.split(b":", 1) for line in iter(lambda: stream.readline().strip(), b"")):
                message = json.loads(stream.read(int(headers[b"Content-Length"])))
                if "method" not in message:
                    self._replies[message["id"]].set_result(message)
                elif message["method"] == "textDocument/publishDiagnostics":
                    self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
                    self._heard(message["params"])
                else:
                    self.notified.put(message["method"])
