"""The real VS Code, as code-server on loopback, with the packaged extension installed."""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.workspace import CHECKOUT, until

PREFIX = CHECKOUT / ".tools/code-server"
VSIX = CHECKOUT / "dist/house-lsp.vsix"
# conda-forge's wrapper takes any `node` on PATH, and splits its arguments at spaces.
CODE_SERVER = [PREFIX / "bin/node", PREFIX / "share/code-server/out/node/entry.js"]

BUILT_IN = (
    "css",
    "css-language-features",
    "diff",
    "markdown-basics",
    "media-preview",
    "python",
    "theme-defaults",
    "theme-seti",
)
QUIET = {
    "chat.disableAIFeatures": True,
    "editor.accessibilitySupport": "off",
    "editor.cursorBlinking": "solid",
    "editor.occurrencesHighlight": "off",
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "remote.autoForwardPorts": False,
    "security.workspace.trust.startupPrompt": "never",
    "workbench.hover.delay": 600_000,  # a tooltip would cover the next thing to click
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
# VS Code's buttons for these toggle. The commands don't, so they can be repeated.
KEYS = {
    "notifications.showList": "Control+Shift+F1",
    "notifications.hideList": "Control+Shift+F2",
    "notifications.clearAll": "Control+Shift+F3",
    "house.questions.focus": "Control+Shift+F4",
    "house-lsp.undo": "Control+Shift+F7",
    "workbench.action.revertAndCloseActiveEditor": "Control+Shift+F6",
}


def install(folder):
    """Install the package into a folder of extensions, as a user does."""
    argv = [*CODE_SERVER, "--extensions-dir", folder / "extensions", "--install-extension", VSIX]
    subprocess.run(argv, env=_environment(HOME=str(folder)), check=True, capture_output=True, timeout=120)
    return folder / "extensions"


class CodeServer:
    def __init__(self, data):
        self.data, self.url, self.pid = data, None, None

    def configure(self, settings):
        """A remote window takes settings of machine scope from the second file, and follows only its changes."""
        for scope, values in (("User", QUIET), ("Machine", QUIET | settings)):
            (self.data / scope).mkdir(parents=True, exist_ok=True)
            (self.data / scope / "settings.json").write_text(json.dumps(values))
        keys = [{"command": command, "key": key.lower().replace("control", "ctrl")} for command, key in KEYS.items()]
        (self.data / "User/keybindings.json").write_text(json.dumps(keys))

    @contextmanager
    def serving(self, extensions, path, trusting=True):
        """`path` is the PATH that the extension sees."""
        argv = [*CODE_SERVER, "--auth", "none", "--bind-addr", "127.0.0.1:0", "--ignore-last-opened"]
        argv += ["--disable-telemetry", "--disable-update-check", *["--disable-workspace-trust"] * trusting]
        argv += ["--user-data-dir", self.data, "--extensions-dir", extensions]
        argv += ["--builtin-extensions-dir", _quiet_builtins(self.data / "builtin")]
        log = self.data / "output.log"
        with log.open("w") as output:
            options = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, "start_new_session": True}
            process = subprocess.Popen(argv, env=_environment(PATH=path), **options)
        self.pid = process.pid
        try:
            self.url = until(lambda: re.search(r"listening on (http://127\S+)", log.read_text()), 90)[1]
            yield self
        finally:
            # A run that the editor started is in a group of its own, so that it outlives the editor.
            for pid in [*descendants(process.pid), -process.pid]:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            process.wait()

    def judgements(self):
        """The extension's log has a line for each answer that it has allowed or refused."""
        logs = sorted(self.data.glob("logs/*/exthost*/house-lsp.house-lsp/House.log"))
        return re.findall(r"\] (Allowed|Refused)", "".join(map(_read, logs)))

    def language_servers(self):
        """A server's child has the same command line until it has started its own program."""
        found = {pid for pid in descendants(self.pid) if command_line(pid).endswith("house\0lsp\0")}
        return [pid for pid in found if _parent(pid) not in {*found, None}]

    def kill_language_server(self):
        """Returns once another has taken its place."""
        (first,) = until(lambda: len(found := self.language_servers()) == 1 and found)  # an earlier one may be leaving
        os.kill(first, signal.SIGKILL)
        until(lambda: set(self.language_servers()) - {first}, 60)

    def has_backed_up(self, text):
        """Whether unsaved text would outlast the window."""
        return any(text in _read(file) for file in self.data.glob("User/Backups/*/*/*"))


def _quiet_builtins(folder):
    """Only what the tests look at. Some of the others try to send telemetry, whatever the flags say."""
    folder.mkdir(exist_ok=True)
    for name in BUILT_IN:
        with suppress(FileExistsError):
            (folder / name).symlink_to(PREFIX / "share/code-server/lib/vscode/extensions" / name)
    return folder


def command_line(pid):
    return _read(Path(f"/proc/{pid}/cmdline"))


def _parent(pid):
    found = re.search(r"^PPid:\s(\d+)", _read(Path(f"/proc/{pid}/status")), re.M)
    return found and int(found[1])


def descendants(pid):
    with suppress(OSError):
        lists = list(Path(f"/proc/{pid}/task").glob("*/children"))
        children = [int(child) for file in lists for child in _read(file).split()]
        return [process for child in children for process in (child, *descendants(child))]
    return []


def _read(file):
    """A process may end while it is looked at."""
    with suppress(OSError):
        return file.read_text()
    return ""


def _environment(**more):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("VSCODE_", "CODE_SERVER"))}
    # With no gallery it asks no marketplace, and with VSCODE_CLI it doesn't take PATH from a login shell.
    return inherited | {"EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"} | more
