"""The report as one page of HTML, with its pictures inside it."""

from collections.abc import Callable
from importlib.metadata import version
from itertools import pairwise
from typing import NamedTuple

from gadesk.core.resources import render
from gadesk.core.sheets import Sheet, cell_text
from gadesk.experiments.criteria import automatic_measure
from gadesk.experiments.curves import Look, curves_picture
from gadesk.experiments.experiment import Experiment
from gadesk.experiments.spreads import spread_looks, spread_picture
from gadesk.experiments.statistics import Ranking, analyse
from gadesk.experiments.tables import COUNTERPARTS, EXPLANATION, settings_sheets, summary_sheet
from gadesk.experiments.verdicts import cautions, verdict
from gadesk.pictures.picture import Picture

REPORT_FORMATS = {"html": "Web page", "pdf": "PDF document"}
_MOST_PICTURED = 20
_PARTS = (
    ("Standing", "Success %"),
    (
        "Evaluations to target",
        "Mean online performance",
        "Mean offline performance",
        "Mean best",
        "Mean held out",
        "Mean evaluations",
    ),
)


def usual_look(experiment: Experiment) -> Look:
    """Few runs are drawn one by one, and against generations where those are the same work for all."""
    design, recipes = experiment.design, [each.recipe for each in experiment.variants]
    alike = len({each.algorithm.generation_size for each in recipes}) == 1 and not design.baselines
    by_generations = alike or design.measure in ("generations", "takeover")
    measure = automatic_measure(recipes) if design.measure == "auto" else design.measure
    plotted = measure if measure in experiment.quantities.keys() - {"best"} else "best_ever"
    return Look(
        "copies" if design.measure == "takeover" else plotted,
        "generation"
        if by_generations and all(each.stop.evaluations is None for each in recipes)
        else "evaluations",
        "runs" if design.repeats <= 5 else "median",
    )


def _narrow(sheet: Sheet) -> list[Sheet]:
    """The estimates, the tests and the costs as a table each, which fit the width of a page."""
    header = list(sheet.header)
    firsts = [next((header.index(name) for name in names if name in header), len(header)) for names in _PARTS]
    cuts = sorted({1, *firsts, len(header)})
    parts = [[0, *range(start, end)] for start, end in pairwise(cuts)]
    return [
        Sheet([header[at] for at in part], [[row[at] for at in part] for row in sheet.rows]) for part in parts
    ]


class Section(NamedTuple):
    ranking: Ranking
    verdict: str
    cautions: list[str]
    pictures: list[Picture]
    tables: list[Sheet]


class Report(NamedTuple):
    experiment: Experiment
    sections: list[Section]
    settings: tuple[Sheet, Sheet]

    @staticmethod
    def of(experiment: Experiment, look: Look | None = None) -> "Report":
        rankings, sections = analyse(experiment), []
        looks = [look or usual_look(experiment)]
        if looks[0].column in COUNTERPARTS:
            looks.append(looks[0]._replace(column=COUNTERPARTS[looks[0].column]))
        for place, ranking in enumerate(rankings):
            pictures = []
            if place < _MOST_PICTURED:
                pictures += [curves_picture(experiment, ranking, each) for each in looks]
            if place < _MOST_PICTURED and not ranking.all_failed:  # Or these would be empty.
                pictures += [
                    spread_picture(experiment, rankings, ranking, name)
                    for name in spread_looks(experiment, ranking)
                ]
            tables = _narrow(summary_sheet(experiment, [ranking]))
            sections.append(
                Section(
                    ranking,
                    verdict(ranking),
                    list(cautions(experiment, ranking)),
                    [each for each in pictures if each.panels],
                    tables,
                )
            )
        return Report(experiment, sections, settings_sheets(experiment))

    def html(self, source_of: Callable[[Picture], str]) -> str:
        """`source_of` paints a picture and returns the address by which the page shows it."""
        return render(
            "report.html",
            **self._asdict(),
            source_of=source_of,
            explanation=EXPLANATION,
            version=version("gadesk"),
            text=cell_text,
        )
