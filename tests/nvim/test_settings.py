"""The mode, what earlier answers allow, and a broken house.toml."""

import pytest

from house_lsp.gate import modes
from tests.support.workspace import until

pytestmark = pytest.mark.editor


def test_the_mode_is_switched_a_grant_is_revoked_and_a_broken_house_toml_leads_to_its_line(ws, open_nvim):
    nvim = open_nvim("tax.py")
    nvim.becomes("getcompletion('House mode ', 'cmdline')", ["auto", "review", "ask"])
    nvim.command("House mode")
    nvim.shows("auto (now)")
    nvim.pick("review: ")
    until(lambda: modes.mode_of(ws.house) == "review")
    nvim.command("House mode loud")
    nvim.shows("there is no mode `loud`. The modes are auto, review, ask.")
    nvim.command("House mode auto")
    until(lambda: modes.mode_of(ws.house) == "auto")

    agent = ws.session()
    ws.approve(agent.edit("tax.py", "0.2", "0.3").question, "file")
    assert agent.edit("tax.py", "0.3", "0.4").state == "landed"
    nvim.command("House grants")
    nvim.pick("Revoke all")
    nvim.confirm("still changes one without asking", "y")
    nvim.shows("Revoked")
    nvim.command("House grants")
    nvim.shows("no answer of yours allows anything further")
    ws.deny(agent.edit("tax.py", "0.4", "0.5").question)

    nvim.command("House pause")
    nvim.shows("house: not asking")
    assert agent.edit("tax.py", "0.4", "0.6").state == "landed"
    nvim.command("House resume")
    nvim.hides("not asking")

    ws.write("house.toml", "[agent]\n\nmode = \n")
    rows = nvim.shows("house: house.toml line 3 is broken").splitlines()
    nvim.command(f"call nvim_input_mouse('left', 'press', '', 0, {len(rows) - 2}, {rows[-2].index('broken')})")
    nvim.becomes("[expand('%:t'), line('.')]", ["house.toml", 3])
