"""The best solution, or the selected one, as its problem draws it."""

from dataclasses import replace
from functools import partial

import numpy as np

from gadesk.core.arrays import Genomes
from gadesk.core.text import shorten
from gadesk.engine.best import front_of
from gadesk.gui.views.base import View
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Picture, Reading
from gadesk.pictures.scene import Front, Scene
from gadesk.problems.answers import described
from gadesk.problems.drawing import drawn
from gadesk.workbench.frame import Frame


class Solution(View):
    """The best solution so far will appear here."""

    kind = "solution"
    title = "Best solution"
    order = 2

    _picked: Genomes | None = None
    """A member of the front that was clicked, and is not in the population."""

    def pick(self, reading: Reading) -> bool:
        earlier, self._picked = self._picked, reading.genome
        return earlier is not self._picked

    def looks(self, frame: Frame) -> tuple[str, ...]:
        return drawn(frame.task).looks

    def draw(self, frame: Frame) -> Picture:
        generation, task, best = frame.shown, frame.task, frame.shown.best
        front = _front(frame) if task.has_front else None
        picked = None if front is None else _row_of(self._picked, front.genomes)
        if frame.selected is None and front is not None and picked is not None:
            genome, colour = front.genomes[picked], Colour.SELECTED
            caption = f"Selected on the front. {frame.best_text()}\n"
        elif frame.selected is None:
            genome, colour = best.genome, Colour.BEST
            caption = f"{frame.best_heading()}. {frame.best_text()}\n"
        else:
            genome, colour = generation.genomes[frame.selected], Colour.SELECTED
            caption = "Selected. " + frame.reading(frame.selected).text
            if not task.encoding.linear:  # A formula needs the room more than its genome does.
                score = frame.score_text(generation.scores[frame.selected])
                caption = f"Selected, rank {frame.places[frame.selected] + 1:,}. {score}\n"
        # An edit shows at once, though the scores are the old problem's until the next generation.
        scene = Scene(
            genome, generation.genomes, generation.scores, colour, self.look, self.state, frame.reading, front
        )
        scene = replace(scene, generation=generation.number, hurried=self.hurried)
        scene = replace(scene, edited=frame.recipe.task.digest != task.digest)
        picture = drawn(frame.recipe.task).picture(scene)
        if picture.headline:
            caption = f"{picture.headline}\n"
        if frame.selected is None or picture.headline or not (picture.panels and task.encoding.linear):
            meaning = described(task).meaning(genome)
            caption += (
                shorten(meaning, 72 if task.encoding.linear else 140) if picture.panels else f"\n{meaning}\n"
            )
        data = picture.data or partial(described(task).answer, genome)
        return replace(picture, caption=f"{caption}\n{picture.caption}".strip(), data=data)


def _row_of(genome: Genomes | None, genomes: Genomes) -> int | None:
    if genome is None or genome.shape != genomes.shape[1:]:
        return None
    rows = np.flatnonzero((genomes == genome).all(axis=1))
    return int(rows[0]) if len(rows) else None


def _front(frame: Frame) -> Front:
    genomes, scores, _ = front_of(frame.task, frame.shown)

    def read(member: int) -> Reading:
        individual = _row_of(genomes[member], frame.shown.genomes)
        if individual is not None:
            return frame.reading(individual)
        lines = [
            "Kept in the archive, and not in the population",
            shorten(described(frame.task).meaning(genomes[member]), 72),
            frame.score_text(scores[member]),
        ]
        return Reading("\n".join(lines), genome=genomes[member])

    return Front(genomes, scores, read)
