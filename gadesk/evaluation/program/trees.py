"""Starts a program so that it can be ended with all that it has started, even if gadesk is killed.

On Windows each call is a job object, which the system ends when its last handle closes. Elsewhere each call
is a session of its own, and this file also runs as a small guardian that ends them once gadesk is gone. So
it imports nothing of gadesk.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _EXTENDED_STARTUP, _EXTENDED_LIMITS = 0x80000, 9
    _KILL_ON_JOB_CLOSE, _DIE_ON_UNHANDLED_EXCEPTION = 0x2000, 0x400
    _HANDLE_LIST, _JOB_LIST = 0x20002, 0x2000D
    _FOREVER = 0xFFFFFFFF

    class _BasicLimits(ctypes.Structure):
        _fields_ = (
            ("PerProcessUserTimeLimit", ctypes.c_int64),
            ("PerJobUserTimeLimit", ctypes.c_int64),
            ("LimitFlags", wintypes.DWORD),
            ("MinimumWorkingSetSize", ctypes.c_size_t),
            ("MaximumWorkingSetSize", ctypes.c_size_t),
            ("ActiveProcessLimit", wintypes.DWORD),
            ("Affinity", ctypes.c_size_t),
            ("PriorityClass", wintypes.DWORD),
            ("SchedulingClass", wintypes.DWORD),
        )

    class _ExtendedLimits(ctypes.Structure):
        _fields_ = (
            ("BasicLimitInformation", _BasicLimits),
            ("IoInfo", ctypes.c_uint64 * 6),
            ("MemoryLimitsAndPeaks", ctypes.c_size_t * 4),
        )

    class _Startup(ctypes.Structure):
        """STARTUPINFOEXW"""

        _fields_ = (
            ("cb", wintypes.DWORD),
            ("ReservedDesktopAndTitle", wintypes.LPWSTR * 3),
            ("PlaceSizeAndFill", wintypes.DWORD * 7),
            ("dwFlags", wintypes.DWORD),
            ("ShowWindowAndReserved", wintypes.WORD * 2),
            ("lpReserved2", wintypes.LPVOID),
            ("StandardHandles", wintypes.HANDLE * 3),
            ("lpAttributeList", wintypes.LPVOID),
        )

    class _Started(ctypes.Structure):
        """PROCESS_INFORMATION"""

        _fields_ = (
            ("hProcess", wintypes.HANDLE),
            ("hThread", wintypes.HANDLE),
            ("dwProcessId", wintypes.DWORD),
            ("dwThreadId", wintypes.DWORD),
        )

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = wintypes.HANDLE

    def _checked(result: int | None) -> wintypes.HANDLE:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return wintypes.HANDLE(result)

    def _start_in(job: wintypes.HANDLE, line: str, folder: Path, streams: Sequence[Any]) -> wintypes.HANDLE:
        """The process is in the job from its birth. Popen cannot do that, and a process that joins
        afterwards is left behind if gadesk is killed in between."""
        if "\0" in line:
            raise ValueError("embedded null character")
        startup, started = _Startup(ctypes.sizeof(_Startup)), _Started()
        startup.dwFlags = subprocess.STARTF_USESTDHANDLES
        with ExitStack() as stack:
            for place, stream in enumerate(streams):
                is_null = stream == subprocess.DEVNULL
                copy = os.open(os.devnull, os.O_RDWR) if is_null else os.dup(stream.fileno())
                stack.callback(os.close, copy)
                os.set_inheritable(copy, True)
                startup.StandardHandles[place] = msvcrt.get_osfhandle(copy)

            lists = {_HANDLE_LIST: startup.StandardHandles, _JOB_LIST: (wintypes.HANDLE * 1)(job)}
            size = ctypes.c_size_t()
            _kernel.InitializeProcThreadAttributeList(None, len(lists), 0, ctypes.byref(size))
            attributes = ctypes.create_string_buffer(size.value)
            _checked(_kernel.InitializeProcThreadAttributeList(attributes, len(lists), 0, ctypes.byref(size)))
            stack.callback(_kernel.DeleteProcThreadAttributeList, attributes)
            for key, handles in lists.items():
                attribute = ctypes.c_size_t(key), handles, ctypes.c_size_t(ctypes.sizeof(handles))
                _checked(_kernel.UpdateProcThreadAttribute(attributes, 0, *attribute, None, None))
            startup.lpAttributeList = ctypes.addressof(attributes)

            command, flags = (
                ctypes.create_unicode_buffer(line),
                _EXTENDED_STARTUP | subprocess.CREATE_NO_WINDOW,
            )
            records = ctypes.byref(startup), ctypes.byref(started)
            _checked(
                _kernel.CreateProcessW(None, command, None, None, True, flags, None, str(folder), *records)
            )
        _kernel.CloseHandle(wintypes.HANDLE(started.hThread))
        return wintypes.HANDLE(started.hProcess)

    class _Job:
        """A program and all that it starts."""

        def __init__(self, words: Sequence[str], folder: Path, streams: Sequence[Any]) -> None:
            self._code: int | None = None
            with ExitStack() as handles:
                self._job = _checked(_kernel.CreateJobObjectW(None, None))
                handles.callback(_kernel.CloseHandle, self._job)
                limits = _ExtendedLimits()
                limits.BasicLimitInformation.LimitFlags = _KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION
                size = ctypes.sizeof(limits)
                _checked(
                    _kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, ctypes.byref(limits), size)
                )
                self._process = _start_in(self._job, subprocess.list2cmdline(words), folder, streams)
                handles.callback(_kernel.CloseHandle, self._process)
                handles.callback(self.poll, _FOREVER)
                handles.callback(_kernel.TerminateJobObject, self._job, 1)
                self._ending = handles.pop_all()

        def poll(self, milliseconds: int = 0) -> int | None:
            """The program's exit code, or None while it is at work."""
            if self._code is None and not _kernel.WaitForSingleObject(
                self._process, wintypes.DWORD(milliseconds)
            ):
                code = wintypes.DWORD()
                _checked(_kernel.GetExitCodeProcess(self._process, ctypes.byref(code)))
                self._code = code.value
            return self._code

        def end(self) -> None:
            self._ending.close()

    class Trees:
        """The calls of one evaluator."""

        def start(self, words: Sequence[str], folder: Path, **streams: Any) -> _Job:
            return _Job(words, folder, [streams[name] for name in ("stdin", "stdout", "stderr")])

        def end(self, process: _Job) -> None:
            process.end()

        def close(self) -> None:
            """Once every call has been ended."""

