"""One table of many saved sessions. It runs no code and changes no file."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from gadesk.core.errors import InputError
from gadesk.core.jit import clock
from gadesk.core.sheets import Cell, Sheet
from gadesk.core.spec import Settings
from gadesk.core.text import shorten
from gadesk.engine.checking import check_replay
from gadesk.engine.naming import chosen_text, label_of, value_text
from gadesk.engine.resolve import differences, flatten
from gadesk.engine.result import result_so_far
from gadesk.engine.run import Run
from gadesk.experiments.statistics import analyse
from gadesk.experiments.verdicts import verdict
from gadesk.storage.opening import open_session
from gadesk.storage.outputs import Inputs, recipes_in
from gadesk.storage.session import Entry, Session
from gadesk.teaching.students import seeds_of

MOST_FILES = 10_000
_SECONDS, _LEAST_REPLAY_SECONDS, _MOST_SHARES = 14, 0.005, 4
_LONGEST_CELL = 32_000  # A workbook's cell holds little more.
_COLUMNS = {
    "file": "File",
    "student": "Student",
    "run": "Run",
    "problem": "Problem",
    "best": "Best",
    "feasible": "Feasible",
    "generations": "Generations",
    "evaluations": "Evaluations",
    "replays": "Replays",
    "same_as": "Same run as",
    "seed": "Seed",
    "own_seed": "Own seed",
    "error": "Error",
    "notes": "Notes",
    "stopped_by": "Stopped by",
    "edits": "Edits",
    "experiments": "Experiments",
}


def sessions_in(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for every session in it, at any depth, since hand-ins often come a folder a student."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            inside = sorted(
                filter(_is_named_as_a_session, path.rglob("*")), key=lambda each: str(each).casefold()
            )
            if not inside:
                raise InputError("holds no .gadesk file", str(path))
            found += inside
        elif path.exists():
            found.append(path)
        else:
            raise InputError("does not exist", str(path))
    if len(found) > MOST_FILES:
        raise InputError(f"there are {len(found):,} sessions, and the limit is {MOST_FILES:,}")
    return list(dict.fromkeys(found))


def _is_named_as_a_session(path: Path) -> bool:
    # macOS puts a ._ file beside each one that it zips, and browsers add .zip to a download.
    named = path.name.lower().endswith((".gadesk", ".gadesk.zip"))
    return named and not path.name.startswith("._") and path.is_file()


def survey(
    files: Sequence[Path], *, whole: bool = False, cancelled: Callable[[], bool] = lambda: False
) -> Iterator[list[Settings]]:
    """For each file, a record a run. Unless replays are to be `whole`, they share a few seconds."""
    deadline = math.inf if whole else clock() + _SECONDS
    for place, path in enumerate(files):
        if cancelled():
            return
        try:
            session = open_session(path)
            entries = _worth_marking(session)
            # Most runs need far less than an even share of the time that is left, so one may take more.
            even = (deadline - clock()) / ((len(files) - place) * len(entries))
            share = max(
                _LEAST_REPLAY_SECONDS, even * (_MOST_SHARES if place + _MOST_SHARES < len(files) else 1)
            )
            shared: Settings = {
                "student": session.student,
                "notes": session.notes,
                "experiments": _verdicts(session),
            }
            shared["inputs"] = sorted(
                {each.name for recipe in recipes_in(session) for each in recipe.problem.files.values()}
            )
            yield [
                {"file": str(path), **shared, **_record(entry, session, share, cancelled)}
                for entry in entries
            ]
        except InputError as error:  # One damaged file must not cost the table.
            yield [{"file": str(path), "error": error.cause}]


def _worth_marking(session: Session) -> list[Entry]:
    """A hand-out, New seed and Reset each leave a run that waits to be started. It is no student's work."""
    if not session.student:
        return session.entries
    started = [each for each in session.entries if each.is_under_way or each.run.stopped_by()]
    return started or [session.active]


def _verdicts(session: Session) -> list[str]:
    return [
        f"{experiment.title}, on {contest.subject}: {verdict(contest)}"
        for experiment in session.experiments
        for contest in analyse(experiment)
    ]


