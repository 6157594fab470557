"""A schema's members, and its growth beside the schema theorem's bound."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.errors import InputError
from gadesk.core.sheets import Sheet
from gadesk.core.text import counted, listed, number, shorten
from gadesk.gui.views.base import SCHEMATA, View
from gadesk.gui.views.over_time import generation_axis, sampling_note
from gadesk.gui.views.population import Population
from gadesk.pictures.colours import Colour, either
from gadesk.pictures.picture import (
    Axis,
    Boxes,
    Cells,
    Dots,
    Gesture,
    Key,
    Labels,
    Line,
    Mark,
    Panel,
    Picture,
    Reaction,
    Reading,
    Rule,
)
from gadesk.pictures.plotted import columns
from gadesk.teaching.schemata import Bound, Schema, broken_assumptions, parse_schemata
from gadesk.teaching.transition import Transition
from gadesk.workbench.frame import Frame


def schemata_of(frame: Frame) -> list[Schema]:
    """A template that does not fit is explained beside its field, and counts as empty here."""
    try:
        return parse_schemata(frame.focus.template, frame.task.encoding.length)
    except InputError:
        return parse_schemata("", frame.task.encoding.length)


def schema_of(frame: Frame) -> Schema:
    """Of several, the last is the one under study."""
    return schemata_of(frame)[-1]


def _objection(frame: Frame) -> str:
    broken = broken_assumptions(frame.shown, frame.recipe)
    return f"The theorem does not hold here, because {listed(broken)}." if broken else ""


def _growth_caption(frame: Frame) -> str:
    """The plot may be exported alone, so it too says when the bound is none."""
    return f"{_objection(frame)} {sampling_note(frame)}".strip()


def _generation_on_show(frame: Frame) -> Rule:
    return Rule("x", [frame.shown.number] if frame.in_past else [], Colour.EDIT)


class Members(View):
    """Schemata are templates for bit strings. Pick a problem with a binary encoding."""

    kind = "schema_members"
    title = "Members of the schema"
    order = 40
    pages = (SCHEMATA,)

    def can_draw(self, frame: Frame) -> bool:
        return frame.has_bits

    def draw(self, frame: Frame) -> Picture:
        schema, genomes = schema_of(frame), frame.shown.genomes
        members = schema.members(genomes)[frame.arrangement]
        matrix = Population().matrix(frame).panels[0]

        def react(gesture: Gesture) -> Reaction:
            place, rank = round(gesture.x) - 1, round(gesture.y) - 1
            if gesture.kind != "click" or not (0 <= place < genomes.shape[1] and 0 <= rank < len(genomes)):
                return Reaction()
            toggled = schema.toggled(place, genomes[frame.arrangement[rank], place])
            return Reaction(template=", ".join(each.template for each in (*schemata_of(frame)[:-1], toggled)))

        def data() -> Sheet:
            (header, rows), flags = frame.table(), schema.members(genomes)[frame.order].tolist()
            return Sheet(
                [*header, "Member"], [[*row, int(flag)] for row, flag in zip(rows, flags, strict=True)]
            )

        fixed = Boxes(
            schema.places + 0.5, len(genomes) + 0.5, schema.places + 1.5, 0.5, None, Colour.SELECTED
        )
        flags = Cells(
            either(members, Colour.SELECTED, Colour.FAINT)[:, None],
            (0, 1),
            (0.5, len(genomes) + 0.5),
            ruled=True,
        )
        across = replace(matrix.x, name="Bit number", whole=True)
        panels = [
            replace(matrix, marks=[*matrix.marks, fixed], x=across, stretch=(1, 30), react=react),
            Panel([flags], Axis(0, 1), replace(matrix.y, name=None), (0, 1), read=matrix.read),
        ]
        return Picture(
            panels,
            legend=[*frame.task.encoding.legend, Key("fixed places, and members", Colour.SELECTED)],
            advice="Click a bit to fix its place to that value, and again to free it.",
            data=data,
        )


class Theorem(View):
    """The schema theorem's factors will appear here, for a problem with a binary encoding."""

    kind = "schema_theorem"
    title = "The schema theorem"
    order = 41
    pages = (SCHEMATA,)

    def can_draw(self, frame: Frame) -> bool:
        return frame.has_bits

    def draw(self, frame: Frame) -> Picture:
        schema, algorithm = schema_of(frame), frame.recipe.algorithm
        bound = schema.bound_in(frame.shown, frame.recipe)
        cuts = max(1, len(schema.template) - 1)
        advantage = (
            f"{number(bound.mean, 4)} / {number(bound.population_mean, 4)}" if bound.members else "no members"
        )
        cut = f"{algorithm.crossover.rate:g} × {schema.defining_length} / {cuts}"
        rows = [
            (f"Members in generation {frame.shown.number:,}", f"{bound.members:,}"),
            (
                f"× their mean fitness / the population's: {advantage}",
                f"{bound.advantage:.3f}" if bound.members else "–",
            ),
            (
                f"× chance to survive crossover: 1 − {cut}",
                f"{bound.survives_crossover:.3f}",
            ),
            (
                f"× chance to survive mutation: (1 − {algorithm.mutation.rate:g})^{schema.order}",
                f"{bound.survives_mutation:.3f}",
            ),
            ("= least number to expect in the next generation", f"{bound.value:,.2f}"),
        ]
        names, values = zip(*rows, strict=True)
        heights = np.arange(len(rows))
        marks: list[Mark] = [
            Boxes(0, len(rows) - 0.5, 1, len(rows) - 1.5, Colour.SPREAD),
            Labels(0.02, heights, names, anchor=(0, 0.5), room=(9, 9)),
            Labels(0.98, heights, values, anchor=(1, 0.5), room=(9, 9)),
        ]
        caption = f"Order {schema.order:,}, defining length {schema.defining_length:,}. "
        caption += _objection(frame) or (
            "The settings meet its assumptions. It bounds the average, so one run may dip below."
        )
        return Picture(
            [Panel(marks, Axis(0, 1), Axis(len(rows) - 0.5, -0.5))],
            caption,
            data=lambda: Sheet(
                ["Factor", "Value"], [(name.removeprefix("= "), value) for name, value in rows]
            ),
        )


