import os

from house_lsp.gate.history.blame import blame
from house_lsp.gate.upkeep import gc


def writers(ws, path):
    """Each line's text, with `person`, `unknown`, or an agent's session and prompt."""
    lines = blame(ws.house, path).lines
    return [(line.text, (line.origin.session, line.origin.prompt) if line.origin else line.by) for line in lines]


def not_the_persons(ws, path):
    return {text: writer for text, writer in writers(ws, path) if writer != "person"}


def collect_all_garbage(ws):
    """`house gc --days 0`, as if every copy were old."""
    for digest in ws.house.contents.digests():
        os.utime(ws.house.contents.path(digest), (0, 0))
    return gc.collect_garbage(ws.house, 0)
