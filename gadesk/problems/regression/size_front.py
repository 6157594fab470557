"""The front of accuracy against size: the formulas that no smaller one beats."""

from collections.abc import Callable

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.evaluation.task import Task
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Dots, Key, Line, Mark, Panel, Picture, Reading, nearest
from gadesk.pictures.plotted import columns
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import described

SizeOf = Callable[[Genomes], int]
ErrorOf = Callable[[Genomes, float], float]
"""The error of a tree's tidied formula, given the tree's score."""


def size_front(
    genomes: Genomes, scores: Floats, size_of: SizeOf, error_of: ErrorOf
) -> tuple[Integers, Integers, Floats]:
    """Individuals, sizes and errors, smallest first. Only the best of each raw size are worth tidying."""
    errors = np.nan_to_num(scores[:, OBJECTIVE], nan=np.inf)

    def front(who: Integers, sizes: Integers) -> tuple[Integers, Integers]:
        order = np.lexsort((errors[who], sizes))
        ordered = errors[who[order]]
        kept = order[ordered < np.append(np.inf, np.minimum.accumulate(ordered)[:-1]) * (1 - 1e-9)]
        return who[kept], sizes[kept]

    who, _ = front(np.arange(len(genomes)), np.count_nonzero(genomes, axis=1))
    errors[who] = np.nan_to_num([error_of(genomes[each], errors[each]) for each in who], nan=np.inf)
    who, sizes = front(who, np.array([size_of(genomes[each]) for each in who], int))
    return who, sizes, errors[who]


def front_picture(
    task: Task, scene: Scene, size_of: SizeOf, error_of: ErrorOf, held_out: Callable[[Genomes], float]
) -> Picture:
    who, sizes, errors = size_front(scene.population, scene.scores, size_of, error_of)
    if not len(who):
        return Picture(caption="No formula is valid yet.", waiting=True)
    unseen = np.array([held_out(scene.population[each]) for each in who])
    marks: list[Mark] = [Line(sizes, errors, Colour.POPULATION, 1), Dots(sizes, errors, Colour.POPULATION, 8)]
    legend = [Key("training", Colour.POPULATION, "dot")]
    if np.isfinite(unseen).any():
        marks.insert(0, Dots(sizes, unseen, Colour.GOAL, 6))
        legend.append(Key("held out", Colour.GOAL, "dot"))
    shown = (scene.population[who] == scene.genome).all(axis=1)
    marks.append(Dots(sizes[shown], errors[shown], scene.colour, 12))
    x = Axis.around(0, sizes.max(), "Nodes of the tidied formula", whole=True)
    y = Axis.around(0, 1.1 * errors.max(), task.quantity)

    def read(*pointer: float) -> Reading | None:
        place = nearest(sizes, errors, pointer, x, y)
        return None if place is None else scene.read(int(who[place]))

    return Picture(
        [Panel(marks, x, y, read=read)],
        legend=legend,
        advice="Click a dot to pick that formula; Answer then gives it.",
        data=lambda: columns(
            {
                "Nodes": sizes,
                "Training error": errors,
                "Held-out error": unseen,
                "Formula": [described(task).solution(each) for each in scene.population[who]],
            }
        ),
    )
