"""What the dialog of an outside program starts from, and what its Try button does."""

from collections.abc import Callable
from typing import NamedTuple, cast

from gadesk.core.spec import Settings
from gadesk.core.text import number
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import resolve
from gadesk.evaluation.program.command import Command, filled, join_command
from gadesk.evaluation.program.evaluator import try_once
from gadesk.evaluation.task import Task
from gadesk.problems.program import ProgramTask


class Draft(NamedTuple):
    settings: Settings
    stop: Settings
    template: str
    is_allowed: bool


def draft_of(recipe: Recipe) -> Draft:
    """The recipe's own program, or else the example."""
    if not isinstance(recipe.task, ProgramTask):
        recipe = resolve({"seed": 0, "problem": "program"})
    task = cast(ProgramTask, recipe.task)
    return Draft(task.problem.dump(), recipe.stop.dump(), task.template, task.is_allowed)


def command_of(task: Task) -> Command:
    return cast(ProgramTask, task).command


def allow(task: Task) -> None:
    cast(ProgramTask, task).allow()


def live_changes(recipe: Recipe, task: Task, stop: Settings) -> Settings | None:
    """The edits that lead from a recipe to this task, if its scores stay valid under them."""
    if not task.is_same_as(recipe.task):
        return None
    old, new = recipe.problem.dump(), task.problem.dump()
    changes = {
        f"problem.{name}": new[name] for name in recipe.problem.live_settings if new[name] != old[name]
    }
    return changes | ({} if stop.get("calls") == recipe.stop.calls else {"stop.calls": stop.get("calls")})


def tried(given: Task, is_cancelled: Callable[[], bool]) -> str:
    """Calls the program once, and tells what came of it."""
    task = cast(ProgramTask, given)
    setup, values = task.setup(), task.solution(task.usual_genome)
    arguments, outcome = try_once(setup, values, is_cancelled)
    lines = [f"It worked, in {outcome.seconds:.3g} s." if outcome.found else f"It failed. {outcome.cause}"]
    for name, found in zip(task.result_names, outcome.found, strict=False):
        lines.append(f"  {name} is {number(found.value, 10)}, from the line: {found.line[:200]}")
    if outcome.folder is not None:
        lines.append(f"Its files are kept in {outcome.folder}")
    lines += ["", "The command was:", f"  {join_command(arguments)}", ""]
    lines += ["The end of its output:", outcome.output] if outcome.output else ["It printed nothing."]
    if setup.command.template:
        lines += ["", f"Its {setup.command.input}:", filled(setup.command.template, values)[:20_000]]
    return "\n".join(lines)
