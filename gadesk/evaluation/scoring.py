"""Scores from a task's fitness."""

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.random import normals
from gadesk.evaluation.scores import tabulate
from gadesk.evaluation.task import Evaluation, Task


def score(task: Task, genomes: Genomes, key: int = 0) -> Floats:
    evaluation = task.evaluate(genomes, key) if hasattr(task, "judge") else task.evaluate(genomes)  # type: ignore[call-arg]
    if task.noise:
        evaluation = Evaluation(evaluation.objectives + task.noise * normals(key, len(genomes)))
    return tabulate(evaluation, task.maximises, task.constraints)
