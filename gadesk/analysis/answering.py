"""Puts an answer together: first what is known at once, and then what takes working out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from gadesk.analysis import responses
from gadesk.analysis.alternatives import alternatives_of
from gadesk.analysis.findings import Answer, ConstraintFigure, GoalFigure, VariableFigure, finite
from gadesk.analysis.linear import linear_prices
from gadesk.analysis.logged import add_from_log, named_limits
from gadesk.analysis.prices import NOT_SETTLED, Limit, Priced, Slopes, local_prices, remarks_on
from gadesk.analysis.probing import Gradients, Probe
from gadesk.analysis.resolving import MOST_DESCENDED, descended_prices, discrete_prices
from gadesk.analysis.space import STEPPED, Space
from gadesk.analysis.subject import Budget, Subject
from gadesk.core.arrays import Floats, Integers
from gadesk.core.sheets import Cell, Sheet
from gadesk.core.text import counted
from gadesk.engine.best import front_sheet
from gadesk.evaluation.limits import ConstraintState
from gadesk.evaluation.scores import objectives_of
from gadesk.methods.contests import contest_of
from gadesk.problems.answers import Predicting, constraint_states, described, violation_of
from gadesk.problems.limited import Limited
from gadesk.problems.parts.declared import DeclaredTask
from gadesk.problems.parts.model_task import ModelTask

SECONDS = 4.0
"""For the prices, and again for the alternatives."""
PARTS = ("responses", "prices", "alternatives")
_NEAR = 1e-6
_LONG_TEXT, _MOST_FIGURES = 30, 200


def space_of(subject: Subject) -> Space | None:
    """A fit has its own table, with errors in place of sensitivities."""
    return None if isinstance(subject.task, Predicting) else Space.of(subject.task, subject.genome)


def outline(subject: Subject) -> Answer:
    """The values and the constraints."""
    task, genome, generation = subject.task, subject.genome, subject.generation
    feasible = violation_of(task, genome, subject.scores) == 0
    values = objectives_of(subject.scores, task).tolist()
    goals = [
        GoalFigure(goal.name, value, goal.maximises) for goal, value in zip(task.goals, values, strict=True)
    ]
    recipe = subject.edit.recipe
    effort = [counted(generation.number, "generation"), counted(generation.evaluations, "evaluation")]
    if recipe.problem.scored_outside:
        effort.append(counted(subject.calls, "call"))
    answer = Answer(
        recipe.problem.label,
        _heading(subject, feasible),
        goals,
        feasible,
        subject.certainty if subject.selected is None else "",
        f"{recipe.algorithm.method.title}, seed {recipe.seed}: {', '.join(effort)}.",
    )
    if math.isnan(values[0]):
        return answer
    space = space_of(subject)
    if space is None:
        _add_table(answer, subject)
    else:
        _add_variables(answer, subject, space)
    reported = described(task).reported(genome)
    if reported is not None:
        answer.goals = [GoalFigure(*reported, task.maximises)]
    answer.constraints = _constraints(subject, space)
    if task.has_front:
        answer.front = front_sheet(task, generation)
    return answer


def _heading(subject: Subject, feasible: bool) -> str:
    if subject.selected is not None:
        return "The selected individual" + ("" if feasible else ", which is not feasible")
    if not feasible:
        return "Not feasible: this only comes nearest to meeting the constraints"
    return "A compromise on the front" if subject.task.has_front else ""


def _is_text(row: Sequence[Cell]) -> bool:
    """Whether a row holds only a name and some words. In a table of two columns, they must be long."""
    words = row[-1]
    if not isinstance(words, str) or any(cell is not None for cell in row[1:-1]):
        return False
    return len(words) > _LONG_TEXT if len(row) == 2 else bool(words)


def _add_table(answer: Answer, subject: Subject) -> None:
    """The problem's own table. A row that has nothing but a name and a long text becomes a sentence."""
    task = described(subject.task)
    header, rows = task.answer(subject.genome)
    is_text = [_is_text(row) for row in rows[:_MOST_FIGURES]]
    if len(rows) <= _MOST_FIGURES and len(header) > 1:
        answer.remarks = [f"{_label(str(row[0]))}: {row[-1]}" for row in compress(rows, is_text)]
        rows = [row for row, is_words in zip(rows, is_text, strict=True) if not is_words]
    if not isinstance(task, Predicting):
        answer.summary = task.meaning(subject.genome)
    elif header[0] == "Name":  # A parameter's name has no space, and stays as it is.
        rows = [[_label(str(name)) if " " in str(name) else name, *rest] for name, *rest in rows]
    answer.table = Sheet(header, rows)


