"""What an experiment compares: the `[experiment]` table of a file."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field

from gadesk.core.errors import InputError, excerpt
from gadesk.core.spec import IN_EDITOR, Settings, Spec, plain_name, table
from gadesk.engine.own_code import with_own_files
from gadesk.evaluation.program.command import text_without_folders
from gadesk.readers.numbers import parse_number

Baseline = Literal[
    "random_search",
    "random_climber",
    "steepest_ascent",
    "next_ascent",
    "annealing",
    "exhaustive",
    "tabu_search",
    "gradient_ascent",
]

MOST_RUNS, MOST_VARIANTS = 200_000, 20_000
_RANGE = re.compile(r"(\S+)\s+to\s+(\S+)(?:\s+(by|times)\s+(\S+))?", re.IGNORECASE)


class Design(Spec):
    """Which settings an experiment compares, and on how many seeds."""

    repeats: int = Field(30, ge=1, le=MOST_RUNS)
    """How many runs each setting gets, on the recipe's seed and those after it. With 30, a difference of one
    standard deviation is nearly always found."""

    vary: Annotated[dict[str, list[Any]], IN_EDITOR] = Field({})
    """For the dotted path of a setting, the values to try: a list, or a range such as "10 to 50 by 10" or
    "0.001 to 0.1 times 10"."""

    combine: Literal["grid", "one_at_a_time"] = "grid"
    """A grid tries every combination of the values. One at a time changes a single setting and leaves the
    others as they are set up."""

    problems: Annotated[list[dict[str, Any]], IN_EDITOR] = Field([])
    """More problems to run on, each a table like `[problem]`, with `stop` rules of its own if need be."""

    baselines: tuple[Baseline, ...] = ()
    """Simpler searches to run on the same budget of evaluations. In a file, true means all."""

    measure: str = Field("auto", title="Judge by")
    """What makes a run good: its best answer (best), its evaluations to the target (evaluations), its last
    mean (mean), its generations or its seconds. Takeover is the number of generations until the best
    individual fills the population, in the runs where it does. Any measure of the history, such as online, is
    taken at the end of each run. Auto means evaluations if there is a target, and otherwise the best
    answer."""

    tune: float | None = Field(None, ge=1, le=1e6, examples=[30])
    """Race candidate settings for this many seconds, then compare the winner with the recipe."""

    title: Annotated[str, IN_EDITOR] = ""
    """The heading of the report."""

    notes: Annotated[str, IN_EDITOR] = ""
    """Text for the top of the report."""

    published: Annotated[dict[str, str], IN_EDITOR] = Field({})
    """For a setting's name in the table, a published figure to show beside it."""

    @classmethod
    def build(cls, settings: Mapping[str, Any], place: str = "experiment") -> Self:
        given = table(settings, place)
        if isinstance(given.get("baselines"), bool):
            given["baselines"] = get_args(Baseline) * given["baselines"]
        if isinstance(given.get("measure"), str):
            given["measure"] = plain_name(given["measure"])
        if "vary" in given:
            given["vary"] = dict(_varied(given["vary"], ""))
        return super().build(given, place)

    def with_files(self, move: Callable[[Any], object]) -> Self:
        """The same design with each path of a file changed."""

        def moved(name: str, value: Any) -> Any:
            if name.startswith("algorithm"):
                return with_own_files(value, move)
            if isinstance(value, Mapping):
                return {inner: moved(plain_name(inner), each) for inner, each in value.items()}
            return (
                move(value)
                if name.rpartition(".")[2] == "file" and isinstance(value, str | Path) and value
                else value
            )

        vary = {path: [moved(path, value) for value in values] for path, values in self.vary.items()}
        return self.model_copy(update={"vary": vary, "problems": [moved("", each) for each in self.problems]})

    def dump_for_others(self) -> Settings:
        """Files go by their names alone."""
        design = self.with_files(lambda path: Path(path).name).model_dump(mode="json", fallback=repr)
        return {name: _without_programs_folders(name, value) for name, value in design.items()}


