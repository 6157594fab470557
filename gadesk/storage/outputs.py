"""The rule on outputs: nothing is written over an input, nor under a suffix of another format."""

import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from gadesk.core.arrays import Genomes
from gadesk.core.errors import InputError
from gadesk.engine.recipe import Recipe
from gadesk.evaluation.task import Task
from gadesk.problems.answers import Filling, described
from gadesk.readers.text import WORKBOOKS
from gadesk.storage.answers import SHEET_FORMATS, filled_format
from gadesk.storage.recognition import is_session
from gadesk.storage.session import Session
from gadesk.storage.writing import check_suffix, check_writable, writing

_FORMATS = {
    *WORKBOOKS,
    *(".gadesk", ".toml", ".py", ".ipynb", ".json", ".xml", ".zip"),
    *(".csv", ".tsv", ".txt", ".dat", ".data", ".tsp", ".atsp", ".tour"),
    *(".md", ".tex", ".html", ".pdf", ".doc", ".docx", ".pptx", ".png", ".svg", ".gif", ".jpg", ".jpeg"),
}


class Inputs:
    """The files that some work was read from."""

    def __init__(self, recipes: Iterable[Recipe], *paths: Path | None) -> None:
        self._paths = {path.absolute() for path in paths if path is not None}
        self._names: set[str] = set()
        self._folders = {Path().absolute(), *(path.parent for path in self._paths)}
        for recipe in recipes:
            self._names |= set(recipe.problem.copied_files)
            self._paths.update(
                path for code in recipe.own_code if code.script for path in code.script.sources
            )
            for path in recipe.problem.files.values():
                if recipe.task.folder is None or path.is_absolute():
                    self._paths.add(path.absolute())
                else:  # A session keeps no folders, so any file of this name may be the one.
                    self._names.add(path.name)
                    self._folders.add(recipe.task.folder.absolute())

    def protect(self, output: Path) -> None:
        if any(is_same_file(output, path) for path in self._paths):
            raise InputError("would be overwritten, but it is an input; choose another name", str(output))
        if not self._names or not output.exists():
            return
        target = output.resolve()
        folders = {*self._folders, output.parent, target.parent}
        for name in sorted(self._names):
            if name.casefold() == output.name.casefold():
                cause = "the session was made from a file of this name"
            elif name.casefold() == target.name.casefold() or any(
                is_same_file(output, folder / name) for folder in folders
            ):
                cause = f"it is the same file as {name}, and the session was made from a file of that name"
            else:
                continue
            raise InputError(f"would be overwritten, but {cause}; choose another name", str(output))


def recipes_in(session: Session) -> list[Recipe]:
    recipes = [edit.recipe for entry in session.entries for edit in entry.run.edits]
    return recipes + [each.recipe for experiment in session.experiments for each in experiment.variants]


def is_same_file(one: Path, other: Path) -> bool:
    """Whatever links or letter case lead to it."""
    try:
        return one.samefile(other)
    except (OSError, ValueError):
        return one.resolve() == other.resolve()


def refuse_other_formats(path: Path, own: Collection[str]) -> None:
    """A suffix that no format claims, as in `run.2`, is the user's own affair."""
    if path.suffix.lower() in _FORMATS:
        check_suffix(path, own)


def check_outputs(
    session: Session, source: Path | None, save: Path | None, *others: Path | None, reads: Path | None = None
) -> None:
    """Refuse, before a run starts, outputs that cannot be written or would replace an input or each other.

    The `session` came from `source` and is to be saved as `save`. The command also `reads` another file.
    """
    outputs = [path for path in others if path is not None]
    for path in outputs:
        check_writable(path)
    if save is not None:
        check_writable(save)
        refuse_other_formats(save, ["gadesk"])
        if not _saves_again(source, save):
            outputs.append(save)
        if _needs_backup(source, save):
            check_writable(_backup_of(save))
            outputs.append(_backup_of(save))
    inputs = Inputs(recipes_in(session), source, reads)
    for place, path in enumerate(outputs):
        inputs.protect(path)
        if any(is_same_file(path, earlier) for earlier in outputs[:place]):
            raise InputError("is named for two outputs, and one would be overwritten", str(path))


def any_genome(task: Task) -> Genomes:
    """One with which to try, before a run, what will be done with its answer."""
    genome: Genomes = task.encoding.random(1, 0)[0]
    return genome


def check_answer(path: Path, task: Task) -> None:
    if isinstance(task, Filling):
        check_suffix(path, ["csv", *filled_format(task)])
    elif path.suffix.lower()[1:] not in SHEET_FORMATS:
        texts = described(task).texts(any_genome(task))
        check_suffix(path, [*sorted(SHEET_FORMATS), *(text.suffix for text in texts)])


def keep_backup(source: Path | None, save: Path) -> Path | None:
    """Copies what saving would replace, unless the session came from there. Returns the copy's path."""
    if not _needs_backup(source, save):
        return None
    with writing(_backup_of(save)) as copy, save.open("rb") as original:
        shutil.copyfileobj(original, copy)
    return _backup_of(save)


def _saves_again(source: Path | None, save: Path) -> bool:
    return source is not None and source.is_file() and is_same_file(source, save) and is_session(source)


def _needs_backup(source: Path | None, save: Path) -> bool:
    return save.is_file() and save.stat().st_size > 0 and not _saves_again(source, save)


def _backup_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.bak")
