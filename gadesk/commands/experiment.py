"""`gadesk experiment`."""

import argparse
import json
import sys
from collections.abc import Callable

from gadesk.commands.terminal import (
    INTERRUPTED_STATUS,
    aligned,
    assignments,
    back_up,
    catching_interrupts,
    mentioning_compiling,
    say,
)
from gadesk.core.progress_bar import counting
from gadesk.core.sheets import Sheet
from gadesk.core.text import counted, duration
from gadesk.engine.resolve import differences
from gadesk.experiments.execution import estimate
from gadesk.experiments.experiment import Experiment
from gadesk.experiments.report import REPORT_FORMATS, Report
from gadesk.experiments.tables import summary_sheet
from gadesk.experiments.verdicts import cautions, verdict
from gadesk.experiments.workers import Workers
from gadesk.gui.launch import start_unseen
from gadesk.storage.answers import TABLE_FORMATS
from gadesk.storage.comparison import Comparison, open_experiment
from gadesk.storage.outputs import check_outputs
from gadesk.storage.sources import allow
from gadesk.storage.writing import check_suffix
from gadesk.workbench.conducting import Conductor

_SHOWN = (
    "Setting",
    "Runs",
    "Failed",
    "Published",
    "Mean",
    "SD",
    "95% CI from",
    "95% CI to",
    "Standing",
    "p",
    "Success %",
)
_MOST_ROWS = 60


def _tell(news: object) -> None:
    say(str(news), sys.stderr)


@mentioning_compiling()
def command(options: argparse.Namespace, workers: Workers) -> int:
    for path, formats in (
        (options.table, TABLE_FORMATS),
        (options.runs, TABLE_FORMATS),
        (options.report, REPORT_FORMATS),
    ):
        if path:
            check_suffix(path, formats)
    session = open_experiment(options.file, assignments(options.set))
    experiment, conductor = session.experiments[-1], Conductor()
    recipes = [each.recipe for each in experiment.variants]
    check_outputs(session, options.file, options.save, options.table, options.runs, options.report)
    if options.allow_code:
        allow(recipes)
    with workers, catching_interrupts() as interrupted:
        if options.estimate:
            print(estimate(experiment, workers.count))
            return 0
        conducted = _conduct(conductor, experiment, workers, interrupted, fresh=options.fresh)
        if conducted is None:
            return INTERRUPTED_STATUS
        session.experiments[-1] = conducted
        cut_short = interrupted()

    comparison = Comparison(session)
    say(_results(comparison))
    if experiment.design.tune:
        tuned_recipe, own = (each.recipe for each in session.experiments[-1].variants)
        settings = differences(own, tuned_recipe).items()
        print(
            "To apply it:", *(f"--set {path}={json.dumps(value).strip(chr(34))}" for path, value in settings)
        )
    if options.save:
        back_up(options.file, options.save)
    for path, write in (
        (options.save, comparison.save),
        (options.table, comparison.write_table),
        (options.runs, comparison.write_runs),
    ):
        if path:
            write(path)
    if options.report:
        start_unseen()
        from gadesk.gui.drawing.report import write_report

        write_report(Report.of(session.experiments[-1]), options.report)
    if not cut_short:
        conductor.release()
    elif not experiment.design.tune:
        _tell("Interrupted. The same command goes on from here.")
    return INTERRUPTED_STATUS if cut_short else 0


def _conduct(
    conductor: Conductor,
    experiment: Experiment,
    workers: Workers,
    interrupted: Callable[[], bool],
    *,
    fresh: bool,
) -> Experiment | None:
    if experiment.design.tune:
        _tell(f"Tuning for {duration(experiment.design.tune)}")
        return conductor.conduct(experiment, workers, interrupted, _tell)
    if experiment.complete:
        return experiment

    recalled = conductor.recall(experiment, fresh=fresh)
    if recalled:
        _tell(f"Going on from {counted(recalled, 'run')} of an interrupted attempt; --fresh starts again")
    workers.start()  # Only then does a cluster tell its size.
    _tell(estimate(experiment, workers.count))
    with counting(
        "runs", len(experiment.done), initial=experiment.finished, leave=False, disable=None
    ) as progress:

        def cancelled() -> bool:
            progress.update(experiment.finished - progress.n)
            return interrupted()

        conductor.conduct(experiment, workers, cancelled)
    if conductor.fault:
        _tell(conductor.fault)
    return experiment


def _results(comparison: Comparison) -> str:
    experiment, lines = comparison.experiment, []
    for ranking in comparison.rankings:
        header, rows = summary_sheet(experiment, [ranking])
        lines.append(f"{ranking.subject}. The measure: {ranking.quantity}")
        lines += aligned(Sheet(header, rows[:_MOST_ROWS]), _SHOWN, digits=5)
        if len(rows) > _MOST_ROWS:
            lines.append(f"… and {len(rows) - _MOST_ROWS:,} more; --table writes them all")
        lines += [verdict(ranking), *cautions(experiment, ranking), ""]
    return "\n".join(lines).strip()
