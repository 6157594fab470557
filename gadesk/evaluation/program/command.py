"""An outside program's command and input file, and how values are filled into them."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

import numpy as np

from gadesk.core.console import console_python
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import listed

_NAME = (
    r"(?P<name>[^\W\d]\w*)(?:\[(?P<index>\d+)\])?(?::(?P<format>[<>+0]{0,3}\d{0,2}(?:\.\d{1,2})?[deEfgGs]?))?"
)
_PLACEHOLDER = re.compile(rf"(?:(?P<double>\{{\{{ ?)|\$?\{{){_NAME}(?(double) ?\}}\}}|\}})")
_QUOTED = re.compile(r""""((?:[^"]|"")*+)"|(?<![^\s=])'([^']*)'""")
_WORD = re.compile(rf"""(?:{_QUOTED.pattern}|[^\s"])++""")
_SHELL_SIGNS = re.compile(r"\|\|?|&&?|;|<[^>]*|[12]?>.*")
_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "csh", "tcsh", "fish")
_USE_A_FILE = "pass them in an input file, or call the program itself"


def split_command(text: str) -> list[str]:
    """Spaces part the words, and quotes hold one together. A backslash is plain, as Windows paths need."""
    text = text.replace("“", '"').replace("”", '"')
    if _WORD.sub("", text).strip():
        raise InputError("has a quotation mark that is never closed")
    words = [found[0] for found in _WORD.finditer(text)]
    for word in words:
        if _SHELL_SIGNS.fullmatch(word):
            raise InputError(
                f"has {excerpt(word)}, which only a shell understands, and gadesk uses none. The program "
                "gets any input file as its standard input, and what it prints is read. Put several steps in "
                "a script"
            )
    return [
        _QUOTED.sub(lambda quoted: (quoted[1] or "").replace('""', '"') or quoted[2] or "", word)
        for word in words
    ]


def join_command(words: Sequence[str]) -> str:
    """The text that `split_command` turns into these words."""

    def quoted(word: str) -> str:
        if word and not re.search(r"""[\s"']""", word) and not _SHELL_SIGNS.fullmatch(word):
            return word
        if '"' in word and "'" not in word:
            return f"'{word}'"
        return '"' + word.replace('"', '""') + '"'

    return " ".join(map(quoted, words))


def without_folders(words: Sequence[str], folder: Path, *, others: bool = True) -> list[str]:
    """Full paths in `folder` start from there. With `others`, those elsewhere become bare names."""

    def short(word: str) -> str:
        option, sign, name = word.partition("=") if "=" in word and word[:1] != "/" else ("", "", word)
        path = Path(name)
        # A word such as /silent or /x/d only looks like a path, and a device is nobody's own.
        if not path.is_absolute() or name.startswith("/dev/") or not os.path.isdir(Path(*path.parts[:2])):  # noqa: PTH112
            return word
        if path.is_relative_to(folder):
            return f"{option}{sign}./{path.relative_to(folder).as_posix()}"
        return f"{option}{sign}{path.name}" if others else word

    return list(map(short, words))


def text_without_folders(text: str) -> str:
    """For one path, or for a command as one line."""
    with suppress(InputError):
        words = [text] if os.path.exists(text) else split_command(text)  # noqa: PTH110
        short = without_folders(words, Path())
        if short != words:
            return short[0] if len(short) == 1 else join_command(short)
    return text


def value_text(value: Any, form: str | None = None) -> str:
    """With all its digits. Many programs would take -1e-05 for an option, so it is written out."""
    if form:
        return format(round(value) if form.endswith("d") else value, form)
    if isinstance(value, float) and 1e-15 < abs(value) < 1e15:
        return np.format_float_positional(value, trim="0")
    return str(value)


def _texts(found: re.Match[str], values: Mapping[str, Any]) -> list[str]:
    value = values[found["name"]]
    items = value if isinstance(value, list) else [value]
    while isinstance(items[0], list):  # With two indices, the parts follow row by row.
        items = [item for row in items for item in row]
    if found["index"] is not None:
        if not 1 <= int(found["index"]) <= len(items):
            raise InputError(f"has {found[0]}, but {found['name']} is numbered from 1 to {len(items)}")
        items = [items[int(found["index"]) - 1]]
    try:
        return [value_text(item, found["format"]) for item in items]
    except (TypeError, ValueError):
        raise InputError(f"has {found[0]}, whose format does not suit the variable") from None


def filled(text: str, values: Mapping[str, Any]) -> str:
    """Braces around anything but a variable stay, since many input files use them."""
    return _PLACEHOLDER.sub(
        lambda found: " ".join(_texts(found, values)) if found["name"] in values else found[0], text
    )


def mentioned(text: str) -> set[str]:
    return {found["name"] for found in _PLACEHOLDER.finditer(text)}


