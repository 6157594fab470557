"""Problems whose scores come from outside. They go into a log, which replays and duplicates read."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from gadesk.core.arrays import Data, Floats, Genomes, require
from gadesk.core.errors import InputError
from gadesk.evaluation.task import Constraints, Evaluation, Task

Record = Callable[[slice, Floats], None]
"""Takes rows of an objective and a violation for some of the genomes that were asked about."""

_OCCASION = np.dtype("<i8")


class ScoresWanted(InputError):
    """The generation under way is dropped, and can be made again once these genomes have scores."""

    def __init__(self, genomes: Genomes, record: Record) -> None:
        super().__init__("a person has to score the answers, so this runs only in the window", "problem")
        self.genomes, self._record = genomes, record

    def answer(self, scores: Floats) -> None:
        """For the first so many genomes."""
        self._record(slice(len(scores)), np.stack([scores, np.zeros(len(scores))], axis=1))


class Judged(Task):
    """The log's key is the genome and, if scores are noisy, the occasion on which it was scored."""

    @abstractmethod
    def judge(self, genomes: Genomes, record: Record) -> None:
        """Record a verdict on each genome, or raise. What is recorded before that is kept."""

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(1)

    @property
    def _key_bytes(self) -> int:
        return self.encoding.length * np.dtype(self.encoding.dtype).itemsize + 2 * _OCCASION.itemsize * bool(
            self.noisy
        )

    @cached_property
    def _log(self) -> dict[bytes, list[float]]:
        if "judged" not in self.data:
            return {}
        keys = require(self.data, "judged", np.uint8, None, self._key_bytes)
        require(self.data, "verdicts", float, len(keys), 2, finite=False)
        return dict(
            zip(map(np.ndarray.tobytes, self.data["judged"]), self.data["verdicts"].tolist(), strict=True)
        )

    def _as_data(self, log: dict[bytes, list[float]]) -> Data:
        keys = np.frombuffer(b"".join(log), np.uint8).reshape(-1, self._key_bytes)
        return {"judged": keys, "verdicts": np.array(list(log.values()), float).reshape(-1, 2)}

    def data_to_save(self) -> Data:
        return {**self.data, **self._as_data(self._log.copy())}  # The run may be adding to it.

    def evaluate(self, genomes: Genomes, key: int = 0) -> Evaluation:
        keys = [genome.tobytes() for genome in genomes]
        if self.noisy:
            keys = [genes + np.array([key, row], _OCCASION).tobytes() for row, genes in enumerate(keys)]
        unscored = {each: row for row, each in enumerate(keys) if each not in self._log}

        def record(rows: slice, verdicts: Floats) -> None:
            for each, verdict in zip(wanted[rows], verdicts.tolist(), strict=True):
                self._log.setdefault(each, verdict)  # A score never changes, or the past would not replay.

        if wanted := list(unscored):
            self.judge(genomes[list(unscored.values())], record)
        objective, violation = np.array([self._log[each] for each in keys], float).reshape(-1, 2).T
        return Evaluation(objective.copy(), np.maximum(violation, 0)[:, None])
