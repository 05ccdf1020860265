"""What a file is by its path alone: a test, the source of a test, a lock file, or generated."""

_SCRIPTS = "js jsx ts tsx mjs cjs mts cts vue svelte"
# For each family of extensions, the names that a test of `*` may have. A bare `*` counts only in a folder of tests.
_TEST_NAMES = {
    "py": "test_* *_test *_is_test_of",
    "go": "*_test *_internal_test",
    _SCRIPTS: "*.test *.spec *_test *-test *_spec *.cy *.unit.test *.integration.test *.e2e-spec *",
    "rs": "*_test *_is_test_of test_* *",
    "java kt": "*Test *Tests *Spec *IT *IntegrationTest Test*",
    "rb": "*_spec *_test test_*",
    "cs": "*Test *Tests *Spec *Specs",
    "php": "*Test",
}
_FAMILIES = {extension: family for family in _TEST_NAMES for extension in family.split()}
# Files that stand for the folder around them, as a source and as its test.
_FOLDER_SOURCES = {"py": "__init__", _SCRIPTS: "index", "rs": "mod"}
_FOLDER_TESTS = ("tests.rs", "tests.py")

_TEST_FOLDERS = frozenset(
    {"test", "tests", "spec", "specs", "__tests__", "e2e", "unittests", "integrationtests", "androidtest"}
    | {"commontest", "jvmtest", "integrationtest"}
)
# Folders that a mirrored tree has on one side only.
_UNMIRRORED = _TEST_FOLDERS | {"src", "lib", "app", "main", "java", "kotlin", "unit", "integration", "feature"}

