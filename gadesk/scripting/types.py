"""The keys of a recipe, for editors and type checkers. `gadesk list NAME` and the reference explain each."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Required, TypedDict

from numpy.typing import ArrayLike

Goal = Literal["minimise", "maximise", "minimize", "maximize"]
Component = str | Mapping[str, Any]
"""A kind, such as "tournament", or a dict with a `kind` and its settings."""


class Variable(TypedDict, total=False):
    """One named unknown, or `count` of them."""

    name: Required[str]
    type: Literal["real", "integer", "yes_no", "choice", "bits", "order", "pick", "shares"]
    low: ArrayLike | None
    """With a count, one for all parts or one for each."""
    high: ArrayLike | None
    step: float | None
    scale: Literal["linear", "log"]
    choices: Sequence[Any]
    """Numbers, words, True, False, None and tuples of those."""
    count: int | Sequence[int] | None
    choose: int | None
    """How many items a pick has, or the most shares that may be above 0."""
    total: float | None
    label: str
    present: Any


class Problem(TypedDict, total=False):
    """What your function takes and returns."""

    kind: Literal["python"]
    file: str | os.PathLike[str] | None
    function: str | Callable[..., Any]
    batch: bool
    """Whether it takes many individuals at once."""
    relative: bool
    """Whether it takes the whole population, and a score may depend on the others."""
    encoding: Literal["real", "integer", "binary", "permutation", "words", "tree"]
    length: int
    low: ArrayLike
    """One limit for all genes, or one for each."""
    high: ArrayLike
    bounds: ArrayLike
    """A pair of limits for each gene."""
    words: str
    workers: int | None
    variables: Sequence[Variable]
    """With these, the function gets a dict by name."""
    start: ArrayLike | Mapping[str, Any] | Sequence[Mapping[str, Any]]
    """A solution to start from, or a list of them."""
    goal: Goal | Sequence[Goal]
    """With a list, the function returns a value for each."""
    constraints: int
    """How many. The function returns (objective, g), and g[i] <= 0 is met."""
    equalities: int
    """How many. The function returns (objective, g, h), and h[i] = 0 is met."""
    tolerance: float | None
    noisy: bool | None


class Algorithm(TypedDict, total=False):
    """How to search. The preset fills in what is left out."""

    preset: Literal["textbook", "demonstration", "recommended"]
    method: Component
    population: int
    elites: int
    selection: Component | Callable[..., Any]
    """Or your own select(fitness, count, rng), which returns indices. A higher fitness is better."""
    crossover: Component | Callable[..., Any]
    """Or your own crossover(a, b, rng), which returns two children."""
    mutation: Component | Callable[..., Any]
    """Or your own mutate(genome, rng), which returns the genome."""
    improvement: Component
    replacement: Component
    islands: int
    migration: int
    migrants: int
    sharing: float | None
    restart: int | None
    measures: Sequence[Component | Callable[..., Any]]
    """Your own measure(population, objective), each of which returns a number for the history."""


class Stop(TypedDict, total=False):
    """The run ends as soon as one of these is met."""

    generations: int | None
    seconds: float | None
    target: float | None
    stall: int | None
    settled: int | None
    convergence: float | None
    evaluations: int | None
    calls: int | None
    """A ceiling on the calls of your function, which is never passed."""


class Experiment(TypedDict, total=False):
    """What `gadesk.experiment` compares."""

    repeats: int
    vary: Mapping[str, Any]
    combine: Literal["grid", "one_at_a_time"]
    problems: Sequence[Mapping[str, Any]]
    baselines: bool | Sequence[str]
    measure: str
    tune: float | None
    title: str
    notes: str
    published: Mapping[str, str]


class _Search(TypedDict, total=False):
    seed: int
    algorithm: Algorithm
    stop: Stop
    experiment: Experiment
    """Only for `gadesk.experiment`."""


class Recipe(_Search, total=False):
    """A recipe for your own function."""

    problem: Problem


class BuiltInRecipe(_Search, total=False):
    """A recipe for one of gadesk's problems, such as a formula or a table to fit."""

    problem: Component
