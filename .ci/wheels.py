"""Finds where pip installs gadesk from wheels alone, and fails unless docs/install.md says just that.

Usage, with uv on the search path: python .ci/wheels.py
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
SYSTEMS = {
    "Windows, Intel or AMD": "x86_64-pc-windows-msvc",
    "Windows, ARM": "aarch64-pc-windows-msvc",
    "macOS 13 or newer, Apple silicon": "aarch64-apple-darwin",
    "macOS 13 or newer, Intel": "x86_64-apple-darwin",
    "Linux with glibc 2.28 or newer, Intel or AMD": "x86_64-manylinux_2_28",
    "Linux with glibc 2.39 or newer, ARM": "aarch64-manylinux_2_39",
}


def obstacle(system: str, python: str) -> str:
    """pip takes the newest version even if it must compile it, so that is the one that needs a wheel."""
    command = ["uv", "pip", "compile", "--quiet", "--python-platform", system, "--python-version", python]
    options = {"capture_output": True, "text": True, "env": os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}}
    done = subprocess.run([*command, ROOT / "pyproject.toml"], **options)
    if not done.returncode:
        done = subprocess.run([*command, "--only-binary", ":all:", "-"], input=done.stdout, **options)
    return " ".join(done.stderr.split()) if done.returncode else ""


if __name__ == "__main__":
    rows = []
    for name, system in SYSTEMS.items():
        obstacles = {python: obstacle(system, python) for python in PYTHONS}
        for python, cause in obstacles.items():
            if cause:
                print(f"{name}, Python {python}: {cause[:240]}")
        rows.append(f"| {name} | {', '.join(each for each in PYTHONS if not obstacles[each]) or 'None'} |")
    print(*rows, sep="\n")
    if "\n".join(rows) not in (ROOT / "docs/install.md").read_text(encoding="utf-8"):
        sys.exit("The table in docs/install.md differs from this one.")
