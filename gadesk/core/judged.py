"""Problems whose scores come from outside. They go into a log, which replays and duplicates read."""

from functools import cached_property

import numpy as np

from gadesk.core.arrays import Data, Floats, Genomes, require
from gadesk.core.errors import InputError
from gadesk.core.problem import Evaluation, Problem


class ScoresWanted(InputError):
    """The generation under way is dropped, and can be made again once these genomes have scores."""

    def __init__(self, problem: "Judged", genomes: Genomes) -> None:
        super().__init__("a person has to score the answers, so this runs only in the window", "problem")
        self.problem, self.genomes = problem, genomes


class Judged(Problem):
    def load(self) -> Data:
        return self._as_data({})

    def check(self, data: Data) -> None:
        genomes = require(data, "judged", self.encoding.dtype, None, self.encoding.length)
        require(data, "verdicts", float, len(genomes))

    @cached_property
    def _log(self) -> dict[bytes, float]:
        return dict(
            zip(map(np.ndarray.tobytes, self.data["judged"]), self.data["verdicts"].tolist(), strict=True)
        )

    def _as_data(self, log: dict[bytes, float]) -> Data:
        genomes = np.frombuffer(b"".join(log), self.encoding.dtype).reshape(-1, self.encoding.length)
        return {"judged": genomes, "verdicts": np.array(list(log.values()), float)}

    def data_to_save(self) -> Data:
        return self._as_data(self._log)

    def record(self, genomes: Genomes, verdicts: Floats) -> None:
        """A score is never changed, or the past would not replay."""
        for genome, verdict in zip(genomes, verdicts.tolist(), strict=True):
            self._log.setdefault(genome.tobytes(), verdict)

    def evaluate(self, genomes: Genomes) -> Evaluation:
        keys = [genome.tobytes() for genome in genomes]
        if unscored := {key: row for row, key in enumerate(keys) if key not in self._log}:
            raise ScoresWanted(self, genomes[list(unscored.values())])
        return Evaluation(np.array([self._log[key] for key in keys], float))
