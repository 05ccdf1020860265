"""A real `house lsp` on a tree, and what it costs. The readings come from Linux's /proc."""

import os
import queue
import re
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from house_lsp.gate.house import House
from house_lsp.gate.questions import answer
from house_lsp.gate.questions.propose import propose
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.trials import drafts
from tests.bench.subjects import medians, timed
from tests.support.client import Client
from tests.support.workspace import Workspace, until


class Server:
    def __init__(self, tree):
        self._tree, self._held = tree, queue.Queue()
        self.client = Client(tree, heard=self._hear)

    def is_watching(self):
        descriptors = Path(f"/proc/{self.client.server.pid}/fd").iterdir()
        return any("inotify" in os.path.realpath(descriptor) for descriptor in descriptors)

    def question_to_diagnostic(self):
        with House(str(self._tree)) as house:
            session = sessions.start(house, "house")
            question = propose(house, session, drafts.implement(house, ".gitignore", "changed\n")).question
            recorded = time.perf_counter()
            while (heard := self._held.get(timeout=30))[0] != question:
                continue
            answer.deny(house, question, "bench")
        time.sleep(0.05 + int.from_bytes(os.urandom(1)) / 5000)  # at no fixed point of the server's polling
        return heard[1] - recorded

    def replies_during(self, action):
        """The time of each reply to a stream of hovers, while something else goes on."""
        where = {"textDocument": {"uri": (self._tree / "README").as_uri()}, "position": {"line": 0, "character": 0}}
        thread, times = threading.Thread(target=action), []
        thread.start()
        while thread.is_alive() or not times:
            times.append(timed(lambda: self.client.ask("textDocument/hover", where)))
            time.sleep(0.005)
        return times

    def peak_megabytes(self):
        return int(re.search(r"VmHWM:\s*(\d+)", self._proc("status"))[1]) * 1024 / 1e6

    def idle_share(self, seconds=20):
        before = self._ticks()
        time.sleep(seconds)
        return (self._ticks() - before) / os.sysconf("SC_CLK_TCK") / seconds

    def _ticks(self):
        return sum(map(int, self._proc("stat").rpartition(")")[2].split()[11:13]))

    def _proc(self, name):
        return Path(f"/proc/{self.client.server.pid}/{name}").read_text()

    def _hear(self, params):
        for diagnostic in params["diagnostics"]:
            if diagnostic["code"] == "held":
                self._held.put((diagnostic["data"]["id"], time.perf_counter()))


@contextmanager
def serving(tree):
    server = Server(tree)
    with server.client.server:
        try:
            server.starting = server.replies_during(lambda: until(server.is_watching, 120))
            yield server
        finally:
            server.client.server.kill()


class Typist:
    """A plugin's user who adds lines near the top and the bottom of a 10,000-line file in turn, with no save."""

    def __init__(self, root, hunks, other_files):
        ws, old = Workspace(root), [f"value_{number} = compute({number}, scale)\n" for number in range(10_000)]
        self._lines = [f"changed_{line}" if hunks and at % 50 == 25 else line for at, line in enumerate(old)]
        ws.write("big.py", "".join(old))
        session = ws.session("change big.py")
        session.implement("big.py", "".join(self._lines))
        for number in range(other_files):
            session.make(f"other/{number}.py", "x = 1\n")
        ws.house.close()
        self.client, self._uri = Client(ws.root, options={"plugin": True, "protocol": 2}), (ws.root / "big.py").as_uri()
        document = {"uri": self._uri, "languageId": "python", "version": 1, "text": "".join(self._lines)}
        self.client.tell("textDocument/didOpen", {"textDocument": document})
        self.client.tell("house/unsaved", {"uris": [self._uri]})
        assert (review := self.client.ask("house/review", {}))["hunks"] == hunks + other_files, review["text"]
        self._moves = bool(hunks)

    def wait_for_blame(self):
        """The server reads the history once, when it is first idle or first asked."""
        row = self._lines.index("changed_value_25 = compute(25, scale)\n")
        until(lambda: self.client.ask("house/blame", {"uri": self._uri, "line": row}))

    def hover(self, line, after_typing):
        """The reply's time, on a line that the agent wrote."""
        if after_typing:
            self.keystroke()
        row = self._lines.index(f"changed_value_{line} = compute({line}, scale)\n")
        where = {"textDocument": {"uri": self._uri}, "position": {"line": row, "character": 0}}
        start = time.perf_counter()
        hover = self.client.ask("textDocument/hover", where)
        seconds = time.perf_counter() - start
        assert "Show the diff" in hover["contents"]["value"], hover
        return seconds

    def keystroke(self):
        """From sending the new text until the house has taken it in, and the hunks' new places have arrived."""
        self._lines.insert(3 if len(self._lines) % 2 else 9_900, f"typed = {len(self._lines)}\n")
        document, changes = {"uri": self._uri, "version": len(self._lines)}, [{"text": "".join(self._lines)}]
        while not self.client.notified.empty():
            self.client.notified.get()
        start = time.perf_counter()
        self.client.tell("textDocument/didChange", {"textDocument": document, "contentChanges": changes})
        self.client.ask("house/hunks", {"uris": []})  # it waits its turn behind the change
        seconds = time.perf_counter() - start
        sent = [self.client.notified.get() for _ in range(self.client.notified.qsize())]
        assert sent == (["house/hunksMoved"] if self._moves else []), sent
        return seconds


def keystrokes(scratch):
    """Rows for the report: what, measured, baseline and target. They need no tree."""
    typists = [
        Typist(scratch / f"typing-{hunks}-{files}", hunks, files) for hunks, files in ((0, 0), (200, 0), (200, 300))
    ]
    try:
        none, some, crowded = medians(101, *(typist.keystroke for typist in typists))
        typists[1].wait_for_blame()
        resting, typing = medians(21, *(partial(typists[1].hover, 5025, typed) for typed in (False, True)))
    finally:
        for typist in typists:
            typist.client.server.kill()
    yield "a keystroke in 10,000 lines with 200 unreviewed hunks, against none", some, none, 3
    yield "the same with 300 more unreviewed files, against none", crowded, some, 1.5
    yield "a hover on an agent's line of those 10,000, against 50 ms", resting, 0.05, 1
    yield "the same straight after a keystroke, against 50 ms", typing, 0.05, 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOUSE_STATE_DIR"] = f"{folder}/state"
        for what, measured, baseline, target in keystrokes(Path(folder)):
            print(f"{what}: {measured * 1000:.1f} / {baseline * 1000:.1f} ms = {measured / baseline:.2f}, of {target}")
