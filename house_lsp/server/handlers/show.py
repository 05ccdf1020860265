"""The commands that show a diff, the review, a timeline or an output.

A plugin is sent what it needs to draw them. Any other client is shown a file in the house's state folder.
"""

from collections.abc import Sequence

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.reports import queries
from house_lsp.gate.review import git_patch, unreviewed
from house_lsp.gate.review.cache import PromptId
from house_lsp.gate.review.selection import Selection, paths_of, wanted_by
from house_lsp.gate.trials.diffs import as_text
from house_lsp.ledger.records import Trial
from house_lsp.rules.text import clip, counted, listed, one_line, visible
from house_lsp.server.editor.client import EditorClient
from house_lsp.server.handlers.context import CommandContext
from house_lsp.server.handlers.review import selection_of
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.arguments import (
    FileArguments,
    IdArguments,
    OutputArguments,
    SelectionArguments,
    UndoArguments,
)
from house_lsp.server.protocol.messages import FileEntry, ShowDiffMessage, ShowReviewMessage
from house_lsp.server.protocol.results import CommandReply
from house_lsp.server.protocol.uris import HouseDocument
from house_lsp.server.render.review_file import FORMATTING, prompt_key
from house_lsp.server.render.review_list import answering_for, confirm_if_several_files
from house_lsp.server.render.trial import ShownTrial

_NOTHING_TO_REVIEW = "nothing of that waits for your review."


async def diff(context: CommandContext, arguments: FileArguments) -> CommandReply:
    return await context.show_diff(
        lambda served: _diff_message(served, arguments),
        lambda served: _write_diff_file(context.client, served, arguments),
    )


async def review(context: CommandContext, arguments: SelectionArguments) -> CommandReply:
    selection = selection_of(context, arguments)._replace(asked=True)
    if not context.client.plugin:
        return context.show(await context.run(lambda served: _write_review_file(context.client, served, selection)))
    message = await context.run(lambda served: _review_message(served, selection))
    context.client.tell_plugin(message)
    return CommandReply(message="Shown.", uri=message.files[0].uri)


async def log(context: CommandContext, arguments: IdArguments) -> CommandReply:
    return await _show_document(context, "session", arguments.id)


async def output(context: CommandContext, arguments: OutputArguments) -> CommandReply:
    return await _show_document(context, "output", arguments.id, arguments.capability)


async def _show_document(context: CommandContext, kind: str, id: str, name: str = "") -> CommandReply:
    def prepare(served: ServedHouse) -> str:
        text = served.documents.text(HouseDocument("", kind, id, name))  # for a plugin too: it refuses a wrong id
        if context.client.plugin:
            return served.traits.addresses.document(kind, id, name)
        file_name = f"{kind}-{id}-{queries.fact_count(served.house)}.log"
        return context.client.write_temporary(served.house.state, file_name, text)

    return context.show(await context.run(prepare))


def _trial_of(served: ServedHouse, id: str) -> Trial:
    """The trial with this id, or the one that the question with this id is about."""
    if queries.kind_of(served.house, id) == "trial":
        return queries.trial(served.house, id)
    if trial := queries.question(served.house, id).trial:
        return queries.trial(served.house, trial)
    raise UsageError(f"{id} is about no file, so it has no diff.")


def _write_diff_file(client: EditorClient, served: ServedHouse, arguments: FileArguments) -> str:
    shown = ShownTrial(served.house, served.traits, _trial_of(served, arguments.id))
    files = sorted(shown.files, key=lambda file: file.shown_path != arguments.path)
    heading = []
    if shown.trial.command:
        heading.append(f"# The command: {one_line(shown.trial.command)}")
    if shown.cut:
        heading.append(f"# {shown.cut} `house show {arguments.id}` has them all.")
    heading += [f"# {file.shown_path}: {file.detail}" for file in files]
    text = "\n".join([*heading, as_text([file.diff for file in files]), ""])
    return client.write_temporary(served.house.state, f"{arguments.id}.diff", text)


