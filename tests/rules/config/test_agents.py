import pytest

from house_lsp.rules.config.agents import sender

COPILOTS = ["COPILOT_PROJECT_DIR"]


@pytest.mark.parametrize(
    ("owner", "keys", "variables", "agent"),
    [
        ("claude", ["permission_mode"], [], "claude"),
        ("claude", [], COPILOTS, "claude"),
        ("claude", ["timestamp", "permission_mode"], [], "claude"),
        ("claude", ["timestamp"], COPILOTS, "copilot"),
        ("claude", ["timestamp"], [], "vscode"),
        ("claude", ["cursor_version"], [], "cursor"),
        ("copilot", ["timestamp"], COPILOTS, "copilot"),
        ("copilot", ["timestamp"], [], "vscode"),
        ("vscode", ["timestamp"], COPILOTS, "copilot"),
        ("gemini", ["timestamp", "cursor_version"], COPILOTS, "gemini"),
    ],
)
def test_an_agent_that_runs_another_s_hook_is_known_by_all_its_signs(owner, keys, variables, agent):
    assert sender(owner, keys, variables) == agent
