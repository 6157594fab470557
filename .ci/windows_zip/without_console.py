"""Runs test_no_console.py in a process that starts as gadesk-window does."""

import os
import sys

from gadesk.gui.starting import start_with_log


def main() -> int:
    def test(_: object) -> int:
        assert sys.__stdout__ is None and sys.__stderr__ is None
        import pytest

        os.chdir(sys.argv[1])
        os.environ["QT_QPA_PLATFORM"] = "windows"
        # A hang ends the check, with each thread's stack in the log.
        watch = ["-o", "faulthandler_timeout=180", "-o", "faulthandler_exit_on_timeout=true"]
        return pytest.main(["-n0", "--capture=no", "--tb=short", *watch, "tests/gui/test_no_console.py"])

    return start_with_log(test)
