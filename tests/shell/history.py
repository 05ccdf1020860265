"""What the house has recorded of each file."""


def waiting(ws):
    """Each unreviewed change, as its path and whether it is an agent's (`landed`) or `unsure`."""
    return [
        (path.decode(), kind)
        for path, kind in ws.house.ledger.db.rows(
            "SELECT path, kind FROM history WHERE kind != 'asked' AND unreviewed AND NOT undone ORDER BY path, position"
        )
    ]
