"""A user's own measure. It sits with the operators because a recipe names it in the same ways."""

import math
from functools import partial
from typing import Any

import numpy as np

from gadesk.core.spec import plain_name
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.own.calling import Request
from gadesk.evaluation.own.running import present
from gadesk.evaluation.scores import OBJECTIVE, Population
from gadesk.evaluation.task import Task
from gadesk.operators.own.base import OwnFunction
from gadesk.operators.own.genomes import forms_of, in_words


class OwnMeasure(OwnFunction):
    """Your own function measure(population, objective), which returns a number for each generation."""

    form = "measure(population, objective)"

    @property
    def name(self) -> str:
        """Its column in the history: `measure_spread` gives spread, and `measure` the name of its file."""
        code = self.code
        if code.name == self.usual_name() and code.path is not None:
            return plain_name(code.path.stem)
        return plain_name(code.name.removeprefix("measure_").removesuffix("_measure"))

    def measure(self, name: str, task: Task) -> Measure[Population]:
        return Measure(name, name.replace("_", " ").capitalize(), partial(self._of, task))

    def _of(self, task: Task, population: Population) -> float:
        source, forms = present(), forms_of(task.encoding)
        objectives = population.scores[:, OBJECTIVE : OBJECTIVE + len(task.goals)]
        call = forms.given(population.genomes), objectives if task.has_front else objectives[:, 0]
        request = Request(self.form, [call], None, forms.offered)
        given = f". It was measuring generation {source.generation:,}"
        (value,) = source.call(self.code, request, lambda _: given)
        if not _is_number(value):
            cause = f"{self.code.name} must return one number, but it returned {in_words(value)}"
            raise source.refusal(self.code, request, 0, cause, given)
        figure = float(np.asarray(value).item())
        return figure if math.isfinite(figure) else math.nan


def _is_number(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.size == 1 and value.dtype.kind in "biuf"
    return isinstance(value, int | float)
