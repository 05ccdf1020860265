"""What the editors show of a check, from its failure to a later change."""

import pytest

from tests.finishing.test_sending_back import answer, breaking, configure
from tests.nvim.conftest import open_nvim
from tests.support.editor import Editor

__all__ = ["open_nvim"]

ON_THE_TEST = (
    "sh",
    "-c",
    "grep -q 19 tax.py || { echo tests/test_tax.py:5: wrong rate; echo /etc/hosts.x:1; exit 1; }",
)


def test_the_server_shows_the_second_leg_the_failures_line_and_whether_the_files_have_passed(shop, children):
    configure(shop, run=ON_THE_TEST)
    plugin = Editor(shop.root, start=children, plugin=True)
    plugin.latest("status")
    agent = breaking(shop)
    answer(agent)

    (found,) = plugin.diagnostics("tests/test_tax.py", "threw")
    assert (found.range.start.line, found.message) == (4, "The check tests failed here: wrong rate")
    plugin.latest("status", lambda status: "leg 2" in status["text"])
    notice = plugin.latest("notice")
    assert notice["message"] == "The house sent the agent back: a check failed after its answer. Continuation 1 of 1."

    agent.edit("tax.py", "20", "19  # mended")
    answer(agent)
    plugin.cleared("tests/test_tax.py", "threw")
    plugin.latest("status", lambda status: "checks passed" in status["text"])

    shop.write("tax.py", "RATE = 7\n")
    status = plugin.latest("status", lambda status: "checks out of date" in status["text"])
    assert status["sessions"][0]["text"].startswith("done · tests out of date since a later change · leg 2")
    plugin.quit()


@pytest.mark.editor
def test_neovim_shows_them(shop, open_nvim):
    configure(shop, run=ON_THE_TEST)
    nvim = open_nvim("tests/test_tax.py", init="vim.diagnostic.config({ virtual_text = true })")
    shop.write("tax.py", "RATE = 19\n")
    agent = breaking(shop)
    answer(agent)
    nvim.says("The house sent the agent back")
    nvim.shows("leg 2", "The check tests failed here: wrong rate")
    print(nvim.screen())
    agent.edit("tax.py", "20", "19  # mended")
    answer(agent)
    nvim.shows("checks passed")
