"""What runs can be judged by."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from gadesk.engine.measuring import measures_of
from gadesk.engine.recipe import Recipe
from gadesk.engine.series import Quantity


class Criterion(NamedTuple):
    title: str
    praise: str
    """What the verdict says of the leader."""
    better: Literal["objective", "lower", "higher", "neither"]
    """Where neither more nor less is better, the highest comes first."""
    figure: str | None = None
    """Without one, it is the last value of the curve of the same name."""


_OF_RUNS = {
    "best": Criterion("Best answer", "finds better answers", "objective", "best"),
    "evaluations": Criterion("Evaluations to the target", "gets to the target sooner", "lower", "to_target"),
    "mean": Criterion("Last mean", "ends with a better population", "objective", "mean"),
    "generations": Criterion("Generations", "stops sooner", "lower", "generations"),
    "takeover": Criterion("Takeover generation", "takes over sooner", "lower", "generations"),
    "seconds": Criterion("Seconds", "is quicker", "lower", "seconds"),
}


def criteria(quantities: Mapping[str, Quantity]) -> dict[str, Criterion]:
    found = dict(_OF_RUNS)
    for name, each in quantities.items():
        if each.judges:
            found[name] = Criterion(each.title, f"ends better on “{each.title}”", "higher")
        elif name not in (*_OF_RUNS, "best_ever"):
            lead = "better" if each.of_objective else "higher"
            better: Literal["objective", "neither"] = "objective" if each.of_objective else "neither"
            found[name] = Criterion(each.title, f"ends {lead} on “{each.title}”", better)
    return found


def automatic_measure(recipes: Sequence[Recipe]) -> str:
    """What the runs of these settings on one problem are judged by, unless the user says."""
    if all(each.stop.target is not None for each in recipes):
        return "evaluations"
    judges = [{each.name for each in measures_of(recipe) if each.judges} for recipe in recipes]
    return min(set.intersection(*judges), default="best")
