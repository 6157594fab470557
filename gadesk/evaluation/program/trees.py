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
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _CREATE_SUSPENDED, _EXTENDED_LIMITS = 0x4, 9
    _KILL_ON_JOB_CLOSE, _DIE_ON_UNHANDLED_EXCEPTION = 0x2000, 0x400
    _SET_QUOTA_AND_TERMINATE = 0x0100 | 0x0001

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

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE

    def _checked(result: int | None) -> wintypes.HANDLE:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return wintypes.HANDLE(result)

    class Trees:
        """The calls of one evaluator."""

        def __init__(self) -> None:
            self._jobs: dict[int, wintypes.HANDLE] = {}

        def start(self, words: Sequence[str], folder: Path, **streams: Any) -> "subprocess.Popen[bytes]":
            import psutil

            # It is suspended until it is in the job, so that no child of it can start outside.
            flags = _CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW
            process = subprocess.Popen(words, cwd=folder, creationflags=flags, **streams)
            try:
                job = self._jobs[process.pid] = _checked(_kernel.CreateJobObjectW(None, None))
                limits = _ExtendedLimits()
                limits.BasicLimitInformation.LimitFlags = _KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION
                size = ctypes.sizeof(limits)
                _checked(_kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), size))
                handle = _checked(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, process.pid))
                try:
                    _checked(_kernel.AssignProcessToJobObject(job, handle))
                finally:
                    _kernel.CloseHandle(handle)
                psutil.Process(process.pid).resume()
            except BaseException:
                self.end(process)
                raise
            return process

        def end(self, process: "subprocess.Popen[bytes]") -> None:
            job = self._jobs.pop(process.pid, None)
            if job is not None:
                _kernel.TerminateJobObject(job, 1)
                _kernel.CloseHandle(job)
            with suppress(OSError):
                process.kill()
            process.wait()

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
