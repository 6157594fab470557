"""The `gadesk` command. Imports are late, so that help is instant and Qt loads only when it is needed."""

import argparse
import json
import signal
import sys
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from gadesk.core import interruption
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import counted, number, shorten

if TYPE_CHECKING:
    from gadesk.engine.result import Result
    from gadesk.engine.run import Run

_BAD_INPUT, _INTERRUPTED = 2, 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="gadesk",
        usage="gadesk [FILE]\n       gadesk COMMAND ...",
        description="A workbench for genetic algorithms. With no command it opens the window, "
        "on FILE if one is given: a session, a recipe or a problem file.",
    )
    commands = parser.add_subparsers(title="commands", prog="gadesk", required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="run without a window")
    run.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a recipe, problem file or session")
    run.add_argument(
        "--set", action="append", default=[], metavar="PATH=VALUE", help="such as stop.generations=50"
    )
    run.add_argument("--json", action="store_true", help="print the result as one JSON object")
    run.add_argument("--save", type=Path, metavar="S.gadesk", help="save the run as a session")
    run.add_argument("--history", type=Path, metavar="H.csv", help="write a row of figures a generation")
    run.add_argument(
        "--answer", type=Path, metavar="FILE", help="write the answer: .csv, .xlsx, .tour, .py, .tex"
    )
    run.add_argument(
        "--predict", type=Path, nargs=2, metavar=("NEW", "OUT"), help="predict the rows of a table"
    )
    run.add_argument("--allow-code", action="store_true", help="let a Python fitness file run")
    run.set_defaults(command=_run)

    export = commands.add_parser("export", help="draw a view of a saved session")
    export.add_argument("file", type=Path, metavar="S.gadesk")
    export.add_argument(
        "--view", default="fitness", help="fitness (the default), solution, population, wheel, diversity, ..."
    )
    export.add_argument("--to", type=Path, required=True, metavar="FILE", help="a .png, .svg or .pdf file")
    export.set_defaults(command=_export)

    listing = commands.add_parser("list", help="name the problems and operators, or explain one")
    listing.add_argument("name", nargs="?", metavar="NAME")
    listing.set_defaults(command=_list)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        if not words or (
            len(words) == 1 and words[0] not in ("run", "export", "list") and words[0][:1] != "-"
        ):
            return _open_window(Path(words[0]) if words else None)
        options = _parser().parse_args(words)
        return int(options.command(options) or 0)
    except InputError as error:
        print("gadesk:", *str(error).splitlines(), file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED


def _open_window(path: Path | None) -> int:
    if path is not None and not path.exists():
        raise InputError("is neither a file nor a command; see `gadesk --help`", str(path))
    from gadesk.gui.launch import open_window

    return open_window(path)


def _export(options: argparse.Namespace) -> None:
    from gadesk.gui.launch import export_view

    export_view(options.file, options.view, options.to)


def _list(options: argparse.Namespace) -> None:
    from gadesk.engine.reference import explain, overview

    print(explain(options.name) if options.name else overview())


def _run(options: argparse.Namespace) -> int:
    from gadesk.engine.history import by_column
    from gadesk.engine.resolve import assign_all, resolve
    from gadesk.engine.result import result_of
    from gadesk.engine.run import Run
    from gadesk.engine.stopping import INTERRUPTED
    from gadesk.problems.parts.learning import predictions
    from gadesk.problems.python import PythonFitness
    from gadesk.storage.answers import write_answer, write_sheet
    from gadesk.storage.saving import save_session
    from gadesk.storage.session import Session
    from gadesk.storage.sources import check_outputs, open_source
    from gadesk.storage.writing import write_csv

    changes = dict(map(_assignment, options.set))
    if options.file is None:
        session = Session.of(Run.of(resolve(assign_all({}, changes))))
    else:
        session = open_source(options.file, changes)
    run = session.active.run
    new_rows, predicted = options.predict or (None, None)
    check_outputs(options.file, run.recipe, options.save, options.history, options.answer, predicted)
    if options.allow_code and isinstance(run.recipe.problem, PythonFitness):
        run.recipe.problem.allow()
    if (rule := run.stopped_by()) and options.set:
        print(f"gadesk: nothing was run, since {run.recipe.stop.explain(rule)} already", file=sys.stderr)
    try:
        with _watching(run) as interrupted:
            stopped_by = run.finish(interrupted)
    finally:  # A fault in the user's function does not cost the generations before it.
        if options.save and run.current:
            save_session(session, options.save)
    result = result_of(run, stopped_by)
    print(json.dumps(result.as_dict()) if options.json else _report(result, run))
    if options.history:
        write_csv(options.history, by_column(run.history.rows))
    assert run.current is not None
    problem = run.recipe_of(run.current.number).problem
    if options.answer:
        write_answer(options.answer, problem, run.current)
    if new_rows and predicted:
        write_sheet(predicted, predictions(problem, run.current.best.genome, new_rows))
    return _INTERRUPTED if stopped_by == INTERRUPTED else 0


def _assignment(text: str) -> tuple[str, object]:
    path, equals, value = text.partition("=")
    if not equals or not path.strip():
        raise InputError(f"needs PATH=VALUE, such as stop.generations=50, not {excerpt(text)}", "--set")
    try:
        return path.strip(), tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return path.strip(), value


@contextmanager
def _watching(run: "Run") -> Iterator[Callable[[], bool]]:
    """Shows progress on a terminal, and lets Ctrl-C end the run between generations with its result kept."""
    from tqdm import tqdm

    def on_interrupt(*_: object) -> None:
        interruption.asked.set()
        signal.signal(signal.SIGINT, usual)  # A second Ctrl-C does not wait.

    def interrupted() -> bool:
        if progress.update() and run.current:
            progress.set_postfix_str(f"best {number(run.current.best.objective)}", refresh=False)
        return interruption.asked.is_set()

    usual = signal.signal(signal.SIGINT, on_interrupt)
    total, done = run.recipe.stop.generations, len(run.history.rows) - 1
    with tqdm(total=total, initial=done, unit=" generations", delay=1, leave=False, disable=None) as progress:
        try:
            yield interrupted
        finally:
            interruption.asked.clear()
            signal.signal(signal.SIGINT, usual)


def _report(result: "Result", run: "Run") -> str:
    assert run.current is not None
    problem, best = run.recipe.problem, run.current.best
    lines = [
        f"{problem.label}, seed {result.seed}, {run.recipe.algorithm.preset} preset",
        f"{problem.quantity}: {number(result.best)}, found in generation {best.generation:,}",
        f"Solution: {shorten(problem.meaning(best.genome), 400)}",
        f"Genome: {shorten(problem.encoding.text(best.genome), 400)}",
        f"Stopped after {counted(result.generations, 'generation')}, {result.evaluations:,} evaluations "
        f"and {result.seconds:.3g} s: {run.recipe.stop.explain(result.stopped_by)}.",
    ]
    if best.samples > 1 and problem.noise_deviation:
        error = problem.noise_deviation / best.samples**0.5
        lines[1] += f" (a mean of {best.samples:,} noisy scores, give or take {error:.2g})"
    figures = {name: value for name, value in result.details.items() if isinstance(value, int | float)}
    if figures:
        lines.insert(
            -1,
            ", ".join(
                f"{name.replace('_', ' ')} {number(value, 5)}" for name, value in figures.items()
            ).capitalize(),
        )
    if not result.feasible:
        finding = (
            "The best answer is not feasible. Its"
            if best.feasible
            else "Nothing feasible was found. The least"
        )
        lines.insert(1, f"{finding} violation is {number(result.violation)}.")
    return (
        "\n".join(lines)
        .encode(sys.stdout.encoding or "utf-8", "replace")
        .decode(sys.stdout.encoding or "utf-8")
    )