class _Trace(NamedTuple):
    counts: Floats
    bounds: Floats
    means: Floats
    overall: Floats


def _several(frame: Frame, x: Array, traces: Mapping[Schema, _Trace]) -> Picture:
    """A small plot for each, since a dozen pairs of lines in one could not be told apart."""
    across, up = (
        generation_axis(frame),
        Axis(-0.03 * len(frame.order), 1.3 * len(frame.order), "Members", True),
    )
    width = len(traces) if len(traces) <= 4 else math.ceil(len(traces) / 2)
    panels = []
    for index, (schema, trace) in enumerate(traces.items()):
        row, column = divmod(index, width)

        def read(at: float, _: float, schema: Schema = schema, trace: _Trace = trace) -> Reading:
            place = np.abs(x - at).argmin()
            text = f"{schema.name}\nGeneration {x[place]:,}: {counted(int(trace.counts[place]), 'member')}"
            return Reading(f"{text}\nThe bound: {trace.bounds[place]:,.2f}" if place else text)

        marks: list[Mark] = [
            _generation_on_show(frame),
            Line(x, trace.bounds, Colour.GOAL),
            Line(x, trace.counts, Colour.SELECTED),
            Labels((across.start + across.end) / 2, up.end, [shorten(schema.name, 26)], anchor=(0.5, 0)),
        ]
        is_lowest = index + width >= len(traces)
        own_x, own_y = (
            across if is_lowest else replace(across, name=None),
            replace(up, name=None) if column else up,
        )
        panels.append(Panel(marks, own_x, own_y, (row, column), read=read))

    def data() -> Sheet:
        header = ["Schema", "Generation", "Members", "Bound", "Their mean", "Everyone's mean"]
        tables = {schema.template: np.column_stack([x, *trace]).tolist() for schema, trace in traces.items()}
        return Sheet(header, [[template, *row] for template, rows in tables.items() for row in rows])

    legend = [
        Key("the schema's members", Colour.SELECTED, "line"),
        Key("the theorem's bound", Colour.GOAL, "line"),
    ]
    return Picture(panels, _growth_caption(frame), legend, data=data)


