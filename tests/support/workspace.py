"""A real workspace, with short ways to act in it as an agent or as a person."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from house_lsp.gate.commands import observe
from house_lsp.gate.house import House
from house_lsp.gate.questions import answer
from house_lsp.gate.questions import lifecycle as questions
from house_lsp.gate.questions.propose import propose
from house_lsp.gate.reports import queries
from house_lsp.gate.sessions import lifecycle as sessions
from house_lsp.gate.transaction import transaction
from house_lsp.gate.trials import drafts
from house_lsp.ledger import facts
from house_lsp.ledger.writer import LedgerWriter
from house_lsp.rules.edits.find_replace import Pair

CHECKOUT = Path(__file__).parents[2]
HOUSE = str(Path(sys.executable).with_name("house"))


class Workspace:
    def __init__(self, root, trusted=True):
        """It is `trusted` as after `house init`, so that all of a house.toml holds."""
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()
        self.house = House(str(root))
        if trusted:
            self.house.project_trust.give()

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def tree(self):
        """Every file and link outside .git, with its bytes and mode."""
        found = {}
        for path in self.root.rglob("*"):
            name = path.relative_to(self.root)
            if ".git" not in name.parts and (path.is_symlink() or path.is_file()):
                with suppress(FileNotFoundError):  # another process has just removed it
                    content = os.readlink(path) if path.is_symlink() else path.read_bytes()
                    found[str(name)] = content, path.lstat().st_mode
        return found

    def sh(self, command):
        """Run a shell command as the person."""
        return subprocess.run(command, shell=True, cwd=self.root, check=True, capture_output=True, text=True).stdout

    def commit(self):
        self.sh("git init -q && git add -A && git commit -qm work --allow-empty")

    def cli(self, *arguments, **options):
        """Run the installed `house` here."""
        argv = [HOUSE, "--root", self.root, *map(str, arguments)]
        options.setdefault("input", "")
        return subprocess.run(argv, cwd=self.root, capture_output=True, text=True, timeout=120, **options)

    def json(self, *arguments):
        return json.loads(self.cli(*arguments, "--json").stdout)

    def script(self, *steps):
        """A `--script` file, outside the workspace."""
        path = self.root.parent / f"script-{os.urandom(3).hex()}.json"
        path.write_text(json.dumps(steps))
        return path

    def run_argv(self, request, *steps):
        """A `house run` that waits for answers, and whose stand-in for a model takes these steps."""
        return [HOUSE, "--root", self.root, "run", request, "--wait", "--script", self.script(*steps)]

    def run_in_place(self, command, session=None):
        """A shell command of an outside agent, between its two hooks."""
        session = session or self.session()
        observe.begin(self.house, session.id, "call", command, session.mode)
        self.sh(command)
        observe.end(self.house, session.id, "call")

    def session(self, request="do the work", mode="auto"):
        return Session(self, request, mode)

    def facts(self, type=None):
        return [fact for fact in queries.log(self.house) if type in (None, fact.type)]

    def forge(self, session, fact_type, data):
        """Append any fact, as no part of the house would."""
        with transaction(self.house):
            LedgerWriter(self.house.ledger.db).append(session, fact_type, data)

    def pending(self):
        return questions.pending(self.house)

    def answers(self):
        return [fact.data for fact in self.facts("session.question_answered")]

    def approve(self, question, scope=None, hunks=()):
        return answer.approve(self.house, question, "test", scope, hunks)

    def deny(self, question, reason=""):
        return answer.deny(self.house, question, "test", reason)


class Session:
    """Calls to the gate as the built-in agent's tools make them."""

    def __init__(self, workspace, request, mode):
        self.house, self.mode = workspace.house, mode
        self.id = sessions.start(self.house, sessions.BUILT_IN)
        self.say(request)

    def prompt(self, request):
        """The session's next prompt."""
        for _ in range(1 if self.house.views.session(self.id).prompts else 2):
            invoked = facts.Invoked(mode=self.mode, steps_cap=None, wait=False, driven=False)
            with transaction(self.house) as tx:
                tx.append(self.id, facts.INVOKED, invoked)
        self.say(request)

    def say(self, request):
        sessions.request(self.house, self.id, request)

    def propose(self, draft):
        return propose(self.house, self.id, draft, self.mode)

    def make(self, path, content=None, force=False):
        return self.propose(drafts.make(self.house, path, content, force=force))

    def implement(self, path, content):
        return self.propose(drafts.implement(self.house, path, content))

    def edit(self, path, find, replace, source=None):
        pairs = [Pair(find, replace)]
        if source:
            return self.propose(drafts.mend(self.house, self.id, path, pairs, source))
        return self.propose(drafts.edit(self.house, path, pairs))

    def move(self, path, to):
        return self.propose(drafts.move(self.house, path, to))

    def delete(self, path):
        return self.propose(drafts.delete(self.house, path))

    def reasons(self, outcome):
        """The gate's reason for each file of an outcome's trial."""
        return [decision["reason"] for decision in self.house.views.trial(outcome.trial).decisions]


def call(tool, **args):
    """One step of a script, with one call. Add steps to make one of several calls."""
    return [{"tool": tool, "args": args}]


def until(condition, seconds=30):
    """Wait for something that another process does, and return it."""
    start = time.monotonic()
    while not (found := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "it never happened"
        time.sleep(min(0.01 + waited / 5, 0.25))  # a look may start a process, which slows what is waited for
    return found
