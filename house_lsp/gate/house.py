"""One workspace, with its ledger."""

import os
from contextlib import suppress
from typing import Self

from house_lsp import limits
from house_lsp.errors import CallError, ConfigError
from house_lsp.ledger.contents import Contents
from house_lsp.ledger.history import History
from house_lsp.ledger.marks import Marks
from house_lsp.ledger.presence import Presences
from house_lsp.ledger.records import Observed
from house_lsp.ledger.store import Ledger
from house_lsp.ledger.views import Views
from house_lsp.platform import files
from house_lsp.rules.change import Version
from house_lsp.rules.config.policy import CONFIG, Policy
from house_lsp.rules.text import decode, is_binary
from house_lsp.workspace import landing
from house_lsp.workspace.disk import Disk
from house_lsp.workspace.identity import prepare_state_folder
from house_lsp.workspace.paths import Target, locate, main_root, real_root

ROOT_NOTE = "workspace"  # the file in a state folder that says whose it is, since the folder's name doesn't


class House:
    """Everything that can be read of one workspace: its files, its ledger and its house.toml.

    Writing takes a `transaction`. Use a house from the thread that opened it. Any number may be open on one workspace.
    """

    def __init__(self, root: str) -> None:
        self.root = real_root(root)
        self.state = prepare_state_folder(self.root)
        self.ledger = Ledger(self.state)
        self._note_root()
        self.views = Views(self.ledger)
        self.history = History(self.ledger.db)
        self.marks = Marks(self.ledger.db)
        self.presences = Presences(self.state)
        self.contents = Contents(self.state)
        self.disk = Disk(self.root, self.contents)
        self.finish_interrupted_writes()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.ledger.db.close()

    def finish_interrupted_writes(self) -> None:
        """Roll back any write to the workspace whose transaction never committed, so that nobody sees half of one."""
        landing.recover(self.disk, self.state, self.ledger.db)

    def locate(self, given: str, *, follow: bool = True) -> Target:
        return locate(self.root, given, follow=follow)

    def text_of(self, path: str, version: Version | None) -> str | None:
        """The text of a version of a file, if it is text and either stored or still on disk."""
        if version is None or version.is_link:
            return None
        data = self.contents.small(version.digest)
        if data is None and not self.contents.has(version.digest) and self.disk.version(path) == version:
            with suppress(CallError):
                data = self.disk.text_bytes(path)
        return None if data is None or is_binary(data) else decode(data)

    def policy(self) -> Policy:
        """What house.toml declares, or in a worktree that has none, the main checkout's.

        A command's change to it has no force until a person keeps it.
        """
        for question in self.views.open_questions():
            if isinstance(question.topic, Observed) and CONFIG in question.paths:
                changes = self.views.trial(question.topic.trial).changes
                return self.policy_in(next(change.before for change in changes if change.path == CONFIG))
        try:
            with open(files.open_to_read(self.disk.absolute(CONFIG), follow=True), "rb") as file:
                data = file.read(limits.CONFIG_BYTES + 1)
        except FileNotFoundError:
            return self._parse_policy(None)
        except OSError as error:
            raise ConfigError(f"it can't be read: {error.strerror}. Make it an ordinary file.", 1) from None
        return self._parse_policy(data)

    def policy_or_none(self) -> Policy | None:
        """The policy, or None while house.toml is broken, when the table allows nothing."""
        try:
            return self.policy()
        except ConfigError:
            return None

    def policy_in(self, version: Version | None) -> Policy:
        """What a stored version of house.toml declares."""
        if version and (version.is_link or not self.contents.has(version.digest)):
            raise ConfigError("a command replaced it. Keep or revert that change.", 1)
        return self._parse_policy(self.contents.get(version.digest) if version else None)

    def _note_root(self) -> None:
        note, root = os.path.join(self.state, ROOT_NOTE), os.fsencode(self.root)
        # A full disk mustn't keep a person from reading the record. The next opening tries again.
        with suppress(OSError):
            with suppress(FileNotFoundError), open(note, "rb") as noted:
                if noted.read() == root:
                    return
            with open(note, "wb") as file:
                file.write(root)

    def _parse_policy(self, data: bytes | None) -> Policy:
        if data is None:
            if not (root := main_root(self.root)):
                return Policy()
            with House(root) as main:
                return main.policy()
        if len(data) > limits.CONFIG_BYTES:
            raise ConfigError(f"it is over {limits.size(limits.CONFIG_BYTES)}. Shorten it.", 1)
        from house_lsp.rules.config.parse import parse  # with no house.toml, a cold hook is spared the TOML parser

        return parse(data)
