"""A server with much to read: its status comes first, and its progress is shown."""

import sys

from lsprotocol import types as lsp

from tests.support.editor import Editor

# The server, with no second's grace before it reports.
_REPORTING_AT_ONCE = """
from house_lsp import progress
from house_lsp.__main__ import main
progress._QUIET_SECONDS = progress._SECONDS_BETWEEN_REPORTS = 0
main()"""


def test_the_count_comes_before_the_files_are_read_and_reading_shows_its_progress(ws, start, monkeypatch):
    order, receive = [], Editor._receive
    monkeypatch.setattr(Editor, "_receive", lambda *heard: order.append(heard[1]) or receive(*heard))
    ws.run_in_place("for n in $(seq 60); do echo $n > $n.txt; done", ws.session(mode="review"))
    plugin = start(plugin=True, command=(sys.executable, "-c", _REPORTING_AT_ONCE, "lsp"))
    plugin.latest("review", lambda review: review["hunks"] == 60)
    plugin.until(lambda: any(isinstance(bar[-1], lsp.WorkDoneProgressEnd) for bar in plugin.progress.values() if bar))
    assert [review["hunks"] for review in plugin.heard["review"]] == [60]
    assert plugin.heard["status"][0]["text"] == "house: 60 to review"
    assert order.index("house/status") < order.index(lsp.PROGRESS)
    begin, *reports, _ = next(iter(plugin.progress.values()))
    assert (begin.title, begin.message.split(",")[0]) == ("house: Reading the changes", "0 of 60 files")
    assert (reports[-1].message.split(",")[0], reports[-1].percentage) == ("59 of 60 files", 98)
