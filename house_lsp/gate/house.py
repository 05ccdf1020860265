"""One workspace, with its ledger."""

import os
from contextlib import AbstractContextManager, suppress
from typing import Self

from house_lsp import limits
from house_lsp.errors import CallError, ConfigError, HouseError
from house_lsp.ledger.contents import Contents
from house_lsp.ledger.database import keeping_connections
from house_lsp.ledger.history import History
from house_lsp.ledger.marks import Marks
from house_lsp.ledger.presence import Presences
from house_lsp.ledger.project_trust import ProjectTrust
from house_lsp.ledger.records import Observed
from house_lsp.ledger.store import Ledger
from house_lsp.ledger.views import Views
from house_lsp.platform import files, slashed
from house_lsp.rules.change import Version
from house_lsp.rules.config.policy import CONFIG, Policy, Settings, policy_of
from house_lsp.rules.config.untrusted import only_stricter
from house_lsp.rules.text import decode, is_binary
from house_lsp.workspace import landing
from house_lsp.workspace.disk import Disk
from house_lsp.workspace.git.dot_git import enclosing_repository, shared_git_folder
from house_lsp.workspace.identity import is_record_of, prepare_state_folder
from house_lsp.workspace.paths import Target, locate, main_root, real_root, state_folder, user_config_path

ROOT_NOTE = "workspace"  # the file in a state folder that says whose it is, since the folder's name doesn't
REPOSITORY_NOTE = "repository"  # the one that is alike for all of a repository's worktrees, even once they are removed


class House:
    """Everything that can be read of one workspace: its files, its ledger and its house.toml.

    Writing takes a `transaction`. Use a house from the thread that opened it. Any number may be open on one workspace.
    """

    def __init__(self, root: str, *, may_create: bool = True) -> None:
        self.root = real_root(root)
        self.state = prepare_state_folder(self.root) if may_create else state_folder(self.root)
        self.ledger = Ledger(self.state)
        self._note_root()
        self.views = Views(self.ledger)
        self.history = History(self.ledger.db)
        self.marks = Marks(self.ledger.db)
        self.presences = Presences(self.state)
        self.project_trust = ProjectTrust(self.state)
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
        """The settings in force: the project's, and for the other keys the user's own."""
        return self._policy_with(self.project_settings())

    def is_trusted(self) -> bool:
        """Whether the person has said yes to the project's house.toml, here or in the main checkout."""
        if self.project_trust.is_given():
            return True
        if not (root := main_root(self.root)):
            return False
        with House(root) as main:
            return main.project_trust.is_given()

    def settings_in_force(self, project: Settings) -> Settings:
        """Those of the project's settings that hold: all of them, or until it is trusted only the stricter ones."""
        return project if not project or self.is_trusted() else only_stricter(project, user_settings())

    def project_settings(self) -> Settings:
        """What house.toml sets, or in a worktree that has none, the main checkout's.

        A command's change to it has no force until a person keeps it.
        """
        for question in self.views.open_questions_about(CONFIG):
            if isinstance(question.topic, Observed):
                changes = self.views.trial(question.topic.trial).changes
                return self._stored_settings(next(change.before for change in changes if change.path == CONFIG))
        return self._settings_or_main_checkouts(_read_config(self.disk.absolute(CONFIG)))

    def policy_or_none(self) -> Policy | None:
        """The policy, or None while house.toml is broken, when the table allows nothing."""
        try:
            return self.policy()
        except ConfigError:
            return None

    def policy_in(self, version: Version | None) -> Policy:
        """The settings that would be in force with a stored version of the project's house.toml."""
        return self._policy_with(self._stored_settings(version))

    def _policy_with(self, project: Settings) -> Policy:
        return policy_of(project=self.settings_in_force(project), user=user_settings())

    def _stored_settings(self, version: Version | None) -> Settings:
        if version and (version.is_link or not self.contents.has(version.digest)):
            raise ConfigError("a command replaced it. Keep or revert that change.", 1)
        return self._settings_or_main_checkouts(self.contents.get(version.digest) if version else None)

    def _note_root(self) -> None:
        note, root = os.path.join(self.state, ROOT_NOTE), os.fsencode(self.root)
        # A full disk mustn't keep a person from reading the record. The next opening tries again.
        with suppress(OSError):
            with suppress(FileNotFoundError), open(note, "rb") as noted:
                if noted.read() == root:
                    return
            with open(os.path.join(self.state, REPOSITORY_NOTE), "wb") as file:
                file.write(repository_note(self.root))
            with open(note, "wb") as file:
                file.write(root)

    def _settings_or_main_checkouts(self, data: bytes | None) -> Settings:
        if data is not None:
            return _settings_in(data)
        if not (root := main_root(self.root)):
            return {}
        with House(root) as main:
            return main.project_settings()


def open_if_recorded(root: str) -> House | None:
    """A workspace's house, unless the workspace or its state folder has gone. This never makes a state folder.

    It is for work in the background, which mustn't bring back what the person has just deleted.
    """
    state = state_folder(root)
    try:
        return House(root, may_create=False) if os.path.isdir(state) and is_record_of(state, root) else None
    except (HouseError, OSError):
        if os.path.isdir(root) and os.path.isdir(state):
            raise
        return None


def keeping_databases_open(root: str) -> AbstractContextManager[None]:
    """For a process that opens one workspace's house again and again."""
    return keeping_connections(state_folder(root))


def repository_note(root: str) -> bytes:
    """The git folder that a workspace's worktrees share, and where in each of them it lies. Nothing without git."""
    top = enclosing_repository(root)
    return os.fsencode(f"{slashed.realpath(shared_git_folder(top))}\0{slashed.relpath(root, top)}") if top else b""


def user_settings() -> Settings:
    """What the user's own house.toml sets, which is nothing if there is none."""
    path = user_config_path()
    try:
        data = _read_config(path)
        return {} if data is None else _settings_in(data, is_users_own=True)
    except ConfigError as error:
        raise ConfigError(error.problem, error.line, user_file=path) from None


def _read_config(absolute: str) -> bytes | None:
    """The bytes of a house.toml, up to just past the limit, or None if there is no such file."""
    try:
        with open(files.open_to_read(absolute, follow=True), "rb") as file:
            return file.read(limits.CONFIG_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ConfigError(f"it can't be read: {error.strerror}. Make it an ordinary file.", 1) from None


def _settings_in(data: bytes, *, is_users_own: bool = False) -> Settings:
    if len(data) > limits.CONFIG_BYTES:
        raise ConfigError(f"it is over {limits.size(limits.CONFIG_BYTES)}. Shorten it.", 1)
    from house_lsp.rules.config.parse import read_settings  # with no house.toml, a cold hook is spared the TOML parser

    return read_settings(data, is_users_own=is_users_own)