def _without_programs_folders(path: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_programs_folders(name, each) for name, each in value.items()}
    if isinstance(value, list):
        return [_without_programs_folders(path, each) for each in value]
    has_paths = path.rpartition(".")[2] in ("command", "copies", "folder")
    return text_without_folders(value) if has_paths and isinstance(value, str) else value


def _varied(given: object, prefix: str) -> Iterator[tuple[str, list[Any]]]:
    """TOML turns a dotted path without quotes into tables within tables."""
    for name, values in table(given, "experiment.vary").items():
        path = prefix + ".".join(map(plain_name, name.split(".")))
        if isinstance(values, Mapping):
            yield from _varied(values, f"{path}.")
            continue
        try:
            yield path, _listed(values)
        except InputError as error:
            raise InputError(error.cause, f"experiment.vary: {path}") from None


def _listed(values: Any) -> list[Any]:
    if isinstance(values, str):
        values = parse_values(values)
    if not hasattr(values, "__len__"):
        raise InputError(f"must be a list of values or a range, not {excerpt(values)}")
    if not 1 <= len(values) <= MOST_VARIANTS:
        raise InputError(f"needs from 1 to {MOST_VARIANTS:,} values")
    return list(values.tolist() if hasattr(values, "tolist") else values)


def parse_values(text: str, *, whole: bool = False) -> list[Any]:
    """A range, or values with commas, semicolons or spaces between them."""
    found = _RANGE.fullmatch(text.strip())
    if found:
        first, last, step = _number(found[1], whole), _number(found[2], whole), found[4]
        multiplies = (found[3] or "").lower() == "times"
        values: list[Any] = _spread(
            first, last, _number(step, whole) if step else None, multiplies=multiplies
        )
        return list(dict.fromkeys(map(round, values))) if whole else values
    values = []
    words = list(filter(None, re.split(r"\s*;\s*|,?\s+|,$", text.strip())))
    for word in words:
        if re.fullmatch(r"[\d.]+(-|–|\.\.|:)[\d.]+", word):
            raise InputError(f"{excerpt(word)} is not a number; write a range as 10 to 50")
        # A comma between digits separates, except in 0,05 and 2,000, or where something else separates.
        beside_others = len(words) > 1 and not whole and re.fullmatch(r"-?\d+,\d+", word)
        one_number = beside_others or re.fullmatch(r"-?\d+,0\d+(,\d{3})*", word)
        for part in [word] if one_number else word.split(","):
            values.append(_number(part, whole) if re.match(r"[-+−]?[.,]?\d", part) else part)
    return values


def _number(text: str, whole: bool) -> float:
    value = parse_number(text, comma_is_decimal=False if whole else None)
    return int(value) if value % 1 == 0 else value


def _spread(first: float, last: float, step: float | None, *, multiplies: bool) -> list[float]:
    if first >= last:
        raise InputError("a range must rise")
    step = (last - first) / 4 if step is None else step
    if step <= multiplies or (multiplies and first <= 0):
        raise InputError(
            "needs a start above 0 and a factor above 1" if multiplies else "needs a step above 0"
        )
    steps = math.log(last / first, step) if multiplies else (last - first) / step
    if steps >= MOST_VARIANTS:
        raise InputError(f"has more than the limit of {MOST_VARIANTS:,} values")
    values = (
        first * step**index if multiplies else first + step * index for index in range(int(steps + 1e-9) + 1)
    )
    return [_number(f"{value:.12g}", False) for value in values]


def combinations(design: Design) -> Iterator[Settings]:
    """The changes that make each setting."""
    if design.combine == "grid":
        return (dict(zip(design.vary, values, strict=True)) for values in product(*design.vary.values()))
    return iter([{}, *({path: value} for path, values in design.vary.items() for value in values)])


def count_settings(design: Design) -> int:
    sizes = list(map(len, design.vary.values()))
    return math.prod(sizes) if design.combine == "grid" else 1 + sum(sizes)
