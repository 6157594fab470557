"""`gadesk run`."""

import argparse
import json
import math
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from gadesk.analysis.page import REPORT_FORMATS
from gadesk.commands.calls import (
    WAITING,
    Commentary,
    batch_rows,
    batch_text,
    check_options,
    failures,
    go_on_measuring,
)
from gadesk.commands.solution_text import solution_lines
from gadesk.commands.terminal import (
    INTERRUPTED_STATUS,
    assignments,
    back_up,
    catching_interrupts,
    mentioning_compiling,
    say,
)
from gadesk.core.errors import InputError
from gadesk.core.interruption import meanwhile
from gadesk.core.progress_bar import counting
from gadesk.core.sheets import Sheet, cell_text, notes_on
from gadesk.core.text import counted, number
from gadesk.engine.calls import calls_sheet, journalling
from gadesk.engine.journalling import attempt_of
from gadesk.engine.laboratory import is_laboratory
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import assign_all, ignored_settings, resolve
from gadesk.engine.result import Result, last_generation, result_of, result_so_far
from gadesk.engine.run import Run
from gadesk.engine.stopping import FAILED, INTERRUPTED
from gadesk.evaluation.journal import forget
from gadesk.evaluation.task import Task
from gadesk.methods.state import Best
from gadesk.problems.answers import described, predictions
from gadesk.storage.answers import TABLE_FORMATS, write_answer, write_sheet
from gadesk.storage.changed_files import with_new_data
from gadesk.storage.outputs import any_genome, check_answer, check_outputs, refuse_other_formats
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.storage.sources import allow, open_source
from gadesk.storage.writing import check_suffix, write_csv

_MOST_PERIODS = 24


@mentioning_compiling()
def command(options: argparse.Namespace) -> int:
    changes = assignments(options.set)
    if options.file is None:
        session = Session.of(Run.of(resolve(assign_all({}, changes))))
    else:
        session = open_source(options.file, changes)
    run = session.active.run
    check_options(options, run)
    _check_paths(options, session)
    _mention_new_data(run.recipe)
    if options.allow_code:
        allow([run.recipe])
    if options.fresh and _forget_attempts(run):
        options.fresh = False
        return command(options)  # Its seed may have been that of the attempt.
    run.notice_changes()
    rule = run.stopped_by()
    if rule and options.set:
        print(f"gadesk: nothing was run, since {run.recipe.stop.explain(rule)} already", file=sys.stderr)
    ignored = ignored_settings(run.recipe) if run.current is None else None
    if ignored:
        print(f"gadesk: {ignored}", file=sys.stderr)
    if is_laboratory(run.recipe.task):
        return _conclude(options, session, *go_on_measuring(run, options))
    with journalling(run) as ended:
        failure = None
        try:
            with _watching(run) as interrupted:
                stopped_by = run.finish(interrupted)
        except InputError as error:  # A fault in the user's function does not cost what came before it.
            failure, stopped_by = error, FAILED
        try:
            status = _conclude(options, session, stopped_by, failure=failure)
        except InputError:
            if not _has_answer(run):  # Calls that all failed should be made again once the cause is mended.
                ended(stopped_by)
            raise
        ended(stopped_by)  # Only now, since a full disk may have kept the results from being written.
    return status


def _forget_attempts(run: Run) -> bool:
    attempt = attempt_of(run.recipe)
    if attempt is not None:
        forget(attempt)
    return attempt is not None


def _has_answer(run: Run) -> bool:
    generation = run.outcome()
    return generation is not None and not math.isnan(generation.best.objective)


def _conclude(
    options: argparse.Namespace,
    session: Session,
    stopped_by: str,
    batch: Sheet | None = None,
    *,
    failure: InputError | None = None,
) -> int:
    """Prints the result, and writes the files that were asked for."""
    run = session.active.run
    new_rows, predicted = options.predict or (None, None)
    generation = run.outcome()
    is_too_early = generation is None and stopped_by == INTERRUPTED
    if is_too_early:
        say(
            "gadesk: the run was interrupted before it had scored a solution, so there is no result",
            sys.stderr,
        )
    try:
        may_lack_result = failure or batch or is_too_early
        result = result_so_far(run, stopped_by) if may_lack_result else result_of(run, stopped_by)
        _print(result, run, batch, as_json=options.json)  # First, so that a full disk does not cost it.
    finally:
        if options.save and (generation or batch):
            back_up(options.file, options.save)
            save_session(session, options.save)
        if options.calls:
            write_sheet(options.calls, calls_sheet(run.edits))
    if options.batch and batch:
        write_sheet(options.batch, batch)
    if result is not None and generation is not None:
        task = run.recipe_of(generation.number).task
        if options.history:
            write_csv(options.history, result.history)
        if options.answer:
            write_answer(options.answer, task, generation, run.scales_of(generation.number))
        if options.report:
            _write_report(session, options.report, result)
        if new_rows and predicted:
            sheet = predictions(task, generation.best.genome, new_rows)
            write_sheet(predicted, sheet)
            for note in notes_on(sheet):
                say(f"gadesk: {note}", sys.stderr)
    if failure:
        raise failure
    return INTERRUPTED_STATUS if stopped_by == INTERRUPTED else 0


def _write_report(session: Session, path: Path, result: Result) -> None:
    from gadesk.gui.launch import start_unseen  # Qt is loaded only for this.

    start_unseen()
    from gadesk.gui.drawing.answer_report import write_answer_report

    write_answer_report(session, path, result.certainty)


