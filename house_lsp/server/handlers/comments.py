"""The commands that leave a comment for an agent, and change one that hasn't been sent."""

from house_lsp.errors import HouseError, UsageError
from house_lsp.gate.house import House
from house_lsp.gate.reports import queries
from house_lsp.gate.review import comments
from house_lsp.gate.review.selection import place_of
from house_lsp.gate.sessions.lifecycle import agent_title
from house_lsp.rules.text import decode, one_line
from house_lsp.server.buffers.line_map import LineMap
from house_lsp.server.handlers.context import CommandContext
from house_lsp.server.houses.served_house import ServedHouse
from house_lsp.server.protocol.actions import action
from house_lsp.server.protocol.arguments import CommentArguments, EditCommentArguments, IdArguments
from house_lsp.server.protocol.messages import InputRequest
from house_lsp.server.protocol.results import CommandReply, CommentReply
from house_lsp.server.protocol.uris import HouseDocument, identity


async def leave(context: CommandContext, arguments: CommentArguments) -> CommandReply:
    # The place is fixed before the person types, since the agent may go on meanwhile.
    path, line = await context.run(lambda served: _place_of_comment(served, arguments))

    def record(house: House, text: str) -> CommentReply:
        left = comments.comment(house, path, line, text, context.by)
        agent = agent_title(queries.session(house, left.session).agent)
        message = f"{agent} gets your comment with its next step, or with your next prompt."
        return CommentReply(message=message, outcome="commented", comment=left.id, session=left.session)

    async def send(text: str) -> CommandReply:
        return context.announce(await context.run(lambda served: record(served.house, text)))

    if arguments.text is not None:
        return await send(arguments.text)
    where = f"{path}, line {line}" if line else path
    prompt = f"What should the agent know about {where}?"
    return await context.ask_for_words(InputRequest("Comment", prompt, action("comment", arguments), "text"), send)


async def edit(context: CommandContext, arguments: EditCommentArguments) -> CommandReply:
    await context.run(lambda served: comments.edit(served.house, arguments.id, arguments.text, context.by))
    return context.announce(CommandReply(message="The comment is changed.", outcome="commented"))


async def withdraw(context: CommandContext, arguments: IdArguments) -> CommandReply:
    await context.run(lambda served: comments.withdraw(served.house, arguments.id, context.by))
    return context.announce(CommandReply(message="The comment is withdrawn.", outcome="withdrawn"))


def _place_of_comment(served: ServedHouse, arguments: CommentArguments) -> tuple[str, int | None]:
    """The file that a comment is about, and its line on disk, counted from 1."""
    path = _path_of_comment(served, arguments)
    file = served.review.file_at(path)
    line_count = len(file.whole.new.lines) if file and file.whole.new else 0
    if arguments.hunk:
        for hunk in file.whole.hunks if file else ():
            if hunk.id == arguments.hunk:
                return path, min(hunk.lines.new_start + 1, line_count) or None
        raise HouseError("that hunk isn't there any more: it was kept or undone, or its lines have changed.")
    line = arguments.line
    if line is None or (file and not line_count):
        return path, None
    if text := _text_in_editor(served, path, arguments.uri):
        on_disk = decode(served.house.disk.text_bytes(place_of(served.house, path)) or b"")
        line = LineMap(on_disk, served.traits.encoding).follow(text).line_in_file(line)
    return path, line + 1


def _path_of_comment(served: ServedHouse, arguments: CommentArguments) -> str:
    addresses, uri = served.traits.addresses, arguments.uri or ""
    path: str | None
    if uri.startswith("house:"):
        name = HouseDocument.at(uri).name
        path = next((file.path for file in served.review.files if one_line(file.path) == name), name)
    elif arguments.path:
        path = addresses.from_argument(arguments.path)
    else:
        path = addresses.path(uri)
    if not path:
        raise UsageError("house.comment needs the path or the uri of a file in the workspace.")
    return path


def _text_in_editor(served: ServedHouse, path: str, uri: str | None) -> str:
    """The text that a comment's line is counted in, or nothing if the file isn't open."""
    if uri and uri.startswith("house:"):
        return served.documents.text(HouseDocument.at(uri))
    for buffer_uri, text in served.buffers.of(path):
        if not uri or identity(buffer_uri) == identity(uri):
            return text
    return ""
