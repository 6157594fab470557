"""`gadesk run`."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from gadesk.commands.terminal import INTERRUPTED_STATUS, assignments, catching_interrupts, printable
from gadesk.core.text import counted, number, shorten
from gadesk.engine.history import by_column
from gadesk.engine.resolve import assign_all, resolve
from gadesk.engine.result import Result, result_of
from gadesk.engine.run import Run
from gadesk.engine.stopping import INTERRUPTED
from gadesk.problems.answers import described, predictions
from gadesk.storage.answers import write_answer, write_sheet
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.storage.sources import allow, check_outputs, open_source
from gadesk.storage.writing import write_csv


def command(options: argparse.Namespace) -> int:
    changes = assignments(options.set)
    if options.file is None:
        session = Session.of(Run.of(resolve(assign_all({}, changes))))
    else:
        session = open_source(options.file, changes)
    run = session.active.run
    new_rows, predicted = options.predict or (None, None)
    check_outputs(options.file, [run.recipe], options.save, options.history, options.answer, predicted)
    if options.allow_code:
        allow([run.recipe])
    if (rule := run.stopped_by()) and options.set:
        print(f"gadesk: nothing was run, since {run.recipe.stop.explain(rule)} already", file=sys.stderr)
    try:
        with _watching(run) as interrupted:
            stopped_by = run.finish(interrupted)
        result = result_of(run, stopped_by)
        # Before saving, so that a full disk does not cost the answer.
        print(json.dumps(result.as_dict()) if options.json else _report(result, run), flush=True)
    finally:  # A fault in the user's function does not cost the generations before it.
        if options.save and run.current:
            save_session(session, options.save)
    if options.history:
        write_csv(options.history, by_column(run.history.rows))
    assert run.current is not None
    task = run.recipe_of(run.current.number).task
    if options.answer:
        write_answer(options.answer, task, run.current)
    if new_rows and predicted:
        write_sheet(predicted, predictions(task, run.current.best.genome, new_rows))
    return INTERRUPTED_STATUS if stopped_by == INTERRUPTED else 0


@contextmanager
def _watching(run: Run) -> Iterator[Callable[[], bool]]:
    """Shows progress on a terminal, and lets Ctrl-C end the run with its result kept."""

    def interrupted() -> bool:
        if progress.update() and run.current:
            progress.set_postfix_str(f"best {number(run.current.best.objective)}", refresh=False)
        return asked()

    total, done = run.recipe.stop.generations, len(run.history.rows) - 1
    with (
        catching_interrupts() as asked,
        tqdm(total=total, initial=done, unit=" generations", delay=1, leave=False, disable=None) as progress,
    ):
        yield interrupted


def _report(result: Result, run: Run) -> str:
    assert run.current is not None
    task, best = run.recipe.task, run.current.best
    lines = [
        f"{run.recipe.problem.label}, seed {result.seed}, {run.recipe.algorithm.preset} preset",
        f"{task.quantity}: {number(result.best)}, found in generation {best.generation:,}",
        f"Solution: {shorten(described(task).meaning(best.genome), 400)}",
        f"Genome: {shorten(task.encoding.text(best.genome), 400)}",
        f"Stopped after {counted(result.generations, 'generation')}, {result.evaluations:,} evaluations"
        f"{f', {result.trials:,} trial changes' * bool(result.trials)} "
        f"and {result.seconds:.3g} s: {run.recipe.stop.explain(result.stopped_by)}.",
    ]
    if best.samples > 1 and task.noise:
        error = task.noise / best.samples**0.5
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
    return printable("\n".join(lines))
