"""The legs of an agent in its own terminal, which the house counts and doesn't cap."""

from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.sessions.conversations import digest
from house_lsp.ledger import facts as f
from house_lsp.ledger.marks import Mark
from house_lsp.rules.states import LegReason, Mode

_SUMMARY = Mark[str]("summary")  # by session, the digest of what stands for the conversation since its compaction


def prompt(house: House, session: str, mode: Mode, words: str) -> None:
    """A person's words begin an invocation."""
    with house.transaction():
        _invoke(house, session, mode)
        sessions.request(house, session, words)


def go_back_to_work(house: House, session: str, mode: Mode) -> None:
    """An agent may do so with no prompt, when another hook turns down its stop."""
    with house.transaction():
        now = house.views.session(session)
        if now.driven or not now.legs:
            _invoke(house, session, mode)
        elif not now.in_leg:
            _start_leg(house, session)


def step(house: House, session: str) -> None:
    house.ledger.append(session, f.STEP_TAKEN, f.StepTaken())


def is_new_summary(house: House, session: str, summary: str) -> bool:
    """Some agents show that they have compacted a conversation only by what they send the model."""
    if is_new := digest(summary) != _SUMMARY.get(house.marks, session):
        _SUMMARY.set(house.marks, session, digest(summary))
    return is_new


def compacted(house: House, session: str) -> None:
    with house.transaction():
        end_leg(house, session, "context_budget_exhausted")
        _start_leg(house, session)


def end_leg(house: House, session: str, reason: LegReason) -> None:
    with house.transaction():
        if (now := house.views.session(session)).in_leg:
            house.ledger.append(session, f.RUN_TERMINATED, f.RunTerminated(reason=reason, steps=now.leg_steps))


def answered(house: House, session: str, text: str) -> None:
    """The agent has given its final answer."""
    from house_lsp.legs import ending

    questions.reconcile(house)
    end_leg(house, session, "final_answer")
    sessions.note_last_message(house, session, text)
    ending.close(house, session)


def _invoke(house: House, session: str, mode: Mode) -> None:
    end_leg(house, session, "interrupted")
    house.ledger.append(session, f.INVOKED, f.Invoked(mode=mode, steps_cap=None, wait=False, driven=False))
    _start_leg(house, session)


def _start_leg(house: House, session: str) -> None:
    house.ledger.append(session, f.LEG_STARTED, f.LegStarted(steps=None))