def _label(name: str) -> str:
    words = {"rmse": "error (RMSE)", "r2": "R²", "train": "training", "test": "held-out"}
    text = " ".join(words.get(word, word) for word in name.replace("_", " ").split(" "))
    return text[:1].upper() + text[1:]


def _add_variables(answer: Answer, subject: Subject, space: Space) -> None:
    point = space.values(subject.genome[None])[0]
    present, objectives = _present(subject, space, answer)
    if objectives is not None:
        pairs = zip(answer.goals, objectives.tolist(), strict=True)
        answer.goals = [goal._replace(present=finite(value)) for goal, value in pairs]
    before = [None] * len(point) if present is None else space.cells(present)
    lowest, highest = space.at_bounds(point)
    is_switch = (space.kinds == STEPPED) & (space.low == 0) & (space.high == 1)
    bounds = np.select([is_switch, lowest, highest], ["", "lower", "upper"], "").tolist()
    answer.variables = list(map(VariableFigure, space.names, space.cells(point), before, bounds))
    if isinstance(subject.task, ModelTask) and subject.task.model.quantities:
        designs = [subject.task.model.quantities_at(each) for each in (point, present) if each is not None]
        rows: list[list[Cell]] = [[name, *(finite(each[name]) for each in designs)] for name in designs[0]]
        answer.quantities = Sheet(["Quantity", "Answer", "Present"][: 1 + len(designs)], rows)


def _present(subject: Subject, space: Space, answer: Answer) -> tuple[Floats | None, Floats | None]:
    """The values and the objectives of the design that the user has now, as far as they are known."""
    task = subject.task
    if isinstance(task, ModelTask) and task.present is not None:
        answer.present_feasible = not task.model.violations_of(task.present).any()
        return task.present_values, task.present.objectives.ravel()
    if not isinstance(task, DeclaredTask) or not any(each.present for each in task.problem.variables):
        return None, None
    starts = task.starting_genomes()
    if starts is None:
        return None, None
    genomes = [gene for each in task.problem.variables for gene in each.present_genes()]
    genome = np.array(genomes, starts.dtype)
    for calls in subject.logged:
        for row in np.flatnonzero((calls.genomes == genome).all(axis=1)):
            values = task.values_of(calls.results[row : row + 1])[0]
            inequalities = values[len(task.goals) :][: task.constraints.inequalities]
            answer.present_feasible = False if (inequalities > 0).any() else None
            return space.values(genome[None])[0], values[: len(task.goals)]
    return space.values(genome[None])[0], None


def _states(subject: Subject) -> list[ConstraintState]:
    return constraint_states(subject.task, subject.genome, subject.scores, subject.edit.log.scales)


def _constraints(subject: Subject, space: Space | None) -> list[ConstraintFigure]:
    task = subject.task
    if isinstance(task, Limited):
        figures = []
        for name, value, limit, met in task.limits(subject.genome):
            room = 0.0 if math.isclose(value, limit, rel_tol=1e-12) else abs(limit - value)
            figures.append(
                ConstraintFigure(name, value, limit, room if met else -room, met and not room, met)
            )
        return figures
    if isinstance(task, ModelTask) and space is not None:
        states = task.model.states(subject.genome, feasible=subject.feasible)
        sides = Probe(task, space, space.values(subject.genome[None])[0]).sides
        stated = np.argsort([each.equal for _, line in task.model.lines for each in line], kind="stable")
        sides = sides[np.argsort(stated)]
    else:
        states = _states(subject)
        sides = np.array([[state.value, 0] for state in states])
        named = named_limits(task)
        if len(named) == len(states):
            sides = np.array(
                [
                    [(each.limit or 0) + each.sign * state.value, each.limit or 0]
                    for each, state in zip(named, states, strict=True)
                ]
            )
    figures = []
    for state, (value, limit) in zip(states, sides.tolist(), strict=True):
        is_plain = math.isfinite(limit)
        # What rounding leaves between the two would only puzzle.
        is_speck = state.binding and limit == 0 and abs(value) < 1e-8
        slack = finite(state.slack) if is_plain else None
        value = 0.0 if is_speck else value
        figures.append(
            ConstraintFigure(
                state.name, finite(value), finite(limit), slack, state.binding and is_plain, state.met
            )
        )
    return figures


def can_be_analysed(subject: Subject) -> bool:
    return not subject.task.has_front and space_of(subject) is not None


