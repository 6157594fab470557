"""A linear model needs no search: the simplex method, with branch and bound, solves it exactly."""

import math
from collections.abc import Mapping
from typing import Any, Self, cast

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.jit import clock
from gadesk.core.spec import Settings
from gadesk.core.text import number
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import Evaluator, NotLogged
from gadesk.evaluation.linear import LinearProgram, MaybeLinear
from gadesk.evaluation.scores import FITNESS, VIOLATION, Population, tabulate
from gadesk.evaluation.task import Task
from gadesk.methods import highs
from gadesk.methods.base import Keys, ListedMethod, Method, OutlineStep, first_genomes
from gadesk.methods.highs import FAILED, INFEASIBLE, OPTIMAL, UNBOUNDED, UNFINISHED, Effort
from gadesk.methods.portfolio import Portfolio
from gadesk.methods.sampling import Exhaustive, RandomSearch
from gadesk.methods.state import State

_VERDICT = "solver's verdict"
_STATUS, _BOUND, _ROUNDS, _COUNT = range(4)
_FIRST_NODES, _FIRST_SECONDS = 2000, 4
_FEW_POINTS = 4096


def _program_of(task: Task) -> LinearProgram | None:
    return task.linear_program if isinstance(task, MaybeLinear) else None


class LinearProgramming(ListedMethod):
    """Solves a linear model exactly, with or without whole numbers, and proves that nothing is better.

    It uses the solver HiGHS. A hard model takes several generations, each with more effort than the last.
    """

    kind = "linear_programming"
    title = "Linear programming"
    order = 8
    sequential = True

    @classmethod
    def suits(cls, task: Task) -> bool:
        return _program_of(task) is not None

    @classmethod
    def is_recommended(cls, task: Task, calls: int | None) -> bool:
        # Bounds prune nothing when a sum has to hit a target, and counting through is then quicker.
        program = cast(LinearProgram, _program_of(task))
        hits_target = task.constraints.equalities > 0 or np.isinf(program.high).any()
        return not (
            hits_target and task.encoding.space > _FEW_POINTS and Exhaustive.is_recommended(task, calls)
        )

    @classmethod
    def preset(cls, task: Task, calls: int | None) -> Settings:
        return {"restart": None, "stop": {"stall": 500, "seconds": 60}}

    @classmethod
    def uses(cls, name: str) -> bool:
        return False

    def configured(self, settings: Mapping[str, Any]) -> Self:
        """The population means nothing to it, but islands ask for its size."""
        return self.model_copy(update={"population": settings["population"]})

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return self._solved(None, 0, -math.inf, task, evaluate, keys)

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        verdict = state.recall(_VERDICT, _COUNT)
        if verdict is None or not 0 <= verdict[_ROUNDS] < 2**31:
            return self._solved(state.leader(), 0, -math.inf, task, evaluate, keys)
        if verdict[_STATUS] == UNFINISHED:
            bound = float(task.signs[0] * verdict[_BOUND])
            return self._solved(state.leader(), int(verdict[_ROUNDS]), bound, task, evaluate, keys)
        if verdict[_STATUS] != FAILED:
            return State(state.population, {_VERDICT: verdict}, evaluations=len(state.population.genomes))
        following = self._fallback(task).step(state, task, evaluate, keys)
        following.arrays = {**following.arrays, _VERDICT: verdict}
        return following

    def _fallback(self, task: Task) -> Method:
        if Portfolio.suits(task):
            return Portfolio.build({}).configured({"population": 200})
        searching = Exhaustive if Exhaustive.suits(task) else RandomSearch
        return searching.build({}).configured({"population": 4096})

    def _solved(
        self, known: Population | None, rounds: int, bound: float, task: Task, evaluate: Evaluator, keys: Keys
    ) -> State:
        key = keys.next()
        growth = 2 ** (2 * min(rounds, 9))

        def solve() -> Floats:
            deadline = min(evaluate.deadline, clock() + _FIRST_SECONDS * growth)
            return self.solve(task, Effort(_FIRST_NODES * growth, deadline))

        logged = evaluate.solved(key + rounds, solve)
        if len(logged) not in (2, 2 + task.encoding.length):
            raise NotLogged
        genomes = (
            logged[None, 2:].astype(task.encoding.dtype) if len(logged) > 2 else first_genomes(task, 1, key)
        )
        task.encoding.check(genomes)
        found = Population(genomes, evaluate(genomes, keys.next()))
        verdict = np.array([logged[0], task.signs[0] * max(bound, logged[1]), rounds + 1])
        population = found if known is None else Population.joined([known, found])
        return State(population, {_VERDICT: verdict}, evaluations=1)

    def solve(self, task: Task, effort: Effort) -> Floats:
        return _solution(task, effort)

    def proof(self, state: State, task: Task) -> str | None:
        verdict = state.recall(_VERDICT, _COUNT)
        if verdict is not None and verdict[_STATUS] == UNBOUNDED:
            return (
                "Proven: there is no best answer, because the objective can be improved without end. The "
                "answer shown only meets the constraints. A constraint or a bound is probably missing."
            )
        if verdict is None or verdict[_STATUS] not in (OPTIMAL, INFEASIBLE):
            return None
        # An answer that is already at hand outweighs the solver's word.
        feasible = bool((state.population.scores[:, VIOLATION] == 0).any())
        if feasible != (verdict[_STATUS] == OPTIMAL):
            return None
        finding = "no answer is better" if feasible else "no solution meets all the constraints"
        return (
            f"Proven: {finding}. The model is linear, so HiGHS solved it and no genetic algorithm was needed."
        )

    def remarks(self, state: State) -> list[str]:
        verdict = state.recall(_VERDICT, _COUNT)
        if verdict is None or verdict[_STATUS] in (OPTIMAL, INFEASIBLE, UNBOUNDED):
            return []
        lines = ["HiGHS has not finished its proof."]
        if verdict[_STATUS] == FAILED:
            lines = ["HiGHS gave no answer that could be confirmed as the best, so a search has taken over."]
        if math.isfinite(verdict[_BOUND]):
            lines.append(f"It has shown that no answer is better than {number(float(verdict[_BOUND]))}.")
        return lines

    def chances_caption(self, population: Population, task: Task, generation: int) -> str:
        return "Linear programming draws no parents, so there is no wheel."

    def outline(self) -> list[OutlineStep]:
        return [
            OutlineStep(0, "Write the formulas as a table of coefficients"),
            OutlineStep(0, "Go from corner to corner of the feasible region, to the best one"),
            OutlineStep(0, "While a whole number has a fraction:"),
            OutlineStep(1, "Split the problem in two, below and above it"),
            OutlineStep(1, "Drop any part that cannot beat the best so far"),
            OutlineStep(0, "Check the answer against the formulas as they were typed"),
        ]


