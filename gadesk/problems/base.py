"""The contract of a problem."""

import math
from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self

from gadesk.core.arrays import Array, Data, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.random import normals
from gadesk.core.sheets import Sheet, Text
from gadesk.core.spec import Component, Settings, dotted
from gadesk.encodings.base import Encoding
from gadesk.evaluation.fronts import Tradeoff, tabulate_several
from gadesk.evaluation.scores import NO_VIOLATION, tabulate
from gadesk.pictures.picture import Picture, Reading

PresetName = Literal["textbook", "recommended"]


class Evaluation(NamedTuple):
    objective: Floats
    """In the problem's own units. NaN marks an invalid genome. With several objectives, a column each."""
    violation: Floats = NO_VIOLATION
    """How far each genome is from meeting the constraints; 0 is feasible."""


@dataclass(frozen=True)
class Scene:
    """What a problem is asked to draw: one solution, and the population around it."""

    genome: Genomes
    population: Genomes
    scores: Floats
    colour: int
    """Tells the best solution from a selected one."""
    look: str = ""
    """One of the problem's `looks`."""
    state: Any = None
    """What the picture's last reaction asked to be remembered."""
    read: Callable[[int], Reading] = lambda individual: Reading("", individual)
    """Describes a member of the population."""


class Problem(Component):
    """Settings, and the data that they lead to.

    `load` reads or generates the data once. A session stores it, so it opens without the original file.
    """

    data_settings: ClassVar[tuple[str, ...]] = ()
    """The settings on which `load` depends."""

    generating: ClassVar[tuple[str, ...]] = ()
    """Those that apply only without a file."""

    live_settings: ClassVar[tuple[str, ...]] = ()
    """Those that may change under a running population. In the window, any other starts a new run."""

    coding_settings: ClassVar[tuple[str, ...]] = ()
    """Those that change how a solution is written, but not what is sought."""

    for_users_data: ClassVar[bool] = False
    """Whether the window starts it from the recommended preset, as it does any file."""

    editor: ClassVar[str] = ""
    """The dialog, if any, in which the window sets it up."""

    leading_setting: ClassVar[str] = ""
    """The one on which `usual` depends."""

    @classmethod
    def usual(cls, settings: Mapping[str, Any]) -> Settings:
        """Defaults that depend on the leading setting. They return when it changes."""
        return {}

    @classmethod
    def build(cls, settings: Mapping[str, Any], place: str = "") -> Self:
        problem = super().build({**cls.usual(settings), **settings}, place)
        for name in cls.generating if problem.files else ():
            if problem.settings()[name] != cls.parameters()[name].default:
                raise InputError("cannot be used together with a file", dotted(place, name))
        return problem

    def applies(self, name: str) -> bool:
        return name not in self.generating or not self.files

    @cached_property
    def encoding(self) -> Encoding:
        raise NotImplementedError

    @property
    @abstractmethod
    def maximises(self) -> bool: ...

    @property
    @abstractmethod
    def quantity(self) -> str:
        """The name of the objective, with its unit."""

    @property
    def optimum(self) -> float | None:
        """The best possible objective, where the problem's definition gives it."""
        return None

    @property
    def label(self) -> str:
        """A short name for this instance."""
        return next((path.name for path in self.files.values()), self.title)

    @property
    def looks(self) -> tuple[str, ...]:
        """The names of its pictures, if it has several."""
        return ()

    @property
    def noise_deviation(self) -> float:
        """Each score gets a normal error of this size."""
        return 0

    @cached_property
    def noisy(self) -> bool:
        return self.noise_deviation > 0

    @property
    def tradeoff(self) -> Tradeoff | None:
        """Its objectives, if it has several. `quantity` is then the hypervolume of their front."""
        return None

    @property
    def objective_names(self) -> tuple[str, ...]:
        return self.tradeoff.names if self.tradeoff else (self.quantity,)

    @property
    def files(self) -> dict[str, Path]:
        """The settings that name a file."""
        return {name: value for name, value in self.settings().items() if isinstance(value, Path)}

    @abstractmethod
    def evaluate(self, genomes: Genomes) -> Evaluation: ...

    @abstractmethod
    def picture(self, scene: Scene) -> Picture: ...

    @abstractmethod
    def meaning(self, genome: Genomes) -> str:
        """What a genome stands for, in a few words."""

    def solution(self, genome: Genomes) -> Any:
        """The answer as plain JSON values."""
        return genome.tolist()

    def details(self, genome: Genomes) -> Settings:
        """The problem's own figures about an answer."""
        return {}

    def alternatives(self, genomes: Genomes, scores: Floats) -> list[Settings]:
        """Members of a population that a user might prefer to the best, each with its figures."""
        return []

    def held_out(self, genome: Genomes) -> float:
        """The objective on data that the search never saw, if there is any."""
        return math.nan

    def traits(self, genomes: Genomes) -> Array:
        """What makes solutions alike, for sharing and crowding."""
        return self.encoding.traits(genomes)

    def diversity(self, genomes: Genomes) -> float:
        return self.encoding.diversity(genomes)

    def seeds(self) -> Genomes | None:
        """Solutions that the user has already, for the first population."""
        return None

    def answer(self, genome: Genomes) -> Sheet:
        """The solution as a table, in the user's own names."""
        solution = self.solution(genome)
        rows = enumerate(solution, 1) if isinstance(solution, list) else [(1, solution)]
        return Sheet(
            ["Number", "Value"],
            [[index, " ".join(map(str, each)) if isinstance(each, list) else each] for index, each in rows],
        )

    def texts(self, genome: Genomes) -> list[Text]:
        """Other forms in which the solution can be taken away."""
        return []

    def refreshed(self) -> Self:
        """The problem as its file now stands, for those that follow their file."""
        return self

    def penalised_violation(self, genome: Genomes) -> float:
        """How far an answer is from constraints that the objective handles by a penalty."""
        return 0

    def preset(self, name: PresetName) -> Settings:
        """Where this problem departs from its encoding's preset: settings of the algorithm, and `stop`."""
        return {}

    def score(self, genomes: Genomes, key: int = 0) -> Floats:
        objective, violation = self.evaluate(genomes)
        if self.noisy:
            objective = objective + self.noise_deviation * normals(key, len(objective))
        if objective.ndim == 2:
            return tabulate_several(objective, violation)
        return tabulate(objective, violation, self.maximises)

    @classmethod
    def claim(cls, head: str) -> int:
        """How sure the problem is, from 0 up, that a file which starts like this is its own."""
        return 0

    def load(self) -> Data:
        return {}

    def check(self, data: Data) -> None:
        """Raise InputError unless kernels can safely use this data, which may come from any file."""

    @cached_property
    def data(self) -> Data:
        data = self.load()
        self.check(data)
        return data

    def data_to_save(self) -> Data:
        return self.data

    def adopt(self, data: Data) -> Self:
        """Use data that is already at hand, in place of `load`."""
        self.check(data)
        vars(self)["data"] = data
        return self

    @cached_property
    def origin(self) -> Hashable:
        """Equal for problems that have the same data."""
        return self._identity(lambda name: name in self.data_settings)

    @cached_property
    def subject(self) -> Hashable:
        """Equal for problems that measure the same thing, so that their runs can be compared."""
        return self._identity(lambda name: name not in self.coding_settings)

    def _identity(self, counts: Callable[[str], bool]) -> Hashable:
        return self.kind, *(value for name, value in self.settings().items() if counts(name))
