"""The best solution, or the selected one, as its problem draws it."""

from dataclasses import replace

from gadesk.core.colours import Colour
from gadesk.core.picture import Picture
from gadesk.core.problem import Scene
from gadesk.core.text import shorten
from gadesk.gui.frame import Frame
from gadesk.gui.views.base import View


class Solution(View):
    """The best solution so far will appear here."""

    kind = "solution"
    title = "Best solution"
    order = 2

    def draw(self, frame: Frame) -> Picture:
        generation, problem, best = frame.shown, frame.problem, frame.shown.best
        if frame.selected is None:
            genome, colour = best.genome, Colour.BEST
            heading = f"Best so far, from generation {best.generation:,}"
            heading = heading if best.feasible else "Nothing feasible yet. The nearest"
            caption = (
                f"{heading}: {shorten(problem.meaning(genome), 100)}. {frame.score_text(best.scores[0])}"
            )
        else:
            genome, colour = generation.genomes[frame.selected], Colour.SELECTED
            caption = "Selected. " + frame.reading(frame.selected).text
        picture = problem.picture(Scene(genome, generation.genomes, generation.scores, colour))
        return replace(picture, caption=f"{caption}\n{picture.caption}".strip())