def _diff_message(served: ServedHouse, arguments: FileArguments) -> ShowDiffMessage:
    id, trial = arguments.id, _trial_of(served, arguments.id)
    if question := served.snapshot.question(id):
        files = _wanted_file_first(question.files, arguments)
        title = _diff_title(files, question.kind)
        answers = [offer for offer in question.actions if offer.name != "showDiff"]
        return ShowDiffMessage(id, title, question.message, question.command, question.cut, files, answers)
    shown = ShownTrial(served.house, served.traits, trial)
    files = _wanted_file_first(shown.files_without_question(served.buffers), arguments)
    if trial.state == "landed":
        title, actions = _diff_title(files, "applied"), [action("undo", UndoArguments(id=trial.id))]
    else:
        title, actions = _diff_title(files, trial.state), []
    return ShowDiffMessage(id, title, "", visible(trial.command) or None, shown.cut, files, actions)


def _wanted_file_first(files: Sequence[FileEntry], arguments: FileArguments) -> list[FileEntry]:
    if not files:
        raise UsageError(f"{arguments.id} changed no file, so it has no diff.")
    return sorted(files, key=lambda file: file.path != arguments.path)


def _diff_title(files: Sequence[FileEntry], state: str) -> str:
    return f"{listed([file.path for file in files], 1)} ({state})"


def _write_review_file(client: EditorClient, served: ServedHouse, selection: Selection) -> str:
    house = served.house
    if not (files := unreviewed.files(house, selection)):
        raise HouseError(_NOTHING_TO_REVIEW)
    flags = [one_line(f"# {file.path} {flag.words}") for file in files for flag in file.flags]
    asked = [
        one_line(f"# The change to {file.path} is part of question {id}.") for file in files for id in file.questions
    ]
    text = "\n".join([*flags, *asked, visible(git_patch.patch(house, files))])
    return client.write_temporary(house.state, f"review-{hash(text) & 0xFFFFFF:06x}.diff", text)


def _review_message(served: ServedHouse, selection: Selection) -> ShowReviewMessage:
    """A part of the review. Its actions name the files that it lists, so one that changes later isn't kept unseen."""
    wanted, addresses = wanted_by(served.house, selection), served.traits.addresses
    wanted_paths = set(paths_of(served.house, selection, wanted))
    prompt = PromptId(wanted.session, wanted.prompts[0]) if wanted.session and wanted.prompts else None
    files = [file for file in served.review.files if file.path in wanted_paths]
    if prompt:
        files = [file for file in files if prompt in file.entries_by_prompt]
    if selection.formatting:
        files = [file for file in files if file.formatting_entry]
    if not files:
        raise HouseError(_NOTHING_TO_REVIEW)
    entries = [file.entries_by_prompt[prompt] if prompt else file.entry for file in files]
    title = entries[0].path if len(entries) == 1 else f"{counted(len(entries), 'file')} to review"
    paths, root = [addresses.argument(file.path) for file in files], addresses.file()
    if prompt:
        prompt_title = clip(served.review.title_of(prompt), 60) or f"prompt {prompt.number}"
        title = f"{title}: {prompt_title}"
        session, number = prompt
        keep = action("keepPrompt", SelectionArguments(paths=paths, session=session, prompt=number, root=root))
        undo = action(
            "undoPrompt", UndoArguments(paths=paths, session=session, prompt=number, root=root, unreviewed=True)
        )
    elif selection.formatting:
        title = f"{title}: formatting only"
        keep = action("keepPrompt", SelectionArguments(paths=paths, formatting=True, root=root))
        undo = action("undoPrompt", UndoArguments(paths=paths, formatting=True, root=root))
    else:
        keep = action("keepAll", SelectionArguments(paths=paths, all=True, root=root))
        undo = action("undoAll", UndoArguments(paths=paths, all=True, root=root, unreviewed=True))
    undo = confirm_if_several_files(undo.titled("Undo these changes"), "the unreviewed changes", entries)
    actions = answering_for(
        served.house, [] if selection.formatting else entries, keep.titled("Keep these changes"), undo
    )
    key = FORMATTING if selection.formatting else None
    return ShowReviewMessage(title, prompt_key(prompt) if prompt else key, entries, actions)
