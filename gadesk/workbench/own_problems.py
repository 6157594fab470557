"""What the dialogs for a user's own problem start from."""

from pathlib import Path

from gadesk.core.spec import Settings
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import build_problem
from gadesk.problems.formula import Formula
from gadesk.problems.python import PythonFitness


def template_of(recipe: Recipe) -> str:
    """A fitness file to start from, for a problem that takes one."""
    return recipe.problem.template if isinstance(recipe.problem, PythonFitness) else ""


def formula_settings(recipe: Recipe) -> Settings:
    """The recipe's own formulas, or else the example."""
    return (recipe.problem if isinstance(recipe.problem, Formula) else build_problem("formula")).dump()


def has_table_at_hand(recipe: Recipe) -> bool:
    """Whether its problem came from a table that can be read again."""
    files = recipe.problem.files.values()
    return "left_out" in recipe.task.data and any(path.is_absolute() for path in files)


def settings_with_file(recipe: Recipe, path: Path) -> Settings:
    """Code is written for its encoding, so that stays. Any other file brings its own sizes."""
    problem = recipe.problem
    return (problem.dump() if isinstance(problem, PythonFitness) else {"kind": problem.kind}) | {"file": path}