class SchemaGrowth(View):
    """Give a template and run some generations, on a problem with a binary encoding."""

    kind = "schema_growth"
    title = "The schema over time"
    order = 42
    pages = (SCHEMATA,)
    needs_past = True

    def __init__(self) -> None:
        self._known: dict[Schema, WeakKeyDictionary[Transition, tuple[Bound, Bound]]] = {}

    def can_draw(self, frame: Frame) -> bool:
        return frame.has_bits and bool(frame.samples) and any(each.order for each in schemata_of(frame))

    def _trace(self, schema: Schema, samples: Sequence[Transition]) -> _Trace:
        known = self._known[schema]
        for each in samples:
            if each not in known:
                known[each] = (
                    schema.bound_in(each.before, each.recipe),
                    schema.bound_in(each.after, each.recipe),
                )
        before, after = zip(*(known[each] for each in samples), strict=True)
        counts, means, overall = np.array([each[:3] for each in (before[0], *after)]).T
        return _Trace(counts, np.array([np.nan, *(each.value for each in before)]), means, overall)

    def draw(self, frame: Frame) -> Picture:
        schemata = [each for each in schemata_of(frame) if each.order]
        self._known = {each: self._known.get(each, WeakKeyDictionary()) for each in schemata}
        traces = {each: self._trace(each, frame.samples) for each in schemata}
        x = np.array([frame.samples[0].before.number, *(each.after.number for each in frame.samples)])
        if len(traces) > 1:
            return _several(frame, x, traces)
        counts, bounds, means, overall = traces[schemata[0]]
        across, now = generation_axis(frame), _generation_on_show(frame)

        def read(at: float, _: float) -> Reading:
            index = np.abs(x - at).argmin()
            lines = [f"Generation {x[index]:,}: {counted(int(counts[index]), 'member')}"]
            if index:
                lines.append(f"bound {bounds[index]:,.2f}")
            if counts[index]:
                lines.append(f"their mean {number(means[index])}")
            return Reading("\n".join([*lines, f"everyone's mean {number(overall[index])}"]))

        growth: list[Mark] = [now, Line(x, bounds, Colour.GOAL, 2), Line(x, counts, Colour.SELECTED, 2)]
        fitness: list[Mark] = [now, Line(x, overall, Colour.POPULATION), Line(x, means, Colour.SELECTED, 2)]
        fitness.append(Dots(x, means, Colour.SELECTED, 3))
        levels = np.append(means, overall)
        levels = levels[np.isfinite(levels)] if np.isfinite(levels).any() else np.zeros(1)
        panels = [
            Panel(growth, across, Axis.around(0, max(counts.max(), len(frame.order)), "Members"), read=read),
            Panel(
                fitness, across, Axis.around(levels.min(), levels.max(), "Mean fitness"), (0, 1), read=read
            ),
        ]
        legend = [
            Key("the schema's members", Colour.SELECTED, "line"),
            Key("the theorem's bound", Colour.GOAL, "line"),
        ]
        return Picture(
            panels,
            _growth_caption(frame),
            [*legend, Key("everyone", Colour.POPULATION, "line")],
            data=lambda: columns(
                {
                    "Generation": x,
                    "Members": counts,
                    "Bound": bounds,
                    "Their mean": means,
                    "Everyone's mean": overall,
                }
            ),
        )
