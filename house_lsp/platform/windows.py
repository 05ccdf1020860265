"""The calls of Windows that Python and psutil lack. Only the rest of this package imports it, and only there."""

import ctypes
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_ulong, c_void_p, create_string_buffer

if sys.platform == "win32":
    import _winapi
    import msvcrt

    SUSPENDED = 0x4

    _kernel, _native = ctypes.WinDLL("kernel32", use_last_error=True), ctypes.WinDLL("ntdll")
    _kernel.CreateJobObjectW.restype = c_void_p

    _LOCK_AT_ONCE, _LOCK_EXCLUSIVE = 0x1, 0x2
    _TO_QUERY, _TO_CONFINE = 0x1000, 0x1 | 0x100 | 0x800  # terminate, set quota, and resume
    _PIPE_INFORMATION, _JOB_LIMITS = 24, 9
    _PIPE_CLOSING = 4
    _ESCAPES = 0x1 | 0x4  # processed output, and virtual terminal processing
    _KILL_ON_JOB_CLOSE = 0x2000

    def lock(descriptor: int, *, shared: bool, wait: bool = False) -> bool:
        flags = (0 if wait else _LOCK_AT_ONCE) | (0 if shared else _LOCK_EXCLUSIVE)
        return bool(_kernel.LockFileEx(_handle(descriptor), flags, 0, 1, 0, create_string_buffer(32)))

    def would_wait(pipe: int) -> bool:
        """Whether a read of a pipe would wait. At the pipe's end it wouldn't."""
        try:
            return not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe), 0)[0]
        except BrokenPipeError:
            return False

    def is_closing(pipe: int) -> bool:
        status, about = create_string_buffer(16), (c_ulong * 10)()
        failed = _native.NtQueryInformationFile(_handle(pipe), status, about, ctypes.sizeof(about), _PIPE_INFORMATION)
        return not failed and about[8] == _PIPE_CLOSING

    def is_console(descriptor: int) -> bool:
        return bool(_kernel.GetConsoleMode(_handle(descriptor), byref(c_ulong())))

    def turn_on_escapes(console: int) -> bool:
        handle, mode = _handle(console), c_ulong()
        return bool(
            _kernel.GetConsoleMode(handle, byref(mode)) and _kernel.SetConsoleMode(handle, mode.value | _ESCAPES)
        )

    def discard_input(console: int) -> None:
        _kernel.FlushConsoleInputBuffer(_handle(console))

    @contextmanager
    def alarm(seconds: int, number: int) -> Iterator[None]:
        """Have Python's handler of a signal called. The timer runs C, which needs no lock of Python's."""
        timer, trip = c_void_p(), ctypes.pythonapi.PyErr_SetInterruptEx
        _checked(_kernel.CreateTimerQueueTimer(byref(timer), None, trip, c_void_p(number), seconds * 1000, 0, 0))
        try:
            yield
        finally:
            _kernel.DeleteTimerQueueTimer(None, timer, c_void_p(-1))

    @contextmanager
    def job_around(pid: int) -> Iterator[None]:
        """Let a suspended process go. It and its descendants die when the block ends, or this process does."""
        job, limits = _checked(_kernel.CreateJobObjectW(None, None)), create_string_buffer(144)
        try:
            struct.pack_into("I", limits, 16, _KILL_ON_JOB_CLOSE)
            _checked(_kernel.SetInformationJobObject(c_void_p(job), _JOB_LIMITS, limits, len(limits)))
            with _opened(pid, _TO_CONFINE) as process:
                _checked(_kernel.AssignProcessToJobObject(c_void_p(job), c_void_p(process)))
                _native.NtResumeProcess(c_void_p(process))
            yield
        finally:
            _winapi.CloseHandle(job)

    def has_died(pid: int) -> bool:
        try:
            with _opened(pid, _TO_QUERY) as process:
                return _winapi.GetExitCodeProcess(process) != _winapi.STILL_ACTIVE
        except OSError as error:
            return not isinstance(error, PermissionError)

    @contextmanager
    def _opened(pid: int, access: int) -> Iterator[int]:
        process = _winapi.OpenProcess(access, False, pid)
        try:
            yield process
        finally:
            _winapi.CloseHandle(process)

    def _handle(descriptor: int) -> c_void_p:
        return c_void_p(msvcrt.get_osfhandle(descriptor))

    def _checked(result: int) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result