def _solution(task: Task, effort: Effort) -> Floats:
    """The status, a bound on the cost, and any genome. The status counts only what the task confirms."""
    typed = cast(LinearProgram, _program_of(task))
    program = highs.with_whole_rows(typed)
    status, point, bound = highs.solve(program, effort)
    if status == UNBOUNDED:  # HiGHS may not have settled whether there is any feasible point.
        found, point, _ = highs.solve(program._replace(costs=np.zeros(len(program.costs))), effort)
        status = status if found == OPTIMAL else found
    if status == INFEASIBLE:
        nearest = highs.least_violation(typed, task.constraints.weights)
        point = highs.solve(nearest, Effort(200, min(effort.deadline, clock() + 1))).point
        point = None if point is None else point[: len(typed.costs)]
    if point is None:
        return np.array([status, bound])
    for version in highs.polished(program, point, effort):
        genomes: Genomes = version[None, : task.encoding.length].astype(task.encoding.dtype)
        if isinstance(task.encoding, Values):  # The solver is not told where open ranges end.
            genomes = genomes.clip(*task.encoding.bounds[:2])
        scores = tabulate(task.evaluate(genomes), task.maximises, task.constraints)[0]
        if scores[VIOLATION] == 0 or status == INFEASIBLE:
            break
    feasible = scores[VIOLATION] == 0
    if status == INFEASIBLE and feasible:
        return np.array([FAILED, -math.inf, *genomes[0]])
    terms = float(np.abs(program.costs * version).sum()) + abs(program.offset)
    reach = 1e-9 * abs(bound) + 1e-12 * terms + 1e-11 * program.strict.any() * np.abs(program.costs).sum()
    if status == OPTIMAL and not (feasible and abs(-scores[FITNESS] - bound) <= reach):
        status = FAILED
        bound = bound if not feasible or -scores[FITNESS] > bound else -math.inf
    return np.array([status, bound, *genomes[0]], float)
