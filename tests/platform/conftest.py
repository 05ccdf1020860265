import os
import tempfile
from pathlib import Path

import pytest

from house_lsp.platform.names import ignores_case
from tests.support.workspace import Workspace

# On Windows and macOS any folder will do. On Linux, `make test-caseless` mounts one.
CASELESS = os.environ.get("CASELESS_FOLDER") or tempfile.gettempdir()

collect_ignore = [] if "CASELESS_FOLDER" in os.environ or ignores_case(CASELESS) else ["test_letter_case.py"]


@pytest.fixture
def caseless():
    """A workspace on a disk that ignores case, with a shop/tax.py."""
    with tempfile.TemporaryDirectory(dir=CASELESS) as folder:
        workspace = Workspace(Path(folder, "Work"))
        workspace.write("shop/tax.py", "RATE = 1\n")
        assert (workspace.root / "SHOP/TAX.PY").exists()
        with workspace.house:
            yield workspace
