"""The old file stays whole until the new one is."""

import os
import stat
import sys

import pytest

from gadesk.core.errors import InputError
from gadesk.storage.writing import writing


@pytest.fixture
def old(tmp_path):
    (tmp_path / "ü.csv").write_bytes(b"old\n")
    return tmp_path / "ü.csv"


def test_a_file_is_replaced_byte_for_byte_and_keeps_its_permissions(old):
    old.chmod(0o640)
    mode = stat.S_IMODE(old.stat().st_mode)
    with writing(old) as file:
        file.write(b"new\n\r\x1a")
        assert old.read_bytes() == b"old\n"
    assert old.read_bytes() == b"new\n\r\x1a" and stat.S_IMODE(old.stat().st_mode) == mode
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize("failing", ["fsync", "replace"])
def test_a_failure_leaves_the_old_file_and_nothing_else(failing, old, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, failing, fail)
    with pytest.raises(InputError, match="No space left"), writing(old) as file:
        file.write(b"new")
    assert old.read_bytes() == b"old\n" and list(old.parent.iterdir()) == [old]


@pytest.mark.skipif(sys.platform != "win32", reason="Elsewhere an open file can be replaced")
def test_a_file_that_is_open_elsewhere_is_kept(old):
    with old.open("rb"), pytest.raises(InputError, match="open in another program"), writing(old) as file:
        file.write(b"new")
    assert old.read_bytes() == b"old\n" and list(old.parent.iterdir()) == [old]
