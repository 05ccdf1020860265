"""What an outside agent's planning tool says of one item."""

from house_lsp.tuples import NamedTuple


class PlanEdit(NamedTuple):
    """`status` is the agent's own word. With an `id`, the rest of the plan stays, and so does what is empty here."""

    text: str
    status: str
    id: str = ""

    @property
    def is_done(self) -> bool:
        return self.status == "completed"

    @property
    def is_dropped(self) -> bool:
        return self.status in ("cancelled", "deleted")
