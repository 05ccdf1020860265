"""The question before a command, and the yes that lets it run once.

Most commands plainly do nothing to any file, and their cold hook is spared the modules that look further.
"""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from house_lsp.gate import modes
from house_lsp.gate.house import House
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.transaction import transaction
from house_lsp.ledger import facts
from house_lsp.ledger.mark_kinds import QUESTION_HOLDER
from house_lsp.ledger.records import Approved, Closed, HeldCommand, Question, decode_answer
from house_lsp.platform import slashed
from house_lsp.rules.shell.read_only import is_reader
from house_lsp.rules.shell.script import read_script

if TYPE_CHECKING:
    from house_lsp.rules.decision.hazards import Hazard

# Each may ask git a few things, and a generated script can have thousands.
_MOST_DEEDS = 200


def hazards_of(house: House, session: str, command: str, folder: str) -> "list[Hazard]":
    """What a command that starts in a folder plainly would do that is worth a question. Nothing is run or recorded."""
    script = read_script(command, slashed.of(folder), slashed.of(os.path.expanduser("~")))
    if all(map(is_reader, script.commands)):
        return []
    from house_lsp.rules.shell.programs import deeds_of

    if not (deeds := deeds_of(script)[:_MOST_DEEDS]) or modes.is_paused(house):
        return []
    from house_lsp.gate.foresight.hazards import Foresight

    foresight = Foresight(house, session)
    hazards = []
    for deed in deeds:
        try:
            hazards += foresight.hazards_of(deed)
        except (OSError, ValueError):  # no file can have such a name, so the command will fail by itself
            continue
    return hazards


def question_before(
    house: House, session: str, command: str, hazards: "Sequence[Hazard]", holder: str | None = None
) -> Question:
    """The question about a command: a yes that hasn't been used, or else an open one, which `holder` waits for.

    With no hazards, the command is asked about because there is no sandbox.
    """
    from house_lsp.rules.decision.hazards import deeds_in_words, question_about_command
    from house_lsp.rules.flags.masking import masked

    paths = list(dict.fromkeys(path for hazard in hazards for path in hazard.paths))

    def is_about_this(question: Question) -> bool:
        """The same words may by now destroy something else."""
        is_as_bad = not hazards or (
            masked(deeds_in_words(hazards)) in question.message and {*paths} <= {*question.paths}
        )
        return is_about(question, command) and is_as_bad

    with transaction(house) as tx:
        if yes := next(filter(is_about_this, _unused_yeses(house, session)), None):
            return yes
        question = None
        for earlier in house.views.open_questions(session):
            if not is_about(earlier, command) or questions.holder(house, earlier.id):
                continue
            if is_about_this(earlier):
                question = earlier
            else:
                tx.close(earlier, Closed("withdrawn"))
        if not question and hazards:
            message = question_about_command(_agent_of(house, session), command, hazards)
            topic = HeldCommand(command, [hazard.branch for hazard in hazards if hazard.branch is not None])
            question = tx.ask(session, topic, hazards[0].reason, message, paths)
        question = question or house.views.question(questions.ask_to_run(house, session, command))
        if holder:
            tx.set_mark(QUESTION_HOLDER, question.id, holder)
    return question


def is_about(question: Question, command: str) -> bool:
    """Whether a question is about running a command. It is stored with any secret masked."""
    if question.command is None:
        return False
    from house_lsp.rules.flags.masking import masked

    return question.command == masked(command)


def stop_waiting(house: House, id: str) -> Question:
    """The question as it stands. If it is still open, a later yes lets the agent run the command when it next tries."""
    with transaction(house) as tx:
        tx.clear_mark(QUESTION_HOLDER, id)
        return house.views.question(id)


def use_yes(house: House, question: Question) -> None:
    """The command is about to run, and the yes covers no other run."""
    with transaction(house) as tx:
        tx.append(question.session, facts.APPROVAL_USED, facts.ApprovalUsed(question=question.id))


def end_dialog(house: House, session: str, command: str, *, has_run: bool) -> None:
    """A command's call is over. If the agent's own dialog asked about it and it then ran, that is the yes."""
    for question in house.views.open_questions(session):
        if not is_about(question, command) or questions.holder(house, question.id) != questions.DIALOG:
            continue
        with transaction(house) as tx:
            if not house.views.question(question.id).is_open:
                continue
            if has_run:
                from house_lsp.gate.sessions import news

                tx.answer(question, Approved(house.views.session(session).agent))
                use_yes(house, question)
                news.tell_outcome(house, question)
            else:
                tx.close(question, Closed("withdrawn"))
        return


def _unused_yeses(house: House, session: str) -> list[Question]:
    used = {fact.data["question"] for fact in house.ledger.of(session, facts.APPROVAL_USED)}
    answers = (fact.data for fact in house.ledger.of(session, facts.QUESTION_ANSWERED) if "files" not in fact.data)
    unused = (data for data in answers if isinstance(decode_answer(data), Approved) and data["question"] not in used)
    return [house.views.question(data["question"]) for data in unused]


def _agent_of(house: House, session: str) -> str:
    agent = house.views.session(session).agent
    return "the built-in agent" if agent == sessions.BUILT_IN else sessions.agent_title(agent)
