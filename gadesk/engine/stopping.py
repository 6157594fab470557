"""When a run ends. No method reads these rules, so with one algorithm a short run is a prefix of a longer."""

import math
from functools import cached_property
from typing import Annotated

from pydantic import Field

from gadesk.core.arrays import Floats
from gadesk.core.spec import ADVANCED, Settings, Spec
from gadesk.core.text import counted, number
from gadesk.engine.certainty import has_settled
from gadesk.engine.generation import Generation
from gadesk.engine.history import COLUMN
from gadesk.evaluation.task import Task
from gadesk.methods.base import Method

ALL_INVALID = "invalid"
INTERRUPTED = "interrupted"
FAILED = "failed"
PROVEN = "proven"
NOTHING_NEW = "nothing_new"
PATIENCE = 1000
"""A run that is to stop by its calls ends when so many generations in a row have needed none."""
_ENDINGS = {
    ALL_INVALID: "every individual is invalid, so none can be preferred",
    INTERRUPTED: "it was interrupted",
    PROVEN: "the search is complete",
    FAILED: "the fitness or another function of yours failed",
    NOTHING_NEW: f"no new solution came up for {PATIENCE:,} generations",
}


class Stop(Spec):
    """The run ends as soon as one of the rules that are switched on is met."""

    generations: int | None = Field(None, ge=0, examples=[100])
    """Stop at this generation. The first, random population is generation 0."""

    seconds: float | None = Field(None, gt=0, examples=[10])
    """Stop after this much computing, even in the middle of a call of your own function. Compiling, reading
    files and waiting at a slow pace do not count."""

    target: float | None = Field(None, examples=[0])
    """Stop when a feasible solution is at least this good."""

    stall: int | None = Field(None, ge=1, examples=[50], title="Stalled for")
    """Stop when the best solution has not improved for this many generations."""

    settled: int | None = Field(None, ge=1, examples=[10_000], title="Settled for")
    """Stop when the best has not improved noticeably for this many evaluations, nor in the last third of the
    run. While nothing is feasible, it waits five times as long."""

    convergence: float | None = Field(None, gt=0.5, le=1, examples=[0.9])
    """Stop when, at every gene, at least this share (tau) of the population has the same value."""

    evaluations: Annotated[int | None, ADVANCED] = Field(None, ge=1, examples=[10_000])
    """Stop once this many fitness evaluations are made. Each generation counts its whole population."""
    calls: Annotated[int | None, ADVANCED] = Field(None, ge=1, examples=[1000])
    """Never call the fitness more often than this, even if that cuts a generation short. Unlike the
    evaluations, it counts repeated scores under noise, and leaves out scores that are looked up."""

    @cached_property
    def watches_progress(self) -> bool:
        """Whether any rule asks for more than the effort so far."""
        return self.target is not None or bool(self.stall or self.settled or self.convergence or self.calls)

    def achieved(
        self, generation: Generation, history: Floats, task: Task, method: Method, edited: int
    ) -> str | None:
        """The name of the rule about the population that ends the run here, if any does.

        `edited` is the first generation that was made with the present settings and fitness.
        """
        best = generation.best
        sign = 1 if self.target is None or task.maximises else -1
        if self.target is not None and best.feasible and sign * best.objective >= sign * self.target:
            return "target"
        if generation.all_invalid and method.is_at_dead_end(generation.state):
            return ALL_INVALID
        tau = self.convergence
        if tau and generation.number >= 1 and task.encoding.agreement(generation.genomes).min() >= tau:
            return "convergence"
        if self.stall is not None and generation.number - best.generation >= self.stall:
            return "stall"
        if self.settled is not None:
            wait = self.settled * (1 if best.feasible else 5)
            before = history[edited - 1, COLUMN["evaluations"]] if 0 < edited <= len(history) else 0
            made = generation.evaluations - before
            if made >= wait and has_settled(generation, history, max(wait, made / 3)):
                return "settled"
        if self.calls and self.generations is self.evaluations is None and generation.number >= PATIENCE:
            earlier, now = history[[generation.number - PATIENCE, generation.number], COLUMN["calls"]]
            return NOTHING_NEW if earlier == now else None
        return None

    def spent(self, generation: Generation | None, calls: int, seconds: float) -> str | None:
        """The name of the limit on effort that ends the run here, if any does."""
        most_generations, most_evaluations, most_calls, most_seconds = self.limits
        if generation is not None and generation.number >= most_generations:
            return "generations"
        if generation is not None and generation.evaluations >= most_evaluations:
            return "evaluations"
        if calls >= most_calls:
            return "calls"
        return "seconds" if seconds >= most_seconds else None

    @cached_property
    def limits(self) -> list[float]:
        """The most generations, evaluations, calls and seconds."""
        limits = (self.generations, self.evaluations, self.calls, self.seconds)
        return [math.inf if limit is None else limit for limit in limits]

    def eased(self, rule: str, further: int = 0) -> "Stop":
        """These rules, with one that was met doubled and raised `further`, or else switched off."""
        settings: Settings = self.dump()
        settings[rule] = None if rule in ("target", "convergence") else 2 * settings[rule] + further or 1
        return Stop.build(settings)

    def explain(self, rule: str) -> str:
        """Why the run ended, as a clause."""
        match rule:
            case "target":
                return f"the target of {number(self.target or 0)} was reached"
            case "convergence":
                return f"the population converged (tau = {self.convergence})"
            case "stall":
                return f"nothing better was found for {counted(self.stall or 0, 'generation')}"
            case "settled":
                return f"the best did not improve for at least {counted(self.settled or 0, 'evaluation')}"
            case "generations" | "evaluations" | "calls" | "seconds":
                return f"the limit of {counted(getattr(self, rule), rule.removesuffix('s'))} was reached"
        return _ENDINGS[rule]