def _record(entry: Entry, session: Session, seconds: float, cancelled: Callable[[], bool]) -> Settings:
    run, recipe = entry.run, entry.run.recipe
    record: Settings = {"run": entry.name, "problem": recipe.problem.label, "seed": recipe.seed}
    if recipe.read_only:
        if run.current is not None:
            record |= {"generations": run.current.number, "evaluations": run.current.evaluations}
    else:
        result = result_so_far(run, run.stopped_by() or "paused")
        record |= {} if result is None else result.as_dict()
        record |= {
            "recipe": recipe.dump_for_others(),
            "settings": flatten(recipe.in_force()),
            "edits": _edits(run),
        }
    digest, student = entry.digest, session.student
    handed_out = digest in session.handed_out
    own_seed = all(edit.recipe.seed in seeds_of(student) for edit in run.edits)
    return record | {
        "handed_out": handed_out,
        "own_seed": own_seed if student and not handed_out else None,
        "replays": check_replay(run, seconds, cancelled),
        "digest": digest,
    }


def _edits(run: Run) -> list[str]:
    edits = []
    for before, (generation, recipe, _) in pairwise(run.edits):
        changes = differences(before.recipe, recipe).items()
        texts = {path: chosen_text(path, value, recipe) for path, value in changes}
        edits.append(f"From generation {generation:,}: {label_of(texts, recipe) or 'other data'}")
    return edits


def with_copies_named(records: Sequence[Settings]) -> list[Settings]:
    """Each record gets `same_as`, the other files that hold the very same run.

    A hand-out's runs are meant to be in everyone's file, so they get none."""
    files: dict[str, dict[str, None]] = {}
    for record in records:
        if record.get("digest"):
            files.setdefault(record["digest"], {})[record["file"]] = None

    def copies(record: Settings) -> list[str]:
        holders = () if record.get("handed_out") else files.get(record.get("digest") or "", ())
        return [each for each in holders if each != record["file"]]

    return [record | {"same_as": copies(record)} for record in records]


def protect_inputs(records: Sequence[Settings], output: Path) -> None:
    """The table replaces neither a session nor a file that one was made from."""
    Inputs([], *(Path(each["file"]) for each in records)).protect(output)
    names = {name.casefold() for each in records for name in each.get("inputs", ())}
    if output.exists() and names & {output.name.casefold(), output.resolve().name.casefold()}:
        cause = "would be overwritten, but a session was made from a file of this name; choose another name"
        raise InputError(cause, str(output))


def marking_sheet(records: Sequence[Settings], folder: Path | None = None) -> Sheet:
    """A row a run. The settings come last, and those that differ between the runs first among them."""

    def name(file: str) -> str:
        return str(Path(file).relative_to(folder)) if folder and Path(file).is_relative_to(folder) else file

    rows: list[dict[str, Cell]] = []
    for record in records:
        copies = record.get("same_as", [])
        others = (
            f"{name(copies[0])} and {len(copies) - 1:,} more" if len(copies) > 2 else list(map(name, copies))
        )
        shown = record | {"file": name(record["file"]), "same_as": others}
        shown["seed"] = str(record.get("seed", ""))  # As text, it is neither grouped nor rounded.
        if record.get("handed_out"):
            shown["own_seed"] = "hand-out's run"
        row = {title: _cell(shown.get(key)) for key, title in _COLUMNS.items()}
        settings = record.get("settings", {}).items()
        rows.append(row | {path: _cell(value) for path, value in settings if path != "seed"})
    filled = [
        key
        for key in dict.fromkeys(key for row in rows for key in row)
        if any(row.get(key) is not None for row in rows)
    ]
    with_settings = [row for row, record in zip(rows, records, strict=True) if "settings" in record]
    header = sorted(
        filled,
        key=lambda key: key not in _COLUMNS.values() and len({row.get(key) for row in with_settings}) == 1,
    )
    return Sheet(header, [[row.get(key) for key in header] for row in rows])


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float | None):
        return value
    if isinstance(value, list):
        value = "; ".join(each if isinstance(each, str) else value_text(each) for each in value)
    return shorten(str(value), _LONGEST_CELL) or None
