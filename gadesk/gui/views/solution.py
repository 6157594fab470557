"""The best solution, or the selected one, as its problem draws it."""

from dataclasses import replace
from functools import partial

from gadesk.core.text import shorten
from gadesk.gui.views.base import View
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import described
from gadesk.problems.drawing import drawn
from gadesk.workbench.frame import Frame


class Solution(View):
    """The best solution so far will appear here."""

    kind = "solution"
    title = "Best solution"
    order = 2

    def looks(self, frame: Frame) -> tuple[str, ...]:
        return drawn(frame.task).looks

    def draw(self, frame: Frame) -> Picture:
        generation, task, best = frame.shown, frame.task, frame.shown.best
        if frame.selected is None:
            genome, colour = best.genome, Colour.BEST
            heading = f"Best so far, from generation {best.generation:,}"
            heading = "A compromise on the front" if task.has_front else heading
            heading = heading if best.feasible else "The nearest to feasible so far"
            caption = f"{heading}. {frame.best_text()}\n"
        else:
            genome, colour = generation.genomes[frame.selected], Colour.SELECTED
            caption = "Selected. " + frame.reading(frame.selected).text
            if not task.encoding.linear:  # A formula needs the room more than its genome does.
                score = frame.score_text(generation.scores[frame.selected])
                caption = f"Selected, rank {frame.places[frame.selected] + 1:,}. {score}\n"
        # An edit shows at once, though the scores are the old problem's until the next generation.
        picture = drawn(frame.recipe.task).picture(
            Scene(genome, generation.genomes, generation.scores, colour, self.look, self.state, frame.reading)
        )
        if frame.selected is None or not (picture.panels and task.encoding.linear):
            meaning = described(task).meaning(genome)
            caption += (
                shorten(meaning, 72 if task.encoding.linear else 140) if picture.panels else f"\n{meaning}\n"
            )
        data = picture.data or partial(described(task).answer, genome)
        return replace(picture, caption=f"{caption}\n{picture.caption}".strip(), data=data)
