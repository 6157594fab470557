"""On the first start, another process compiles the slowest presets while the user looks around."""

import os
import sys
from importlib.metadata import version

from PySide6.QtCore import QObject, QProcess

from gadesk.core.jit import CACHE_ROOT

_PROBLEMS = ({"kind": "symbolic_regression", "example": "friedman"}, "tsp", "formula", "knapsack", "job_shop")
_DONE = CACHE_ROOT / f"compiled {version('gadesk')} for {sys.implementation.cache_tag}"


def warm(parent: QObject) -> QProcess:
    process = QProcess(parent)
    if not _DONE.exists() and (os.cpu_count() or 1) > 1:
        process.start(sys.executable, ["-P", "-m", __name__])
    return process


def _compile() -> None:
    import psutil

    from gadesk.engine.resolve import resolve
    from gadesk.engine.run import Run
    from gadesk.evaluation.processes import end_with_parent

    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    end_with_parent()
    for problem in _PROBLEMS:
        run = Run.of(resolve({"seed": 1, "problem": problem}))
        for _ in range(3):
            run.advance()
    _DONE.touch()


if __name__ == "__main__":
    _compile()
