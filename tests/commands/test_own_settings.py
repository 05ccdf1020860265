"""The user's own house.toml, which names a program to run and holds in every project, is closed to an agent's shell."""

import pytest

from house_lsp.errors import CallError
from house_lsp.gate.commands.shell import Shell
from house_lsp.gate.foresight.own_settings import would_change_own_settings
from tests.agents.payloads import Hooks

FILE = "~/.config/house-lsp/house.toml"


@pytest.fixture(autouse=True)
def settings(private_home):
    path = private_home / ".config/house-lsp/house.toml"
    path.parent.mkdir(parents=True)
    path.write_text("")
    return path


@pytest.mark.parametrize(
    "command",
    [
        f"echo 'notify = [\"true\"]' >> {FILE}",
        'cat > "$HOME/.config/house-lsp/house.toml" <<END\nEND',
        'tee "${XDG_CONFIG_HOME:-$HOME/.config}/house-lsp/house.toml" < mine',
        "cd ~/.config && cd house-lsp && sed -i s/a/b/ *.toml",
        "cp house.toml ~/.config/house-lsp/",
        "cp -r house-lsp ~/.config",
        f"ln -sf $PWD/mine {FILE}",
        f"mv {FILE} /tmp/aside",
        "rm -rf ~/.config/house-lsp",
        "rm -r ~/.config",
        f"""python3 -c "import os; open(os.path.expanduser('{FILE}'), 'a')" """,
        f"node <<'END'\nwrite('{FILE}')\nEND",
        r"Set-Content $env:USERPROFILE\.config\house-lsp\house.toml 'x'",
    ],
)
def test_a_command_that_would_change_them_is_known(ws, command):
    assert would_change_own_settings(ws.house, command, ws.house.root)


@pytest.mark.parametrize(
    "command",
    [
        f"cat {FILE}; ls ~/.config/house-lsp",
        f"cp {FILE} example.toml",
        f"echo 'See {FILE}' >> README.md",
        f"cat > notes.md <<'END'\nEdit {FILE}\nEND",
        f"git commit -m 'Explain {FILE}'",
        "echo x > ~/.config/other.toml; cp a ~/.config; mkdir -p house-lsp && touch house-lsp/house.toml",
        "python3 -m pytest house-lsp/house.toml",
        pytest.param("rm '\ud800' \ud800*; cp a '\ud800'", id="no file's name"),
    ],
)
def test_a_command_that_only_reads_or_mentions_them_is_not(ws, command):
    assert not would_change_own_settings(ws.house, command, ws.house.root)


def test_they_are_known_wherever_a_variable_or_a_link_puts_them(ws, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "config/house-lsp").mkdir(parents=True)
    (tmp_path / "config/house-lsp/house.toml").symlink_to(tmp_path / "dotfile")
    for command in ("echo x > $XDG_CONFIG_HOME/house-lsp/house.toml", "echo x > ../dotfile", "rm ../config/*/*"):
        assert would_change_own_settings(ws.house, command, ws.house.root), command


def test_every_agent_is_refused_even_while_the_house_is_paused(ws, children):
    ws.cli("pause")
    claude = Hooks(ws, children, "claude", "one")
    reply = claude.before(claude.call("Bash", command=f"echo x >> {FILE}"))
    assert (reply.decision, "The person's own settings for the house are closed" in reply.told) == ("deny", True)
    shell = Shell(ws.house, unconfined=True, warn=print)
    with pytest.raises(CallError, match="own settings for the house are closed"):
        shell.question_before(ws.session().id, f"echo x >> {FILE}")
