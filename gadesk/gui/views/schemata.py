"""A schema's members, and its growth beside the schema theorem's bound."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from gadesk.core.errors import InputError
from gadesk.core.sheets import Sheet
from gadesk.core.text import counted, number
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
from gadesk.teaching.schemata import Bound, Schema, broken_assumptions
from gadesk.teaching.transition import Transition
from gadesk.workbench.frame import Frame


def schema_of(frame: Frame) -> Schema:
    """A template that does not fit is explained beside its field, and counts as empty here."""
    try:
        return Schema.parse(frame.focus.template, frame.task.encoding.length)
    except InputError:
        return Schema.parse("", frame.task.encoding.length)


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
            return Reaction(template=schema.toggled(place, genomes[frame.arrangement[rank], place]).template)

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
        caption = "Click a bit to fix its place to that value, and again to free it."
        return Picture(
            panels,
            caption,
            [*frame.task.encoding.legend, Key("fixed places, and members", Colour.SELECTED)],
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
        rows = [
            (f"Members in generation {frame.shown.number:,}", f"{bound.members:,}"),
            (
                f"× their mean fitness over everyone's: {advantage}",
                f"{bound.advantage:.3f}" if bound.members else "–",
            ),
            (
                f"× not cut: 1 − {algorithm.crossover.rate:g} × {schema.defining_length} / {cuts}",
                f"{bound.survives_crossover:.3f}",
            ),
            (
                f"× not mutated: (1 − {algorithm.mutation.rate:g})^{schema.order}",
                f"{bound.survives_mutation:.3f}",
            ),
            ("= least number to expect in the next", f"{bound.value:,.2f}"),
        ]
        names, values = zip(*rows, strict=True)
        heights = np.arange(len(rows))
        marks: list[Mark] = [
            Boxes(0, len(rows) - 0.5, 1, len(rows) - 1.5, Colour.SPREAD),
            Labels(0.02, heights, names, anchor=(0, 0.5), room=(9, 9)),
            Labels(0.98, heights, values, anchor=(1, 0.5), room=(9, 9)),
        ]
        caption = f"Order {schema.order:,}, defining length {schema.defining_length:,}. "
        broken = broken_assumptions(frame.shown, frame.recipe)
        if broken:
            caption += f"The theorem does not hold here, because {'; '.join(broken)}."
        else:
            caption += "The settings meet its assumptions. It bounds the average, so one run may dip below."
        return Picture(
            [Panel(marks, Axis(0, 1), Axis(len(rows) - 0.5, -0.5))],
            caption,
            data=lambda: Sheet(
                ["Factor", "Value"], [(name.removeprefix("= "), value) for name, value in rows]
            ),
        )


class SchemaGrowth(View):
    """Give a template and run some generations, on a problem with a binary encoding."""

    kind = "schema_growth"
    title = "The schema over time"
    order = 42
    pages = (SCHEMATA,)
    needs_past = True

    def __init__(self) -> None:
        self._schema = Schema("")
        self._known: WeakKeyDictionary[Transition, tuple[Bound, Bound]] = WeakKeyDictionary()

    def can_draw(self, frame: Frame) -> bool:
        return frame.has_bits and bool(frame.samples) and schema_of(frame).order > 0

    def _bounds(self, transition: Transition) -> tuple[Bound, Bound]:
        if transition not in self._known:
            before, after = (
                self._schema.bound_in(each, transition.recipe)
                for each in (transition.before, transition.after)
            )
            self._known[transition] = before, after
        return self._known[transition]

    def draw(self, frame: Frame) -> Picture:
        schema = schema_of(frame)
        if self._schema != schema:
            self._schema, self._known = schema, WeakKeyDictionary()
        before, after = zip(*map(self._bounds, frame.samples), strict=True)
        x = np.array([frame.samples[0].before.number, *(each.after.number for each in frame.samples)])
        counts, means, overall = np.array([each[:3] for each in (before[0], *after)]).T
        bounds = np.array([np.nan, *(each.value for each in before)])
        across, now = generation_axis(frame), Rule("x", frame.shown.number, Colour.EDIT)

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
            sampling_note(frame),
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
