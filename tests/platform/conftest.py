import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from house_lsp.platform.names import ignores_case
from tests.support.workspace import Workspace

# On Windows and macOS any folder will do. On Linux, `make test-caseless` mounts one.
CASELESS = os.environ.get("CASELESS_FOLDER") or tempfile.gettempdir()

_CAN_RUN = {
    "test_letter_case.py": "CASELESS_FOLDER" in os.environ or ignores_case(CASELESS),
    "test_on_windows.py": sys.platform == "win32",
    "test_powershell.py": shutil.which("pwsh") or (shutil.which("powershell") and "WINEPREFIX" not in os.environ),
}
collect_ignore = [name for name, can_run in _CAN_RUN.items() if not can_run]


@pytest.fixture
def caseless():
    """A workspace on a disk that ignores case, with a shop/tax.py."""
    with tempfile.TemporaryDirectory(dir=CASELESS) as folder:
        workspace = Workspace(Path(folder, "Work"))
        workspace.write("shop/tax.py", "RATE = 1\n")
        assert (workspace.root / "SHOP/TAX.PY").exists()
        with workspace.house:
            yield workspace