_MANIFESTS = {
    "package-lock.json": "package.json",
    "npm-shrinkwrap.json": "package.json",
    "yarn.lock": "package.json",
    "pnpm-lock.yaml": "package.json",
    "bun.lock": "package.json",
    "bun.lockb": "package.json",
    "deno.lock": "deno.json deno.jsonc",
    "uv.lock": "pyproject.toml",
    "poetry.lock": "pyproject.toml",
    "pdm.lock": "pyproject.toml",
    "pylock.toml": "pyproject.toml",
    "Pipfile.lock": "Pipfile",
    "go.sum": "go.mod",
    "go.work.sum": "go.work",
    "Cargo.lock": "Cargo.toml",
    "gradle.lockfile": "build.gradle build.gradle.kts",
    "Gemfile.lock": "Gemfile",
    "composer.lock": "composer.json",
    # NuGet's project file is named after its folder, by convention.
    "packages.lock.json": "*.csproj",
}
_GENERATED_ENDINGS = (
    *(".min.js", ".min.mjs", ".min.css", ".js.map", ".css.map", ".ts.map", ".snap", ".ambr", ".golden", ".lock"),
    *(".pb.go", ".pb.gw.go", ".pb.cc", ".pb.h", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py", "_pb.js", "_pb.ts", "_pb.d.ts"),
    *("_pb.rb", "_gen.go", "_generated.go", ".gen.go", ".gen.ts", ".g.cs", ".Designer.cs", ".g.dart", ".tsbuildinfo"),
)
_GENERATED_FOLDERS = frozenset({"__snapshots__", "__generated__", "generated", "node_modules", "vendor", "dist"})


def is_companion(path: str, other: str) -> bool:
    """Whether `path` is the test of `other`, the source of the test `other`, or the lock file beside it."""
    folder, _, name = other.rpartition("/")
    locks = name in _manifests_of(path) and folder == path.rpartition("/")[0]
    return locks or _is_test_of(path, other) or _is_test_of(other, path)


def companion_names(path: str) -> list[str]:
    """The base names that a file may have if `path` is its companion."""
    family = _family(path)
    stems = _tested_stems(path)
    if stems and family in _FOLDER_SOURCES:
        stems.append(_FOLDER_SOURCES[family])
    if family:
        stems += [form.replace("*", stem) for stem in _source_stems(path) for form in _TEST_NAMES[family].split()]
    names = [f"{stem}.{extension}" for stem in stems for extension in family.split()]
    names += [name for name in _FOLDER_TESTS if _family(name) == family]
    return list(dict.fromkeys(names + _manifests_of(path)))


def is_test(path: str) -> bool:
    """Whether a file of code is named as a test is, or lies in a folder of tests."""
    return bool(_family(path) and (_tested_stems(path) or _is_in_test_folder(path) or _stem(path) in ("test", "tests")))


def is_generated(path: str) -> bool:
    """Whether a tool writes the file, going by its name and its folders."""
    *folders, name = path.split("/")
    by_name = name in _MANIFESTS or name.endswith(_GENERATED_ENDINGS) or ".generated." in name
    return by_name or not _GENERATED_FOLDERS.isdisjoint(folders)


def _is_test_of(test: str, source: str) -> bool:
    """Whether one file tests another, going by their names and where they lie."""
    if test == source or _family(test) != _family(source) or set(_tested_stems(test)).isdisjoint(_source_stems(source)):
        return False
    folder, _, name = test.rpartition("/")
    if name in _FOLDER_TESTS:
        return source.startswith((f"{folder}/", f"{folder}."))
    if name.endswith(".go"):
        return folder == source.rpartition("/")[0]
    # Two files of one name in folders of tests are both tests.
    if _stem(test) == _stem(source) and _is_in_test_folder(source):
        return False
    return _mirrors(_folders(test), _folders(source))


def _mirrors(test: list[str], source: list[str]) -> bool:
    """Whether the folders of a test mirror those of a source.

    A test lies beside its source, or in a folder of tests that repeats some of the way from there to the source.
    """
    way = [folder for folder in source if folder not in _UNMIRRORED]
    repeated = [folder for folder in test if folder not in _UNMIRRORED]
    fork = next((at for at, folder in enumerate(test) if folder in _TEST_FOLDERS), None)
    if fork is None:
        return way == repeated
    shared = sum(folder not in _UNMIRRORED for folder in test[:fork])
    rest = iter(way[shared:])
    return way[:shared] == repeated[:shared] and all(folder in rest for folder in repeated[shared:])


def _tested_stems(path: str) -> list[str]:
    """The stems of the sources that a file would test, going by its name."""
    stem, subjects = _stem(path), []
    for form in _TEST_NAMES.get(_family(path), "").split():
        prefix, suffix = form.split("*")
        subject = stem.removeprefix(prefix).removesuffix(suffix)
        # Testimony.java tests no imony.java.
        splits_a_word = prefix.isalpha() and subject[:1].islower()
        if not subject or splits_a_word or prefix + subject + suffix != stem:
            continue
        if form != "*" or _is_in_test_folder(path):
            subjects.append(subject)
    if path.rpartition("/")[2] in _FOLDER_TESTS:
        return [*subjects, *path.split("/")[-2:-1]]
    return subjects


def _source_stems(source: str) -> list[str]:
    """The stems by which a test may name a source. `pay/__init__.py` is also known as `pay`."""
    stem = _stem(source)
    return [stem, *source.split("/")[-2:-1]] if stem == _FOLDER_SOURCES.get(_family(source)) else [stem]


def _manifests_of(lock: str) -> list[str]:
    """The names of the manifests from which a lock file is made. Empty for any other file."""
    folder, _, name = lock.rpartition("/")
    return [manifest.replace("*", folder.rpartition("/")[2]) for manifest in _MANIFESTS.get(name, "").split()]


def _is_in_test_folder(path: str) -> bool:
    return not _TEST_FOLDERS.isdisjoint(_folders(path))


def _folders(path: str) -> list[str]:
    """The folders of a path, in lower case. The project Shop.Tests counts as Shop/Tests."""
    return [part for folder in path.lower().split("/")[:-1] for part in folder.split(".")]


def _family(path: str) -> str:
    """The key of `_TEST_NAMES` for a file of code, or nothing."""
    return _FAMILIES.get(path.rpartition(".")[2], "") if _stem(path) else ""


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]
