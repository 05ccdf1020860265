"""A hook's first call in a project whose house.toml the person hasn't said yes to."""

import os
import sys
from contextlib import suppress

from house_lsp.agents.outside.flow.incoming import Incoming
from house_lsp.errors import HouseError
from house_lsp.gate.house import House
from house_lsp.gate.trust import project


def lines_about_trust(house: House, incoming: Incoming) -> list[str]:
    """What to tell the person, once."""
    if not project.should_tell(house):
        return []
    if _was_set_up_by_the_person(house, incoming):
        project.trust(house)
        return []
    return [project.NOT_TRUSTED]


def _was_set_up_by_the_person(house: House, incoming: Incoming) -> bool:
    """Whether the person has put this project behind the gate, although no yes of theirs is noted.

    Either `house init` ran here, with an earlier release or a record that has been removed since. Its hooks are then in
    the project, name this install of the house, and didn't come from git. Or a project's hook calls from none of the
    files that `house init` writes, and so the person wired it up by hand.
    """
    # Only one call in a project's life comes here.
    from house_lsp.agents.outside.setup.settings import HookFile
    from house_lsp.workspace.git.repository import tracked_among
    from house_lsp.workspace.paths import main_root

    root, dialect = main_root(house.root) or house.root, incoming.dialect
    with suppress(HouseError, OSError):
        if program := HookFile.of(dialect, root).program():
            return _is_of_this_install(program[0]) and not tracked_among(root, [dialect.SETTINGS])
        return not incoming.for_all_projects and not HookFile.of(dialect, None).program()
    return False


def _is_of_this_install(program: str) -> bool:
    """Whether a program, or what it links to, lies beside the Python that runs this."""
    folders = {os.path.realpath(os.path.dirname(path)) for path in (program, os.path.realpath(program))}
    return os.path.isabs(program) and os.path.realpath(os.path.dirname(sys.executable)) in folders
