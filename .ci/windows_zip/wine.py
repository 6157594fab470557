"""An empty Windows under Wine, with stand-ins for the parts of Windows 10 that Wine 8 lacks."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pefile

_OVERRIDES = {
    "mscoree": "",  # These would offer downloads, write into the Linux menu, or hang after a crash.
    "mshtml": "",
    "winemenubuilder.exe": "",
    "winedbg.exe": "",
    "ucrtbase": "native,builtin",
    "mscms": "native,builtin",
}


class Wine:
    def __init__(self, prefix: Path) -> None:
        self.drive = prefix / "drive_c"
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name in ("DISPLAY", "XAUTHORITY", "HOME", "PATH", "USER")
        }
        self.environment = inherited | {
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": ";".join(f"{name}={order}" for name, order in _OVERRIDES.items()),
        }
        if not prefix.exists():
            self.run("wineboot", "--init")
            self.run("winecfg", "-v", "win10")
            fonts = r"HKCU\Software\Wine\Fonts\Replacements"
            self.run("reg", "add", fonts, "/v", "Tahoma", "/d", "DejaVu Sans")
        # Drive Z is the whole Linux tree, and the zip must need none of it.
        (prefix / "dosdevices/z:").unlink(missing_ok=True)

    def path(self, path: Path) -> str:
        return "C:\\" + "\\".join(path.relative_to(self.drive).parts)

    def run(self, *words: str | Path, **options: Any) -> str:
        done = subprocess.run(
            ["wine", *words],
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=1500,
            **options,
        )
        output = done.stdout.decode(errors="replace")
        if done.returncode:
            raise RuntimeError(f"{words} ended with status {done.returncode}:\n{output}")
        return output

    def double_click(self, program: Path, *words: str) -> "subprocess.Popen[bytes]":
        """With no console and no streams."""
        command = ["wine", "start", "/wait", self.path(program), *words]
        # Not closed: Wine's pipe to its server would get their number, and a warning sent there hangs it.
        streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        return subprocess.Popen(command, env=self.environment, cwd=self.drive, **streams)

    def end(self) -> None:
        """Ends the programs of this prefix alone."""
        subprocess.run(["wineserver", "--kill"], env=self.environment)

    def add_stand_ins(self, runtime: Path, qt: Path) -> None:
        """They go into Wine's system folder, so that what is checked is the zip as users get it."""
        system = self.drive / "windows/system32"
        shutil.copy(runtime, system)  # Wine's own lacks the complex functions that NumPy calls.
        _link(system / "bcryptprimitives.dll", {"ProcessPrng": "advapi32.SystemFunction036"})
        # Qt asks for old text encodings and for the screen's colour profile, and does without both.
        for library, user in (("icuuc.dll", "Qt6Core.dll"), ("mscms.dll", "plugins/platforms/qwindows.dll")):
            _link(system / library, dict.fromkeys(_imports(qt / user, library), "give_zero"))


def _imports(program: Path, library: str) -> Iterable[str]:
    with pefile.PE(program, fast_load=True) as image:
        image.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]])
        entries = [each for each in image.DIRECTORY_ENTRY_IMPORT if each.dll.decode().lower() == library]
        return [function.name.decode() for each in entries for function in each.imports if function.name]


def _link(library: Path, exports: dict[str, str]) -> None:
    """Each name leads to another library's function, or to one that returns 0."""
    with tempfile.TemporaryDirectory() as name:
        code, names, compiled = (Path(name, f"library.{suffix}") for suffix in ("s", "def", "o"))
        code.write_text(".global give_zero\ngive_zero:\n  mov $0, %rax\n  ret\n")
        names.write_text("\n".join(["EXPORTS", *(f"{key} = {value}" for key, value in exports.items()), ""]))
        subprocess.run(["x86_64-w64-mingw32-as", code, "-o", compiled], check=True)
        subprocess.run(
            ["x86_64-w64-mingw32-ld", "--dll", "--entry=0", compiled, names, "-o", library], check=True
        )
