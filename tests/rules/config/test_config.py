import pytest

from house_lsp.errors import ConfigError
from house_lsp.rules.config.ask_levels import ASK_LEVELS, settings_to_write
from house_lsp.rules.config.edit import with_capability, with_setting
from house_lsp.rules.config.parse import _TABLES, _at_least, _one_of, fields_by_key, read_settings
from house_lsp.rules.config.policy import Policy, Probe, is_git_internal, is_secret, matches, policy_of

WHOLE = """\
# règles
[agent]
mode = "ask"
continuations = 0
invocationSteps = 1

[gate]
allow = ["docs/**"]
protect = ["migrations/**"]
skipPrompt = false
overwrite = "allow"

[[check]]
paths = ["*.py"]
run = ["ruff", "{file}"]

[[capability]]
name = "billing"
paths = ["billing/**"]
run = ["pytest"]
"""


def parse(data):
    return policy_of(project=read_settings(data), user={})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_house_toml_reads_the_same_however_it_was_saved(encoding, ending):
    assert parse(WHOLE.replace("\n", ending).encode(encoding)) == Policy(
        mode="ask",
        continuations=0,
        invocation_steps=1,
        allow=["docs/**"],
        protect=["migrations/**"],
        skip_prompt=False,
        overwrite="allow",
        checks=[Probe("ruff {file}", ["*.py"], ["ruff", "{file}"])],
        capabilities=[Probe("billing", ["billing/**"], ["pytest"])],
    )


def test_the_defaults_are_the_documented_ones():
    assert parse(b"") == Policy(
        mode="auto", continuations=1, invocation_steps=60, skip_prompt=True, overwrite="ask", trust="file"
    )


CAPABILITY = '[[capability]]\nname = "a"\npaths = []\nrun = ["x"]\n'


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("\n[agnet]\n", 2, "unknown key agnet. Did you mean agent?"),
        ("[agent]\n# mod = 1\nmod = 1\n", 3, "unknown key agent.mod. Did you mean mode?"),
        (
            "\ngate.zzz = 1\n",
            2,
            "unknown key gate.zzz. The keys here are allow, protect, skipPrompt, overwrite, trust.",
        ),
        ('[agent]\n\nmode = "yolo"', 3, 'agent.mode must be "auto" or "ask"'),
        ("[agent]\ncontinuations = -1", 2, "agent.continuations must be a whole number, 0 or more"),
        ("[agent]\ncontinuations = true", 2, "agent.continuations"),
        ("[agent]\ninvocationSteps = 0", 2, "agent.invocationSteps"),
        ('[gate]\nallow = "docs"', 2, "gate.allow must be a list"),
        ("[gate]\nallow = [1]", 2, "gate.allow"),
        ('[gate]\nprotect = ["a\\\\"]', 2, "gate.protect"),
        ('[gate]\nprotect = ["caf\xe9/"]', 2, "gate.protect holds a byte that isn't UTF-8"),
        ('[gate]\nskipPrompt = "no"', 2, "gate.skipPrompt"),
        ("\nagent = 3", 2, "agent must be a table"),
        ("\n[check]\n", 2, "write [[check]]"),
        ('[[check]]\npaths = []\nrun = "ruff"', 3, "check.run must be a list of words"),
        ("[[check]]\npaths = []\nrun = []", 3, "check.run"),
        ('[[check]]\npaths = []\nrun = ["", "x"]', 3, "check.run"),
        ('[[check]]\npaths = []\nrun = ["\\u0000"]', 3, "check.run"),
        (f'{CAPABILITY}[[capability]]\nname = "b"\npaths = []', 5, "capability.run is missing"),
        (f'{CAPABILITY}[[capability]]\nname = ""', 6, "capability.name must be"),
        (CAPABILITY * 2, 6, "capability.name is used twice"),
        ("gate.zzz = 1\ngate.allow = []", 1, "unknown key gate.zzz"),
        ("agnet.a = 1\nagnet.b = 2", 1, "unknown key agnet"),
        ('\ncheck = [{paths = [], run = ["x"]}, {paths = []}]', 2, "check.run is missing"),
        ('\n"\\u0067ate" = 3', 1, "gate must be a table"),
        ("[agent]\nmode = \n\n[gate]", 2, "isn't valid TOML"),
        ("[gate]\nallow = [\n\n", 2, "isn't valid TOML"),
    ],
)
def test_a_mistake_names_its_key_and_its_line(text, line, said):
    with pytest.raises(ConfigError) as caught:
        parse(text.encode("latin-1"))
    assert said in caught.value.problem
    assert caught.value.line == line


