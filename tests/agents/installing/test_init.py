"""`house init`, and what `house doctor` says of the hooks."""

import json
import pty
import re
import subprocess
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from house_lsp.agents.outside.dialect import dialects
from house_lsp.agents.outside.setup import health, json_member
from house_lsp.rules.config.parse import read_settings
from house_lsp.rules.config.policy import Policy
from tests.support.workspace import HOUSE

FILES = {"claude": ".claude/settings.local.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
OWN = {"matcher": "Bash", "hooks": [{"type": "command", "command": "warehouse hook claude"}]}


def finding(ws, name):
    return next((fine, said) for agent, fine, said in health.findings(str(ws.root)) if agent == name)


def test_the_commented_house_toml_changes_nothing_and_every_example_in_it_is_valid(ws):
    assert "These now go through" in ws.cli("init").stdout
    assert read_settings(ws.read("house.toml").encode()) == {}
    assert read_settings(re.sub(r"(?m)^# (?=\[|\w+ = )", "", ws.read("house.toml")).encode())["allow"] == ["docs/**"]


def test_an_existing_house_toml_is_kept_and_what_it_allows_is_said(ws):
    ws.write("house.toml", '[gate]\nallow = ["gen/**"]\n')
    assert "changes to gen/**" in ws.cli("init", "--agent", "claude").stdout
    assert ws.read("house.toml") == '[gate]\nallow = ["gen/**"]\n'


@pytest.mark.parametrize("name", FILES)
def test_adding_and_removing_are_safe_to_repeat_and_keep_the_rest(ws, name):
    theirs = json.dumps({"model": "é", "hooks": {"SessionEnd": [OWN]}}, indent=4, ensure_ascii=False) + "\n"
    ws.write(FILES[name], theirs).chmod(0o600)
    ws.write("house.toml", "")
    before = ws.tree()
    assert [ws.json("init", "--agent", name)["hooks"][0]["changed"] for _ in range(2)] == [True, False]
    own, ours = json.loads(ws.read(FILES[name]))["hooks"]["SessionEnd"]
    assert (own, f"house hook {name}" in ours["hooks"][0]["command"]) == (OWN, True)
    assert [ws.json("init", "--agent", name, "--remove")["hooks"][0]["changed"] for _ in range(2)] == [True, False]
    assert ws.tree() == before


def test_removing_leaves_no_file_that_only_held_the_hooks(ws):
    ws.cli("init", *(f"--agent={dialect.NAME}" for dialect in dialects()))
    ws.cli("init", "--remove")
    assert [path.name for path in ws.root.iterdir()] == ["house.toml"]


def test_comments_line_ends_a_byte_order_mark_and_a_link_survive(ws):
    theirs = '\ufeff{\r\n\t// why\r\n\t"url": "http://x/*y*/" /* more */\r\n}\r\n'
    ws.write("dotfiles/gemini.json", theirs)
    (ws.root / ".gemini").mkdir()
    (ws.root / FILES["gemini"]).symlink_to("../dotfiles/gemini.json")
    ws.cli("init", "--agent", "gemini")
    text = ws.read("dotfiles/gemini.json")
    assert ("BeforeTool" in json_member.loads(text)["hooks"], "\n" in text.replace("\r\n", "")) == (True, False)
    ws.cli("init", "--remove")
    assert ws.read("dotfiles/gemini.json") == theirs


@pytest.mark.parametrize("text", ['{"hooks": ', "[]", '{"hooks": []}', '{"hooks": {"Stop": 1}}'])
def test_settings_that_cannot_be_understood_are_left_alone(ws, text):
    ws.write(FILES["claude"], text)
    before, finished = ws.tree(), ws.cli("init", "--agent", "claude")
    assert (finished.returncode, FILES["claude"] in finished.stderr, ws.tree()) == (2, True, before)
    assert finding(ws, "claude")[0] is False


GAP = st.sampled_from(["", " ", "\n  ", " // note, }\n", '/* "hooks": */'])


@given(st.lists(st.sampled_from(["a", "hooks", "b//c"]), unique=True), st.sampled_from([None, {"x": [1]}]), st.data())
def test_changing_a_member_keeps_the_others_and_every_comment(names, value, data):
    members = ",".join("".join(data.draw(GAP) + part for part in (f'"{name}"', ":", "[1", "]", "")) for name in names)
    text = f"{data.draw(GAP)}{{{members}{data.draw(GAP)}}}{data.draw(GAP)}"
    changed = json_member.with_member(text, "hooks", value)
    expected = {name: [1] for name in names} | {"hooks": value}
    assert json_member.loads(changed) == {name: item for name, item in expected.items() if item}
    assert [changed.count(mark) for mark in ("// note", "/*")] == [text.count(mark) for mark in ("// note", "/*")]


def test_doctor_says_when_hooks_are_missing_changed_off_or_lead_nowhere(ws):
    assert "hooks are missing" in finding(ws, "claude")[1]
    ws.cli("init", "--agent", "claude")
    whole = ws.read(FILES["claude"])
    assert finding(ws, "claude") == (True, f"Claude Code is behind the gate, by the hooks in {FILES['claude']}.")
    for text, said in {
        whole.replace('"block"', '"continue"'): "missing or changed",
        whole.replace("/house hook", "/gone/house hook"): "which is missing",
        whole.replace("{", '{"disableAllHooks": true,', 1): "disableAllHooks",
    }.items():
        ws.write(FILES["claude"], text)
        fine, sentence = finding(ws, "claude")
        assert (fine, said in sentence) == (False, True)
    ws.write(FILES["claude"], whole.replace("/house hook", "/gone/house hook"))
    ws.cli("init", "--agent", "claude")
    assert ws.read(FILES["claude"]) == whole


def test_doctor_says_when_gemini_cli_does_not_trust_the_folder_or_has_a_hook_off(ws, private_home):
    ws.cli("init", "--agent", "gemini")
    assert "untrusted" in finding(ws, "gemini")[1]
    (private_home / ".gemini").mkdir()
    (private_home / ".gemini/trustedFolders.json").write_text(json.dumps({str(ws.root.parent): "TRUST_FOLDER"}))
    assert finding(ws, "gemini")[0]
    (private_home / ".gemini/settings.json").write_text('{"hooksConfig": {"disabled": ["house"]}}')
    assert "is off" in finding(ws, "gemini")[1]


def test_an_earlier_releases_hooks_are_a_problem_until_init_replaces_them_and_uninstall_removes_them(ws):
    ws.cli("init", "--agent", "claude")
    current = ws.read(FILES["claude"])
    hooks = json.loads(current)["hooks"]
    hooks.pop("SessionStart", None)
    blocked = (
        """sh -c 'echo "house: the gate gave no answer, so this call is blocked. Run: house doctor" >&2; exit 2'"""
    )
    for event, groups in hooks.items():
        for group in groups:
            if "matcher" in group and "?!" in group["matcher"]:
                group["matcher"] = group["matcher"].removesuffix(".*")
            group["hooks"][0]["command"] = f"{HOUSE} hook claude || {blocked if event == 'PreToolUse' else 'exit 1'}"
    ws.write(FILES["claude"], json.dumps({"hooks": hooks}))
    fine, said = finding(ws, "claude")
    assert not fine
    assert "Run `house init --agent claude`" in said
    ws.cli("init", "--agent", "claude")
    assert json.loads(ws.read(FILES["claude"])) == json.loads(current)
    ws.write(FILES["claude"], json.dumps({"hooks": hooks}))
    ws.cli("uninstall", "--yes")
    assert not (ws.root / FILES["claude"]).exists()


@pytest.mark.parametrize("name", FILES)
def test_once_the_package_is_gone_the_hooks_say_what_to_delete_and_where(ws, name):
    ws.cli("init", "--agent", name)
    for groups in json.loads(ws.read(FILES[name]).replace("/house hook", "/gone/house hook"))["hooks"].values():
        failed = subprocess.run(groups[0]["hooks"][0]["command"], shell=True, capture_output=True, text=True)
        assert f"delete each hook that runs house hook {name} from {FILES[name]}" in failed.stderr


def test_doctor_says_that_an_outside_agents_commands_are_observed_and_what_geminis_sandbox_breaks(ws, monkeypatch):
    ws.cli("init", "--agent", "gemini")
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    said = {finding["name"]: finding["message"] for finding in ws.json("doctor")["findings"]}
    assert "Gemini CLI's commands are observed" in said["sandbox"]
    assert "--sandbox" in said["gemini"]
    monkeypatch.setenv("GEMINI_SANDBOX", "docker")
    fine, sentence = finding(ws, "gemini")
    assert (fine, "GEMINI_SANDBOX" in sentence) == (False, True)


def test_on_a_terminal_init_offers_the_agents_that_it_finds_and_elsewhere_it_adds_none(ws, private_home, monkeypatch):
    for name in ("codex", "opencode"):
        ws.write(f"bin/{name}", "").chmod(0o755)
    (private_home / ".cursor").mkdir()
    ws.write("house.toml", "")
    monkeypatch.setenv("PATH", str(ws.root / "bin"))
    assert ws.json("init")["hooks"] == []
    shown = ws.cli("doctor").stdout
    assert ("cursor: its hooks are missing" in shown, "gemini" in shown) == (True, False)
    keyboard, terminal = pty.openpty()
    with open(keyboard, "w") as keys, open(terminal) as stdin:
        print("opencode, cursor", file=keys, flush=True)
        asked = subprocess.run([HOUSE, "init"], cwd=ws.root, stdin=stdin, capture_output=True, text=True).stderr
    assert re.findall(r"Found (.*?)\.", asked) == ["Codex, opencode, Cursor"]
    assert health.gated(str(ws.root)) == ["opencode", "Cursor"]


def test_doctor_says_when_copilot_cli_would_skip_the_hooks(ws, private_home):
    ws.commit()
    ws.cli("init", "--agent", "copilot")
    assert "untrusted" in finding(ws, "copilot")[1]
    (private_home / ".copilot").mkdir()
    (private_home / ".copilot/config.json").write_text(
        f'// its own\n{{"trustedFolders": ["{ws.root.parent.as_posix()}"]}}'
    )
    assert finding(ws, "copilot")[0]
    ws.write(".github/copilot/settings.json", '{"disableAllHooks": true}')
    assert "disableAllHooks" in finding(ws, "copilot")[1]


def test_a_plugin_that_was_changed_is_noticed_and_one_of_the_persons_own_is_never_replaced(ws):
    path = ".opencode/plugins/house.js"
    ws.write(path, "export const Mine = () => ({});\n")
    before, finished = ws.tree(), ws.cli("init", "--agent", "opencode")
    assert (finished.returncode, "Rename it" in finished.stderr, ws.tree()) == (2, True, before)
    (ws.root / path).unlink()
    ws.cli("init", "--agent", "opencode")
    ws.write(path, ws.read(path).replace("throw new Error", "console.log"))
    assert "missing or changed" in finding(ws, "opencode")[1]


@pytest.mark.parametrize("dialect", dialects(), ids=lambda dialect: dialect.NAME)
def test_the_file_that_holds_an_agents_hooks_is_protected_even_in_an_ignored_folder(dialect):
    folders = [str(folder) for folder in PurePosixPath(dialect.SETTINGS).parents[:-1]]
    assert (Policy().protects(dialect.SETTINGS), all(map(Policy().may_protect_inside, folders))) == (True, True)


def test_an_agent_may_neither_write_nor_name_the_users_own_settings(hooks, private_home):
    agent, own = hooks(), private_home / ".config/house-lsp/house.toml"
    assert agent.before(agent.call("Write", file_path=str(own), content="gate.allow = ['*']")).decision == "deny"
    assert agent.before(agent.call("Bash", command="cat ~/.config/git/ignore")).decision is None
