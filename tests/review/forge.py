"""A forge: a bare repository, and a second clone in which pull requests are merged and colleagues work."""

import subprocess

MERGES = {
    "merge": "git merge -q --no-ff --no-edit origin/{branch}",
    "squash": "git merge -q --squash origin/{branch} && git commit -qm '{branch} (#1)'",
    "rebase": "git cherry-pick -x main..origin/{branch}",
}
_UPDATE = "git fetch -q && git reset -q --hard origin/main"


class Forge:
    def __init__(self, ws):
        self.ws, self.clone = ws, ws.root.parent / "forge-clone"
        ws.sh("git init -q --bare ../forge.git && git remote add origin ../forge.git && git push -qu origin main")
        ws.sh(f"git clone -q ../forge.git {self.clone}")

    def merge_command(self, branch, how="squash"):
        """The shell line that does what the forge's button does."""
        return f"(cd {self.clone} && {_UPDATE} && {MERGES[how].format(branch=branch)} && git push -q)"

    def merge(self, branch, how="squash"):
        subprocess.run(self.merge_command(branch, how), shell=True, check=True, capture_output=True)

    def colleague_runs(self, command):
        """Someone else changes main."""
        line = f"{_UPDATE} && {command} && git add -A && git commit -qm theirs && git push -q"
        subprocess.run(line, shell=True, cwd=self.clone, check=True, capture_output=True)
