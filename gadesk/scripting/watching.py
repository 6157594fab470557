"""Following a run from Python, with a progress bar and a callback."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from gadesk.core.text import number
from gadesk.engine.run import Run
from gadesk.scripting.result import Result

_LIMITS: dict[str, Callable[[Run], float]] = {
    "calls": lambda run: run.calls,
    "generations": lambda run: run.current.number if run.current else 0,
    "evaluations": lambda run: run.current.evaluations if run.current else 0,
    "seconds": lambda run: int(run.seconds),
}


def asks_to_stop(callback: Callable[[Result], object], so_far: Result) -> bool:
    """Only by True, since a callback may end with a call that returns something, such as a file's `write`."""
    try:
        answer = callback(so_far)
    except StopIteration:  # As in scipy.
        return True
    return isinstance(answer, bool | np.bool_) and bool(answer)


@contextmanager
def progress_bar(run: Run) -> Iterator[Callable[[], None]]:
    """Gives a function that brings it up to date. It counts towards the first limit that the run has."""
    from gadesk.core.progress_bar import counting

    rules = run.recipe.stop.settings()
    unit = next((name for name in _LIMITS if rules[name] is not None), "calls")
    done, total = _LIMITS[unit], rules[unit]

    def update() -> None:
        if run.current is not None:
            best = run.current.best
            state = "" if best.feasible else " (not feasible)"
            bar.set_postfix_str(f"best {number(best.objective)}{state}", refresh=False)
        bar.update(min(done(run), total or np.inf) - bar.n)

    shown = sys.stderr is not None
    with counting(unit, total, initial=done(run), miniters=0, disable=not shown) as bar:
        try:
            yield update
        finally:
            update()
