"""A fitness file together with the modules that it imports from its own folder."""

import ast
import importlib.abc
import importlib.util
import linecache
import sys
import threading
import types
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any, NamedTuple

from gadesk.core.errors import InputError
from gadesk.evaluation.python.origin import users_modules
from gadesk.evaluation.python.programs import bound

_MAIN, _SIDE = "gadesk_fitness", "gadesk_own"
_importing = threading.RLock()
_LONGEST_NAME = 250


class Module(NamedTuple):
    name: str
    file: str
    """Its path from the fitness file's folder."""
    source: str


class Script(NamedTuple):
    """It always runs from these sources, whatever the files now hold."""

    path: Path
    function: str
    source: str
    modules: tuple[Module, ...] = ()
    on_disk: bool = False
    """Whether it was read from its folder. Beside a session, a file of the same name may be anyone's."""

    @property
    def listing(self) -> str:
        """All of its code, for someone who has to decide whether to trust it."""
        return "\n\n".join(
            [self.source, *(f"# ---- {each.file} ----\n{each.source}" for each in self.modules)]
        )

    @property
    def sources(self) -> dict[Path, str]:
        return {self.path: self.source} | {self.path.parent / each.file: each.source for each in self.modules}

    def named_files(self) -> Iterator[Path]:
        """What its strings would lead to if they were paths. Compiled libraries open files unseen."""
        for source in self.sources.values():
            for text in _strings(_parse(source)):
                if Path(text).suffix:
                    yield from (self.path.parent / text, Path(text).absolute())


def find_modules(source: str, folder: Path, read: Callable[[Path], str]) -> tuple[Module, ...]:
    """The modules below a folder that a source imports, directly or through each other. Nothing is run."""
    found: dict[str, Module] = {}
    roots, waiting = [folder], [(source, "")]
    while waiting:
        text, package = waiting.pop()
        tree = _parse(text)
        if "sys.path" in text:  # It may add a subfolder.
            roots += [folder / name for name in _strings(tree) if _is_subfolder(folder, name)]
        for name in _imported_names(tree, package):
            for module_name, path in _files_of(name, roots):
                if module_name not in found:
                    own = read(path) if path.is_file() else ""
                    found[module_name] = Module(module_name, path.relative_to(folder).as_posix(), own)
                    waiting.append(
                        (own, module_name if path.stem == "__init__" else module_name.rpartition(".")[0])
                    )
    return tuple(sorted(found.values()))


def _parse(source: str) -> ast.AST:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):  # Running it will name the line.
        return ast.Module([], [])


def _strings(tree: ast.AST) -> list[str]:
    texts = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [
        text
        for text in texts
        if isinstance(text, str) and text.isprintable() and 0 < len(text.encode()) < _LONGEST_NAME
    ]


def _is_subfolder(folder: Path, name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts and (folder / name).is_dir()


def _imported_names(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            try:
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            except ImportError:
                continue
            yield from (f"{base}.{alias.name}" for alias in node.names)  # Each may be a module itself.
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            yield from _strings(node)


def _files_of(name: str, roots: Sequence[Path]) -> list[tuple[str, Path]]:
    """The packages that lead to a dotted name, and its module, as far as they lie in one of the roots."""
    parts = name.split(".")
    if parts[0] == "gadesk":
        return []
    for root in roots:
        files, folder = [], root
        for depth, part in enumerate(parts, 1):
            package, module = folder / part / "__init__.py", folder / f"{part}.py"
            if not part.isidentifier() or not (package.parent.is_dir() or module.is_file()):
                break
            is_package = package.is_file() or not module.is_file()
            files.append((".".join(parts[:depth]), package if is_package else module))
            if not is_package:
                break
            folder = package.parent
        if any(path.is_file() for _, path in files):  # A folder with no code is no package.
            return files
    return []


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Serves a script's modules from their sources, so no stale `.pyc` or namesake can stand in."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self._modules = {module.name: module for module in script.modules}
        self._path = list(sys.path)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        file = self.script.path.parent / self._modules[name].file
        spec = ModuleSpec(name, self, origin=str(file))
        spec.has_location = True
        if file.stem == "__init__":
            spec.submodule_search_locations = [str(file.parent)] if self.script.on_disk else []
        return spec

    def exec_module(self, module: types.ModuleType) -> None:
        _execute(self._modules[module.__name__].source, module)

    def withdraw(self) -> None:
        """Forget all that the script imported from the user's own files."""
        sys.meta_path.remove(self)
        sys.path[:] = self._path
        for module in users_modules().values():
            if (
                Path(str(module.__file__)).is_relative_to(self.script.path.parent)
                and module.__name__ != "__main__"
            ):
                del sys.modules[module.__name__]


def _execute(source: str, module: types.ModuleType) -> None:
    path = str(module.__file__)
    linecache.cache[path] = (len(source), None, source.splitlines(True), path)
    exec(compile(source, path, "exec"), vars(module))


def load_script(script: Script) -> Callable[..., Any]:
    """Run it, in a worker, and return its function. It takes the place of any script that ran here before."""
    with _importing:
        for finder in list(sys.meta_path):
            if isinstance(finder, _Importer):
                finder.withdraw()
    sys.meta_path.insert(0, _Importer(script))
    if script.on_disk:  # Last, so that a stray random.py is not taken for Python's.
        sys.path.append(str(script.path.parent))
        sys.dont_write_bytecode = True
    module = sys.modules[_MAIN] = types.ModuleType(_MAIN)
    module.__file__ = str(script.path)
    _execute(script.source, module)
    function: Callable[..., Any] | None = getattr(module, script.function, None)
    if not callable(function):
        raise InputError(f"has no function called {script.function}", str(script.path))
    if "primitives" not in vars(module):
        return function
    return lambda individual: function(bound(individual, vars(module)))


class SideScript:
    """A script that shares its worker with others, whose modules may have the same names as its own."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._main = types.ModuleType(_SIDE)
        self._main.__file__ = str(script.path)
        self._modules = {_SIDE: self._main}

    @contextmanager
    def importing(self) -> Iterator[None]:
        """Its modules are known by their names only within this."""
        names = [_SIDE, *(module.name for module in self._script.modules)]
        importer = _Importer(self._script)
        with _importing:  # A cluster's worker may have several threads.
            others = {name: sys.modules.pop(name) for name in names if name in sys.modules}
            sys.modules.update(self._modules)
            sys.meta_path.insert(0, importer)
            try:
                yield
            finally:
                sys.meta_path.remove(importer)
                self._modules = {name: sys.modules.pop(name) for name in names if name in sys.modules}
                sys.modules.update(others)

    def run(self) -> dict[str, Any]:
        """Returns its names."""
        _execute(self._script.source, self._main)
        return vars(self._main)
