"""Once its plan is done, an agent has two more steps to answer."""

from house_lsp.gate.house import House
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.ledger import facts
from house_lsp.legs.ending import half_done
from house_lsp.rules.runs.verdict import EPILOGUE_STEPS

_ABOUT = "epilogue"
_NOTICE = f"Every item of your plan is done. Answer the person within {EPILOGUE_STEPS} steps, or add to the plan."


def ran_out(house: House, session: str) -> bool:
    """Whether the agent has used up the steps that it has left once its plan is done.

    This is asked after each step. The first time that the plan is done, it tells the agent. The count runs across legs.
    """
    ledger = house.ledger
    # A plan that was made for an earlier request says nothing about this one.
    asked = ledger.latest(session, facts.REQUESTED)
    plans = ledger.of(session, facts.PLANNED, asked.seq if asked else 0)
    items = plans[-1].data["items"] if plans else []
    if not items or not all(item["done"] for item in items) or half_done(house, session):
        return False
    done_at = min(plan.seq for plan in plans if all(later.data == plan.data for later in plans if later.seq > plan.seq))
    invoked = ledger.latest(session, facts.INVOKED)
    notices = ledger.of(session, facts.NOTICED, max(done_at, invoked.seq if invoked else 0))
    opened = next((notice for notice in notices if notice.data.get("about") == _ABOUT), None)
    if opened is None:
        sessions.notice(house, session, _NOTICE, _ABOUT)
        return False
    landed = ledger.latest(session, facts.TRIAL_LANDED)
    heard = (notice.seq for notice in notices if notice.data.get("about") == "news")
    since = max(opened.seq, landed.seq if landed else 0, *heard)
    return len(ledger.of(session, facts.STEP_TAKEN, since)) >= EPILOGUE_STEPS