def _print(result: Result | None, run: Run, batch: Sheet | None, *, as_json: bool) -> None:
    if as_json and (result or batch):
        own = {"stopped_by": WAITING} if result is None else result.as_dict()
        say(json.dumps(own if batch is None else own | {"batch": batch_rows(batch)}))
        return
    if result is not None:
        say(_report(result, run) + _forecast(result) + failures(run))
    if batch is not None:
        say(batch_text(batch))


def _check_paths(options: argparse.Namespace, session: Session) -> None:
    """A mistyped name should not come to light only after a long run."""
    task = session.active.run.recipe.task
    new_rows, predicted = options.predict or (None, None)
    outputs = (options.history, options.answer, options.report, predicted, options.calls, options.batch)
    check_outputs(session, options.file, options.save, *outputs, reads=new_rows or options.measured)
    if options.history:
        refuse_other_formats(options.history, ["csv", "txt"])
    if options.answer:
        check_answer(options.answer, task)
    if options.report:
        check_suffix(options.report, REPORT_FORMATS)
    if new_rows and predicted:
        check_suffix(predicted, TABLE_FORMATS)
        predictions(task, any_genome(task), new_rows)


def _mention_new_data(recipe: Recipe) -> None:
    if recipe.task.folder is None:  # It does not come from a session, so its files were read just now.
        return
    try:
        fresh = with_new_data(recipe)
    except InputError as error:
        say(f"gadesk: {error}", sys.stderr)
        return
    if fresh is not None:
        files = [
            f"--set {shlex.quote(f'problem.{name}={path}')}" for name, path in fresh.problem.files.items()
        ]
        say(
            f"gadesk: {recipe.problem.label} has changed, and this run goes on with the earlier data. "
            f"To start a run on the new data, add {' '.join(files)} --set seed={recipe.seed + 1}",
            sys.stderr,
        )


@contextmanager
def _watching(run: Run) -> Iterator[Callable[[], bool]]:
    """Shows progress on a terminal, and lets Ctrl-C end the run with its result kept."""

    def interrupted() -> bool:
        if progress.update() and run.current:
            progress.set_postfix_str(f"best {number(run.current.best.objective)}", refresh=False)
        if commentary is not None:
            commentary.generation_began = time.monotonic()
            commentary()
        return asked()

    def show(standing: str) -> None:
        progress.set_postfix_str(standing, refresh=False)
        progress.update(0)

    commentary = Commentary(run, show) if run.recipe.problem.scored_outside else None
    total, done = run.recipe.stop.generations, len(run.history.rows) - 1
    with (
        catching_interrupts() as asked,
        meanwhile(commentary) if commentary else nullcontext(),
        counting(
            "generations", total, initial=done, delay=1, miniters=0, leave=False, disable=None
        ) as progress,
    ):
        yield interrupted


def _report(result: Result, run: Run) -> str:
    generation = last_generation(run, result.stopped_by)
    recipe, task, best = run.recipe, run.recipe_of(generation.number).task, generation.best
    lines = [f"{recipe.problem.label}, seed {result.seed}, {recipe.algorithm.preset} preset"]
    lines += [f"  {sentence}" for sentence in described(task).reading()]
    if recipe.algorithm.method.kind != "genetic":
        lines.append(
            " ".join([f"Method: {recipe.algorithm.method.title}.", *recipe.method.remarks(generation.state)])
        )
    if not result.feasible:
        finding = (
            "The best answer is not feasible. Its"
            if best.feasible
            else "Nothing feasible was found. The least"
        )
        lines.append(f"{finding} violation is {number(result.violation)}.")
    quantity, _ = described(task).reported(best.genome) or (task.quantity, result.best)
    found = f"found in generation {best.generation:,}{_noise(best, task)}"
    lines += [
        f"{quantity}: {number(result.best)}, {found}",
        *solution_lines(task, best.genome),
    ]
    figures = [
        f"{name.replace('_', ' ')} {number(value, 5)}"
        for name, value in result.details.items()
        if isinstance(value, int | float) and (name, value) != ("rows_left_out", 0)
    ]
    if figures:
        lines.append(", ".join(figures).capitalize())

    effort = [counted(result.generations, "generation"), counted(result.evaluations, "evaluation")]
    if result.trials:
        effort.append(f"{result.trials:,} trial changes")
    if recipe.problem.scored_outside or recipe.stop.calls:
        effort.append(counted(result.calls, "call"))
    is_waiting = result.stopped_by == WAITING
    reason = "it waits for measurements" if is_waiting else recipe.stop.explain(result.stopped_by)
    lines.append(f"Stopped after {', '.join(effort)} and {result.seconds:.3g} s: {reason}.")
    return "\n".join([*lines, result.certainty])


def _forecast(result: Result) -> str:
    rows = result.details.get("forecast", [])
    lines = [f"\n  {row['period']}  {cell_text(row['value'], 5)}" for row in rows[:_MOST_PERIODS]]
    if len(rows) > _MOST_PERIODS:
        lines.append(f"\n  … and {len(rows) - _MOST_PERIODS:,} more; --answer writes them all")
    return "".join(["\nForecast:", *lines]) if lines else ""


def _noise(best: Best, task: Task) -> str:
    if best.samples == 1:
        return " (a single noisy score, which is likely to be a lucky one)" if task.noisy else ""
    if task.noise:
        return (
            f" (a mean of {best.samples:,} noisy scores, give or take {task.noise / best.samples**0.5:.2g})"
        )
    noticed = "" if task.noisy else "the function gave one individual different scores, so this is "
    return f" ({noticed}a mean of {best.samples:,} noisy scores)"
