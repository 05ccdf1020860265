"""A pytest plugin for Windows: which tests can't hold there, and why. Every other test must pass."""

import os
import pathlib
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import types
from fnmatch import fnmatchcase

import pytest

from house_lsp.platform.children import shell_argv
from house_lsp.platform.files import lstat
from tests.support.workspace import Workspace, until

# By the test's id, less `tests/`. A whole file or folder isn't even imported.
LEFT_OUT = {
    "it drives an editor or an agent that is installed for Linux": [
        "helix",
        "nvim",
        "vscode",
        "agents/test_real_agents.py",
        "agents/test_claude_run.py",
        "agents/test_terminals.py",
        "legs/test_real_servers.py",
        "cli/test_installing.py",
    ],
    "it is about what only Linux has": [
        "bench",
        "resident",
        "shell/test_sandbox.py",
        "*::test_doctor_says_that_an_outside_agents_commands_are_observed_*",
    ],
    "it gives a hook's line to the default shell, and not to PowerShell": ["*_is_gated_once_although_it_runs_*"],
    "it sends signals that Windows lacks": [
        "legs/test_streaming.py",
        "*::test_an_interrupt_in_the_middle_of_a_model_call_*",
    ],
    "it forks, or mounts a disk": ["faults/test_kills.py", "faults/test_disks.py", "shell/test_sharing.py"],
    "it uses a name that Windows can't have": [
        "*::test_escapes_and_markup_in_names_*",
        "*::test_every_kind_of_change_is_called_what_it_is_*",
        "*::test_files_are_listed_under_their_prompts_*",
        "*::test_a_name_cannot_steer_the_agents_terminal",
        "*::test_a_name_that_is_not_utf_8_does_not_end_the_watching",
        "*::test_odd_names_are_shown_and_approved",
        "*::test_markdown_and_escapes_in_a_hover_stay_text",
        "*::test_an_odd_name_is_named_edited_shown_and_restored*",
    ],
    "it spells a path, a mode or a line end as POSIX does": [
        "*::test_undo_removes_what_the_trial_added_*",
        "*::test_opening_a_folder_runs_nothing_from_its_house_toml",
        "*::test_settings_that_can_t_be_read_stay_*",
        "*::test_doctor_says_when_hooks_are_missing_*",
        "*::test_hooks_that_the_first_release_installed_*",
        "*::test_a_failed_capability_is_an_error_with_its_output",
        "*::test_the_state_is_private_outside_the_workspace_*",
    ],
    "it runs a program of POSIX's": [
        "*::test_the_built_in_agents_own_failing_tests_are_no_pass",
        "*::test_a_paused_run_comes_first_*",
        "*::test_a_change_to_an_unnamed_file_raises_one_question_*exe -c *",
        "*::test_no_providers_key_or_address_reaches_a_command",
        "*::test_the_persons_version_lands_and_the_agent_sees_how_it_differs*",
        "*::test_a_failed_editor_approves_nothing_*",
        "*::test_a_stop_exercises_what_changed_and_the_next_prompt_hears_*",
        "*::test_state_grows_with_the_change_and_not_with_the_file",
        "*::test_past_its_cap_the_house_forgets_old_bytes_*",
    ],
    "it sets the time of a file that is mapped": ["*::test_a_stamp_that_is_not_strictly_older_*"],
}
if "WINEPREFIX" in os.environ:
    LEFT_OUT["Wine ignores a folder's rename that changes only case"] = ["*-shop-Shop]"]
if not shutil.which("git"):
    LEFT_OUT["it needs git"] = ["shell/test_git.py", "review/test_any_order.py", "*::test_an_agents_commit_hides_*"]
    LEFT_OUT["it needs git"] += ["*::test_git_takes_back_a_hunk_*"]
_RUN, _START, _RMTREE, _WRITE = subprocess.run, subprocess.Popen.__init__, shutil.rmtree, Workspace.write
_TESTS = pathlib.Path(__file__).parents[1]


def _skipping(why):
    return lambda *_, **__: pytest.skip(why)


def _stand_in(module, why, *names):
    """Test files import these at their top, for the sake of a few of their tests."""
    sys.modules[module] = types.ModuleType(module)
    vars(sys.modules[module]).update(dict.fromkeys(names, _skipping(why)))


_stand_in("pty", "it needs a pseudo-terminal", "openpty")
_stand_in("resource", "it measures or limits a process with `resource`", "getrusage", "setrlimit")
_stand_in("tests.agents.network", "it drives an agent that is installed for Linux", "private_network")


def _why(id):
    return next(
        (why for why, patterns in LEFT_OUT.items() if any(fnmatchcase(id, pattern) for pattern in patterns)), None
    )


