"""A hook's side: hand the call to one of the resident's workers, and pass on its answer.

A call is carried out once. A worker does nothing until it has the request, which is a single message. Until that is
sent, any trouble leaves the call to this process. After that, any trouble blocks the call.

Every hook pays for these imports, so they are only modules that Python has built in or compiled. `socket`, `signal`,
`hashlib` and `typing` would together take longer to import than the rest of a warm hook takes to run, and psutil
several times as long. That is why this reads /proc, and uses the modules behind them.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import os
import select
import sys
import time

TYPE_CHECKING = False
assert sys.platform == "linux" or not TYPE_CHECKING  # elsewhere it may be imported, but is never used

SOCKET = "resident.sock"
# A worker and a hook must be the same program, and spell a file's name alike.
INSTALL = (sys.prefix, sys.version, os.path.dirname(__file__), sys.getfilesystemencoding())
REQUEST_BYTES = 1 << 17  # nearly all of a request is the environment

_GREETING_SECONDS = 0.5
_CHECK_MILLISECONDS = 250
_BLOCKING_STATUS = 2
_WORKER_LOST = b"house: its background process was stopped before it answered. Try again.\n"


def hand_over(agent: str, for_run: bool) -> int | None:
    """The call's exit status, or None if no worker has begun on it."""
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    try:
        try:
            if not _connect(connection) or not (worker := _read_greeting(connection)):
                return None
            output, errors = _send_request(connection, agent, for_run)
        except Exception:  # a Python may be built without what this asks of it
            return None
        return _relay_answer(connection, *worker, output, errors)
    finally:
        connection.close()


def state_home() -> str:
    """The folder of all state. This repeats `workspace.paths`, which takes longer to import than a call may."""
    usual = os.path.join(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "house-lsp")
    return os.path.expanduser(os.environ.get("HOUSE_STATE_DIR", "")) or usual


def peer(connection: _socket.socket) -> int:
    """The process at the other end, or 0 if it is another user's or can't be seen from here."""
    process, user, _group = memoryview(connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)).cast("I")
    return process if user == os.geteuid() else 0


def is_stopped(process: int) -> bool:
    """Whether a process is stopped, or has a stop pending.

    A stop stays pending while it waits for a child to start, which never ends if the child was stopped too.
    """
    with open(f"/proc/{process}/status", "rb") as file:
        status = file.read()
    pending = int(status.partition(b"\nShdPnd:")[2].split(None, 1)[0], 16)
    return b"\nState:\tT" in status or bool(pending >> (_signal.SIGSTOP - 1) & 1)


def _connect(connection: _socket.socket) -> bool:
    """Connect to the resident of the nearest folder with state. Its workers serve any workspace, so any will do."""
    # hashlib would load OpenSSL.
    sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
    home, folder, last = state_home(), os.getcwd(), ""
    connection.settimeout(_GREETING_SECONDS)
    while folder != last:
        try:
            state = os.open(f"{home}/{sha256(os.fsencode(folder)).hexdigest()[:16]}", os.O_PATH)
        except FileNotFoundError:
            folder, last = os.path.dirname(folder), folder
            continue
        try:
            connection.connect(f"/proc/self/fd/{state}/{SOCKET}")
            return True
        finally:
            os.close(state)
    return False


def _read_greeting(connection: _socket.socket) -> tuple[int, int] | None:
    """The worker's process, and the seconds that it may take. A resident that can't serve makes way for a new one."""
    if not (resident := peer(connection)):
        return None
    try:
        greeting = connection.recv(1 << 16)
    except TimeoutError:
        if is_stopped(resident):
            os.killpg(resident, _signal.SIGKILL)  # with its workers, which may hold the house's locks
        return None
    if not greeting:
        return None
    install, *worker = marshal.loads(greeting)
    if install != INSTALL:
        os.kill(resident, _signal.SIGKILL)  # the workers that are busy go on
        return None
    return worker[0], worker[1]


def _send_request(connection: _socket.socket, agent: str, for_run: bool) -> tuple[int, int]:
    """Send the call, and return the pipes for its output and errors. A worker never holds the agent's own."""
    umask = os.umask(0o077)
    os.umask(umask)
    encodings = [(stream.encoding, stream.errors) for stream in (sys.stdin, sys.stdout, sys.stderr) if stream]
    if len(encodings) < 3:
        raise OSError("a standard stream is closed")
    request = marshal.dumps((agent, for_run, sys.argv, dict(os.environb), umask, os.getppid(), encodings))
    if len(request) > REQUEST_BYTES:
        raise OSError("the environment is too large for one message")
    folder = os.open(".", os.O_PATH)
    (output, to_output), (errors, to_errors) = os.pipe(), os.pipe()  # both ends stay open, so a read never ends
    descriptors = b"".join(number.to_bytes(4, sys.byteorder) for number in (0, to_output, to_errors, folder))
    connection.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
    return output, errors


def _relay_answer(connection: _socket.socket, worker: int, seconds: int, output: int, errors: int) -> int:
    """Wait for the worker's exit status, and only then print its answer, so that the agent reads all or none."""
    received = {output: bytearray(), errors: bytearray()}
    sources = select.poll()
    for source in (connection.fileno(), output, errors):
        sources.register(source, select.POLLIN)
    sources.register(1, 0)
    checks_left, status = seconds * 1000 // _CHECK_MILLISECONDS, b""
    try:
        while True:
            ready = dict(sources.poll(_CHECK_MILLISECONDS))
            if 1 in ready:  # the agent no longer reads, and the worker must find the same
                sources.unregister(1)
                sources.unregister(output)
                os.close(output)
            elif unread := ready.keys() & received.keys():
                for source in unread:
                    received[source] += os.read(source, 1 << 16)
            elif ready:
                status = connection.recv(1)
                break
            elif (checks_left := checks_left - 1) < 0 or is_stopped(worker):
                os.kill(worker, _signal.SIGKILL)
                break
    except (OSError, KeyboardInterrupt):
        pass
    if not status:
        _record_lost_worker()
    try:
        _write(2, received[errors] if status else _WORKER_LOST)
        _write(1, received[output] if status else b"")
    except OSError:
        return _BLOCKING_STATUS
    return status[0] if status else _BLOCKING_STATUS


def _record_lost_worker() -> None:
    """Leave the cause for `house doctor`, in the log that `agents/outside/flow/faults.py` describes."""
    try:
        with open(f"{state_home()}/hook-faults.log", "ab") as log:
            cause = "the background process was stopped before it answered."
            log.write(f"{(time.time(), os.getcwd(), cause)!a}\n".encode())
    except OSError:
        return


def _write(descriptor: int, data: bytes | bytearray) -> None:
    while data:
        data = data[os.write(descriptor, data) :]
