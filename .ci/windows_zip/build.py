"""Builds the zip for Windows, on Linux. Its Python has the version of the one that runs this."""

import compileall
import io
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.resources import files
from pathlib import Path
from py_compile import PycInvalidationMode

ROOT = Path(__file__).resolve().parents[2]
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
ZIP_NAME = f"gadesk-{VERSION}-windows.zip"
PACKAGES = "python/Lib/site-packages"

# Windows has its own C runtime, and the rest serves only to build or test things.
UNUSED = [
    "api-ms-win-*.dll",
    "ucrtbase.dll",
    "tcl*.dll",
    "tk*.dll",
    "DLLs/_tkinter.pyd",
    "DLLs/_test*.pyd",
    "Lib/ensurepip",
    "Lib/idlelib",
    "Lib/test",
    "Lib/tkinter",
    "Lib/turtledemo",
]
UNUSED_IN_PACKAGES = [
    "bin",
    "numba/tests",
    "numpy/**/tests",
    "scipy/**/tests",
    "pyqtgraph/examples",
    "PySide6/*.exe",
    "PySide6/*.lib",
    "PySide6/*.pyi",
    "PySide6/include",
    "PySide6/metatypes",
    "PySide6/qml",
    "PySide6/translations",
    "PySide6/typesystems",
    "PySide6/plugins/qml*",
    "PySide6/plugins/designer",
    "PySide6/Qt6Designer*",
    "PySide6/Qt6Labs*",
    "PySide6/Qt6Qml*",
    "PySide6/Qt6Quick*",
    "PySide6/QtDesigner.*",
    "PySide6/QtQml.*",
    "PySide6/QtQuick*",
    "PySide6/opengl32sw.dll",
]

START = """\
import os
import sys

# These belong to some other Python, and the processes that gadesk starts would obey them.
for name in ("PYTHONHOME", "PYTHONPATH", "PYTHONSTARTUP", "QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH"):
    os.environ.pop(name, None)
os.environ["PYTHONNOUSERSITE"] = "1"

from {module} import {function}

sys.exit({function}())
"""
READ_ME = """\
gadesk {version}, a desktop workbench for genetic algorithms, for 64-bit Windows 10 and 11

1. Unpack the whole zip: right-click it and choose Extract All.
2. Double-click gadesk-window.exe. The manual is in its Help menu.

Nothing is installed. To remove gadesk, delete this folder and %LOCALAPPDATA%\\gadesk.
gadesk.exe is the command line: in PowerShell, try .\\gadesk --help
If something goes wrong, look in %LOCALAPPDATA%\\gadesk\\logs\\window.log.

The licences of Python and of the libraries are in the folder python, each beside its library.
"""


def fetch_python(work: Path) -> Path:
    folder = work / f"python-{PYTHON}"
    if not (folder / "python.exe").exists():
        where = ["--root-prefix", work / "mamba", "--prefix", folder, "--platform", "win-64"]
        what = ["--override-channels", "--channel", "conda-forge", f"python={PYTHON}"]
        subprocess.run(["micromamba", "create", "--yes", "--quiet", *where, *what], check=True)
    return folder


def install(target: Path, *requirements: str | Path) -> None:
    """Unlike pip, uv reads the requirements' markers as Windows would."""
    system = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON]
    how = ["--quiet", "--only-binary", ":all:", "--link-mode", "copy", "--target", target]
    subprocess.run(["uv", "pip", "install", *system, *how, *requirements], check=True)


def launcher(module: str, function: str, *, console: bool) -> bytes:
    """A program such as pip makes, which finds its Python by a path from its own folder."""
    program, python = ("t64.exe", "python.exe") if console else ("w64.exe", "pythonw.exe")
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr("__main__.py", START.format(module=module, function=function))
    first_line = f"#!<launcher_dir>\\python\\{python} -I\r\n".encode()
    return (files("distlib") / program).read_bytes() + first_line + script.getvalue()


def remove(folder: Path, patterns: list[str]) -> None:
    for pattern in patterns:
        for path in list(folder.glob(pattern)):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def build(folder: Path) -> Path:
    work = folder / "work"
    source, top = fetch_python(work), work / "staged" / "gadesk"
    shutil.rmtree(top.parent, ignore_errors=True)
    python = top / "python"
    for name in ("DLLs", "Lib"):
        shutil.copytree(source / name, python / name, ignore=shutil.ignore_patterns("site-packages", "*.pdb"))
    # Windows looks for libraries beside python.exe, so that nothing need be on the search path.
    for pattern in ("*.exe", "*.dll", "LICENSE*", "Library/bin/*.dll"):
        for path in source.glob(pattern):
            shutil.copy(path, python)
    for licences in (work / "mamba/pkgs").glob("**/info/licenses"):
        shutil.copytree(licences, python / "licences" / licences.parents[1].name, dirs_exist_ok=True)

    wheels = work / "staged" / "wheels"
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", wheels, ROOT], check=True)
    install(top / PACKAGES, *wheels.glob("*.whl"))
    remove(python, [*UNUSED, "**/__pycache__"])
    remove(top / PACKAGES, [*UNUSED_IN_PACKAGES, "gadesk-*/direct_url.json", "gadesk-*/uv_*.json"])
    # The folder may be read-only, and unpacking changes the times by which Python judges compiled files.
    compileall.compile_dir(
        python, quiet=2, stripdir=str(top), invalidation_mode=PycInvalidationMode.CHECKED_HASH
    )

    (top / "gadesk.exe").write_bytes(launcher("gadesk.cli", "main", console=True))
    (top / "gadesk-window.exe").write_bytes(launcher("gadesk.cli", "window", console=False))
    (top / "Read me.txt").write_text(READ_ME.format(version=VERSION), newline="\r\n")
    paths = sorted(path for path in top.rglob("*") if path.is_file())
    with zipfile.ZipFile(folder / ZIP_NAME, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in paths:
            archive.write(path, path.relative_to(top.parent))
    unpacked = sum(path.stat().st_size for path in paths)
    print(f"{ZIP_NAME}: {(folder / ZIP_NAME).stat().st_size / 1e6:.0f} MB, {unpacked / 1e6:.0f} MB unpacked")
    shutil.rmtree(top.parent)
    return folder / ZIP_NAME


if __name__ == "__main__":
    build(Path(sys.argv[1]))
