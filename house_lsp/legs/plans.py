"""An outside agent's plan, as its own tools change it."""

from collections.abc import Sequence

from house_lsp.gate.house import House
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.legs.ending import plan
from house_lsp.rules.flags.masking import masked
from house_lsp.rules.runs.plan_edit import PlanEdit
from house_lsp.rules.text import clip

_MOST_ITEMS = 200
_ITEM_CHARACTERS = 500


def record_plan_edits(house: House, session: str, edits: Sequence[PlanEdit]) -> None:
    """Record the plan as it is after a tool's call. Edits with no ids are the whole plan."""
    with transaction(house) as tx:
        if edits and edits[0].id:
            items = _edited(plan(house, session), edits)
        else:
            items = [_item(edit) for edit in edits if not edit.is_dropped]
        tx.append(session, facts.PLANNED, facts.Planned(items=items[-_MOST_ITEMS:]))


def _edited(items: list[facts.PlanItem], edits: Sequence[PlanEdit]) -> list[facts.PlanItem]:
    by_id = {item["id"]: item for item in items if "id" in item}
    for edit in edits:
        if edit.is_dropped:
            by_id.pop(edit.id, None)
        elif old := by_id.get(edit.id):
            done = edit.is_done if edit.status else old["done"]
            by_id[edit.id] = facts.PlanItem(text=_item(edit)["text"] or old["text"], done=done, id=edit.id)
        elif edit.text:
            by_id[edit.id] = _item(edit)
    return list(by_id.values())


def _item(edit: PlanEdit) -> facts.PlanItem:
    item = facts.PlanItem(text=clip(masked(edit.text), _ITEM_CHARACTERS), done=edit.is_done)
    if edit.id:
        item["id"] = edit.id
    return item
