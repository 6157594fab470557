"""Tells a user's own files from those of Python, installed packages and gadesk."""

import site
import sys
import sysconfig
from functools import cache, lru_cache
from pathlib import Path
from types import ModuleType

from gadesk.evaluation.processes import PACKAGE_FOLDER


@cache
def _installed_folders() -> tuple[Path, ...]:
    paths = sysconfig.get_paths()
    folders = [paths["stdlib"], paths["platstdlib"], site.getusersitepackages(), *site.getsitepackages()]
    return (
        *(Path(each).resolve() for each in folders),
        PACKAGE_FOLDER.resolve(),
        *map(Path, ("/proc", "/sys", "/dev")),
    )


@lru_cache(10_000)
def is_users_file(path: str) -> bool:
    if path.startswith("<frozen"):
        return False
    resolved = Path(path).resolve()
    if "site-packages" in resolved.parts or "dist-packages" in resolved.parts:
        return False
    return not any(resolved.is_relative_to(folder) for folder in _installed_folders())


def users_modules() -> dict[str, ModuleType]:
    """The modules that have been imported from the user's own `.py` files, by their paths."""
    found = {}
    for name, module in list(sys.modules.items()):
        # A lazy module would load itself to answer `getattr`.
        path = vars(module).get("__file__") if type(module) is ModuleType else None
        if isinstance(path, str) and path.endswith(".py") and module.__name__ == name and is_users_file(path):
            found[path] = module
    return found
