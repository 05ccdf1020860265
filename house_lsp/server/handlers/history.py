"""Looking back: who wrote a line, a prompt's diff, and going back to before a prompt."""

import json
from collections.abc import Sequence
from urllib.parse import quote

from house_lsp.errors import ConflictError, HouseError
from house_lsp.gate.history.prompts import PastPrompt, list_prompts, since_prompt
from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.gate.review import git_patch, unreviewed
from house_lsp.gate.review.cache import PromptId
from house_lsp.gate.review.selection import Selection, wanted_by
from house_lsp.gate.review.undoing import undo
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.rules.diff.changed_file import ChangedFile
from house_lsp.rules.text import counted, listed, one_line, visible
from house_lsp.server.editor.client import EditorClient
from house_lsp.server.editor.workspace import EditorWorkspace
from house_lsp.server.handlers.context import CommandContext
from house_lsp.server.handlers.review import announce_undo, report_conflict
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.actions import Action, action
from house_lsp.server.protocol.arguments import GoBackArguments, PromptArguments
from house_lsp.server.protocol.messages import ShowDiffMessage
from house_lsp.server.protocol.results import CANCELLED, CommandReply
from house_lsp.server.protocol.wire import to_json
from house_lsp.server.render.past_prompts import prompt_entry
from house_lsp.server.render.trial import MOST_FILES
from house_lsp.workspace.paths import state_folder

_NOTHING_LEFT = "nothing of that prompt is left in the files. It was undone, or its lines were replaced."


async def show_prompt(context: CommandContext, arguments: PromptArguments) -> CommandReply:
    return await context.show_diff(
        lambda served: _diff_message(served, arguments),
        lambda served: _write_diff_file(context.client, served, arguments),
    )


def link_to_diff(workspace: EditorWorkspace, uri: str, show: Action) -> str:
    """Where a hover's link leads: to the command, or else to a file, which is written while the person reads."""
    client, (prompt,) = workspace.client, show.arguments
    assert isinstance(prompt, PromptArguments)
    if client.follows_command_links:
        return f"command:{show.command}?{quote(json.dumps(to_json(show.arguments)), safe='')}"
    thread = workspace.thread_around(uri)
    assert thread

    def write_if_outdated(served: ServedHouse) -> None:
        name, facts = _file_name(prompt), queries.fact_count(served.house)
        if served.linked_diffs.get(name) != facts:
            served.linked_diffs[name] = facts
            client.write_temporary(served.house.state, name, _as_patch(served, prompt, _files_of(served.house, prompt)))

    thread.submit_when_idle(write_if_outdated)
    return client.temporary_uri(state_folder(thread.traits.addresses.root), _file_name(prompt))


async def go_back(context: CommandContext, arguments: GoBackArguments) -> CommandReply:
    """Undo a prompt and all after it in its session, once the person has read what that takes back."""
    selection = await context.run(lambda served: since_prompt(served.house, arguments.session, arguments.prompt))

    def rehearse(served: ServedHouse, skip_conflicts: bool = arguments.skip_conflicts) -> undo.UndoResult:
        return undo.undo_selection(served.house, selection, context.by, dry_run=True, skip_conflicts=skip_conflicts)

    def offers_for_other_files(served: ServedHouse) -> list[Action]:
        try:
            rehearse(served, skip_conflicts=True)
        except HouseError:
            return []
        return [action("goBackInOthers", arguments.model_copy(update={"skip_conflicts": True}))]

    def take_back(served: ServedHouse) -> undo.UndoResult:
        if since_prompt(served.house, arguments.session, arguments.prompt) != selection or rehearse(served) != agreed:
            raise HouseError("more has changed since you were asked, so nothing was undone. Try again.")
        return undo.undo_selection(served.house, selection, context.by, skip_conflicts=arguments.skip_conflicts)

    try:
        agreed = await context.run(rehearse)
        question = await context.run(lambda served: _what_goes(served, arguments, selection, agreed))
        if not await context.client.confirm(question, "Go back"):
            return CANCELLED
        undone = await context.run_offering_to_save("go back", take_back)
    except ConflictError as error:
        return report_conflict(context, error, "undone", await context.run(offers_for_other_files))
    return announce_undo(context, undone, "undone")


def _what_goes(served: ServedHouse, first: PromptArguments, selection: Selection, result: undo.UndoResult) -> str:
    later = [PromptId(first.session, number) for number in wanted_by(served.house, selection).prompts[1:]]
    agent = agent_title(queries.session(served.house, first.session).agent)
    title = served.review.title_of(PromptId(first.session, first.prompt))
    paragraphs = [f'Go back to before "{title}" ({agent}, prompt {first.prompt})?']
    if later:
        titles = [f'"{served.review.title_of(prompt)}"' for prompt in later]
        which = "prompt" if len(later) == 1 else f"{len(later)} prompts"
        paragraphs.append(f"The {which} after it will go too: {listed(titles)}.")
    files = f"{counted(len(result.paths), 'file')} ({listed(result.paths, 10)})"
    sentences = [f"This undoes {counted(len(result.trials), 'change')} in {files}, even what you kept or committed."]
    if result.deleted:
        sentences.append(f"It deletes {listed(list(result.deleted), 10)}.")
    if staying := [*result.conflicts, *result.left_alone]:
        sentences.append(f"It leaves {listed(staying)} unchanged.")
    paragraphs += [" ".join(sentences), "Your own edits and other sessions' stay, and Redo brings it back."]
    return "\n\n".join(map(one_line, paragraphs))


def _files_of(house: House, prompt: PromptArguments) -> list[ChangedFile]:
    """What is left of a prompt in the files as they are now, as `house diff --all --prompt` shows it."""
    return unreviewed.files(
        house, Selection(prompts=[prompt.prompt], session=prompt.session, reviewed=True, asked=True)
    )


def _past_prompt(house: House, wanted: PromptArguments) -> PastPrompt:
    newer = max(1, queries.session(house, wanted.session).prompts) - wanted.prompt
    return list_prompts(house, wanted.session, most=newer + 1)[-1]


def _diff_message(served: ServedHouse, arguments: PromptArguments) -> ShowDiffMessage:
    if not (files := _files_of(served.house, arguments)):
        raise HouseError(_NOTHING_LEFT)
    entry = prompt_entry(served.traits.addresses, _past_prompt(served.house, arguments))
    more = len(files) - MOST_FILES
    return ShowDiffMessage(
        id=entry.id,
        title=f"Prompt {entry.number}",
        message="\n".join(filter(None, (entry.text, entry.detail))),
        command=None,
        cut=f"Not shown: {counted(more, 'more file')}. `house diff --all` has them." if more > 0 else "",
        files=served.documents.fixed_diffs.hold(files[:MOST_FILES]),
        actions=[offer for offer in entry.actions if offer.name != "showPrompt"],
    )


def _write_diff_file(client: EditorClient, served: ServedHouse, arguments: PromptArguments) -> str:
    if not (files := _files_of(served.house, arguments)):
        raise HouseError(_NOTHING_LEFT)
    text = _as_patch(served, arguments, files)
    return client.write_temporary(served.house.state, f"{hash(text) & 0xFFFFFF:06x}/{_file_name(arguments)}", text)


def _as_patch(served: ServedHouse, prompt: PromptArguments, files: Sequence[ChangedFile]) -> str:
    heading = served.review.label_of(PromptId(prompt.session, prompt.prompt))
    return f"# {heading}\n{visible(git_patch.patch(served.house, files))}"


def _file_name(prompt: PromptArguments) -> str:
    return f"prompt-{prompt.prompt}-{prompt.session}.diff"
