"""A person as the evaluator."""

from collections.abc import Callable

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.evaluation.calls import Calls
from gadesk.evaluation.evaluator import LoggedEvaluator, Record


class ScoresWanted(InputError):
    """The generation under way is dropped, and can be made again once these genomes have scores."""

    def __init__(self, genomes: Genomes, take: Callable[[Floats], None]) -> None:
        super().__init__("a person has to score the answers, so this runs only in the window", "problem")
        self.genomes = genomes
        self.answer = take
        """Takes the scores of the first so many genomes."""

    def __reduce__(self) -> tuple[type[InputError], tuple[str, str]]:
        """In an experiment's worker there is nobody to ask, so only the message comes back."""
        return InputError, (self.cause, self.place)


class PersonEvaluator(LoggedEvaluator):
    def obtain(self, genomes: Genomes, seeds: Array | None, record: Record) -> None:
        def take(scores: Floats) -> None:
            record(slice(len(scores)), scores[:, None])
            self.calls += len(scores)
            if len(scores):
                self.log.calls.add(Calls(genomes[: len(scores)], scores[:, None].copy()))

        raise ScoresWanted(genomes, take)
