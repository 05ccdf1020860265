"""A real `house lsp` on a tree, and what it costs. The readings come from Linux's /proc."""

import os
import queue
import re
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from house_lsp.gate import answer, drafts, sessions
from house_lsp.gate.house import House
from house_lsp.gate.propose import propose
from house_lsp.workspace.hints import changed_since
from house_lsp.workspace.paths import state_folder
from tests.bench.subjects import timed
from tests.support.client import Client
from tests.support.workspace import until


class Server:
    def __init__(self, tree):
        self._tree, self._held = tree, queue.Queue()
        self.client = Client(tree, heard=self._hear)

    def is_watching(self):
        state = state_folder(str(self._tree))
        return changed_since(state, changed_since(state, "")[0])[1] is not None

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
