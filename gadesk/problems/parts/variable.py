"""One variable of a model, and how its genes give its values."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Floats
from gadesk.core.errors import InputError, excerpt
from gadesk.core.maths import exps, logs
from gadesk.core.spec import Hidden, Spec, dotted, plain_name, table
from gadesk.core.text import number
from gadesk.problems.parts.stretching import core_of, stretched, unstretched
from gadesk.readers.numbers import parse_number

MOST_GENES = 10_000
LARGEST_WHOLE = 2**53
"""Up to here, a float holds every whole number."""
WHOLE_REACH = 10**6
"""How many steps are searched where a whole number has no bound, if nothing suggests more."""
_LEAST_LEANING = 10.0
_YES_AND_NO = {"no": 0, "yes": 1, "false": 0, "true": 1, "0": 0, "1": 1}
_SYNONYMS = {
    "yes/no": "yes_no",
    "boolean": "yes_no",
    "bool": "yes_no",
    "binary": "yes_no",
    "int": "integer",
    "float": "real",
}
_RESERVED = ("and", "or", "not", "if", "else", "for", "in", "mod")


def check_exact(settings: Mapping[str, Any], place: str) -> None:
    """Refuses a range past the whole numbers that are exact, before it is rounded to a float."""
    for name in ("low", "high"):
        value = settings.get(name)
        if isinstance(value, int | float) and abs(value) > LARGEST_WHOLE:
            cause = f"must lie within ±{LARGEST_WHOLE:,} (2^53), past which whole numbers are not exact"
            raise InputError(cause, dotted(place, name))


def _as_written(value: float) -> Fraction:
    return Fraction(int(value)) if value % 1 == 0 else Fraction(str(value))


def _ranks(keys: Floats) -> Floats:
    """From 0, down each column. Of equal keys the earlier comes first."""
    return np.argsort(np.argsort(keys, axis=0, kind="stable"), axis=0, kind="stable").astype(float)


class Grid(NamedTuple):
    """Values that are an origin plus a whole number of steps. The gene is that number."""

    origin: Fraction
    step: Fraction
    lowest: int
    highest: int

    def values(self, genes: Floats) -> Floats:
        # Counting in the last decimal place is exact, so that three steps of 0.1 make 0.3.
        unit = math.lcm(self.origin.denominator, self.step.denominator)
        if 1 < unit <= 10**15:
            return (float(self.origin * unit) + float(self.step * unit) * genes) / unit
        return float(self.origin) + float(self.step) * genes


class Search(NamedTuple):
    """Where a variable without a bound is looked for."""

    low: float
    high: float
    scale: float = 0
    """Its usual size, if the range is far wider. Random values then lean towards that size."""
    stretches: bool = False
    """Whether its gene is stretched by that scale. Only then may the ends be infinite."""


class Variable(Spec):
    """One unknown of a formula, or several that share a name."""

    name: str = Field(max_length=100)
    """As the formulas call it."""

    type: Literal["real", "integer", "yes_no", "choice", "bits", "order"] = "real"
    """A number, a whole number, 1 or 0, one of the choices, a string of `count` bits, or the numbers from 1
    to `count` in some order."""

    low: float | None = Field(None, ge=-LARGEST_WHOLE, le=LARGEST_WHOLE)
    """Its least value, if it has one."""

    high: float | None = Field(None, ge=-LARGEST_WHOLE, le=LARGEST_WHOLE)
    """Its greatest value, if it has one."""

    step: float | None = Field(None, gt=0)
    """If given, its values are the least one plus whole multiples of this."""

    scale: Literal["linear", "log"] = "linear"
    """On a log scale, each power of ten in its range gets the same attention."""

    choices: tuple[Annotated[str, Field(min_length=1)], ...] = ()
    """Numbers or words to choose from."""

    count: int | None = Field(None, ge=1, le=MOST_GENES)
    """If given, it stands for this many, from name[1] on."""

    present: str = ""
    """Its value in the design that you have now. With a count: one value for all, or one for each."""

    search: Hidden[Search | None]

    @classmethod
    def of(cls, given: object, place: str) -> "Variable":
        if isinstance(given, Variable):
            return given
        settings = table(given, place)
        check_exact(settings, place)
        kind = plain_name(settings.get("type", "choice" if settings.get("choices") else "real"))
        present = settings.get("present", "")
        present = ", ".join(map(str, present)) if isinstance(present, list) else str(present)
        return cls.build(settings | {"type": _SYNONYMS.get(kind, kind), "present": present}, place)

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if not re.fullmatch(r"[^\W\d²³][^\W²³]*", self.name) or self.name.lower() in _RESERVED:
            raise InputError(
                f"must be a letter followed by letters, digits or _, not {excerpt(self.name)}", "name"
            )
        if self.scale == "log":
            self._check_log_scale()
        if self.type in ("real", "integer"):
            if self.type == "integer" and (self.step or 1) % 1:
                raise InputError("must be whole for an integer", "step")
            if self.bounds[0] > self.bounds[1] or self._steps < 0:
                raise InputError(f"leaves no value from {number(self.bounds[0])} up", "high")
            if self._steps > 2 * LARGEST_WHOLE:
                raise InputError("is so small that the steps cannot be counted exactly", "step")
        if self.type == "choice" and not 1 <= len(self.choices) == len(set(self.choices)):
            raise InputError("must list the values to choose from, each once", "choices")
        if self.type in ("bits", "order") and self.count is None:
            what = "a bit string" if self.type == "bits" else "an order"
            raise InputError(f"is needed for {what}", "count")
        if self.present.strip():
            self.present_genes()
        return self

    def _check_log_scale(self) -> None:
        if self.type not in ("real", "integer") or self.step is not None:
            raise InputError("can be log only for a real or an integer without a step", "scale")
        for name, bound in (("low", self.low), ("high", self.high)):
            if bound is None or bound <= 0:
                raise InputError("must be above 0 on a log scale", name)

    @cached_property
    def _log_range(self) -> tuple[float, float]:
        """The bounds of a gene that is a logarithm. An integer is rounded, so its range is a half wider."""
        low, high = self.low or 1, self.high or 1
        if self.type == "integer":
            low, high = math.ceil(low) - 0.5, math.floor(high) + 0.5
        first, last = logs([low, high]).tolist()
        return first, last

    def _from_logs(self, genes: Floats) -> Floats:
        low, high = self.low or 1, self.high or 1
        if self.type == "integer":
            return np.clip(np.rint(exps(genes)), math.ceil(low), math.floor(high))
        first, last = self._log_range
        return np.select([genes <= first, genes >= last], [low, high], np.clip(exps(genes), low, high))

    @property
    def size(self) -> int:
        return self.count or 1

    @property
    def bounds(self) -> tuple[float, float]:
        """Of a number. One that was left out is infinite."""
        return -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high

    @property
    def is_open(self) -> bool:
        return self.type in ("real", "integer") and (self.low is None or self.high is None)

    def searched(self, search: Search) -> "Variable":
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        fields["search"] = search
        return Variable.model_construct(**fields)  # A copy would keep what is cached.

    @cached_property
    def _search(self) -> Search:
        if self.search is not None:
            return self.search
        near = abs(self.low or self.high or 0)
        if self._spacing is None:
            return Search(-math.inf, math.inf, max(1, near), stretches=True)
        reach = min(near + WHOLE_REACH * self._spacing[1], LARGEST_WHOLE)
        return Search(-reach, reach, max(1, near))

    @property
    def limits(self) -> tuple[float, float]:
        """The ends of the range that is searched."""
        if not self.is_open:
            return self.bounds
        return max(self.bounds[0], self._search.low), min(self.bounds[1], self._search.high)

    @property
    def stretch(self) -> float:
        """If its gene is stretched, the value at a gene of 1, and else 0."""
        return core_of(self._search.scale) if self.is_open and self._search.stretches else 0

    @property
    def leaning(self) -> float:
        """The usual size of its gene, if its range is far wider, and else 0."""
        if not self.is_open or not self._search.scale:
            return 0
        if self.stretch:
            return self._search.scale / self.stretch
        return (
            max(self._search.scale / float(self.grid.step), _LEAST_LEANING)
            if self.grid
            else self._search.scale
        )

    @property
    def _spacing(self) -> tuple[float, float] | None:
        """The first value and the step, if its gene counts steps."""
        if self.type == "integer":
            return math.ceil(self.low or 0), self.step or 1
        return (self.low or 0, self.step) if self.type == "real" and self.step else None

    @property
    def _steps(self) -> int:
        """How many steps fit into its range."""
        if self._spacing is None or self.is_open:
            return 0
        start, step = map(_as_written, self._spacing)
        spare = 0 if step.denominator == 1 else Fraction(1, 10**9)  # For a step such as 1/3.
        return math.floor((_as_written(self.high or 0) - start) / step + spare)

    @cached_property
    def grid(self) -> Grid | None:
        if self._spacing is None or self.scale == "log":
            return None
        start, step = map(_as_written, self._spacing)
        if self.is_open:
            low, high = ((_as_written(limit) - start) / step for limit in self.limits)
            return Grid(start, step, math.ceil(low), math.floor(high))
        # Across a range wider than 2^53, only a count from near 0 stays exact.
        skipped = math.floor(-start / step) if self._steps * max(step, Fraction(1)) > LARGEST_WHOLE else 0
        return Grid(start + skipped * step, step, -skipped, self._steps - skipped)

    @cached_property
    def gene_bounds(self) -> tuple[float, float, bool]:
        if self.scale == "log":
            return *self._log_range, False
        if self.grid:
            return self.grid.lowest, self.grid.highest, True
        if self.stretch:
            low, high = unstretched(np.array(self.limits) / self.stretch).tolist()
            return low, high, False
        if self.type == "real":
            return *self.limits, False
        if self.type == "order":  # Beside other variables, its genes are keys that are put in order.
            return 0, self.size - 1, True
        return 0, len(self.choices) - 1 if self.type == "choice" else 1, True

    @property
    def is_whole(self) -> bool:
        """Whether all its values are whole numbers."""
        if self.grid:
            return self.grid.origin.denominator == self.grid.step.denominator == 1
        choices = self.numeric_choices()
        return self.type != "real" if choices is None else bool((choices % 1 == 0).all())

    def numeric_choices(self) -> Floats | None:
        try:
            return np.array(list(map(parse_number, self.choices))) if self.type == "choice" else None
        except InputError:
            return None

    @property
    def words(self) -> tuple[str, ...]:
        return self.choices if self.type == "choice" and self.numeric_choices() is None else ()

    @property
    def is_its_gene(self) -> bool:
        is_coded = self.grid or self.stretch or self.scale == "log" or self.type == "order"
        return not is_coded and self.numeric_choices() is None

    def values(self, genes: Floats) -> Floats:
        if self.scale == "log":
            return self._from_logs(genes)
        if self.grid:
            return np.minimum(self.grid.values(genes), self.bounds[1])
        if self.stretch:
            return np.clip(self.stretch * stretched(genes), *self.limits)
        if self.type == "order":
            return _ranks(genes) + 1
        choices = self.numeric_choices()
        return genes if choices is None else choices[genes.astype(int)]

    def genes_near(self, values: Floats) -> Floats:
        """The legal genes whose values are nearest to these."""
        low, high, whole = self.gene_bounds
        genes = values
        if self.type == "order":
            genes = _ranks(values)
        elif self.scale == "log":
            genes = logs(np.maximum(values, self.bounds[0]))
        elif self.grid:
            genes = (values - float(self.grid.origin)) / float(self.grid.step)
        elif self.stretch:
            genes = unstretched(values / self.stretch)
        elif (choices := self.numeric_choices()) is not None:
            genes = np.abs(values[:, None] - choices).argmin(axis=1)
        return np.clip(np.rint(genes) if whole else genes, low, high).astype(float)

    def shown(self, genes: Floats) -> list[Any]:
        return self.shown_values(self.values(genes))

    def shown_values(self, values: Floats) -> list[Any]:
        if words := self.words:
            return [words[int(value)] for value in values]
        if self.type in ("real", "choice"):
            return list(values.astype(float).tolist())
        return [int(value) if value % 1 == 0 else value for value in values.tolist()]

    def present_values(self) -> list[float]:
        if not self.is_open:
            return list(self.values(np.array(self.present_genes(), float)).tolist())
        return self._read_present(parse_number)

    def present_genes(self) -> list[float]:
        genes = self._read_present(self._gene_for)
        if self.type == "order" and len(set(genes)) < self.size:
            raise InputError(f"must have each number from 1 to {self.size} once", "present")
        return genes

    def _read_present(self, read: Callable[[str], float]) -> list[float]:
        text = self.present.strip()
        if self.size == 1:
            items = [text]
        elif self.type == "bits" and text.isdecimal():
            items = list(text)
        else:
            items = re.split(r"\s*;\s*|,\s+|\s+", text)
        if len(items) not in (1, self.size):
            raise InputError(f"needs 1 or {self.size} values, not {len(items)}", "present")
        try:
            return list(map(read, items)) * (self.size // len(items))
        except InputError as error:
            raise InputError(error.cause, "present") from None

    def genes_for(self, texts: Sequence[str]) -> list[float]:
        """For its values as they are typed."""
        return list(map(self._gene_for, texts))

    def _gene_for(self, text: str) -> float:
        low, high, whole = self.gene_bounds
        gene: float
        if self.type in ("yes_no", "bits"):
            gene = _YES_AND_NO.get(text.lower(), -1)
        elif self.scale == "log":
            value = parse_number(text)
            fits = (self.low or 1) <= value <= (self.high or 1) and not (self.is_whole and value % 1)
            gene = float(logs(value)) if fits else math.inf
        elif self.type == "order":
            gene = parse_number(text) - 1
        elif self.is_open:
            value = parse_number(text)
            fits = self.bounds[0] <= value <= self.bounds[1] and not (self.is_whole and value % 1)
            gene = float(self.genes_near(np.array([value]))[0]) if fits else math.inf
        elif self.words:
            gene = self.words.index(text) if text in self.words else -1
        elif (choices := self.numeric_choices()) is not None:
            gene = int(np.append(np.flatnonzero(choices == parse_number(text)), -1)[0])
        else:
            start, step = map(float, self.grid[:2] if self.grid else (0, 1))
            gene = (parse_number(text) - start) / step
        if whole and abs(gene) < 1e16 and abs(gene - round(gene)) < 1e-6:
            gene = round(gene)
        if not low <= gene <= high or (whole and gene % 1):
            raise InputError(f"{excerpt(text)} is not a value that {self.name} can take")
        return gene
