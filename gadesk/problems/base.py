"""The contract of a problem: settings that load a task."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, runtime_checkable

from gadesk.core import ahead
from gadesk.core.arrays import Data
from gadesk.core.errors import InputError
from gadesk.core.spec import Component, Settings, dotted
from gadesk.evaluation.task import Task
from gadesk.problems.parts.layouts import Layout

if TYPE_CHECKING:
    from gadesk.readers.table import Table


class Problem(Component):
    """Settings that load a task."""

    data_settings: ClassVar[tuple[str, ...]] = ()
    """The settings on which `read_data` depends."""
    generating: ClassVar[tuple[str, ...]] = ()
    """Those that apply only without a file."""
    live_settings: ClassVar[tuple[str, ...]] = ()
    """Those that may change under a running population. In the window, any other starts a new run."""
    coding_settings: ClassVar[tuple[str, ...]] = ()
    """Those that change how a solution is written, but not what is sought."""
    leading_setting: ClassVar[str] = ""
    """The one on which `dependent_defaults` depends."""
    for_users_data: ClassVar[bool] = False
    """Whether the window starts it from the recommended preset, as it does any file."""
    scored_outside: ClassVar[bool] = False
    """Whether its scores come from a person or from the user's own code."""
    editor: ClassVar[str] = ""
    """The dialog, if any, in which the window sets it up."""

    @abstractmethod
    def task_for(self, data: Data) -> Task: ...

    def read_data(self) -> Data:
        """Read or generate whatever the task needs beside the settings."""
        return {}

    def check_data(self, data: Data) -> None:
        """Raise InputError unless kernels can safely use this data, which may come from any file."""

    def load(self, data: Data | None = None, folder: Path | None = None) -> Task:
        """The task. Data that is at hand, as from a session in `folder`, is not read again."""
        data = self.read_data() if data is None else data
        self.check_data(data)
        return replace(self.task_for(data), folder=folder)

    @classmethod
    def dependent_defaults(cls, settings: Mapping[str, Any]) -> Settings:
        """Defaults that depend on the leading setting. They return when it changes."""
        return {}

    @classmethod
    def build(cls, settings: Mapping[str, Any], place: str = "") -> Self:
        ahead.expect(ahead.use_of(cls.kind))  # Checking a model's formulas may already call kernels.
        problem = super().build({**cls.dependent_defaults(settings), **settings}, place)
        if problem.files:
            for name in cls.generating:
                if problem.settings()[name] != cls.parameters()[name].default:
                    raise InputError("cannot be used together with a file", dotted(place, name))
        return problem

    def defaults(self) -> Settings:
        return super().defaults() | self.dependent_defaults(self.settings())

    def applies(self, name: str) -> bool:
        return name not in self.generating or not self.files

    @property
    def files(self) -> dict[str, Path]:
        """The settings that name a file."""
        return {name: value for name, value in self.settings().items() if isinstance(value, Path)}

    def dump_for_others(self) -> Settings:
        """Without the folders of its files."""
        return self.dump() | {name: path.name for name, path in self.files.items()}

    @property
    def copied_files(self) -> list[str]:
        """The names of those whose contents are now among the settings."""
        return []

    @property
    def label(self) -> str:
        """A short name for this instance."""
        return next((path.name for path in self.files.values()), self.title)

    @cached_property
    def origin(self) -> Hashable:
        """Equal for problems that read the same data."""
        return self._values_of(lambda name: name in self.data_settings)

    @cached_property
    def subject(self) -> Hashable:
        """Equal for problems that measure the same thing, so that their runs can be compared."""
        return self._values_of(lambda name: name not in self.coding_settings)

    def _values_of(self, counts: Callable[[str], bool]) -> Hashable:
        return self.kind, *(value for name, value in self.settings().items() if counts(name))


@runtime_checkable
class RecognisesFiles(Protocol):
    """A problem with file formats of its own."""

    @classmethod
    def layouts(cls) -> Sequence[Layout]:
        """The ways in which its files of bare numbers are laid out, the most usual first."""

    @classmethod
    def recognise(cls, head: str) -> bool:
        """Whether a file that starts like this has the keywords of one of its formats."""

    @classmethod
    def recognise_table(cls, table: "Table") -> bool:
        """Whether the header or shape of a table shows that it is meant for this problem."""
