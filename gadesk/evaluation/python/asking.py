"""The caller of ask and tell as the evaluator."""

from collections.abc import Callable
from typing import Any, NoReturn

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.evaluation.calls import Calls
from gadesk.evaluation.evaluator import LoggedEvaluator, Record


def ask_and_tell(_: Any) -> NoReturn:
    """Stands where the function would be, in a recipe whose scores the caller tells."""
    raise InputError("was told its scores; pass a function, as in gadesk.run(recipe, function)", "the recipe")


class Asked(Exception):
    """The generation under way is dropped. Made again after the answer, it finds these scores in the log."""

    def __init__(self, genomes: Genomes, answer: Callable[[Floats, float], None]) -> None:
        super().__init__()
        self.genomes = genomes
        self.answer = answer
        """Takes a row of objectives and constraint values for each genome, and the seconds that they took."""


class AskingEvaluator(LoggedEvaluator):
    def obtain(self, genomes: Genomes, seeds: Array | None, record: Record) -> None:
        def answer(rows: Floats, seconds: float) -> None:
            record(slice(0, len(rows)), rows)
            self.keep(Calls(genomes, rows, seconds / len(rows)), seeds)
            self.calls += len(rows)
            self.seconds_waited += seconds

        raise Asked(genomes, answer)
