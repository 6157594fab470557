"""The variables of a typed formula, and how they lie in a genome."""

import math
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.errors import InputError, excerpt
from gadesk.core.maths import exps, logs
from gadesk.core.spec import Spec, dotted, plain_name, table
from gadesk.core.text import number
from gadesk.encodings.binary import Binary
from gadesk.encodings.values import Values
from gadesk.formulas.compiler import Slot
from gadesk.formulas.functions import FUNCTION_NAMES
from gadesk.readers.numbers import parse_number

MOST_GENES = 10_000
LARGEST_WHOLE = 2**53
"""Up to here, a float holds every whole number."""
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


class Variable(Spec):
    """One unknown of a formula, or several that share a name."""

    name: str = Field(max_length=100)
    """As the formulas call it."""

    type: Literal["real", "integer", "yes_no", "choice", "bits"] = "real"
    """A number, a whole number, 1 or 0, one of the choices, or a string of `count` bits."""

    low: float | None = Field(None, ge=-LARGEST_WHOLE, le=LARGEST_WHOLE)
    """Its least value."""

    high: float | None = Field(None, ge=-LARGEST_WHOLE, le=LARGEST_WHOLE)
    """Its greatest value."""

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
            if self.low is None or self.high is None:
                raise InputError("is needed for a number", "low" if self.low is None else "high")
            if self.type == "integer" and (self.step or 1) % 1:
                raise InputError("must be whole for an integer", "step")
            if self.low > self.high or self._steps < 0:
                raise InputError(f"leaves no value from {number(self.low)} up", "high")
            if self._steps > 2 * LARGEST_WHOLE:
                raise InputError("is so small that the steps cannot be counted exactly", "step")
        if self.type == "choice" and not 1 <= len(self.choices) == len(set(self.choices)):
            raise InputError("must list the values to choose from, each once", "choices")
        if self.type == "bits" and self.count is None:
            raise InputError("is needed for a bit string", "count")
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
    def _spacing(self) -> tuple[float, float] | None:
        """The first value and the step, if its gene counts steps."""
        if self.type == "integer":
            return math.ceil(self.low or 0), self.step or 1
        return (self.low or 0, self.step) if self.type == "real" and self.step else None

    @property
    def _steps(self) -> int:
        """How many steps fit into its range."""
        if self._spacing is None:
            return 0
        start, step = map(_as_written, self._spacing)
        spare = 0 if step.denominator == 1 else Fraction(1, 10**9)  # For a step such as 1/3.
        return math.floor((_as_written(self.high or 0) - start) / step + spare)

    @cached_property
    def grid(self) -> Grid | None:
        if self._spacing is None or self.scale == "log":
            return None
        start, step = map(_as_written, self._spacing)
        # Across a range wider than 2^53, only a count from near 0 stays exact.
        skipped = math.floor(-start / step) if self._steps * max(step, Fraction(1)) > LARGEST_WHOLE else 0
        return Grid(start + skipped * step, step, -skipped, self._steps - skipped)

    @property
    def gene_bounds(self) -> tuple[float, float, bool]:
        if self.scale == "log":
            return *self._log_range, False
        if self.grid:
            return self.grid.lowest, self.grid.highest, True
        if self.type == "real":
            return self.low or 0, self.high or 0, False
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
        return self.grid is None and self.scale != "log" and self.numeric_choices() is None

    def values(self, genes: Floats) -> Floats:
        if self.scale == "log":
            return self._from_logs(genes)
        if self.grid:
            return np.minimum(self.grid.values(genes), self.high or 0)
        choices = self.numeric_choices()
        return genes if choices is None else choices[genes.astype(int)]

    def shown(self, genes: Floats) -> list[Any]:
        if words := self.words:
            return [words[int(gene)] for gene in genes]
        return list(self.values(genes).astype(float if self.type in ("real", "choice") else int).tolist())

    def present_genes(self) -> list[float]:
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
            return self.genes_for(items) * (self.size // len(items))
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


class Layout:
    """Variables in a row. The evaluator's inputs lie in the same order as the genes."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        starts = np.cumsum([0, *(variable.size for variable in variables)]).tolist()
        self.length: int = starts[-1]
        if self.length > MOST_GENES:
            raise InputError(f"the limit is {MOST_GENES:,} variables in all", "variables")
        self.spans = [
            (each, slice(start, start + each.size)) for each, start in zip(variables, starts, strict=False)
        ]
        self.slots = {
            variable.name: Slot(
                span.start,
                variable.count,
                variable.words,
                variable.is_whole,
                not (variable.is_whole or variable.gene_bounds[2]),
            )
            for variable, span in self.spans
        }
        self._decoded = [(variable, span) for variable, span in self.spans if not variable.is_its_gene]
        names = [variable.name for variable in variables]
        for index, name in enumerate(names):
            if self.slots[name].first != starts[index]:
                raise InputError(f"{name} is the name of two variables", f"variables.{index + 1}.name")
            if name in FUNCTION_NAMES and name not in ("length", "value", "power", "product", "mean", "sign"):
                raise InputError(f"{name} is the name of a function", f"variables.{index + 1}.name")

    def encoding(self) -> Binary | Values:
        if all(variable.type in ("yes_no", "bits") for variable, _ in self.spans):
            return Binary(self.length)
        bounds = [variable.gene_bounds for variable, _ in self.spans for _ in range(variable.size)]
        low, high, whole = zip(*bounds, strict=True)
        return Values(self.length, low, high, whole)

    def inputs(self, genomes: Genomes) -> Floats:
        inputs = np.array(genomes.T, float, order="C")
        for variable, span in self._decoded:
            inputs[span] = variable.values(inputs[span])
        return inputs

    def names(self) -> list[str]:
        return [
            variable.name if variable.count is None else f"{variable.name}[{index + 1}]"
            for variable, _ in self.spans
            for index in range(variable.size)
        ]

    def shown(self, genome: Genomes) -> list[Any]:
        return [
            value for variable, span in self.spans for value in variable.shown(genome[span].astype(float))
        ]
