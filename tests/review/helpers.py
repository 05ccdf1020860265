from house_lsp.gate.review import unreviewed
from house_lsp.gate.review.selection import Selection

TEXT = "".join(f"line {number:02}\n" for number in range(1, 21))


def shown(ws, **selection):
    """The review as {path: [(removed, added)]}, without line ends."""
    files = unreviewed.files(ws.house, Selection(**selection))
    sides = {file.path: [(hunk.lines.removed, hunk.lines.added) for hunk in file.hunks] for file in files}
    return {path: [tuple("".join(side).rstrip("\r\n") for side in hunk) for hunk in sides[path]] for path in sides}


def ids(ws, path, **selection):
    return [hunk.id for file in unreviewed.files(ws.house, Selection([path], **selection)) for hunk in file.hunks]


def by_hand(ws, path, old, new):
    assert old in ws.read(path)
    ws.write(path, ws.read(path).replace(old, new))