else:

    class Trees:
        """The calls of one evaluator."""

        def __init__(self) -> None:
            self._guardian: subprocess.Popen[bytes] | None = None

        def start(self, words: Sequence[str], folder: Path, **streams: Any) -> "subprocess.Popen[bytes]":
            self._guardian = self._guardian or subprocess.Popen(
                [sys.executable, "-P", __file__],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            process = subprocess.Popen(words, cwd=folder, start_new_session=True, **streams)
            self._tell(process.pid)
            return process

        def end(self, process: "subprocess.Popen[bytes]") -> None:
            _end_session(process.pid)
            process.wait()
            self._tell(-process.pid)

        def _tell(self, number: int) -> None:
            if self._guardian is not None and self._guardian.stdin is not None:
                with suppress(OSError):
                    self._guardian.stdin.write(b"%d\n" % number)

        def close(self) -> None:
            """Once every call has been ended."""
            guardian, self._guardian = self._guardian, None
            if guardian is not None:
                guardian.kill()
                guardian.communicate()

    def _end_session(leader: int) -> None:
        """Its members may have left its group, as MPI's do, and their children may have left the session."""
        import psutil

        stopped: set[int] = set()
        while True:  # Stopped first, so that none starts another while they are being found.
            found = set()
            for pid in psutil.pids():
                with suppress(OSError, psutil.Error):
                    if pid > 0 and os.getsid(pid) == leader:
                        found |= {pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))}
            if found <= stopped:
                break
            for pid in found - stopped:
                with suppress(OSError):
                    os.kill(pid, signal.SIGSTOP)
            stopped |= found
        for pid in stopped:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)

    def _guard(messages: IO[bytes]) -> None:
        """A number begins a session and its negative ends it. The pipe closes when gadesk does."""
        leaders: set[int] = set()
        for number in map(int, messages):
            (leaders.add if number > 0 else leaders.discard)(abs(number))
        for leader in leaders:
            _end_session(leader)

    if __name__ == "__main__":
        _guard(sys.stdin.buffer)
