"""The entry in a Linux desktop's menu."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from gadesk.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The menu is Linux's")


@pytest.fixture
def share(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    return tmp_path / "share"


def test_an_entry_is_added_twice_and_removed_alone(share, capsys):
    assert main(["menu", "--remove"]) == 0 and "was not in" in capsys.readouterr().out and not share.exists()
    assert main(["menu"]) == main(["menu"]) == 0
    entry = (share / "applications/gadesk.desktop").read_text()
    assert os.access(entry.partition('Exec="')[2].partition('" %f')[0], os.X_OK)
    (share / "applications/other.desktop").write_text("[Desktop Entry]\n")
    assert main(["menu", "--remove"]) == 0
    left = [path for path in share.rglob("*") if path.is_file()]
    assert share / "applications/other.desktop" in left
    assert not [path for path in left if "gadesk" in path.name or b"gadesk" in path.read_bytes()]


@pytest.mark.skipif(not shutil.which("gio"), reason="GLib's gio is not installed")
@pytest.mark.parametrize("name", ["a b é", '"$HOME`\\', "100% = all"])
def test_the_desktop_starts_it_on_a_file_wherever_it_is_installed(name, share, tmp_path, monkeypatch):
    program, heard = tmp_path / name / "gadesk-window", tmp_path / "heard"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nprintf %s "$1" > "{heard}.part"; mv "{heard}.part" "{heard}"\n')
    program.chmod(0o755)
    monkeypatch.setattr("gadesk.commands.menu._launcher", lambda: program)
    assert main(["menu"]) == 0
    session = tmp_path / "my run.gadesk"
    subprocess.run(["gio", "launch", share / "applications/gadesk.desktop", session], check=True)
    deadline = time.monotonic() + 20
    while not heard.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert heard.read_text() == str(session)


def test_a_folder_that_cannot_be_made_is_named(share, capsys):
    share.write_text("")
    assert main(["menu"]) == 2 and str(share) in capsys.readouterr().err
