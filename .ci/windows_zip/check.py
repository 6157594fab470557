"""Unpacks the zip into a Windows with no Python, and uses it. It needs a display."""

import json
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from PIL import ImageGrab
from windows_zip.build import PACKAGES, ROOT, ZIP_NAME, fetch_python, install, launcher
from windows_zip.wine import Wine

STAND_INS = {"ucrtbase.dll", "bcryptprimitives.dll", "icuuc.dll", "mscms.dll"}
TESTS = (
    "tests/evaluation/test_slow_calls.py",
    "tests/evaluation/test_program_output.py",
    "tests/gui/test_outside.py",
    "tests/storage/test_writing.py",
)


class Check:
    def __init__(self, folder: Path) -> None:
        self.folder, self.wine = folder, Wine(folder / "work/wine")
        self.home = self.wine.drive / "Zoë's course"
        self.top, self.state = self.home / "gadesk", self.home / "state"
        self.log = self.state / "logs/window.log"
        self.wine.environment["GADESK_STATE"] = self.wine.path(self.state)

    def unpack(self) -> None:
        shutil.rmtree(self.home, ignore_errors=True)
        with zipfile.ZipFile(self.folder / ZIP_NAME) as archive:
            names = archive.namelist()
            archive.extractall(self.home)
        assert not STAND_INS & {Path(name).name.lower() for name in names}
        assert max(map(len, names)) < 170, "Windows unpacks no path of over 260 characters"
        runtime = fetch_python(self.folder / "work") / "ucrtbase.dll"
        self.wine.add_stand_ins(runtime, self.top / PACKAGES / "PySide6")

    def command_line(self) -> None:
        def gadesk(*words: str) -> str:
            return self.wine.run(self.top / "gadesk.exe", *words, cwd=self.home)

        (self.home / "städte.csv").write_text("name;x;y\nÅ;0;0\nB;0;3\nC;4;3\nD;4;0\n", encoding="cp1252")
        (self.home / "random.py").write_text("raise SystemExit('a file of the user was imported')")
        output = gadesk("run", "städte.csv", "--json", "--save", "tour ü.gadesk")
        assert json.loads(output[output.index("{") :])["best"] == 14
        gadesk("export", "tour ü.gadesk", "--view", "all", "--to", "tour.pdf")
        assert (self.home / "tour.pdf").read_bytes().startswith(b"%PDF")
        gadesk("experiment", "crossover", "--workers", "2", "--table", "table.csv")
        assert "leader" in (self.home / "table.csv").read_text("utf-8").lower()

    def window(self) -> None:
        self._start_and_look("Untitled.*gadesk", "start.png")
        self._start_and_look("tour ü.*gadesk", "window.png", self.wine.path(self.home / "tour ü.gadesk"))
        assert "Traceback" not in self.log.read_text("utf-8")

    def broken_start(self) -> None:
        library = self.top / PACKAGES / "PySide6/Qt6Gui.dll"
        aside = library.rename(library.with_suffix(".aside"))
        try:
            self._start_and_look("gadesk cannot start", "broken.png")
        finally:
            aside.rename(library)
        assert "Qt cannot be loaded" in self.log.read_text("utf-8")

    def _start_and_look(self, title: str, picture: str, *words: str) -> None:
        process = self.wine.double_click(self.top / "gadesk-window.exe", *words)
        try:
            search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", title]
            subprocess.run(search, check=True, timeout=180, capture_output=True, env=self.wine.environment)
            time.sleep(10)
            ImageGrab.grab().save(self.folder / picture)
            assert process.poll() is None
        finally:
            self.wine.end()
            process.wait()

    def add_tests(self) -> None:
        for name in ("tests", "docs"):
            shutil.copytree(ROOT / name, self.home / "checks" / name, dirs_exist_ok=True)
        shutil.copy(Path(__file__).with_name("test_no_console.py"), self.home / "checks/tests/gui")
        shutil.copy(ROOT / "pyproject.toml", self.home / "checks")
        shutil.copy(Path(__file__).with_name("without_console.py"), self.top / PACKAGES)
        (self.top / "checks.exe").write_bytes(launcher("without_console", "main", console=False))
        install(self.top / PACKAGES, "hypothesis", "openpyxl", "pytest", "pytest-qt", "pytest-xdist")

    def work_without_a_console(self) -> None:
        status = self.wine.double_click(self.top / "checks.exe", self.wine.path(self.home / "checks")).wait(
            1500
        )
        report = self.log.read_text("utf-8").rpartition("\n--- ")[2]
        assert status == 0 and " passed" in report and " failed" not in report, report
        shutil.copy(self.home / "checks/experiment.png", self.folder)

    def outside_programs(self) -> None:
        python = self.top / "python/python.exe"
        print(self.wine.run(python, "-m", "pytest", "-n0", "--tb=short", *TESTS, cwd=self.home / "checks"))


if __name__ == "__main__":
    check = Check(Path(sys.argv[1]))
    steps: list[Callable[[], None]] = [
        check.unpack,
        check.command_line,
        check.window,
        check.broken_start,
        check.add_tests,
        check.work_without_a_console,
        check.outside_programs,
    ]
    try:
        for step in steps:
            if step.__name__ in sys.argv[2:] or not sys.argv[2:]:
                began = time.monotonic()
                step()
                print(
                    f"{step.__name__.replace('_', ' ')}: passed in {time.monotonic() - began:.0f} s",
                    flush=True,
                )
    finally:
        check.wine.end()
