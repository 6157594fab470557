"""The values of variables as a Python function gets them, and the ranges of plain arrays."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from gadesk.core.arrays import Array, Genomes
from gadesk.core.errors import InputError, excerpt, unknown
from gadesk.core.spec import Settings, dotted, table
from gadesk.core.text import counted, number
from gadesk.encodings.base import Encoding
from gadesk.encodings.permutation import Permutation
from gadesk.encodings.symbols import Symbols
from gadesk.encodings.values import Values
from gadesk.evaluation.python.named import NamedIndividuals
from gadesk.problems.parts.variables import LARGEST_WHOLE, Layout, Variable


def choice_value(text: str) -> Any:
    """A variable keeps its choices as text. That is JSON, except for a word which is not."""

    def refuse(part: object) -> None:
        raise ValueError(part)

    try:
        return _with_tuples(json.loads(text, parse_constant=refuse, object_hook=refuse))
    except (ValueError, RecursionError):
        return text


def _with_tuples(value: Any) -> Any:
    """Every call gets the same object, so it must not be one that a call can change."""
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


def _holds_dict(value: object) -> bool:
    return any(map(_holds_dict, value)) if isinstance(value, list | tuple) else isinstance(value, dict)


def choice_text(value: object, place: str = "") -> str:
    if isinstance(value, str) and value and choice_value(value) == value:
        return value
    try:
        if _holds_dict(value):  # JSON would turn its keys into words, and a call could change it.
            raise TypeError
        return json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        cause = f"can be numbers, words, True, False, None and tuples of those, not {excerpt(value)}"
        raise InputError(
            f"{cause}; list names for such things, and look them up in the function", place
        ) from None


def with_choices_as_text(variable: object, place: str) -> object:
    if isinstance(variable, Variable):
        return variable
    settings = table(variable, place)
    if "log" in settings:
        raise InputError('is written as "scale": "log" in gadesk', dotted(place, "log"))
    choices, place = settings.get("choices", ()), dotted(place, "choices")
    if not isinstance(choices, list | tuple):
        raise InputError(f"must be a list, not {excerpt(choices)}", place)
    settings["choices"] = [choice_text(each, place) for each in choices]
    return settings


def plain(value: Any) -> Any:
    """With lists for arrays and tuples, as in JSON."""
    if isinstance(value, Mapping):
        return {name: plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return value.tolist() if isinstance(value, np.ndarray) else value


class Naming:
    """Turns genomes into dicts."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._names = [variable.name for variable, _ in layout.groups]
        self._choices = {each.name: _choices_of(each) for each, _ in layout.spans if each.type == "choice"}
        alike: dict[tuple[type | str, tuple[int, ...]], dict[str, range]] = defaultdict(dict)
        for variable, span in layout.groups:
            kind = variable.name if variable.type == "choice" else _type_of(variable)
            alike[kind, tuple(map(len, variable.shape))][variable.name] = range(span.start, span.stop)
        self._kinds = [
            (kind, shape, list(genes), np.array(list(genes.values())))
            for (kind, shape), genes in alike.items()
        ]
        """Variables of one type and shape are converted together. A choice is a type of its own."""

    def __call__(self, genomes: Genomes) -> NamedIndividuals:
        inputs, blocks = self._layout.inputs(genomes), []
        for kind, shape, names, genes in self._kinds:
            if isinstance(kind, str):
                values = self._choices[kind][genomes[:, genes[0]].astype(int)]
            else:
                values = inputs.take(genes, axis=0).transpose(0, 2, 1).astype(kind, order="C")
            blocks.append((names, values.reshape(len(names), len(genomes), *shape)))
        return NamedIndividuals(self._names, blocks)


def _type_of(variable: Variable) -> type:
    if variable.type == "yes_no" and variable.count is None:
        return bool
    return int if variable.is_whole and variable.type != "real" else float


def _choices_of(variable: Variable) -> Array:
    values = list(map(choice_value, variable.choices))
    choices = np.fromiter(values, object, len(values))
    kinds = set(map(type, values))
    return np.array(values) if kinds in ({int}, {float}, {bool}) else choices


def array_genes(solution: Any, encoding: Encoding) -> list[float]:
    """The genes of a solution that is a list, if it is a legal one."""
    if not encoding.linear:
        raise InputError("cannot be given for a formula")
    if not isinstance(solution, list) or len(solution) != encoding.length:
        raise InputError(f"must list {counted(encoding.length, 'value')}, not {excerpt(solution)}")
    if isinstance(encoding, Symbols):
        for word in solution:
            if word not in encoding.alphabet:
                raise unknown("word", word, encoding.alphabet, "")
        return [encoding.alphabet.index(word) for word in solution]
    if not all(isinstance(value, int | float) for value in solution):
        raise InputError(f"must list numbers, not {excerpt(solution)}")
    if isinstance(encoding, Values):
        limits = zip(solution, encoding.low, encoding.high, encoding.whole, strict=True)
        for index, (value, low, high, whole) in enumerate(limits):
            if not low <= value <= high or (whole and value % 1):
                wanted = f"{'a whole number ' if whole else ''}from {number(low)} to {number(high)}"
                raise InputError(f"x[{index}] must be {wanted}, not {excerpt(value)}")
    elif isinstance(encoding, Permutation):
        if sorted(solution) != list(range(encoding.length)):
            raise InputError(f"must list the numbers from 0 to {encoding.length - 1:,}, each once")
    elif not set(solution) <= {0, 1}:
        raise InputError(f"must list 0s and 1s, not {excerpt(solution)}")
    return solution


def with_bounds(settings: Settings, usual: tuple[float, float], place: str) -> Settings:
    """Lists for `low` or `high` become `bounds`, a pair a gene, which also give the `length`."""
    settings = dict(settings)
    lists = {name: settings[name] for name in ("low", "high") if isinstance(settings.get(name), list | tuple)}
    pairs = settings.get("bounds") or ()
    if not isinstance(pairs, list | tuple) or any(np.shape(np.array(pair, object)) != (2,) for pair in pairs):
        cause = f"must list a pair for each gene, such as [(0, 1), (-5, 5)], not {excerpt(pairs)}"
        raise InputError(cause, dotted(place, "bounds"))
    if not (lists or pairs):
        return settings

    counts = {"bounds": len(pairs)} if pairs else {}
    counts |= {name: len(values) for name, values in lists.items()}
    first, count = next(iter(counts.items()))
    if not count:
        raise InputError("is an empty list", dotted(place, first))
    for name, other in (counts | {"length": settings.setdefault("length", count)}).items():
        if other != count:
            cause = f"is {excerpt(other)}" if name == "length" else f"has {other:,}"
            raise InputError(f"{cause}, but {first} has {counted(count, 'value')}", dotted(place, name))

    sides = []
    for side, name in enumerate(("low", "high")):
        # Beside bounds, a whole recipe holds the usual value. Any other replaces that side of them.
        is_given = name in lists or not pairs or settings.get(name, usual[side]) != usual[side]
        given = settings.pop(name, usual[side])
        if not is_given:
            values = [pair[side] for pair in pairs]
        elif name in lists:
            values = given
        else:
            values = [given] * count
        _check_side(values, dotted(place, name if is_given else "bounds"))
        sides.append(values)
    return settings | {"bounds": list(zip(*sides, strict=True))}


def _check_side(values: list[Any], place: str) -> None:
    for index, value in enumerate(values):
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= LARGEST_WHOLE:
            cause = f"must give x[{index}] a limit that is a number within ±2^53, not {excerpt(value)}"
            raise InputError(cause, place)
