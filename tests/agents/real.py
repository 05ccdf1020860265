"""The project's own installs of the five agents: an empty environment, a fresh home and a made-up key."""

import copy
import json
import os
import subprocess
from pathlib import Path

from tests.support.workspace import CHECKOUT, HOUSE

INSTALLS = CHECKOUT / ".tools/agents"
KEY = "made-up-key-for-the-stand-in"


class RealAgent:
    """The methods named after tools return steps for the stand-in."""

    def __init__(self, root, home, new_model):
        self.root, self.home, self.new_model, self.others = root, home, new_model, []
        self.model, self.enter = new_model()
        # Only this folder and the system's are on PATH, so no other copy of an agent can be found.
        self.bin = home / "bin"
        self.bin.mkdir(parents=True)
        for name, program in {self.name: self.program(), "house": HOUSE, "node": INSTALLS / "node/bin/node"}.items():
            (self.bin / name).symlink_to(program)
        self.env = {
            "HOME": str(home),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "HOUSE_STATE_DIR": os.environ["HOUSE_STATE_DIR"],
            "HOUSE_RESIDENT": os.environ["HOUSE_RESIDENT"],
        } | self.configure()

    @classmethod
    def program(cls):
        return next((INSTALLS / "node_modules").glob(cls.installed), None)

    def another(self, root):
        """A second run of this agent, with the same home and a stand-in of its own."""
        other = copy.copy(self)
        other.root, (other.model, other.enter) = root, self.new_model()
        other.env = {name: value.replace(self.model.url, other.model.url) for name, value in self.env.items()}
        self.others.append(other)
        return other

    def start(self, *argv, cwd=None):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        argv = [*self.enter, self.bin / argv[0], *argv[1:]]
        folder = cwd or self.root
        self.process = subprocess.Popen(argv, cwd=folder, env=self.env, text=True, start_new_session=True, **pipes)
        return self.process

    def finish(self):
        output = self.process.communicate(timeout=180)
        return subprocess.CompletedProcess(self.process.args, self.process.returncode, *output)

    def house(self, *arguments):
        self.start("house", *arguments)
        return self.finish()

    def begin(self, request, *steps):
        self.model.steps += steps
        return self.start(self.name, *self.headless, request)

    def run(self, request, *steps):
        self.begin(request, *steps)
        finished = self.finish()
        assert finished.returncode == 0, finished
        return finished

    def _keep(self, path, content):
        file = Path(self.home, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))


class Claude(RealAgent):
    name, installed = "claude", "@anthropic-ai/claude-code-*/claude"
    headless = ("--permission-mode", "default", "-p")

    def configure(self):
        self._keep(".claude/settings.json", {"model": "claude-sonnet-4-5", "permissions": {"allow": ["Bash"]}})
        settled = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(self.root): {"hasTrustDialogAccepted": True}},
        }
        self._keep(".claude/.claude.json", settled)
        quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
        return dict.fromkeys(quiet, "1") | {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "CLAUDE_CODE_TMPDIR": str(self.home),
        }

    def write(self, path, content):
        return [("Write", {"file_path": str(self.root / path), "content": content})]

    def read(self, path):
        return [("Read", {"file_path": str(self.root / path)})]

    def edit(self, path, old, new):
        return [("Edit", {"file_path": str(self.root / path), "old_string": old, "new_string": new})]

    def shell(self, command):
        return [("Bash", {"command": command})]


class Codex(RealAgent):
    name, installed = "codex", "@openai/codex-*/vendor/*/bin/codex"
    headless = ("exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust")

    def configure(self):
        settings = f"""
            model = "gpt-5.5"
            model_provider = "stand-in"
            sandbox_mode = "workspace-write"
            check_for_update_on_startup = false
            analytics.enabled = false
            features.plugins = false
            [model_providers.stand-in]
            name = "stand-in"
            base_url = "{self.model.url}/v1"
            env_key = "STAND_IN_KEY"
            wire_api = "responses"
            [projects."{self.root}"]
            trust_level = "trusted"
        """
        self._keep(".codex/config.toml", settings)
        return {"CODEX_HOME": str(self.home / ".codex"), "STAND_IN_KEY": KEY}

    def patch(self, *lines):
        return [("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"]))]

    def write(self, path, content):
        return self.patch(f"*** Add File: {path}", *(f"+{line}" for line in content.splitlines()))

    def read(self, path):
        return self.shell(f"cat {path}")

    def edit(self, path, old, new):
        return self.patch(f"*** Update File: {path}", "@@", f"-{old}", *(f"+{line}" for line in new.splitlines()))

    def shell(self, command):
        return [("exec_command", {"cmd": command})]


