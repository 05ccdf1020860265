"""`house check`."""

import sys
from typing import Annotated

from house_lsp.cli.arguments import Argument
from house_lsp.cli.context import Json, Root, callers_view, emit, open_house, out, styled
from house_lsp.cli.printing import row
from house_lsp.errors import UsageError
from house_lsp.gate.trust import project
from house_lsp.legs import checking
from house_lsp.legs.check_results import has_failed
from house_lsp.rules.text import listed, one_line


def check(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Only the check of this name.")] = None,
    root: Root = None,
    as_json: Json = False,
) -> None:
    """Run the project's checks now, as the house does when an agent answers."""
    results = []
    with open_house(root) as house:
        if project.waits_for_trust(house):
            raise UsageError(project.NOT_TRUSTED)
        if not (declared := house.policy().capabilities):
            raise UsageError('house.toml has no check to run. Add one, as in `house init --check "pytest -q"`.')
        if not (chosen := [capability for capability in declared if name in (None, capability.name)]):
            raise UsageError(f"there is no check {name}. house.toml has {listed([each.name for each in declared])}.")
        view = callers_view(house, "check")
        for capability in chosen:
            run = view.fact(checking.run(house, capability, session=None))
            results.append({"name": capability.name, "ok": not has_failed(run), "output": run.data["output"]})
            if not as_json:
                out.print(styled(run.data["output"].rstrip()), soft_wrap=True)
                out.print(row(out, "failed" if has_failed(run) else "passed", one_line(f"the check {capability.name}")))
    is_ok = all(result["ok"] for result in results)
    if as_json:
        emit({"ok": is_ok, "checks": results})
    sys.exit(0 if is_ok else 1)
