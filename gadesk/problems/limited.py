"""A task that is no model, but whose answer has to keep within limits that the user has named."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from gadesk.core.arrays import Genomes


class Limit(NamedTuple):
    name: str
    value: float
    limit: float
    met: bool


class Limited(ABC):
    @abstractmethod
    def limits(self, genome: Genomes) -> list[Limit]: ...