@pytest.mark.parametrize(
    "path",
    [
        *(
            "house.toml",
            "HOUSE.toml",
            "sub/house.toml",
            ".git/config",
            ".GIT/hooks/x",
            "sub/.git",
            ".env",
            "a/.Env.local",
        ),
        *(
            ".claude/settings.json",
            "a/.claude/settings.local.json",
            ".codex/config.toml",
            ".gemini/a/b",
            ".github/hooks/mine.json",
            "app/opencode.jsonc",
            ".vscode/settings.json",
            "DB/Migrations/1",
        ),
    ],
)
def test_these_are_protected(path):
    assert Policy(protect=["db/MIGRATIONS/**"]).protects(path)


@pytest.mark.parametrize(
    "path", [".gitignore", ".envrc", "a.env", ".claude/notes.json", ".claude/settings.md", "settings.json", ".env/x"]
)
def test_these_are_not_protected(path):
    assert not Policy(protect=["db/**"]).protects(path)


def test_what_lies_beside_an_agents_hooks_is_an_ordinary_file():
    beside = [".github/workflows/ci.yml", ".cursor/rules/a.mdc", ".opencode/node_modules/a/b.js", ".vscode/launch.json"]
    assert not any(map(Policy().protects, beside))


def test_an_ignored_folder_is_still_observed_if_it_may_hold_a_protected_file():
    policy = Policy(protect=["/build/keys/*.pem"])
    assert all(map(policy.may_protect_inside, [".claude", ".codex", "Build", "build/keys"]))
    assert not any(map(policy.may_protect_inside, ["node_modules", "build/out", "buil"]))


def test_patterns_are_gitignore_patterns():
    paths = ("docs/a/b.md", "docs/x.md", "a")
    assert [path for path in paths if matches(["docs/**", "!docs/x.md"], path)] == ["docs/a/b.md"]


def test_under_git_only_the_configuration_and_the_hooks_matter():
    assert all(map(is_git_internal, [".git/index", "a/.git/hooks/x.sample", ".git/modules/a/.git/config"]))
    assert not any(map(is_git_internal, [".git/config", "a/.git/hooks/pre-commit", ".git", "a.git/index"]))


def test_a_pattern_may_hold_several_classes_of_characters():
    assert matches(["[ab]x[cd].py"], "axc.py")


def test_a_secret_is_known_by_its_name_in_any_folder():
    assert list(filter(is_secret, ("a/b/.env", "a/.ENV.local", ".env/a"))) == ["a/b/.env", "a/.ENV.local"]


@pytest.mark.parametrize("path", [".env.example", "api/.env.sample", ".ENV.Template", ".env.local.example"])
def test_a_model_for_a_env_file_is_an_ordinary_file(path):
    assert not Policy().protects(path)
    assert Policy().protects(f"{path}.local")


def test_a_kind_of_value_says_what_it_accepts():
    number, choice = _at_least(1), _one_of("a", "b")
    assert list(filter(number.accepts, (1, 0, True, 1.0))) == [1]
    assert number.wanted == "a whole number, 1 or more"
    assert list(filter(choice.accepts, ("b", "c"))) == ["b"]
    assert choice.wanted == '"a" or "b"'


@pytest.mark.parametrize("line", ["a\\", "!", "a[z-a]"])
def test_a_line_that_is_no_pattern_matches_nothing_and_spoils_no_other(line):
    assert not matches([line], "a.txt")
    assert matches([line, "*.txt"], "a.txt")


@pytest.mark.parametrize(
    "text",
    [
        b"",
        b'[agent]\nmode = "ask"',
        b'\xef\xbb\xbf[gate] # mine\r\nallow = ["a"]\r\n',
        b"[gate]\ntrust = 'file' # why\n",
        b'gate.allow = ["a"]\n[agent]\n',
        b'# mine\ngate = {allow = ["a"]}\n',
        '[gate]\nallow = ["é"]\n'.encode("utf-16"),
    ],
)
def test_setting_the_trust_keeps_all_else_in_the_file(text):
    changed = with_setting(text, "gate", "trust", "task")
    assert parse(changed) == parse(text)._replace(trust="task")
    assert (b"#" in changed, b"\r\n" in changed) == (b"#" in text, b"\r\n" in text)