class Gemini(RealAgent):
    name, installed = "gemini", "@google/gemini-cli/bundle/gemini.js"
    headless = ("-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p")

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self._keep(".gemini/settings.json", settings)
        self._keep(".gemini/trustedFolders.json", {str(self.root): "TRUST_FOLDER"})
        return {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_HOME": str(self.home),
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def write(self, path, content):
        return [("write_file", {"file_path": str(self.root / path), "content": content})]

    def read(self, path):
        return [("read_file", {"file_path": str(self.root / path)})]

    def edit(self, path, old, new):
        return [("replace", {"file_path": path, "instruction": "change it", "old_string": old, "new_string": new})]

    def shell(self, command):
        return [("run_shell_command", {"command": command})]


class Copilot(RealAgent):
    name, installed = "copilot", "@github/copilot-*/copilot"
    headless = ("--allow-all-tools", "-p")

    def configure(self):
        self._keep(".copilot/config.json", {"trustedFolders": [str(self.root)]})
        return {
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": self.model.url,
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "COPILOT_PKG_CACHE_HOME": str(INSTALLS / "unpacked"),  # or it unpacks 235 MB into each fresh home
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        }

    def write(self, path, content):
        return [("create", {"path": str(self.root / path), "file_text": content})]

    def read(self, path):
        return [("view", {"path": str(self.root / path)})]

    def edit(self, path, old, new):
        return [("edit", {"path": str(self.root / path), "old_str": old, "new_str": new})]

    def shell(self, command):
        return [("bash", {"command": command, "description": "a command"})]

    def delegate(self, words):
        errand = {"name": "errand", "description": "errand", "agent_type": "general-purpose", "mode": "sync"}
        return [("task", errand | {"prompt": words})]

    def go_on_with_gpt(self):
        self.headless = ("--continue", "--model", "gpt-5.5", *self.headless)
        provider = {"TYPE": "openai", "WIRE_API": "responses", "BASE_URL": f"{self.model.url}/v1"}
        self.env |= {f"COPILOT_PROVIDER_{name}": value for name, value in provider.items()}
        self.env["COPILOT_MODEL"] = "gpt-5.5"

    patch = Codex.patch


class Opencode(RealAgent):
    name, installed = "opencode", "opencode-*/bin/opencode"
    headless = ("run",)

    def configure(self):
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": KEY}
        provider = {"npm": "@ai-sdk/anthropic", "options": options, "models": {"plain": {}, "gpt-5": {}}}
        settings = {"model": "stand-in/plain", "provider": {"stand-in": provider}, "snapshot": False}
        quiet = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {f"OPENCODE_DISABLE_{what}": "1" for what in quiet} | {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "npm_config_offline": "true",
        }

    def write(self, path, content):
        return [("write", {"filePath": str(self.root / path), "content": content})]

    def read(self, path):
        return [("read", {"filePath": str(self.root / path)})]

    def edit(self, path, old, new):
        return [("edit", {"filePath": str(self.root / path), "oldString": old, "newString": new})]

    def shell(self, command):
        return [("bash", {"command": command, "description": "a command"})]

    def delegate(self, words):
        return [("task", {"description": "errand", "subagent_type": "general", "prompt": words})]

    def go_on_with_gpt(self):
        self.headless = (*self.headless, "--continue", "--model", "stand-in/gpt-5")

    def patch(self, *lines):
        return [("apply_patch", {"patchText": "\n".join(["*** Begin Patch", *lines, "*** End Patch"])})]


ALL = Claude, Codex, Gemini, Copilot, Opencode
