"""The size of a plain install, package by package: `python -m tests.benchmarks.size [PYTHON]`.

pip installs gadesk into an empty environment and compiles its Python files. All of site-packages is then
counted as `du -m` does, in blocks on the disk and in MB of 1,048,576 bytes. That includes what a new
environment starts with, such as pip. It does not include Python itself, or the cache of compiled kernels.
"""

import subprocess
import sys
import tempfile
from importlib.metadata import distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
MB = 2**20
LIMIT = 800


def megabytes(paths):
    """Windows does not tell a file's blocks, so its length stands for them there."""
    stats = [path.lstat() for path in paths]
    return sum(512 * each.st_blocks if hasattr(each, "st_blocks") else each.st_size for each in stats) / MB


def report(environment):
    """Prints the sizes, and returns their total."""
    packages = next(environment.glob("[Ll]ib/**/site-packages"))
    everything = set(packages.rglob("*"))
    sizes = {}
    for package in distributions(path=[str(packages)]):
        files = everything.intersection(packages / file for file in package.files)
        sizes[f"{package.name} {package.version}"] = megabytes(files)
    total = megabytes(everything)
    sizes["folders, and files of no package"] = total - sum(sizes.values())
    for name, size in sorted(sizes.items(), key=lambda pair: -pair[1]):
        print(f"{size:6.1f}  {name}")
    length = sum(path.stat().st_size for path in everything if path.is_file())
    print(f"{total:6.1f}  MB in all ({LIMIT}); the files' own lengths add up to {length:,} bytes")
    return total


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.argv[1] if sys.argv[1:] else sys.executable, "-m", "venv", folder], check=True)
        python = Path(folder, "Scripts" if sys.platform == "win32" else "bin", "python")
        subprocess.run([python, "-I", "-m", "pip", "install", "-q", ROOT], check=True)
        sys.exit(report(Path(folder)) >= LIMIT)
