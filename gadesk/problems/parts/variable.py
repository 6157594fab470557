"""One variable of a model, and how its genes give its values."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from gadesk.core.arrays import Floats
from gadesk.core.errors import InputError, excerpt
from gadesk.core.maths import exps, logs
from gadesk.core.spec import Hidden
from gadesk.core.text import number
from gadesk.problems.parts.apportioning import picked, ranks
from gadesk.problems.parts.declaration import LARGEST_WHOLE, YES_AND_NO, Declaration, items_in
from gadesk.problems.parts.grids import Grid, Search, as_written
from gadesk.problems.parts.shares import Shares
from gadesk.problems.parts.stretching import core_of, stretched, unstretched
from gadesk.readers.numbers import parse_number

WHOLE_REACH = 10**6
"""How many steps are searched where a whole number has no bound, if nothing suggests more."""
_LEAST_LEANING = 10.0


class Variable(Declaration):
    """One unknown of a formula, or several that share a name."""

    search: Hidden[Search | None]

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        self.check_name()
        if self.formulas:
            return self
        self.check_sizes()
        for part in self.parts or [self]:
            try:
                part.check_range()
            except InputError as error:
                raise InputError(
                    error.cause + (f", for {part.name}" if self.parts else ""), error.place
                ) from None
        if self.present.strip():
            self.present_genes()
        return self

    def check_range(self) -> None:
        _ = self.shares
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

    def changed(self, **changes: Any) -> "Variable":
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return Variable.model_construct(**fields | changes)  # A copy would keep what is cached.

    @cached_property
    def parts(self) -> "list[Variable]":
        """If its numbers have bounds of their own, a variable for each."""
        if self.type not in ("real", "integer") or tuple not in (type(self.low), type(self.high)):
            return []
        lows, highs = (
            each if isinstance(each, tuple) else [each] * self.size for each in (self.low, self.high)
        )
        return [
            self.changed(name=f"{self.name}[{place}]", low=low, high=high, count=None, sets=None, present="")
            for place, (low, high) in enumerate(zip(lows, highs, strict=True), 1)
        ]

    @cached_property
    def shares(self) -> Shares | None:
        return Shares.of(self) if self.type == "shares" else None

    @property
    def _low(self) -> float | None:
        return self.low if isinstance(self.low, int | float) else None

    @property
    def _high(self) -> float | None:
        return self.high if isinstance(self.high, int | float) else None

    def _check_log_scale(self) -> None:
        if self.type not in ("real", "integer") or self.step is not None:
            raise InputError("can be log only for a real or an integer without a step", "scale")
        for name, bound in (("low", self._low), ("high", self._high)):
            if bound is None or bound <= 0:
                raise InputError("must be above 0 on a log scale", name)

    @cached_property
    def _log_range(self) -> tuple[float, float]:
        """The bounds of a gene that is a logarithm. An integer is rounded, so its range is a half wider."""
        low, high = self._low or 1, self._high or 1
        if self.type == "integer":
            low, high = math.ceil(low) - 0.5, math.floor(high) + 0.5
        first, last = logs([low, high]).tolist()
        return first, last

    def _from_logs(self, genes: Floats) -> Floats:
        low, high = self._low or 1, self._high or 1
        if self.type == "integer":
            return np.clip(np.rint(exps(genes)), math.ceil(low), math.floor(high))
        first, last = self._log_range
        return np.select([genes <= first, genes >= last], [low, high], np.clip(exps(genes), low, high))

    @property
    def bounds(self) -> tuple[float, float]:
        """Of a number. One that was left out is infinite."""
        return -math.inf if self._low is None else self._low, math.inf if self._high is None else self._high

    @property
    def is_open(self) -> bool:
        return self.type in ("real", "integer") and (self._low is None or self._high is None)

    @cached_property
    def _search(self) -> Search:
        if self.search is not None:
            return self.search
        near = abs(self._low or self._high or 0)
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
            return math.ceil(self._low or 0), self.step or 1
        return (self._low or 0, self.step) if self.type == "real" and self.step else None

    @property
    def _steps(self) -> int:
        """How many steps fit into its range."""
        if self._spacing is None or self.is_open:
            return 0
        start, step = map(as_written, self._spacing)
        spare = 0 if step.denominator == 1 else Fraction(1, 10**9)  # For a step such as 1/3.
        return math.floor((as_written(self._high or 0) - start) / step + spare)

    @cached_property
    def grid(self) -> Grid | None:
        if self._spacing is None or self.scale == "log":
            return None
        start, step = map(as_written, self._spacing)
        if self.is_open:
            low, high = ((as_written(limit) - start) / step for limit in self.limits)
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
        if self.shares:
            return float(self.shares.least_genes.min()), float(self.shares.high.max()), bool(self.step)
        if self.type == "pick":  # Its genes are keys, of which the highest are picked.
            return 0, 1, False
        if self.type == "order":  # Beside other variables, its genes are keys that are put in order.
            return 0, self.size - 1, True
        return 0, len(self.choices) - 1 if self.type == "choice" else 1, True

    @property
    def bounds_of_genes(self) -> list[tuple[float, float, bool]]:
        if self.shares:
            ends = zip(self.shares.least_genes.tolist(), self.shares.high.tolist(), strict=True)
            return [(low, high, bool(self.step)) for low, high in ends]
        return [self.gene_bounds] * self.size

    @property
    def is_whole(self) -> bool:
        """Whether all its values are whole numbers."""
        if self.shares:
            return bool(self.step) and (self.step or 0) % 1 == 0
        if self.parts:
            return all(part.is_whole for part in self.parts)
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
        is_coded = (
            self.grid or self.stretch or self.scale == "log" or self.type in ("order", "pick", "shares")
        )
        return not is_coded and self.numeric_choices() is None

    def values(self, genes: Floats) -> Floats:
        if self.parts:
            return np.concatenate(
                [part.values(genes[place : place + 1]) for place, part in enumerate(self.parts)]
            )
        if self.shares:
            values = self.shares.values(genes)
            return Grid(Fraction(0), as_written(self.step), 0, 0).values(values) if self.step else values
        if self.type == "pick":
            return picked(genes, int(self.choose or 0))
        if self.scale == "log":
            return self._from_logs(genes)
        if self.grid:
            return np.minimum(self.grid.values(genes), self.bounds[1])
        if self.stretch:
            return np.clip(self.stretch * stretched(genes), *self.limits)
        if self.type == "order":
            return ranks(genes) + 1
        choices = self.numeric_choices()
        return genes if choices is None else choices[genes.astype(int)]

    def genes_near(self, values: Floats) -> Floats:
        """The legal genes whose values are nearest to these."""
        low, high, whole = self.gene_bounds
        genes = values
        if self.shares:
            genes = np.clip(values / (self.step or 1), self.shares.least_genes, self.shares.high)
        elif self.type == "order":
            genes = ranks(values)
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
        if self.type in ("real", "choice") or (self.shares and not self.is_whole):
            return list(values.astype(float).tolist())
        return [int(value) if value % 1 == 0 else value for value in values.tolist()]

    def present_values(self) -> list[float]:
        if not (self.is_open or self.parts):
            return list(self.values(np.array(self.present_genes(), float)).tolist())
        return self._read_present(lambda texts: list(map(parse_number, texts)))

    def present_genes(self) -> list[float]:
        return self._read_present(self.genes_for)

    def _read_present(self, read: Callable[[Sequence[str]], list[float]]) -> list[float]:
        text = self.present.strip()
        if self.size == 1:
            items = [text]
        elif self.type in ("bits", "pick") and text.isdecimal() and self.choose != 1:
            items = list(text)
        else:
            items = items_in(text)
        if self.type == "pick" and len(items) == self.choose != self.size:  # Those that are picked.
            items = [str(int(str(item + 1) in items)) for item in range(self.size)]
        if len(items) not in (1, self.size):
            raise InputError(f"needs 1 or {self.size} values, not {len(items)}", "present")
        try:
            return read(items * (self.size // len(items)))
        except InputError as error:
            raise InputError(error.cause, "present") from None

    def genes_for(self, texts: Sequence[str]) -> list[float]:
        """For its values as they are typed."""
        if self.parts:
            return [part._gene_for(text) for part, text in zip(self.parts, texts, strict=True)]
        genes = list(map(self._gene_for, texts))
        if self.type == "order" and len(set(genes)) < self.size:
            raise InputError(f"{self.name} must have each number from 1 to {self.size} once")
        if self.type == "pick" and sum(genes) != self.choose:
            raise InputError(f"{self.name} must have a 1 for exactly {self.choose} of its items")
        if self.shares:
            self.shares.check(np.array(genes, float))
        return genes

    def _gene_for(self, text: str) -> float:
        low, high, whole = self.gene_bounds
        gene: float
        if self.type in ("yes_no", "bits", "pick"):
            gene = YES_AND_NO.get(text.lower().removesuffix(".0"), -1)
        elif self.shares:
            gene = parse_number(text) / (self.step or 1)
        elif self.scale == "log":
            value = parse_number(text)
            fits = (self._low or 1) <= value <= (self._high or 1) and not (self.is_whole and value % 1)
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