def analysed(
    subject: Subject, seconds: float = SECONDS, is_cancelled: Callable[[], bool] = lambda: False
) -> Answer:
    """With the responses, the prices and the alternatives, where the problem has them."""
    answer, space, task = outline(subject), space_of(subject), subject.task
    if space is None or task.has_front:
        return answer
    if contest_of(task) is not None:
        return replace(
            answer, notes=dict.fromkeys(PARTS, "This needs scores that do not depend on the others.")
        )
    if subject.selected is not None or not answer.feasible:
        about = "the best solution" if answer.feasible else "an answer that meets the constraints"
        return replace(answer, notes=dict.fromkeys(PARTS, f"This is worked out only for {about}."))
    with np.errstate(all="ignore"):
        if isinstance(task, ModelTask):
            probe = Probe(task, space, space.values(subject.genome[None])[0])
            _add_from_model(answer, subject, probe, Budget(seconds, is_cancelled))
        else:
            add_from_log(answer, subject, space, _states(subject), Budget(seconds, is_cancelled))
    sign = task.signs[0]
    if subject.generation.best.samples > 1 or task.noisy:
        answer.notes["alternatives"] += " The scores are noisy, so an alternative may only have been lucky."
    elif any(
        sign * (subject.objective - each.objective) > _NEAR * abs(subject.objective) + 1e-12
        for each in answer.alternatives
    ):
        answer.remarks = [
            "A better solution than this one is among the alternatives, so the search has not finished."
        ]
    return answer


def _add_from_model(answer: Answer, subject: Subject, probe: Probe, budget: Budget) -> None:
    program = probe.task.linear_program
    close = np.zeros(0, int) if program is not None else _close_constraints(probe)
    gradients = probe.gradients(close, budget)
    answer.responses = responses.responses_of(probe, gradients, budget)
    note = responses.NOTE
    if probe.space.totals:
        note += responses.OF_SHARES
    if probe.task.reported(subject.genome):
        note += " The changes are those of the goal's distance from the value that it is to reach."
    answer.notes["responses"] = note if answer.responses else "No variable can change by itself."
    if program is not None:
        priced = linear_prices(probe, program, probe.plain_genome, budget.renewed())
    elif probe.space.real.any():
        priced = _nonlinear_prices(probe, close, gradients, budget.renewed())
    else:
        priced = discrete_prices(probe, subject.genome, budget.renewed())
    answer.prices, answer.notes["prices"] = priced
    has_limits = answer.prices or answer.constraints or any(each.bound for each in answer.variables)
    if not has_limits and priced.note != NOT_SETTLED:
        answer.notes["prices"] = "There is no constraint, and no variable is at a bound."
    answer.alternatives, answer.notes["alternatives"] = alternatives_of(probe, subject, budget.renewed())


def _close_constraints(probe: Probe) -> Integers:
    """Those that may bind. Their slopes then tell which do."""
    size = np.fmax(np.abs(probe.sides).sum(axis=1), probe.model.constraints.weights)
    return np.flatnonzero(probe.equal | (probe.here.values[0] >= -1e-3 * size))


def _nonlinear_prices(probe: Probe, close: Integers, gradients: Gradients, budget: Budget) -> Priced:
    space = probe.space
    reach = probe.sizes @ np.abs(gradients.slopes[:, 1:])
    binds = (probe.equal[close] | (probe.here.values[0, close] >= -_NEAR * reach)) & (reach > 0)
    limits = [
        Limit(
            probe.names[column] if np.isfinite(probe.sides[column, 1]) else "",
            int(probe.directions[column]),
            column,
            equal=bool(probe.equal[column]),
        )
        for column in close[binds].tolist()
    ]
    if gradients.kinked[:, np.append(True, binds)].any():
        is_small = space.real.sum() <= MOST_DESCENDED
        unknown = Priced([], "The model has a kink or a jump at the answer, so it has no shadow prices.")
        return (descended_prices(probe, budget) or Priced([], NOT_SETTLED)) if is_small else unknown
    slopes = Slopes(gradients.slopes[:, 0], gradients.curvatures, gradients.slopes[:, 1:][:, binds].T, limits)
    prices = local_prices(slopes, space, probe.point, _NEAR, 1e-3, budget)
    if prices is None:
        return Priced([], NOT_SETTLED)
    if not prices:
        return Priced([], "No limit binds at this answer, so easing one a little would gain nothing here.")
    note = "These are Lagrange multipliers. They hold for small changes, since the model is not linear."
    if (~space.real & (space.low < space.high)).any():
        note += " Whole numbers and choices are held as they are; changing those too might gain more."
    return Priced(prices, note + remarks_on(prices))
