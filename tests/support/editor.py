"""An editor for tests, on a real server process. What it hears is checked against LSP's types by lsprotocol."""

import subprocess

from lsprotocol import types as lsp
from lsprotocol.converters import get_converter

from tests.support.client import PATIENCE, Client, folder
from tests.support.workspace import HOUSE, until

CAPABLE = {
    "textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}},
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
    "workspace": {"codeLens": {"refreshSupport": True}},
}
NOTIFICATIONS = ("status", "view", "notice", "landed", "showDiff", "documentChanged")
NOTIFICATIONS += ("review", "hunks", "hunksMoved", "showReview")
PROGRESS = {"begin": lsp.WorkDoneProgressBegin, "report": lsp.WorkDoneProgressReport, "end": lsp.WorkDoneProgressEnd}
SETTLING = "settling"
structure = get_converter().structure


def names(actions):
    return [action["name"] for action in actions]


class Editor:
    """A scripted editor, with or without a plugin. It keeps all that the server tells it.

    Its methods take a path below the first folder, or a URI. Unknown keywords join a plugin's `initializationOptions`.
    """

    def __init__(self, *folders, start=subprocess.Popen, command=(f"{HOUSE}-lsp",), **options):
        self.folders = folders
        self.heard = {name: [] for name in NOTIFICATIONS}
        self.published, self.progress, self.shown_documents, self._messages = {}, {}, [], []
        self.prompts, self.typed, self.lens_refreshes = [], None, 0
        self.on_save = self.on_confirm = lambda: False
        # Not started in a folder, so that the server can find it only by what it is told.
        self.client = Client(
            folders[0].parent, start, command=command, receive=self._receive, **self._initialize_params(**options)
        )
        self.process = self.client.server
        self.capabilities = structure(self.client.initialized, lsp.InitializeResult).capabilities

    def _initialize_params(self, plugin=False, name="test editor", encoding="utf-16", bare=False, **options):
        return {
            "capabilities": {} if bare else CAPABLE | {"general": {"positionEncodings": [encoding]}},
            "clientInfo": {"name": name},
            "workspaceFolders": [folder(path) for path in self.folders],
            "options": {"plugin": True, "protocol": 2, **options} if plugin else None,
        }

    def _receive(self, method, params):
        match method:
            case lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS:
                self.published[params["uri"]] = structure(params, lsp.PublishDiagnosticsParams).diagnostics
            case lsp.WINDOW_SHOW_MESSAGE if SETTLING not in params["message"]:
                self._messages.append(structure(params, lsp.ShowMessageParams))
            case lsp.WINDOW_SHOW_DOCUMENT:
                self.shown_documents.append(structure(params, lsp.ShowDocumentParams))
                return {"success": True}
            case lsp.WINDOW_WORK_DONE_PROGRESS_CREATE:
                self.progress[params["token"]] = []
            case lsp.PROGRESS:
                self.progress[params["token"]].append(structure(params["value"], PROGRESS[params["value"]["kind"]]))
            case lsp.WORKSPACE_CODE_LENS_REFRESH:
                self.lens_refreshes += 1
            case "house/input" | "house/save":
                self.prompts.append(params)
                return self.typed if method == "house/input" else self.on_save()
            case lsp.WINDOW_SHOW_MESSAGE_REQUEST:
                self.prompts.append(params)
                return params["actions"][0 if self.on_confirm() else -1]
            case "house/confirm":
                self.prompts.append(params)
                return self.on_confirm()
            case _ if method.startswith("house/"):
                self.heard[method.removeprefix("house/")].append(params)
        return None

    def quit(self):
        self.client.quit()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def until(self, condition):
        """Wait for a condition, and then for the rest of what the server was sending when it came true.

        The server sends all that follows from a change in one go, so a hover is answered after all of it.
        """
        found = until(condition)
        self.hover("file:///nowhere", 0)
        return found

    def uri(self, path):
        return path if path.startswith(("file:", "house:")) else (self.folders[0] / path).as_uri()

    def shown(self, path, code=None):
        """The diagnostics that a document has now, or those with one code."""
        published = self.published.get(self.uri(path), ())
        return [diagnostic for diagnostic in published if code in (None, diagnostic.code)]

    def diagnostics(self, path, code):
        return self.until(lambda: self.shown(path, code))

    def cleared(self, path, code=None):
        self.until(lambda: not self.shown(path, code))

    def messages(self, type=None):
        return [shown.message for shown in self._messages if type in (None, shown.type)]

    def errors(self):
        return self.messages(lsp.MessageType.Error)

    def latest(self, name, condition=bool):
        """Wait until the latest `house/NAME` meets a condition."""
        return self.until(lambda: next(filter(condition, self.heard[name][-1:]), None))

    def question(self):
        return self.latest("view", lambda view: view["questions"])["questions"][-1]

    def text(self, uri):
        return self.request("house/document", uri=uri)["text"]

    def type(self, path, text):
        """Type in a buffer, and report it as a plugin does."""
        self.change(path, text)
        self.notify("house/unsaved", uris=[self.uri(path)])

    def write(self, path, text):
        """Save a buffer with this text, and report it as a plugin does."""
        (self.folders[0] / path).write_text(text)
        self.change(path, text)
        self.save(path)
        self.notify("house/unsaved", uris=[])

    def open(self, path, text=None):
        text = (self.folders[0] / path).read_bytes().decode() if text is None else text
        self.notify("textDocument/didOpen", **self._about(path, languageId="text", version=1, text=text))

    def change(self, path, text):
        self.notify("textDocument/didChange", **self._about(path, version=2), contentChanges=[{"text": text}])

    def save(self, path):
        self.notify("textDocument/didSave", **self._about(path))

    def close(self, path):
        self.notify("textDocument/didClose", **self._about(path))

    def notify(self, method, **params):
        self.client.tell(method, params)

    def request(self, method, **params):
        return self.client.ask(method, params)

    def settle(self):
        """Return once the first folder's house has taken in all that was sent: a command waits its turn there."""
        assert not self.execute("house.showLog", id=SETTLING)["ok"]

    def actions(self, path, first=0, last=None):
        """The code actions on some lines, as commands by title."""
        lines = {"start": _position(first), "end": _position(first if last is None else last)}
        found = self.request("textDocument/codeAction", **self._about(path), range=lines, context={"diagnostics": []})
        self.offered = [structure(offer, lsp.CodeAction if "kind" in offer else lsp.Command) for offer in found]
        return {offer.title: _command_of(offer) for offer in self.offered}

    def lenses(self, path):
        lenses = structure(self.request("textDocument/codeLens", **self._about(path)), list[lsp.CodeLens])
        return [(lens.range.start.line, lens.command.title) for lens in lenses]

    def hover(self, path, line):
        hover = self.request("textDocument/hover", **self._about(path), position=_position(line))
        return hover and structure(hover, lsp.Hover).contents.value

    def pick(self, path, title, line=0):
        """Run a code action exactly as it is given."""
        command = self.actions(path, line)[title]
        return self.execute_raw(command.command, command.arguments)

    def act(self, actions, name):
        """Run one of a plugin's actions exactly as it is given."""
        action = next(action for action in actions if action["name"] == name)
        return self.execute_raw(action["command"], action["arguments"])

    def execute(self, command, **argument):
        return self.begin(command, **argument).result(PATIENCE)

    def begin(self, command, **argument):
        """Start a command, and return a future of its result."""
        return self.client.send("workspace/executeCommand", {"command": command, "arguments": [argument]})

    def execute_raw(self, command, arguments):
        given = {} if arguments is None else {"arguments": arguments}
        return self.request("workspace/executeCommand", command=command, **given)

    def _about(self, path, **more):
        return {"textDocument": {"uri": self.uri(path), **more}}


def _command_of(offer):
    return offer.command if isinstance(offer, lsp.CodeAction) else offer


def _position(line):
    return {"line": line, "character": 0}
