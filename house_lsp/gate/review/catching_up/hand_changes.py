"""Noticing renames and Ctrl+Z in time: before an agent builds on them, or is told something that they have undone.

Hooks come here, so the modules that do the work are imported only when there may be some.
"""

from collections.abc import Collection, Iterable

from house_lsp.gate.house import House
from house_lsp.rules.change import Change


def note_changed_paths(house: House, paths: Collection[str]) -> None:
    """These paths may have changed, and not by an agent."""
    if not paths or not (house.history.oldest_waiting() or house.history.last_undo()):
        return
    if known := {path for path in paths if house.history.last_entry(path)}:
        from house_lsp.gate.review.catching_up.renames import follow_renames

        follow_renames(house, known, in_a_hurry=True)
        _note_redos(house, known)


def note_before_changes(house: House, changes: Iterable[Change]) -> None:
    """An agent is about to make these changes. Look into each file that isn't as the house last recorded it."""
    for change in changes:
        last = house.history.last_entry(change.path)
        recorded = last.change.after if last else None
        if recorded == change.before:
            continue
        if last:
            note_changed_paths(house, [change.path])
        if change.before and house.history.oldest_waiting():
            from house_lsp.gate.review.catching_up.renames import follow_rename_to

            follow_rename_to(house, change.path)


def has_urgent_news(house: House, session: str) -> bool:
    """Whether the session would stop without knowing of a comment, an amendment, or an undo that still holds."""
    from house_lsp.gate.sessions import news

    if news.has_unheard_undo(house, session):
        _note_redos(house, None)
    return news.has_urgent_news(house, session)


def take_news(house: House, session: str) -> list[str]:
    """What the session hasn't heard, less any undo whose lines the person has brought back."""
    from house_lsp.gate.sessions import news

    if news.has_unheard_undo(house, session):
        _note_redos(house, None)
    return news.take_news(house, session)


def _note_redos(house: House, among: Collection[str] | None) -> None:
    if house.history.last_undo():
        from house_lsp.gate.review.catching_up.manual_redos import note_manual_redos

        note_manual_redos(house, among)
