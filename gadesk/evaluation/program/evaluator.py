"""The evaluator of an outside program. It keeps several calls going, and notices if the program changes."""

import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from gadesk.core import interruption
from gadesk.core.arrays import Array, Genomes
from gadesk.core.cores import cores
from gadesk.core.errors import InputError
from gadesk.core.jit import clock
from gadesk.evaluation.calls import STOPPED, Calls, UnderWay
from gadesk.evaluation.evaluator import FitnessChanged, LimitReached, LoggedEvaluator, OutsideTask, Record
from gadesk.evaluation.inputs import FileUse, Stamp, stamp_of
from gadesk.evaluation.program.call import Call, Outcome, Setup, new_folder
from gadesk.evaluation.program.command import Command
from gadesk.evaluation.program.trees import Trees
from gadesk.evaluation.python.script import find_modules
from gadesk.evaluation.score_log import ScoreLog
from gadesk.readers.text import read_text

_CODE = {".py", ".m", ".r", ".jl", ".sh", ".bat", ".cmd", ".ps1", ".pl", ".js", ".lua", ".rb", ".jar", ".exe"}
_SHORTEST_WAIT, _LONGEST_WAIT = 0.001, 0.02


class _Files:
    """What a command names. One that changes while calls are under way is the program's own log or cache,
    unless it is code."""

    def __init__(self, command: Command) -> None:
        named = list(command.files())
        sure = [Path(command.words[0]), *(path for path in named if path.suffix.lower() in _CODE)]
        for script in [path for path in sure if path.suffix == ".py"]:
            with suppress(InputError):
                modules = find_modules(read_text(script), script.parent, read_text)
                sure += [script.parent / module.file for module in modules]
        for source in (command.folder / name for name in command.copies):
            sure += source.rglob("*") if source.is_dir() else [source]
        self._sure, self._paths = set(map(str, sure)), set(map(str, [*sure, *named]))
        self._stamps: dict[str, Stamp] = {}

    def look(self, *, running: bool) -> FileUse:
        now = {path: stamp for path in self._paths if (stamp := stamp_of(path, self._stamps.get(path)))}
        doubtful = self._paths - self._sure if running else set()
        written = [path for path in doubtful if now.get(path) != self._stamps.get(path)]
        self._paths.difference_update(written)
        self._stamps = {path: stamp for path, stamp in now.items() if path in self._paths}
        return FileUse(self._stamps, written)


class ProgramEvaluator(LoggedEvaluator):
    """`prepare` gives the setup with its files located, or raises if it may not be run."""

    task: OutsideTask

    def __init__(
        self,
        task: OutsideTask,
        log: ScoreLog,
        prepare: Callable[[], Setup],
        values: Callable[[Genomes], Mapping[str, Any]],
        workers: int | None,
    ) -> None:
        super().__init__(task, log)
        self._prepare, self._values, self._workers = prepare, values, workers or cores()
        self._ready: tuple[Setup, _Files, Path] | None = None
        self._trees, self._started = Trees(), 0

    def obtain(self, genomes: Genomes, seeds: Array | None, record: Record) -> None:
        if self._ready is None:
            setup = self._prepare()
            self._ready = setup, _Files(setup.command), new_folder()
        setup, files, folder = self._ready
        running: dict[int, Call] = {}
        begun: dict[int, UnderWay] = {}
        following, wait = 0, _SHORTEST_WAIT
        self._note(files.look(running=False))
        try:
            while running or following < len(genomes):
                for place, call in list(running.items()):
                    outcome = call.outcome()
                    if outcome is not None:
                        del running[place]
                        self.calls += 1
                        self._note(files.look(running=True))
                        self._take(outcome, slice(place, place + 1), genomes, seeds, record)
                        wait = _SHORTEST_WAIT
                if running or following < len(genomes):
                    interruption.check()
                    if clock() >= self.deadline:
                        raise LimitReached
                while len(running) < self._workers and following < len(genomes):
                    self._started = max(self._started, self.calls + len(running)) + 1
                    own = folder / f"call-{self._started}"
                    running[following] = Call(setup, self._values(genomes[following]), own, self._trees)
                    begun[following] = UnderWay.now(genomes[following : following + 1])
                    following += 1
                self.log.calls.under_way = [begun[place] for place in running]
                interruption.attend()
                if running:
                    time.sleep(wait)
                    wait = min(1.2 * wait, _LONGEST_WAIT)
        finally:
            self.log.calls.under_way = ()
            for place, call in running.items():
                call.stop()
                self.calls += 1
                nothing = np.full((1, setup.width), np.nan)
                self.keep(Calls(genomes[place : place + 1], nothing, call.seconds, STOPPED))
            if running:
                with suppress(FitnessChanged):
                    self._note(files.look(running=True))

    def _note(self, use: FileUse) -> None:
        if self.log.journal is not None:
            self.log.journal.note(use)
        changed = self.log.inputs.note([use])
        if changed:
            self.log.outdated = True
            raise FitnessChanged(changed)

    def _take(
        self, outcome: Outcome, row: slice, genomes: Genomes, seeds: Array | None, record: Record
    ) -> None:
        results = np.array([[each.value for each in outcome.found] or [np.nan] * len(self.task.result_names)])
        call = Calls(
            genomes[row], results, max(outcome.seconds, _SHORTEST_WAIT), outcome.status, outcome.note
        )
        self.keep(call, None if seeds is None else seeds[row])
        record(row, self.task.values_of(results))

    def close(self) -> None:
        self._trees.close()
        if self._ready is not None:
            with suppress(OSError):  # It stays if any call's files were kept.
                self._ready[2].rmdir()
        self._ready = None


def try_once(
    setup: Setup, values: Mapping[str, Any], is_cancelled: Callable[[], bool]
) -> tuple[list[str], Outcome]:
    """The arguments of a single call, and what came of it."""
    trees, folder = Trees(), new_folder()
    call, outcome = None, None
    try:
        call = Call(setup, values, folder / "try", trees)
        while (outcome := call.outcome()) is None:
            if is_cancelled():
                raise interruption.Interrupted
            time.sleep(_LONGEST_WAIT)
        return call.arguments, outcome
    finally:
        if call is not None and outcome is None:
            call.stop()
        trees.close()
        if outcome is None or outcome.folder is None:
            shutil.rmtree(folder, ignore_errors=True)
