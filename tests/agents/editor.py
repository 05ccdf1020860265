"""The least of an editor: a plain LSP client of the real `house lsp`."""

import itertools
import json
import subprocess
import threading

from tests.support.workspace import HOUSE, until


class Editor:
    def __init__(self, root, children):
        self._root, self._ids = root, itertools.count(1)
        self._replies, self._diagnostics = {}, {}
        self._server = children([HOUSE, "lsp"], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        threading.Thread(target=self._listen, daemon=True).start()
        folders = [{"uri": root.as_uri(), "name": root.name}]
        self._ask("initialize", {"processId": None, "capabilities": {}, "workspaceFolders": folders})
        self._send(method="initialized", params={})

    def work_on(self, path):
        """Open a file, type in it and take that back, as a person at the keyboard might."""
        document, text = {"uri": (self._root / path).as_uri()}, (self._root / path).read_text()
        opened = document | {"languageId": "text", "version": 1, "text": text}
        self._send(method="textDocument/didOpen", params={"textDocument": opened})
        for version, typed in enumerate((f"{text} ", text), 2):
            change = {"textDocument": document | {"version": version}, "contentChanges": [{"text": typed}]}
            self._send(method="textDocument/didChange", params=change)

    def held(self, path):
        """Wait for a question about a file, and return its diagnostic."""
        uri = (self._root / path).as_uri()
        return until(lambda: [found for found in self._diagnostics.get(uri, ()) if found["code"] == "held"], 120)[0]

    def run(self, path, command, **more):
        """Run the first code action of the file's question that has this command."""
        where = {"textDocument": {"uri": (self._root / path).as_uri()}, "range": self.held(path)["range"]}
        actions = self._ask("textDocument/codeAction", where | {"context": {"diagnostics": []}})
        commands = (action["command"] if isinstance(action["command"], dict) else action for action in actions)
        (argument,) = next(found for found in commands if found["command"] == command)["arguments"]
        return self._ask("workspace/executeCommand", {"command": command, "arguments": [argument | more]})

    def _ask(self, method, params):
        self._send(id=(id := next(self._ids)), method=method, params=params)
        reply = until(lambda: self._replies.get(id), 120)
        assert "error" not in reply, reply
        return reply.get("result")

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def _listen(self):
        with open(self._server.stdout.fileno(), "rb", closefd=False) as stream:
            while headers := dict(line.split(b":", 1) for line in iter(lambda: stream.readline().strip(), b"")):
                message = json.loads(stream.read(int(headers[b"Content-Length"])))
                if "method" not in message:
                    self._replies[message["id"]] = message
                elif message["method"] == "textDocument/publishDiagnostics":
                    self._diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
