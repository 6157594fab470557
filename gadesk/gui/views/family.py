"""Where an individual came from, and how often each operator does better than the parents."""

import numpy as np

from gadesk.core.text import percent
from gadesk.gui.views.base import FAMILY, View
from gadesk.gui.views.over_time import generation_axis, sampling_note
from gadesk.pictures.colours import Colour, either
from gadesk.pictures.picture import (
    Axis,
    Boxes,
    Dots,
    Key,
    Labels,
    Line,
    Mark,
    Panel,
    Picture,
    Reading,
    segments,
)
from gadesk.pictures.plotted import columns
from gadesk.teaching.pedigree import Ancestor, pedigree
from gadesk.teaching.transition import CROSSOVER, CROSSOVER_AND_MUTATION, MAKERS, MUTATION
from gadesk.workbench.frame import Frame

_DEPTH, _POINTS = 3, 16
_EVERY_CHANGE = "Every change"
_COLOURS = {CROSSOVER: Colour.CROSSOVER, MUTATION: Colour.MUTATION, CROSSOVER_AND_MUTATION: Colour.EDIT}


class Successes(View):
    """Run some generations to see how often crossover and mutation beat the parents."""

    kind = "operators"
    title = "How often a child beats its parents"
    order = 20
    pages = (FAMILY,)
    needs_past = True

    def can_draw(self, frame: Frame) -> bool:
        return bool(frame.samples)

    def draw(self, frame: Frame) -> Picture:
        # A few children of one generation say little, so neighbouring generations are pooled.
        width = 1 << (len(frame.samples) // _POINTS).bit_length()
        starts = list(range(0, len(frame.samples), width))
        tallies = np.add.reduceat(np.array([each.tally for each in frame.samples]), starts)
        x = np.array(
            [
                np.mean([each.after.number for each in frame.samples[start : start + width]])
                for start in starts
            ]
        )
        marks: list[Mark] = []
        legend, highest = [], 5.0
        for maker, colour in _COLOURS.items():
            tried, won = tallies[:, :, maker].T
            if tried.any():
                at, shares = x[tried > 0], 100 * won[tried > 0] / tried[tried > 0]
                marks += [Line(at, shares, colour, 2), Dots(at, shares, colour, 5)]
                name = MAKERS[maker] + ("" if maker == CROSSOVER_AND_MUTATION else " alone")
                legend.append(Key(f"{name}: {percent(won.sum() / tried.sum(), 2)}", colour, "line"))
                highest = max(highest, shares.max())
        y = Axis.around(0, 10 * np.ceil(highest / 10), "Children that are better (%)")
        improvement = frame.samples[-1].recipe.algorithm.improvement
        helped = "" if improvement.idle else f"Children are scored after {improvement.title.lower()}. "
        return Picture([Panel(marks, generation_axis(frame), y)], helped + sampling_note(frame), legend)


class Family(View):
    """Run some generations to see the ancestors of the best or the selected individual."""

    kind = "family"
    title = "Family tree"
    order = 21
    pages = (FAMILY,)
    needs_past = True

    def looks(self, frame: Frame) -> tuple[str, ...]:
        return ("Changes of score", _EVERY_CHANGE)

    def draw(self, frame: Frame) -> Picture:
        row = int(frame.order[0]) if frame.selected is None else frame.selected
        people: list[Ancestor] = []
        places, links = list[tuple[float, float]](), list[tuple[float, ...]]()

        def place(ancestor: Ancestor, level: int, middle: float, room: float) -> None:
            people.append(ancestor)
            places.append((-level, middle))
            for index, parent in enumerate(ancestor.parents):
                share = room / len(ancestor.parents)
                height = middle - room / 2 + (index + 0.5) * share
                links.append((-level - 0.43, middle, -level - 0.57, height))
                place(parent, level + 1, height, share)

        place(pedigree(frame.recent, row, _DEPTH, every_change=self.look == _EVERY_CHANGE), 0, 0, 2**_DEPTH)
        (x, y), ends = np.array(places).T, np.array(links).reshape(-1, 4)
        made = np.array(
            [
                Colour.GOAL if each.improved_by else _COLOURS.get(each.maker or 0, Colour.FAINT)
                for each in people
            ],
            np.uint8,
        )
        colours = either([each.improved for each in people], made, Colour.FAINT)
        marks: list[Mark] = [
            segments(ends[:, :2], ends[:, 2:], Colour.MUTED),
            Boxes(x - 0.43, y + 0.44, x + 0.43, y - 0.44, colours),
            Boxes(x - 0.43, y + 0.44, x - 0.39, y - 0.44, made),
            Boxes(-0.43, 0.44, 0.43, -0.44, None, Colour.BEST if frame.selected is None else Colour.SELECTED),
            Labels(x + 0.02, y, [_label(frame, each) for each in people], room=(0.9, 1), on=colours),
        ]

        def read(across: float, up: float) -> Reading | None:
            for index in np.flatnonzero((np.abs(x - across) < 0.43) & (np.abs(y - up) < 0.44)):
                each = people[index]
                if each.maker is None:
                    origin = "Alive in"
                elif each.improved_by:
                    origin = f"Made by {MAKERS[each.maker]}, then {each.improved_by} in"
                else:
                    origin = f"Made by {MAKERS[each.maker]} in"
                text = f"{frame.score_text(each.scores)}\n{origin} generation {each.generation:,}"
                return Reading(
                    text + ("\nBetter than its parents" if each.improved else ""), each.row, each.generation
                )
            return None

        legend = [Key(f"made by {MAKERS[maker]}", colour) for maker, colour in _COLOURS.items()]
        legend += [
            Key(f"changed by {improved_by}", Colour.GOAL)
            for improved_by in {each.improved_by for each in people} - {""}
        ]
        who = "best" if frame.selected is None else "selected"
        caption = f"The {who} individual is on the right. A box is filled if it beat its parents."
        advice = "Click an ancestor to go back to it."
        if people[0].maker is None:
            since = people[0].generation
            caption = f"The {who} individual has not changed since generation {since:,}"
            caption += ", and the tree reaches no further back." if since else ", so it has no ancestors."
            advice = "Click another individual, or go back with the Generation slider."
        panel = Panel(marks, Axis(-_DEPTH - 0.5, 0.5), Axis(2**_DEPTH / 2, -(2**_DEPTH) / 2), read=read)
        named = {
            "Steps back": np.abs(x),
            "Generation": [each.generation for each in people],
            "Score": [frame.brief_score(each.scores) for each in people],
            "Made by": ["" if each.maker is None else MAKERS[each.maker] for each in people],
        }
        return Picture([panel], caption, legend, data=lambda: columns(named), advice=advice)


def _label(frame: Frame, ancestor: Ancestor) -> str:
    text = f"{frame.brief_score(ancestor.scores)} in generation {ancestor.generation:,}"
    return f"Score {text}" if len(text) < 26 else text
