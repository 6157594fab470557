"""What the dialogs for a user's own problem start from."""

from pathlib import Path

from gadesk.core.spec import Settings
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import build_problem
from gadesk.problems.formula import Formula
from gadesk.problems.python import PythonFitness
from gadesk.readers.text import WORKBOOKS, read_text
from gadesk.storage.recognition import TABLE, kind_of

_PREVIEW_LINES = 60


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


def needs_columns(problem: Settings) -> bool:
    """Whether a problem's file is a table, for which the user has to say what each column is."""
    return kind_of(problem["file"], {f"problem.{name}": value for name, value in problem.items()}) == TABLE


def preview_of(path: Path) -> str:
    """The first lines of a text file."""
    if path.suffix.lower() in WORKBOOKS:
        return ""
    return "\n".join(line[:300] for line in read_text(path, head=100_000).splitlines()[:_PREVIEW_LINES])


def settings_with_file(recipe: Recipe, path: Path) -> Settings:
    """Code is written for its encoding, so that stays. Any other file brings its own sizes."""
    problem = recipe.problem
    return (problem.dump() if isinstance(problem, PythonFitness) else {"kind": problem.kind}) | {"file": path}
