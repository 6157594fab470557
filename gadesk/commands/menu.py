"""`gadesk menu`: an entry in a Linux desktop's menu, which also opens .gadesk files."""

import re
import shutil
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

from platformdirs import user_data_path

from gadesk.commands.terminal import say
from gadesk.core.errors import InputError
from gadesk.core.resources import RESOURCES
from gadesk.storage.writing import writing

_ENTRY = """\
[Desktop Entry]
Type=Application
Name=gadesk
GenericName=Genetic algorithm workbench
Comment=Watch genetic algorithms at work, and solve your own problems with them
Exec={command} %f
Icon=gadesk
Terminal=false
Categories=Education;ComputerScience;
MimeType=application/x-gadesk;
StartupWMClass=gadesk
"""
_FILE_TYPE = """\
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-gadesk">
    <comment>gadesk session</comment>
    <icon name="gadesk"/>
    <glob pattern="*.gadesk"/>
  </mime-type>
</mime-info>
"""
_ENTRY_FILE = "applications/gadesk.desktop"
_TYPE_FILE = "mime/packages/gadesk.xml"
_ICON_FILE = "icons/hicolor/scalable/apps/gadesk.svg"
_INDEXERS = (
    ("update-mime-database", "mime", "shared-mime-info"),
    ("update-desktop-database", "applications", "desktop-file-utils"),
)
"""Each with the folder that it reads, and the package that has it."""


def command(remove: bool) -> None:
    if sys.platform != "linux":
        raise InputError("a menu entry can be added on Linux only; here, make a shortcut to gadesk-window")
    try:
        (_remove if remove else _add)(user_data_path())
    except OSError as error:
        raise InputError(f"cannot be changed: {error.strerror}", str(error.filename)) from None


def _add(folder: Path) -> None:
    contents = {
        _ICON_FILE: (RESOURCES / "icon.svg").read_bytes(),
        _TYPE_FILE: _FILE_TYPE.encode(),
        _ENTRY_FILE: _ENTRY.format(command=_command(_launcher())).encode(),
    }
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with writing(folder / name) as file:
            file.write(content)
    lacking = _index(folder)
    say("gadesk is now in the menu. `gadesk menu --remove` takes it out.")
    if lacking:
        say(f"For a double click to open .gadesk files, install {' and '.join(lacking)}, and do this again.")
    else:
        say("A double click on a .gadesk file opens it.")


def _remove(folder: Path) -> None:
    present = [folder / name for name in (_ENTRY_FILE, _TYPE_FILE, _ICON_FILE) if (folder / name).exists()]
    for path in present:
        path.unlink()
    if present:
        _index(folder)
    say("gadesk is no longer in the menu." if present else "gadesk was not in the menu.")


def _launcher() -> Path:
    """Wherever pip put it, which need not be on the desktop's search path."""
    for file in files("gadesk") or ():
        if file.name == "gadesk-window" and Path(file.locate()).exists():
            return Path(file.locate()).resolve()
    raise InputError("the program gadesk-window is missing; install gadesk again with pip")


def _command(program: Path) -> str:
    """The Desktop Entry Specification quotes an argument, and then escapes the whole value."""
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", str(program))
    escaped = quoted.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%")
    # Desktops look for the program before they undo "%%", and it may not have "=" in its name.
    return f'nice -n 0 "{escaped}"' if re.search("[%=]", escaped) else f'"{escaped}"'


def _index(folder: Path) -> list[str]:
    """Tells the desktop of the change, and gives the packages that are lacking for that."""
    lacking = []
    for program, name, package in _INDEXERS:
        if shutil.which(program):
            subprocess.run([program, folder / name], capture_output=True)
        else:
            lacking.append(package)
    return lacking
