"""Under Wine: make this checkout the Windows Python's `house`, and run pytest with the arguments."""

import os
import site
import sys
from ensurepip import __file__ as ensurepip
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def install():
    """What an editable install leaves: a line that names the checkout, and pip's own kind of `house.exe`."""
    Path(site.getsitepackages()[-1], "house.pth").write_text(str(CHECKOUT))
    if not (Path(sys.prefix) / "house.exe").exists():
        sys.path += map(str, Path(ensurepip).parent.glob("_bundled/pip-*.whl"))
        from pip._vendor.distlib.scripts import ScriptMaker

        maker = ScriptMaker(None, sys.prefix)
        maker.variants = {""}
        maker.make_multiple(["house = house_lsp.__main__:main", "house-lsp = house_lsp.__main__:lsp"])


if __name__ == "__main__":
    install()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    import pytest

    sys.exit(pytest.main(sys.argv[1:]))
