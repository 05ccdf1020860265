from house_lsp.gate.commands import observe


def listing(ws):
    """Each file's text, by its path in the letters that the disk lists."""
    files = (path for path in ws.root.rglob("*") if path.is_file())
    return {path.relative_to(ws.root).as_posix(): path.read_bytes().decode() for path in files}


def by_command(ws, act, request="do the work"):
    """What `act` does to the disk is taken for an agent's command. It needs no shell."""
    session = ws.session(request)
    observe.begin(ws.house, session.id, "call", "a command", session.mode)
    act()
    observe.end(ws.house, session.id, "call")
    return session
