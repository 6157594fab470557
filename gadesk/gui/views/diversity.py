"""How the population loses its variety."""

import numpy as np

from gadesk.core.sheets import Sheet
from gadesk.core.text import counted, number, percent, shorten
from gadesk.engine.history import COLUMN
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION
from gadesk.gui.views.base import DIVERSITY, View
from gadesk.gui.views.over_time import generation_axis, other_runs, sample, sampling_note
from gadesk.pictures.colours import ONE, ZERO, Colour, Scale, shade
from gadesk.pictures.picture import Axis, Boxes, Cells, Key, Mark, Panel, Picture, Reading, Rule, Series
from gadesk.pictures.plotted import columns
from gadesk.workbench.frame import Frame

_DIVERSITY = COLUMN["diversity"]
_BINS, _MOST_GENES = 24, 4000


class Diversity(View):
    """How unlike each other the individuals are will appear here."""

    kind = "diversity"
    title = "Diversity"
    order = 30
    pages = (DIVERSITY,)

    def draw(self, frame: Frame) -> Picture:
        history, overlays = frame.run.history, other_runs(frame)
        marks: list[Mark] = [Series(run.history[:, _DIVERSITY], colour, 1) for run, colour in overlays]
        marks += [
            Series(history[:, _DIVERSITY], Colour.POPULATION, 2),
            Rule("x", frame.shown.number, Colour.SELECTED),
        ]
        legend = [
            Key(shorten(run.name, 20), colour, "line")
            for run, colour in [(frame.run, Colour.POPULATION), *overlays]
        ]

        def read(at: float, _: float) -> Reading | None:
            if not 0 <= round(at) < len(history):
                return None
            return Reading(f"Generation {round(at):,}\ndiversity {history[round(at), _DIVERSITY]:.3g}")

        y = Axis.around(
            0, max(1, round(sample(history)[:, _DIVERSITY].max(), 1)), "Diversity (0 alike, 1 random)"
        )
        panel = Panel(marks, generation_axis(frame, overlays), y, read=read)
        return Picture(
            [panel],
            legend=legend,
            data=lambda: columns({"Generation": history[:, 0], "Diversity": history[:, _DIVERSITY]}),
        )


class Histogram(View):
    """The spread of the fitness values will appear here."""

    kind = "histogram"
    title = "Fitness histogram"
    order = 31
    pages = (DIVERSITY,)

    def can_draw(self, frame: Frame) -> bool:
        return not frame.shown.all_invalid

    def draw(self, frame: Frame) -> Picture:
        values, name = frame.fitness_of_parts(), "Fitness"
        if values is None:
            scores = frame.shown.scores[np.isfinite(frame.shown.violation)]
            values, name = np.clip(scores[:, OBJECTIVE], -1e300, 1e300), frame.task.goals[0].name
            allowed = values[scores[:, VIOLATION] == 0]
        else:
            allowed = values
        low, high = values.min(), values.max()
        whole = bool((values % 1 == 0).all() and high - low <= 2 * _BINS and abs(high) < 1e12)
        margin = 0.5 if whole else max((high - low) / 100, 1e-9 * abs(high), 1e-290)
        edges = np.linspace(low - margin, high + margin, int(high - low) + 2 if whole else _BINS + 1)
        feasible, everyone = (np.histogram(part, edges)[0] for part in (allowed, values))
        marks: list[Mark] = [
            Boxes(edges[:-1], 0, edges[1:], feasible, Colour.POPULATION, Colour.PAPER),
            Boxes(edges[:-1], feasible, edges[1:], everyone, Colour.FAULT, Colour.PAPER),
        ]

        def read(at: float, _: float) -> Reading | None:
            if not edges[0] < at < edges[-1]:
                return None
            index = int(np.searchsorted(edges, at)) - 1
            span = number(low + index) if whole else f"{number(edges[index])} to {number(edges[index + 1])}"
            return Reading(f"{span}: {counted(int(everyone[index]), 'individual')}")

        x = Axis.around(edges[0], edges[-1], name, whole=whole)
        panel = Panel(marks, x, Axis(0, 1.05 * everyone.max(), "Individuals", whole=True), read=read)
        legend = [Key(f"generation {frame.shown.number:,}", Colour.POPULATION)]
        return Picture(
            [panel],
            legend=legend + ([Key("infeasible", Colour.FAULT)] if (everyone > feasible).any() else []),
            data=lambda: columns(
                {"From": edges[:-1], "To": edges[1:], "Individuals": everyone, "Feasible": feasible}
            ),
        )


class HeatMap(View):
    """Run some generations to see each gene settle."""

    kind = "heat_map"
    title = "Each gene over time"
    order = 32
    pages = (DIVERSITY,)
    needs_past = True

    def can_draw(self, frame: Frame) -> bool:
        return bool(frame.samples)

    def draw(self, frame: Frame) -> Picture:
        encoding, samples = frame.task.encoding, frame.samples
        numbers = np.array([each.after.number for each in samples])
        stride = int(np.diff(numbers).min()) if len(numbers) > 1 else 1
        # While replays are still to come, a column shows the nearest earlier sample.
        shown = np.searchsorted(numbers, np.arange(numbers[0], numbers[-1] + 1, stride), "right") - 1
        shares = np.array([samples[index].profile[:: 1 + encoding.length // _MOST_GENES] for index in shown])
        span, genes = (numbers[0] - 0.5, numbers[-1] + stride - 0.5), (0.5, encoding.length + 0.5)
        marks: list[Mark] = [
            Cells(shade(Scale.GENE, shares.T), span, genes),
            Rule("x", frame.shown.number, Colour.SELECTED),
        ]

        if numbers[0] == 1:
            first = shade(Scale.GENE, encoding.profile(samples[0].before.genomes))[:, None]
            marks.insert(0, Cells(first, (-0.5, 0.5), genes))

        def read(at: float, gene: float) -> Reading | None:
            if not (span[0] < at < span[1] and genes[0] < gene < genes[1]):
                return None
            transition = samples[shown[int((at - span[0]) // stride)]]
            place = f"Generation {transition.after.number:,}, {encoding.gene} {round(gene):,}"
            return Reading(
                f"{place}\n{encoding.profile_name}: {percent(transition.profile[round(gene) - 1])}"
            )

        y = Axis(genes[1], genes[0], encoding.gene.capitalize(), whole=True)
        legend = [
            Key(f"{encoding.profile_name.lower()} 100%", ONE),
            Key("50%", (ONE + ZERO) // 2),
            Key("0%", ZERO),
        ]

        def data() -> Sheet:
            header = ["Generation", *(f"{encoding.gene} {place + 1}" for place in range(encoding.length))]
            return Sheet(header, [[each.after.number, *each.profile.tolist()] for each in samples])

        return Picture(
            [Panel(marks, generation_axis(frame), y, read=read)], sampling_note(frame), legend, data=data
        )
