"""How the generation on show was made, one mating and one stage at a time."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from gadesk.core.arrays import Array, Bytes, Genomes
from gadesk.core.sheets import Sheet
from gadesk.core.text import counted, percent
from gadesk.gui.views.base import STAGES, View
from gadesk.gui.views.wheel import Wheel, rim
from gadesk.methods.records import ACCEPT, CROSS, EVALUATE, MUTATE, SELECT
from gadesk.pictures.colours import Colour, either
from gadesk.pictures.picture import Axis, Boxes, Dots, Key, Labels, Mark, Panel, Picture, Reading, Rule
from gadesk.pictures.plotted import columns
from gadesk.teaching.transition import Mating, Transition
from gadesk.workbench.frame import Frame

_ORIGINS = np.array([Colour.FIRST_PARENT, Colour.SECOND_PARENT, Colour.CROSSOVER], np.uint8)

_explained = lru_cache(1)(Transition.mating)


def mating_index(frame: Frame) -> int:
    return min(frame.focus.mating, frame.recent[-1].mating_count - 1)


def _mating(frame: Frame) -> tuple[Mating, Frame]:
    """The mating in focus, and a frame of the population that its parents were chosen from."""
    transition = frame.recent[-1]
    mating = _explained(transition, mating_index(frame))
    return mating, frame.of_parents(transition, mating.pool)


class _StageView(View):
    pages = (STAGES,)
    needs_past = True


class Listing(_StageView):
    """The steps of the algorithm will appear here."""

    kind = "algorithm"
    title = "The algorithm"
    order = 10

    def picture(self, frame: Frame | None) -> Picture:
        return super().picture(frame) if frame is None else self.draw(frame)  # Every method has an outline.

    def draw(self, frame: Frame) -> Picture:
        lines = (frame.recent[-1].recipe if frame.recent else frame.recipe).method.outline()
        depths, texts, stages = zip(*lines, strict=True)
        marks: list[Mark] = []
        if frame.breeds:
            lit = stages.index(frame.focus.stage) if frame.recent and frame.focus.stage in stages else 0
            marks.append(Boxes(0, lit + 0.5, 1, lit - 0.5, Colour.SPREAD))
            marks.append(Boxes(0, lit + 0.5, 0.008, lit - 0.5, Colour.POPULATION))
        indents = 0.03 + 0.05 * np.array(depths)
        marks.append(Labels(indents, np.arange(len(lines)), texts, anchor=(0, 0.5), room=(9, 9)))
        panel = Panel(marks, Axis(0, 1), Axis(max(len(lines), 8) - 0.5, -0.5))
        caption = " ".join(frame.remarks)
        return Picture([panel], caption, data=lambda: columns({"Level": depths, "Step": texts}))


class Marbles(_StageView):
    """Press Next to make a generation and see where the marbles fall."""

    kind = "marbles"
    title = "The parents' wheel"
    order = 11

    def draw(self, frame: Frame) -> Picture:
        mating, pool = _mating(frame)
        picture = Wheel().draw_wheel(pool)
        if pool.chances is None:
            return picture
        (panel,) = picture.panels
        marks, legend, chances = list(panel.marks), list(picture.legend), pool.chances
        starts = (np.cumsum(chances[pool.order]) - chances[pool.order])[pool.places]
        if frame.focus.stage >= SELECT:
            turns = starts[mating.parents] + chances[mating.parents] / 2
            if mating.marbles is not None:
                # The wheel is drawn in order of rank. A marble keeps its place within its segment.
                turns = (
                    starts[mating.parents] + mating.marbles - (np.cumsum(chances) - chances)[mating.parents]
                )
            for side, radius in enumerate((0.85, 0.6)):
                if mating.contestants is not None:
                    rivals = mating.contestants[side]
                    x, y = rim(starts[rivals] + chances[rivals] / 2, radius)
                    marks.append(Dots(x, y, Colour.INK, 11, hollow=True))
                x, y = rim(turns[side], radius)
                marks += [Dots(x, y, Colour.INK, 17), Dots(x, y, _ORIGINS[side], 13)]
            legend = [Key("first parent", _ORIGINS[0], "dot"), Key("second parent", _ORIGINS[1], "dot")]
            if mating.contestants is not None:
                legend.append(Key("lost the contest", Colour.INK, "ring"))

        def read(x: float, y: float) -> Reading | None:
            reading = panel.read(x, y) if panel.read else None
            return reading and Reading(reading.text)  # These individuals are not the ones on show.

        return Picture([replace(panel, marks=marks, read=read)], picture.caption, legend, data=pool.table)


class Breeding(_StageView):
    """Press Next to make a generation and follow two parents and their children through it."""

    kind = "breeding"
    title = "Parents and children"
    order = 12

    def draw(self, frame: Frame) -> Picture:
        (mating, pool), stage = _mating(frame), frame.focus.stage
        encoding, parents = pool.task.encoding, mating.pool.genomes[mating.parents]
        heading = f"Generation {frame.shown.number:,}, pair {mating_index(frame) + 1:,}. "
        if len(frame.islands) > 1:
            heading = f"Island {frame.island_of(mating.first_row)}. {heading}"
            migration = frame.recent[-1].after.broods[-1].migration
            if stage == ACCEPT and migration is not None:
                heading += "Migrants may displace children. "
        if stage == EVALUATE:
            places = np.unique(np.linspace(0, len(pool.order) - 1, 4).astype(int))
            genomes = mating.pool.genomes[pool.order[places]]
            names = [_name(frame, f"Rank {row + 1:,}", mating.pool.scores[pool.order[row]]) for row in places]
            caption = f"All {len(pool.order):,} individuals are scored. Here are some, from best to worst."
            return self._arrange(
                pool, list(zip(names, genomes, encoding.colours(genomes), strict=True)), heading + caption
            )

        own = np.broadcast_to(_ORIGINS[:2, None], parents.shape)
        names = [
            _name(frame, f"Parent {side + 1}", scores)
            for side, scores in enumerate(mating.pool.scores[mating.parents])
        ]
        if stage == CROSS and mating.was_crossed:
            own = either(mating.exchanged, own, Colour.FAINT)
        rows = list(zip(names, parents, own, strict=True))
        if stage >= CROSS:
            rows += _children(frame, mating, stage)
        legend = [Key("from parent 1", _ORIGINS[0]), Key("from parent 2", _ORIGINS[1])]
        if stage >= CROSS and (mating.origins == 2).any():
            legend.append(Key("made from both", _ORIGINS[2]))
        if stage >= MUTATE:
            legend.append(Key("mutated", Colour.MUTATION))
        if stage == ACCEPT and not np.array_equal(mating.children, mating.mutated):
            legend.append(Key(pool.recipe.algorithm.improvement.title.lower(), Colour.GOAL))
        cuts = (
            np.flatnonzero(np.diff(mating.exchanged).any(axis=0)) + 1
            if stage >= CROSS and encoding.linear
            else np.empty(0)
        )
        picture = self._arrange(
            pool,
            rows,
            heading + _story(mating, pool, stage, frame.selected),
            cuts if len(cuts) <= 2 else cuts[:0],
        )
        return replace(picture, legend=legend)

    def _arrange(
        self, pool: Frame, rows: list[tuple[str, Genomes, Bytes]], caption: str, cuts: Array | None = None
    ) -> Picture:
        """Rows of genes go under each other and trees side by side. There are always four places."""
        encoding, panels = pool.task.encoding, []
        for index in range(4):
            title: list[Mark] = []
            marks: list[Mark] = []
            for name, genome, colours in rows[index : index + 1]:
                title = [Labels(0, 0.5, [name], anchor=(0, 0.5))]
                marks = encoding.figure(genome, np.ascontiguousarray(colours))
                marks += [] if cuts is None else [Rule("x", cuts / encoding.length, Colour.INK)]
            cells = ((index, 0), (index, 1)) if encoding.linear else ((0, index), (1, index))
            stretch = (1, 3) if encoding.linear else (9, 1)
            panels += [
                Panel(title, Axis(0, 1), Axis(0, 1), cells[0]),
                Panel(marks, Axis(0, 1), Axis(0, 1), cells[1], stretch),
            ]
        return Picture(
            panels,
            caption,
            data=lambda: Sheet(
                ["Individual", "Genome"],
                [[name, encoding.spaced(genome)] for name, genome, _ in rows],
            ),
        )


def _name(frame: Frame, title: str, scores: Array) -> str:
    return f"{title} scores {frame.brief_score(scores)}"


def _children(frame: Frame, mating: Mating, stage: int) -> list[tuple[str, Genomes, Bytes]]:
    names = [f"Child {side + 1}" for side in range(len(mating.children))]
    if stage == CROSS:
        return list(zip(names, mating.crossed, _ORIGINS[mating.origins], strict=False))
    colours = either(mating.mutated_genes, Colour.MUTATION, _ORIGINS[mating.mutated_origins])
    if stage == MUTATE:
        return list(zip(names, mating.mutated, colours, strict=True))
    colours = either(mating.children != mating.mutated, Colour.GOAL, colours)
    return list(zip(map(partial(_name, frame), names, mating.scores), mating.children, colours, strict=True))


def _story(mating: Mating, pool: Frame, stage: int, selected: int | None) -> str:
    if stage == SELECT:
        ranks = " and ".join(f"{pool.places[parent] + 1:,}" for parent in mating.parents)
        twice = " The same individual was drawn twice." if mating.parents[0] == mating.parents[1] else ""
        if pool.chances is None:
            return f"The parents have ranks {ranks}.{twice}"
        chances = " and ".join(percent(pool.chances[parent], 2) for parent in mating.parents)
        return f"The parents have ranks {ranks}; their chances were {chances}.{twice}"
    if stage == CROSS:
        if not mating.was_crossed:
            return "By chance this pair is not crossed, so the children are copies."
        return "The pair is crossed. Each parent's coloured genes make way for the other's."
    if stage == MUTATE:
        changed = int(mating.mutated_genes.sum())
        return (
            f"Mutation changes {counted(changed, pool.task.encoding.gene)}."
            if changed
            else "By chance nothing mutates."
        )
    fates = [
        f"Child {side + 1} {'does not survive' if row is None else 'joins the new generation'}"
        + (", and is selected." if row == selected and row is not None else ".")
        for side, row in enumerate(mating.rows)
    ]
    return " ".join([*fates, "There is no place for a second child."][:2])
