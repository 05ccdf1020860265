"""`house init --ask`, the user's own house.toml, and where `house doctor` says that each setting came from."""

import os
import subprocess

import pytest

from tests.support.workspace import HOUSE

RISKY = '[agent]\nmode = "review"\n[gate]\ntrust = "task"\n'


@pytest.fixture
def own(private_home):
    """The user's own house.toml, which doesn't exist yet."""
    path = private_home / ".config/house-lsp/house.toml"
    path.parent.mkdir(parents=True)
    return path


def asking(ws):
    policy = ws.house.policy()
    return policy.trust, policy.mode


def on_a_terminal(ws, typed, *arguments):
    keys, terminal = os.openpty()
    os.write(keys, typed.encode())
    try:
        argv = [HOUSE, "init", *arguments]
        return subprocess.run(argv, cwd=ws.root, stdin=terminal, capture_output=True, text=True, timeout=60)
    finally:
        os.close(keys)
        os.close(terminal)


def test_each_level_replaces_the_one_before_and_a_mode_that_was_stored(ws):
    ws.cli("mode", "ask")
    levels = {"risky": ("task", "review"), "all": ("task", "ask"), "prompt": ("task", "auto"), "file": ("file", "auto")}
    for level, expected in levels.items():
        assert ws.json("init", "--ask", level)["configWritten"]
        assert asking(ws) == expected
    assert ws.json("mode") == {"mode": "auto"}


def test_under_risky_a_feature_described_without_names_draws_no_question_and_a_deletion_does(ws):
    ws.write("shop/cart.py", "x = 0\n")
    ws.write("shop/pay.py", "x = 0\n")
    ws.cli("init", "--ask", "risky")
    agent = ws.session("Add discount codes", mode=ws.json("mode")["mode"])
    assert agent.reasons(agent.edit("shop/cart.py", "0", "1")) == ["deferred"]
    assert agent.delete("shop/pay.py").state == "held"


@pytest.mark.parametrize(("typed", "expected"), [("\n", ("task", "review")), ("2\n", ("task", "auto"))])
def test_on_a_terminal_init_asks_once_and_recommends_risky(ws, typed, expected):
    assert "Enter for risky" in on_a_terminal(ws, typed, "--agent", "claude").stderr
    assert on_a_terminal(ws, "all\n", "--agent", "claude").stderr == ""
    assert asking(ws) == expected


def test_with_no_terminal_and_no_choice_the_defaults_stay(ws):
    ws.cli("init")
    assert asking(ws) == ("file", "auto")
    ws.cli("init", "--trust", "task")
    assert asking(ws) == ("task", "auto")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--ask", "never"], "none of risky, prompt, file, all"),
        (["--ask", "all", "--trust", "file"], "--ask goes with"),
    ],
)
def test_a_wrong_choice_writes_nothing(ws, arguments, said):
    before, finished = ws.tree(), ws.cli("init", "--agent", "claude", *arguments)
    assert finished.returncode == 2
    assert said in finished.stderr
    assert ws.tree() == before


def test_the_users_choice_holds_in_a_project_until_that_makes_its_own(ws, own):
    on_a_terminal(ws, "\n", "--global", "--agent", "claude")
    assert own.exists()
    assert asking(ws) == ("task", "review")
    assert on_a_terminal(ws, "all\n", "--agent", "claude").stderr == ""
    assert asking(ws) == ("task", "review")
    ws.cli("init", "--ask", "file")
    assert asking(ws) == ("file", "auto")


def test_the_users_settings_follow_xdg_config_home_unless_that_is_relative(ws, own, private_home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(private_home / "elsewhere"))
    assert "Wrote " in on_a_terminal(ws, "", "--global", "--agent", "claude", "--ask", "all").stdout
    assert (private_home / "elsewhere/house-lsp/house.toml").exists()
    assert ws.json("mode") == {"mode": "ask"}
    ws.write("conf/house-lsp/house.toml", RISKY)
    monkeypatch.setenv("XDG_CONFIG_HOME", "conf")
    assert ws.json("mode") == {"mode": "auto"}


def test_doctor_says_where_each_setting_came_from(ws, own):
    own.write_text(f'{RISKY}allow = ["docs/**"]\n')
    ws.write("house.toml", "gate.allow = []\n")
    ws.cli("mode", "ask")
    settings = {setting["key"]: (setting["value"], setting["source"]) for setting in ws.json("doctor")["settings"]}
    assert settings["gate.trust"] == ("task", own.as_posix())
    assert settings["gate.allow"] == ([], f"{ws.house.root}/house.toml")
    assert settings["agent.mode"] == ("ask", "`house mode`")
    assert settings["agent.continuations"] == (1, "default")
    rows = [" ".join(line.split()) for line in ws.cli("doctor").stdout.splitlines()]
    assert {'gate.trust your own settings "task"', "gate.allow house.toml []"} <= set(rows)


def test_a_mistake_in_the_users_settings_is_asked_about_with_that_files_path(ws, own):
    own.write_text('\ngate.trust = "all"\n')
    agent = ws.session()
    assert agent.reasons(agent.make("new.py", "x = 0\n")) == ["config"]
    assert f"On line 2 of {own.as_posix()}: gate.trust must be" in ws.pending()[0].message
    assert f"{own.as_posix()}:2: gate.trust must be" in ws.cli("doctor").stdout
