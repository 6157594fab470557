"""Where batches run: in this process, in others of this computer, or on a Dask cluster.

The engine is imported late, so that a command can start its workers first and load beside them.
"""

import tempfile
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from gadesk.core.cores import cores
from gadesk.core.errors import InputError
from gadesk.core.loading import quick_loading
from gadesk.evaluation.processes import start_processes
from gadesk.evaluation.task import Task

if TYPE_CHECKING:
    from gadesk.experiments.batches import Batch, Outcomes

MOST_WORKERS = 1000
_PATIENCE_SECONDS = 15


class Workers(ABC):
    """They start when first needed, and again after `close`."""

    losses: tuple[type[BaseException], ...] = (BrokenExecutor,)
    """The errors which mean that a worker died."""

    def __init__(self) -> None:
        self.count = 1
        self._executor: Executor | None = None
        self._parcels: dict[int, tuple[Any, object]] = {}
        self._resources = ExitStack()

    @abstractmethod
    def _open(self) -> Executor: ...

    @abstractmethod
    def _post(self, task: "Task") -> Any:
        """Put a task where the workers get it once, and return what stands for it in a call."""

    def start(self) -> Executor:
        self._executor = self._executor or self._open()
        return self._executor

    def submit(self, batch: "Batch", tasks: "list[Task]") -> "Future[Outcomes]":
        from gadesk.experiments.batches import carry_out

        batch, executor = self._packed(batch), self.start()
        for task in tasks:
            if id(task) not in self._parcels:  # Holding the task keeps its id from being used again.
                self._parcels[id(task)] = self._post(task), task
                self._check_arrival(task)
        return executor.submit(carry_out, batch, *(self._parcels[id(each)][0] for each in tasks))

    def _packed(self, batch: "Batch") -> "Batch":
        return batch._replace(code={version: code.for_worker() for version, code in batch.code.items()})

    def _check_arrival(self, task: "Task") -> None:
        """A caller's function has to mean the same in a worker."""
        from gadesk.evaluation.python.evaluators import check_same
        from gadesk.experiments.batches import values_of
        from gadesk.problems.python import called_here, passed_function

        if passed_function(task) and not task.noisy:
            genome = task.encoding.random(1, 0)
            here = partial(values_of, genome, called_here(task))
            check_same(
                here(), self.start().submit(values_of, genome, self._parcels[id(task)][0]).result(), here
            )

    def close(self) -> None:
        self._executor, self._parcels = None, {}
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _prepare_process() -> None:
    with quick_loading():
        from gadesk.engine.catalogue import problems

        problems()


class Processes(Workers):
    def __init__(self, count: int | None) -> None:
        super().__init__()
        if count is not None and not 1 <= count <= MOST_WORKERS:
            raise InputError(f"must be from 1 to {MOST_WORKERS:,}, not {count}", "workers")
        self.count = count or cores()

    def _open(self) -> Executor:
        self._folder = Path(
            self._resources.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        )
        alone = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        executor = start_processes(self.count, _prepare_process, alone)
        self._resources.callback(executor.shutdown, kill_workers=True)
        return executor  # type: ignore[no-any-return]

    def _post(self, task: "Task") -> Path:
        from gadesk.experiments.batches import pack

        path = self._folder / str(len(self._parcels))
        path.write_bytes(pack(task))
        return path


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        super().__init__()
        self._address = address

    def _open(self) -> Executor:
        try:
            import distributed
        except ImportError:
            raise InputError('needs Dask; install gadesk with its extra "cluster"', "scheduler") from None
        self.losses = (distributed.KilledWorker, distributed.CancelledError, distributed.comm.CommClosedError)
        try:
            client: Any = distributed.Client(self._address, timeout=_PATIENCE_SECONDS, set_as_default=False)
            self._client = self._resources.enter_context(client)
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
            versions = set(client.run(version, "gadesk", on_error="ignore").values())
        except (OSError, ValueError, TimeoutError) as error:
            self.close()
            raise InputError(f"no scheduler with workers answers there ({error})", self._address) from None
        if versions != {version("gadesk")}:
            self.close()
            raise InputError(f"every worker needs gadesk {version('gadesk')}", self._address)
        self.count = sum(client.nthreads().values())
        return client.get_executor(pure=False)  # type: ignore[no-any-return]

    def _post(self, task: "Task") -> Any:
        from gadesk.experiments.batches import pack

        # As a job, which the scheduler keeps. Scattered data would be lost with the workers that hold it.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(bytes, pack(task), pure=False)


class _AtOnce(Executor):
    def submit(self, job: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> "Future[Any]":
        future: Future[Any] = Future()
        try:
            future.set_result(job(*arguments, **keywords))
        except Exception as error:  # Batches that were done before it are still recorded.
            future.set_exception(error)
        return future


class ThisProcess(Workers):
    """For a function that was passed in, which may depend on anything in its caller's process."""

    def _open(self) -> Executor:
        return _AtOnce()

    def _post(self, task: "Task") -> "Task":
        from gadesk.problems.python import called_here

        return called_here(task)

    def _packed(self, batch: "Batch") -> "Batch":
        return batch

    def _check_arrival(self, task: "Task") -> None:
        pass


def workers_for(count: int | None = None, scheduler: str | None = None) -> Workers:
    return Cluster(scheduler) if scheduler else Processes(count)