def pytest_ignore_collect(collection_path):
    return True if _why(os.path.relpath(collection_path, _TESTS).replace("\\", "/")) else None


def pytest_collection_modifyitems(items):
    for item in items:
        if why := _why(item.nodeid.removeprefix("tests/")):
            item.add_marker(pytest.mark.skip(why))


@pytest.fixture(autouse=True)
def _scene(monkeypatch, private_home):
    """A test that sets its scene with what Windows lacks is skipped when it gets there."""
    monkeypatch.setenv("USERPROFILE", str(private_home))
    monkeypatch.setattr(Workspace, "sh", lambda ws, command: _run(["sh", "-c", command], ws.root, check=True).stdout)
    monkeypatch.setattr(subprocess, "run", _run)
    monkeypatch.setattr(subprocess.Popen, "__init__", _start)
    monkeypatch.setattr(shutil, "rmtree", _rmtree)
    monkeypatch.setattr(Workspace, "tree", _tree)
    monkeypatch.setattr(Workspace, "write", _write)
    monkeypatch.setattr(pathlib.Path, "write_text", lambda path, text: path.write_bytes(text.encode()))
    monkeypatch.setattr(pathlib.Path, "chmod", _chmod)
    monkeypatch.setattr(os, "mkfifo", _skipping("it makes a FIFO"), raising=False)
    monkeypatch.setattr(os, "openpty", _skipping("it needs a pseudo-terminal"), raising=False)
    monkeypatch.setattr(pathlib.Path, "symlink_to", _symlink_to)


def _tree(ws):
    """With the paths and the modes as the house has them."""
    found = ((path.relative_to(ws.root), path) for path in ws.root.rglob("*") if path.is_file())
    return {
        name.as_posix(): (path.read_bytes(), lstat(path).st_mode) for name, path in found if ".git" not in name.parts
    }


def _write(ws, path, content):
    if path == "house.toml" and 'run = ["sh"' in str(content) and not shutil.which("sh"):
        pytest.skip("its house.toml runs sh")
    return _WRITE(ws, path, content)


def _chmod(path, mode):
    if mode not in (0o644, 0o444):
        pytest.skip("it sets a mode that Windows lacks")
    os.chmod(path, mode)


def _symlink_to(link, *_):
    if not link.name.endswith("current"):  # pytest's own, to each new folder
        pytest.skip("it makes a symbolic link")


def _start(process, argv, *arguments, **options):
    """The house starts each program by its whole path, so a bare name is a test's own."""
    if isinstance(argv, list) and re.fullmatch(r"\w+", str(argv[0])) and not shutil.which(argv[0]):
        pytest.skip(f"it runs {argv[0]}")
    if options.get("text"):
        options.setdefault("encoding", "utf-8")  # xdist's workers aren't in Python's UTF-8 mode
    _START(process, argv, *arguments, **options)


def _rmtree(folder, *arguments, **options):
    for path in pathlib.Path(folder).rglob("objects/*/*"):  # git's are read-only
        os.chmod(path, 0o666)
    _RMTREE(folder, *arguments, **options)


def _run(argv, cwd=None, **options):
    """A POSIX shell is Git's bash, or under Wine the host's."""
    if "preexec_fn" in options:
        pytest.skip("it limits a process before it starts")
    if argv[:2] not in (["sh", "-c"], ["bash", "-c"]):
        return _RUN(argv, cwd=cwd, **options)
    if re.search(r"\b(ln|mkfifo|chmod|chown)\b", command := argv[2]):
        pytest.skip("it makes a link or a FIFO, or sets a mode")
    if "WINEPREFIX" not in os.environ:
        return _RUN(shell_argv(command), cwd=cwd, check=options.get("check"), capture_output=True, text=True)
    if re.search(r"\bgit (?!init|add|commit)", command):
        pytest.skip("it needs git")
    # Wine starts a program of the host's, but gives it no pipe and can't wait for it.
    with tempfile.TemporaryDirectory() as folder:
        script, output, status = (pathlib.Path(folder, name) for name in ("script", "output", "status"))
        script.write_text(command)
        home, scratch = _on_host(os.environ["HOME"]), _on_host(folder)
        run = f"HOME={home} bash {scratch}/script > {scratch}/output; echo $? > {scratch}/status"
        os.spawnv(os.P_NOWAIT, "Z:/bin/sh", ["sh", "-c", f'"cd {_on_host(cwd)} && {run}"'])
        number = int(until(lambda: status.exists() and status.read_text()))
        assert not (number and options.get("check")), command
        return subprocess.CompletedProcess(argv, number, output.read_text(), "")


def _on_host(path):
    drive, rest = os.path.splitdrive(path)
    return shlex.quote(f"{os.environ['WINEPREFIX']}/dosdevices/{drive.lower()}{rest}".replace("\\", "/"))