def through_shell(words: Sequence[str], names: set[str]) -> str | None:
    """What is wrong, if a shell would read the values of these variables."""
    program = PureWindowsPath(words[0].rstrip(". ").lower())  # Windows ignores dots and spaces at the end.
    carrying = [place for place, word in enumerate(words) if mentioned(word) & names]
    if 0 in carrying:
        return "must begin with a program, and not with a variable"
    if not carrying:
        return None
    if program.suffix in (".bat", ".cmd"):
        return f"Windows runs {program.name} through a shell, which must not get the values; {_USE_A_FILE}"
    is_script = any(word.lower() == "-file" for word in words)
    if program.stem == "cmd" or (program.stem in ("powershell", "pwsh") and not is_script):
        return f"would pass the values through a shell; {_USE_A_FILE}"
    if program.stem in _SHELLS and any(re.fullmatch(r"-\w*c", words[place - 1]) for place in carrying):
        return f"would pass the values through a shell; {_USE_A_FILE}"
    return None


class Command(NamedTuple):
    """All that decides what is run. This is what the user agrees to."""

    words: tuple[str, ...]
    folder: Path
    """Where the files lie that it names."""
    template: str = ""
    input: str = ""
    output: str = ""
    copies: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    """The words that variables may put into it."""

    @property
    def name(self) -> str:
        return PureWindowsPath(self.words[0]).name

    @property
    def listing(self) -> str:
        lines = [join_command(self.words), "", f"Its files are in {self.folder}"]
        if self.copies:
            lines.append(f"Copied for each call: {', '.join(self.copies)}")
        if self.choices:
            lines.append(f"Words that may be filled in: {', '.join(self.choices)}")
        if self.template:
            lines += ["", f"---- {self.input} ----", self.template]
        return "\n".join(lines)

    def located(self, names: set[str]) -> "Command":
        """With full paths, since each call runs in a folder of its own."""
        words = [*self._program(), *map(self._with_path, self.words[1:])]
        fault = through_shell(words, names)  # A bare name may have turned out to be a batch file.
        if fault:
            raise InputError(fault, "problem.command")
        for name in self.copies:
            if not (self.folder / name).exists():
                raise InputError(f"there is no {excerpt(name)} in {self.folder}", "problem.copies")
        return self._replace(words=tuple(words))

    def _program(self) -> list[str]:
        first = self.words[0]
        own = self.folder / Path(first).expanduser()
        if own.suffix.lower() == ".py" and own.is_file():
            return [console_python(), str(own)]
        found = shutil.which(own.name, path=own.parent)
        if found is None and Path(first).name == first:
            found = shutil.which(first)
        if found is not None:
            return [str(Path(found).absolute())]
        if own.is_file():
            cause = (
                f"{excerpt(own.name)} may not be run; make it executable, or put its interpreter before it"
            )
        else:
            cause = f"there is no program {excerpt(first)}, neither in {self.folder} nor on the search path"
            if len(self.words) > 1 and Path(first).is_absolute():
                cause += "; a path with spaces needs quotation marks"
        raise InputError(cause, "problem.command")

    def _with_path(self, word: str) -> str:
        is_option = word.startswith("-") or "=./" in word
        option, sign, name = word.partition("=") if is_option else ("", "", word)
        of_the_call = [Path(self.input), Path(self.output), *(Path(Path(each).name) for each in self.copies)]
        if Path(name) in of_the_call or not _is_file(self.folder / name):
            return word
        return f"{option}{sign}{self.folder / name}"

    def files(self) -> Iterator[Path]:
        """Those that a located command names."""
        for word in self.words:
            path = Path(word.partition("=")[2] if word.startswith("-") else word)
            if path.is_absolute() and _is_file(path):
                yield path

    def arguments(self, values: Mapping[str, Any]) -> list[str]:
        """A variable with a count that stands alone becomes as many arguments."""
        arguments: list[str] = []
        for word in self.words:
            alone = _PLACEHOLDER.fullmatch(word)
            arguments += (
                _texts(alone, values) if alone and alone["name"] in values else [filled(word, values)]
            )
        return arguments


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):  # A word need not be a possible name.
        return False


def with_all_variables(words: Sequence[str], template: str, names: Sequence[str]) -> tuple[str, ...]:
    """If no variable is placed anywhere, they all follow the command. Leaving out only some is a slip."""
    placed = set().union(*map(mentioned, [*words, template]))
    missing = [name for name in names if name not in placed]
    if len(missing) == len(names) and not template and not any(map(_PLACEHOLDER.fullmatch, words)):
        return (*words, *(f"{{{name}}}" for name in names))
    if missing:
        cause = (
            f"the program would never get {listed(missing)}; write {{{missing[0]}}} in the command or input"
        )
        raise InputError(cause)
    return tuple(words)
