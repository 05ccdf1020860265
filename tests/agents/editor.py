"""A person at a plain editor, which has no plugin."""

from tests.support import editor
from tests.support.workspace import until


class Editor(editor.Editor):
    def work_on(self, path):
        """Open a file, type in it and take that back, as a person at the keyboard might."""
        text = (self.folders[0] / path).read_text()
        self.open(path, text)
        self.change(path, f"{text} ")
        self.change(path, text)

    def held(self, path):
        """Wait for a question about a file, and return its diagnostic."""
        return until(lambda: self.shown(path, "held"), 120)[0]

    def run(self, path, command, **more):
        """Run the first code action of the file's question that has this command."""
        actions = self.actions(path, self.held(path).range.start.line).values()
        (argument,) = next(found for found in actions if found.command == command).arguments
        return self.execute(command, **argument | more)
