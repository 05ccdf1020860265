"""Starting programs, so that they end with all that they started, or so that they outlive the house."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from subprocess import DEVNULL, PIPE, STDOUT, Popen
from typing import IO, Any

# In bytes. Linux takes 128 KiB in one argument, and Windows 32 Ki characters in all.
LONGEST_ARGUMENT = 30_000 if sys.platform == "win32" else 100_000
# Every descendant inherits this variable, which finds those that left the process group.
_TAG = "HOUSE_COMMAND"
# The first process of the group kills the group when the house dies, however it dies.
_TETHER = 'exec 3<&0 </dev/null; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'

if sys.platform == "win32":
    from house_lsp.platform import windows

    _APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}

    def program(name: str) -> str:
        """Find a program on PATH. Windows would prefer one in the workspace, and find no script such as `npm.cmd`."""
        endings = ("",) if name.lower().endswith((".exe", ".cmd", ".bat")) else (".exe", ".cmd", ".bat")
        folders = [""] if os.path.dirname(name) else filter(os.path.isabs, os.get_exec_path())
        paths = (os.path.join(folder, name + ending) for folder in folders for ending in endings)
        if found := next(filter(os.path.isfile, paths), None):
            return found
        raise FileNotFoundError(2, "no such program", name)

    def on_path(name: str) -> str | None:
        with suppress(FileNotFoundError):
            return program(name)
        return None

    def shell_argv(command: str) -> list[str]:
        """Git's bash, else cmd. The `bash` on PATH would be WSL's, which sees other files and programs."""
        with suppress(FileNotFoundError):
            return [program(os.path.join(os.path.dirname(program("git")), "..", "bin", "bash")), "-c", command]
        return [program("cmd"), "/d", "/s", "/c", command]

    @contextmanager
    def tethered(argv: Sequence[str], cwd: str, env: Mapping[str, str]) -> Iterator["Popen[bytes]"]:
        first = program(os.path.normpath(os.path.join(cwd, argv[0])) if os.path.dirname(argv[0]) else argv[0])
        line = subprocess.list2cmdline([first, *argv[1:]])
        if argv[1:-1] == ["/d", "/s", "/c"]:  # cmd takes its command as it was typed, within one pair of quotes
            line = f'"{first}" /d /s /c "{argv[-1]}"'
        with _in_a_job(line, cwd=cwd, env=env, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT) as process:
            yield process

    @contextmanager
    def grouped(argv: Sequence[str], **options: Any) -> Iterator["Popen[bytes]"]:
        with ExitStack() as pipes, _in_a_job(argv, **options) as process:
            yield pipes.enter_context(process)

    @contextmanager
    def _in_a_job(argv: str | Sequence[str], **options: Any) -> Iterator["Popen[bytes]"]:
        process = Popen(argv, creationflags=windows.SUSPENDED | subprocess.CREATE_NO_WINDOW, **options)
        try:
            with windows.job_around(process.pid):
                yield process
        finally:
            process.kill()
            process.wait()

    def detached(argv: Sequence[str], cwd: str, output: IO[bytes], errors: IO[bytes]) -> "Popen[bytes]":
        return Popen(argv, cwd=cwd, stdin=DEVNULL, stdout=output, stderr=errors, **_APART)

else:
    from house_lsp.platform import processes

    _APART: dict[str, Any] = {"start_new_session": True}

    def program(name: str) -> str:
        """What to start for a program that is named by the house itself. It may raise FileNotFoundError."""
        return name

    def on_path(name: str) -> str | None:
        import shutil  # it brings three compressors, and a hook that starts git needs none

        return os.path.abspath(found) if (found := shutil.which(name)) else None

    def shell_argv(command: str) -> list[str]:
        return [on_path("bash") or "/bin/sh", "-c", command]

    @contextmanager
    def tethered(argv: Sequence[str], cwd: str, env: Mapping[str, str]) -> Iterator["Popen[bytes]"]:
        """A process with no input, and both outputs in a pipe that the caller closes.

        All that it starts is killed when the block ends, or the house dies.
        """
        tag = os.urandom(8).hex()
        argv, env = ["/bin/sh", "-c", _TETHER, "house", *argv], {**env, _TAG: tag}
        process = Popen(argv, cwd=cwd, env=env, stdin=PIPE, stdout=PIPE, stderr=STDOUT, start_new_session=True)
        assert process.stdin
        with process.stdin:
            try:
                yield process
            finally:
                _kill_group(process)
                for pid in processes.with_variable(_TAG, tag):
                    with suppress(OSError):
                        os.kill(pid, signal.SIGKILL)

    @contextmanager
    def grouped(argv: Sequence[str], **options: Any) -> Iterator["Popen[bytes]"]:
        """A process that is asked to end when the block does, and then killed with its group."""
        with Popen(argv, process_group=0, **options) as process:
            try:
                yield process
            finally:
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(5)
                _kill_group(process)

    def detached(argv: Sequence[str], cwd: str, output: IO[bytes], errors: IO[bytes]) -> "Popen[bytes]":
        """A process that outlives this one, and its terminal."""
        return Popen(argv, cwd=cwd, stdin=DEVNULL, stdout=output, stderr=errors, **_APART)

    def _kill_group(process: "Popen[bytes]") -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS says the second of a group that has ended
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def finished_apart(argv: Sequence[str], cwd: str, env: Mapping[str, str], given: bytes) -> bytes:
    """What a process prints that is left to finish, even if this one is interrupted, or killed with its group."""
    process: Popen[bytes] = Popen(argv, cwd=cwd, env=env, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, **_APART)
    try:
        return process.communicate(given)[0]
    except KeyboardInterrupt:  # too late to stop, so the caller must learn how it ended
        return process.communicate()[0]
