import json
import os

import pytest

from house_lsp.workspace.sandbox import overlay

REWRITE = """
for file in other.txt deep/er.txt build/out link; do grep -q "$1" $file || exit 1; echo rewritten > $file; done
touch deep/litter && rm gone.txt && git add -A && git commit -qm check && git log --format=%s | grep -q work
"""


def test_a_check_that_rewrites_files_never_changes_the_workspace_and_sees_it_as_it_is_each_time(ws, monkeypatch):
    monkeypatch.setenv("HOUSE_SANDBOX", "off")
    ws.write(".gitignore", "build/\n")
    (ws.root / "link").symlink_to(ws.root / "target.txt")
    agent = ws.session()
    for text in ("one", "two"):
        for path in ("other.txt", "deep/er.txt", "build/out", "target.txt", "gone.txt"):
            ws.write(path, text)
        ws.write("house.toml", f'[[check]]\npaths = ["*.py"]\nrun = {json.dumps(["sh", "-c", REWRITE, "sh", text])}')
        ws.commit()
        before, history = ws.tree(), ws.sh("git log --oneline; git ls-files --stage")
        outcome = agent.make(f"{text}.py", "x = 1\n")
        assert outcome.state == "landed", outcome.message
        assert {path: file for path, file in ws.tree().items() if path != f"{text}.py"} == before
        assert ws.sh("git log --oneline; git ls-files --stage") == history


@pytest.mark.parametrize("restricted", ["0", "1"])
def test_where_apparmor_restricts_user_namespaces_the_cause_and_the_mend_are_named(
    ws, tmp_path, monkeypatch, restricted
):
    ws.write(tmp_path / "bin/bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied'; exit 1").chmod(
        0o755
    )
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    monkeypatch.setattr(overlay, "_RESTRICTION", ws.write(tmp_path / "sysctl", f"{restricted}\n"))
    why = overlay.why_unavailable(ws.house.root, ws.house.state)
    assert "uid map: Permission denied" in why
    assert ("AppArmor" in why, "apparmor_parser" in why) == (restricted == "1",) * 2
