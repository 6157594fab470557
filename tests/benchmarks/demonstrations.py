"""Whether each demonstration succeeds: `python -m tests.benchmarks.demonstrations [NAME...]`.

It checks seeds 1 to 100, and each must succeed in 90. Tune on others, with `--first 1000`.
"""

import argparse
import statistics
import sys
import time

import numpy as np

from gadesk.engine.best import front_details
from gadesk.engine.catalogue import find_problem
from gadesk.engine.resolve import revise
from gadesk.engine.run import Run
from gadesk.evaluation.person import ScoresWanted
from gadesk.workbench.editing import teaching_recipe
from gadesk.workbench.gallery import demonstrations
from tests.benchmarks.measuring import use_one_core


def best(run):
    return run.current.best.objective if run.current.best.feasible else np.nan


def at_least(value):
    return f"at least {value:g}", lambda run: best(run) >= value


def at_most(value):
    return f"at most {value:g}", lambda run: best(run) <= value


def true_value(run):
    """Without the noise."""
    return run.recipe.task.evaluate(run.current.best.genome[None]).objectives.item()


def on_front(gap):
    """`gap` says how far points lie above the true front."""

    def holds(run):
        points = np.array(
            [each["objectives"] for each in front_details(run.recipe.task, run.current)["front"]]
        )
        return np.median(gap(*points.T)) < 0.05 and np.ptp(points[:, 0]) > 0.4

    return "a wide front, whose median member is within 0.05 of the true one", holds


def follows_the_swings(run):
    return run.history.measures["attained"][-60:].mean() >= 0.9


def finds_the_equilibrium(run):
    """Each of n bidders in a first-price auction should bid (n - 1) / n of their value."""
    return abs(run.current.genomes.mean() - 2 / 3) < 0.05


_WANTED = np.array([1, 1, 1, 1, 1, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1])

# Where no optimum is published, the level comes from the best that the recommended preset finds.
SUCCESS = {
    "onemax": at_least(30),
    "date": at_most(0),
    "phrase": at_least(18),
    "knapsack": at_least(0.99 * 1037),
    "changing_knapsack": ("at least 90% of the optimum, over the last four swings", follows_the_swings),
    "royal_road": at_least(32),
    "trap": ("it is deceived, and ends below 32", lambda run: best(run) < 32),
    "tsp": at_most(1.05 * 4385),
    "sixteen_cities": ("the encoding holds it 10% above 4,206", lambda run: not best(run) < 1.1 * 4206),
    "job_shop": at_most(1.04 * 92),
    "circuit": at_most(11),
    "queens": at_most(0),
    "maze": at_most(0),
    "protein": at_most(-8),
    "function michalewicz": at_least(2.84),
    "function power": at_least(0.999),
    "function sphere": at_most(0.001),
    "function rosenbrock": at_most(0.01),
    "function step": at_most(-12),
    "function quartic": ("at most 0.2 without the noise", lambda run: true_value(run) <= 0.2),
    "function foxholes": at_most(1.1),
    "function rastrigin": at_most(0.01),
    "function ackley": at_most(0.1),
    "function schwefel": at_most(1),
    "function griewank": at_most(0.05),
    "function ellipsoid": at_most(0.01),
    "function peaks": at_least(0.999),
    "tradeoffs zdt1": on_front(lambda a, b: b - 1 + np.sqrt(a)),
    "tradeoffs zdt2": on_front(lambda a, b: b - 1 + a * a),
    "tradeoffs zdt3": on_front(lambda a, b: b - 1 + np.sqrt(a) + a * np.sin(10 * np.pi * a)),
    "tradeoffs dtlz1": on_front(lambda a, b, c: a + b + c - 0.5),
    "tradeoffs dtlz2": on_front(lambda a, b, c: np.sqrt(a * a + b * b + c * c) - 1),
    "neural_network": at_most(0.01),
    "symbolic_regression quartic": at_most(0.01),
    "symbolic_regression planets": at_most(0.0385),  # The error of Kepler's own law on these data.
    "symbolic_regression wave": at_most(0.175),  # That explains 99% of the variance.
    "symbolic_regression friedman": at_most(1.91),  # And that 85%.
    "rules": at_least(0.95),
    "multiplexer": at_least(1),
    "parity": at_least(1),
    "ant": at_least(89),
    "sorting_network": at_most(12),
    "tic_tac_toe": at_most(0),
    "prisoners_dilemma": at_least(2.7),
    "auction": ("the mean bid is within 0.05 of the theory's", finds_the_equilibrium),
    "box": (
        "at least 15 of 18 cells are as a steady judge wants",
        lambda run: (run.current.best.genome == _WANTED).sum() >= 15,
    ),
}


def names():
    """Each problem of the start page, or each of its named examples."""
    for members in demonstrations().values():
        for problem in members:
            leading = problem.parameters().get(problem.leading_setting)
            yield from [f"{problem.kind} {name}" for name in leading.choices] if leading else [problem.kind]


def recipe_of(name):
    """As the window opens it."""
    kind, _, example = name.partition(" ")
    recipe = teaching_recipe(kind)
    return revise(recipe, {f"problem.{find_problem(kind).leading_setting}": example}) if example else recipe


def finished(recipe):
    run = Run.of(recipe)
    while run.stopped_by() is None:
        try:
            run.advance()
        except ScoresWanted as wanted:
            wanted.answer((wanted.genomes == _WANTED).sum(axis=1).astype(float))
    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--first", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=100)
    given, passed = parser.parse_args(), True
    for name in names():
        if given.names and name.partition(" ")[0] not in given.names:
            continue
        recipe, (wanted, holds), began = recipe_of(name), SUCCESS[name], time.process_time()
        runs = (finished(recipe.with_seed(given.first + index)) for index in range(given.seeds))
        wins, bests, lengths = zip(
            *((holds(run), best(run), run.current.number) for run in runs), strict=True
        )
        enough = sum(wins) >= 0.9 * given.seeds
        passed &= enough
        print(
            f"{'  ' if enough else '! '}{name}: {sum(wins)} of {given.seeds} ({wanted}); median best "
            f"{statistics.median(bests):.4g} after {statistics.median(lengths):g} generations; "
            f"{(time.process_time() - began) / given.seeds:.2f} s a run",
            flush=True,
        )
    return 0 if passed else 1


if __name__ == "__main__":
    use_one_core()
    sys.exit(main())
