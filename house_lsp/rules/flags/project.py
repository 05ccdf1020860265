"""Changes to what a project depends on, and to how it is built and checked."""

import re
from collections.abc import Iterator

from house_lsp.rules.flags.records import Edit, Flag

_CI_FOLDERS = (
    *(".github/workflows/", ".github/actions/", ".gitlab/ci/", ".circleci/", ".buildkite/", ".ci/"),
    *(".woodpecker/", ".forgejo/workflows/", ".gitea/workflows/"),
)
_CI_FILES = (
    *(".gitlab-ci.yml", ".travis.yml", "Jenkinsfile", "azure-pipelines.yml", "bitbucket-pipelines.yml"),
    *(".drone.yml", "appveyor.yml", ".appveyor.yml", "cloudbuild.yaml", ".woodpecker.yml", ".cirrus.yml"),
)

# A longer manifest isn't read, and any change to it counts.
_LONGEST = 1 << 20

_REQUIREMENT = r"(?m)^[ \t]*+([^#\s]++(?: ++[^#\s]++)*+)"
_GEM = r"(?m)^[ \t]*+(?:gem|\w++\.add_\w*dependency)\b[^#\n]*+"
_GRADLE = (
    r"(?m)^[ \t]*+(?:\w*(?:[iI]mplementation|[cC]ompileOnly|[rR]untimeOnly)|api|kapt|ksp|classpath|annotationProcessor)"
    r"[ (].*"
)
_NUGET = r"<Package(?:Reference|Version)\b[^<>]*+>(?:\s*+<Version>[^<]*+)?"
# By how the path ends: what a dependency looks like, or the keys under which a parsed manifest lists them.
_PATTERNS = {
    "/go.mod": r"(?m)^[ \t]*+(?:require[ \t]++)?((?:replace[ \t]++)?\S++[ \t]++(?:v\d|=>)\S*+(?: (?!//)\S++)*+)",
    "/Gemfile": _GEM,
    ".gemspec": _GEM,
    "/build.gradle": _GRADLE,
    "/build.gradle.kts": _GRADLE,
    "/pom.xml": r"<dependency>(?:[^<]++|<(?!/?dependency>))*+",
    ".csproj": _NUGET,
    "/Directory.Packages.props": _NUGET,
    "/setup.py": r"(?:_requires|s_require)\s*+=\s*+[\[{](?:\"[^\"\n]*+\"|'[^'\n]*+'|[^\]}])*+",
    "/setup.cfg": r"(?m)^install_requires.*(?:\n[ \t].*)*+",
}
_KEYS = {
    "/package.json": ("dependencies", "overrides", "resolutions"),
    "/composer.json": ("require", "require-dev"),
    "/pyproject.toml": ("dependencies", "dependency-groups", "requires"),
    "/Cargo.toml": ("dependencies", "patch"),
    "/Pipfile": ("packages",),
    ".versions.toml": ("versions", "libraries"),
}


def project_flags(edit: Edit) -> Iterator[Flag]:
    """The flags `ci` and `dependency`."""
    if _is_ci(edit.path) or (edit.moved_from and _is_ci(edit.moved_from)):
        yield Flag("ci", "changes what CI runs")
    path = f"/{edit.path}"
    if not _is_manifest(path):
        return
    before, after = ((text or "").removeprefix("\ufeff") for text in (edit.before, edit.after))
    too_long_to_read = max(len(before), len(after)) > _LONGEST
    if before != after and (too_long_to_read or _dependencies_differ(path, before, after)):
        yield Flag("dependency", "changes the project's dependencies")


def _is_manifest(path: str) -> bool:
    if path.endswith((*_PATTERNS, *_KEYS, "requirements.txt")):
        return True
    return "/requirements" in path and path.endswith((".txt", ".in"))


def _is_ci(path: str) -> bool:
    return path.startswith(_CI_FOLDERS) or path.rpartition("/")[2] in _CI_FILES


def _dependencies_differ(path: str, before: str, after: str) -> bool:
    for ending, keys in _KEYS.items():
        if path.endswith(ending):
            try:
                return _entries_under(keys, _parse_manifest(path, before)) != _entries_under(
                    keys, _parse_manifest(path, after)
                )
            except (ValueError, RecursionError):
                return False
    pattern = next((pattern for ending, pattern in _PATTERNS.items() if path.endswith(ending)), _REQUIREMENT)
    old, new = ({"".join(entry.split()) for entry in re.findall(pattern, text)} for text in (before, after))
    return old != new


def _parse_manifest(path: str, text: str) -> object:
    if path.endswith(".json"):
        import json  # few edits are to a manifest

        return json.loads(text) if text else None
    import tomllib  # slow to import, and few edits are to a manifest

    return tomllib.loads(text)


def _entries_under(keys: tuple[str, ...], table: object) -> dict[str, object]:
    """The parts of a manifest whose key ends as one of these does, at any depth."""
    if not isinstance(table, dict):
        return {}
    found: dict[str, object] = {}
    for key, value in table.items():
        listed = value if key.lower().endswith(keys) else _entries_under(keys, value)
        if listed:
            found[key] = sorted(listed, key=str) if isinstance(listed, list) else listed
    return found
