"""The least of an editor: a plain LSP client of the real `house lsp`."""

from tests.support.client import Client
from tests.support.workspace import until


class Editor(Client):
    def __init__(self, root, children):
        super().__init__(root, children)
        self._root = root

    def work_on(self, path):
        """Open a file, type in it and take that back, as a person at the keyboard might."""
        document, text = {"uri": (self._root / path).as_uri()}, (self._root / path).read_text()
        self.tell(
            "textDocument/didOpen", {"textDocument": document | {"languageId": "text", "version": 1, "text": text}}
        )
        for version, typed in enumerate((f"{text} ", text), 2):
            change = {"textDocument": document | {"version": version}, "contentChanges": [{"text": typed}]}
            self.tell("textDocument/didChange", change)

    def held(self, path):
        """Wait for a question about a file, and return its diagnostic."""
        uri = (self._root / path).as_uri()
        return until(lambda: [found for found in self.diagnostics.get(uri, ()) if found["code"] == "held"], 120)[0]

    def run(self, path, command, **more):
        """Run the first code action of the file's question that has this command."""
        where = {"textDocument": {"uri": (self._root / path).as_uri()}, "range": self.held(path)["range"]}
        actions = self.ask("textDocument/codeAction", where | {"context": {"diagnostics": []}})
        commands = (action["command"] if isinstance(action["command"], dict) else action for action in actions)
        (argument,) = next(found for found in commands if found["command"] == command)["arguments"]
        return self.execute(command, argument | more)