def test_setting_the_trust_keeps_the_line_ends_and_a_comment_that_is_not_utf_8():
    changed = with_setting(b"[gate]\r\n# r\xe8gles\r\n", "gate", "trust", "task")
    assert changed == b'[gate]\r\n# r\xe8gles\r\ntrust = "task"\r\n'


def test_a_project_goes_before_the_users_own_settings_key_by_key():
    user = read_settings(b'agent.mode = "review"\ngate.trust = "task"\ngate.allow = ["a"]', is_users_own=True)
    project = read_settings(b'agent.mode = "auto"\ngate.allow = []')
    assert policy_of(project=project, user=user) == Policy(mode="auto", trust="task", allow=[])


def test_a_key_that_is_the_users_alone_is_a_mistake_in_a_project(monkeypatch):
    monkeypatch.setitem(_TABLES["gate"], "trust", _TABLES["gate"]["trust"]._replace(user_only=True))
    text = b'gate.allow = []\n\ngate.trust = "task"'
    assert read_settings(text, is_users_own=True) == {"allow": [], "trust": "task"}
    with pytest.raises(ConfigError, match=r"^house\.toml:3: a project can't set gate\.trust\. Move it"):
        read_settings(text)


def test_notify_stands_above_the_tables_of_the_users_own_settings():
    text = b'\nnotify = ["say", "{message}"]\ngate.allow = []'
    assert read_settings(text, is_users_own=True) == {"notify": ["say", "{message}"], "allow": []}
    with pytest.raises(ConfigError, match=r"^house\.toml:2: a project can't set notify\. Move it"):
        read_settings(text)
    with pytest.raises(ConfigError, match=r"^house\.toml:2: notify must be a list of words"):
        read_settings(b'\nnotify = "say"', is_users_own=True)
    with pytest.raises(ConfigError, match=r"^house\.toml:2: notify belongs to no table\. Move it above"):
        read_settings(b'[gate]\nnotify = ["say"]', is_users_own=True)


def test_the_house_goes_on_only_after_what_it_knows():
    assert parse(b'agent.goOnAfter = ["plan"]').go_on_after == ["plan"]
    with pytest.raises(ConfigError, match=r'agent\.goOnAfter must be a list of any of "steps"'):
        parse(b'agent.goOnAfter = ["tests"]')


def test_a_capability_is_added_and_one_of_the_same_name_only_gets_the_command():
    lint, tests = Probe("lint", ["*.py"], ["ruff"]), Probe("tests", ["src/**"], ["pytest"])
    both = with_capability(with_capability(b"", lint), tests)
    assert both.startswith(b"[[capability]]\n")
    changed = with_capability(both, Probe("tests", ["*"], ["tox"]))
    assert parse(changed).capabilities == [lint, Probe("tests", ["src/**"], ["tox"])]


def test_every_field_of_the_policy_has_its_key():
    assert sorted(fields_by_key().values()) == sorted(Policy._fields)
    assert fields_by_key()["gate.skipPrompt"] == "skip_prompt"


@pytest.mark.parametrize(
    ("level", "in_force", "written"),
    [
        ("risky", Policy(mode="review", trust="task"), {("agent", "mode"): "review", ("gate", "trust"): "task"}),
        ("prompt", Policy(), {("gate", "trust"): "task"}),
        ("file", Policy(), {}),
        ("file", Policy(mode="review", trust="task"), {("agent", "mode"): "auto", ("gate", "trust"): "file"}),
        ("all", Policy(trust="task"), {("agent", "mode"): "ask"}),
    ],
)
def test_a_level_of_asking_writes_a_default_only_over_something_else(level, in_force, written):
    assert settings_to_write(ASK_LEVELS[level], in_force) == written


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('[gate]\n# trust = "file" # why\n# [[check]]\n', '[gate]\ntrust = "task"   # why\n# [[check]]\n'),
        ('[gate]\n# trust = "a" #\n# trust = "b" #\n', '[gate]\ntrust = "task"   #\n# trust = "b" #\n'),
        ('[gate]\n# trust = "a" #\ntrust = "file"\n', '[gate]\n# trust = "a" #\ntrust = "task"\n'),
        ('# trust = "file" #\n', '# trust = "file" #\n\n[gate]\ntrust = "task"\n'),
    ],
)
def test_a_key_that_its_table_has_as_a_comment_is_set_in_that_place(before, after):
    assert with_setting(before.encode(), "gate", "trust", "task").decode() == after
