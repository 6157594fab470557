"""Calls a user's operator or measure in this process, which for a file is always a worker."""

import copy
import inspect
import random
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from gadesk.core.errors import InputError, excerpt
from gadesk.evaluation.own.code import OwnCode
from gadesk.evaluation.own.slips import swap_of_views
from gadesk.evaluation.python.calling import fault_of
from gadesk.evaluation.python.generators import Generators
from gadesk.evaluation.python.programs import Program, bound
from gadesk.evaluation.python.script import SideScript
from gadesk.evaluation.python.sending import PackedFunction

_DEEPEST = 200
_JOINING = " (+ adds arrays gene by gene; np.concatenate([a[:cut], b[cut:]]) joins them)"
_borrowing = threading.RLock()


class Request(NamedTuple):
    """Some calls of one function."""

    form: str
    """How it is called, such as `mutate(genome, rng)`."""
    calls: Sequence[tuple[Any, ...]]
    key: int | None = None
    """If there is one, each call ends with a generator that starts from it."""
    offered: Mapping[str, Any] = {}
    """Further values, for a function that has parameters of these names."""


class Reply(NamedTuple):
    values: list[Any]
    """After a fault, those of the calls before it."""
    fault: InputError | None = None


class OtherValue(NamedTuple):
    """Stands for a returned value that is no number, text, array or list."""

    text: str

    def __str__(self) -> str:
        return self.text


class Caller:
    def __init__(self, code: OwnCode) -> None:
        self._code = code
        self._script = None if code.script is None else SideScript(code.script)
        self._function: Callable[..., Any] | None = None
        self._parameters: Mapping[str, object] = {}
        self._names: Mapping[str, Any] = {}

    def call(self, request: Request) -> Reply:
        values: list[Any] = []
        try:
            with ExitStack() as stack:
                stack.enter_context(_borrowing_generators())
                if self._script is not None:
                    stack.enter_context(self._script.importing())
                function = self._function or self._load(request)
                # Many will use `random` out of habit, and deserve the same runs.
                Generators().seed(request.key or 0)
                last = () if request.key is None else (np.random.default_rng(request.key),)
                wanted = {
                    name: copy.copy(each)
                    for name, each in request.offered.items()
                    if name in self._parameters
                }
                for arguments in request.calls:
                    values.append(_plain(function(*map(self._copied, arguments), *last, **wanted)))
        except InputError as error:
            return Reply(values, InputError(error.cause, error.place))
        except (Exception, SystemExit) as error:
            joins = request.form.startswith(("crossover", "mutate")) and "broadcast together" in str(error)
            fault = fault_of(error, self._code.place, _JOINING if joins else "")
            fault.__cause__ = error
            return Reply(values, fault)
        return Reply(values)

    def _copied(self, argument: Any) -> Any:
        """The function may change what it is given, which a message has to show as it was."""
        if isinstance(argument, np.ndarray):
            return argument.copy()
        return bound(argument, self._names) if type(argument) in (list, Program) else argument

    def _load(self, request: Request) -> Callable[..., Any]:
        code = self._code
        Generators().seed(0)
        function = code.passed.unpack() if isinstance(code.passed, PackedFunction) else code.passed
        if self._script is not None:
            self._names = self._script.run()
            function = self._names.get(code.name)
        if not callable(function):
            raise InputError(f"has no function called {code.name}", code.place)
        try:
            signature = inspect.signature(function)
        except (TypeError, ValueError):  # Some compiled functions have none.
            signature = None
        if signature is not None:
            self._parameters = signature.parameters
            wanted = request.offered.keys() & self._parameters.keys()
            try:
                signature.bind(*range(request.form.count(",") + 1), **dict.fromkeys(wanted))
            except TypeError:
                cause = f"{code.name}{signature} cannot be called as {request.form}"
                raise InputError(cause, code.place) from None
        given = request.calls[0] if request.calls else ()
        slip = swap_of_views(function, code.script, sum(isinstance(each, np.ndarray) for each in given))
        if slip is not None:
            raise slip
        self._function = function
        return function

    def line_of_return(self, request: Request) -> tuple[str, int] | None:
        """Makes the calls again, to see the file and line at which the last of them returns."""
        target = getattr(inspect.unwrap(getattr(self._function, "func", self._function)), "__code__", None)  # type: ignore[arg-type]
        seen: list[tuple[str, int]] = []

        def watch(frame: FrameType, event: str, _: object) -> None:
            if event == "return" and frame.f_code is target:
                seen.append((frame.f_code.co_filename, frame.f_lineno))

        earlier = sys.getprofile()
        if earlier is None:
            sys.setprofile(watch)
            try:
                self.call(request)
            finally:
                sys.setprofile(None)
        return seen[-1] if seen else None


@contextmanager
def _borrowing_generators() -> Iterator[None]:
    """A fitness in the same process may draw from them too, and so may other threads on a cluster."""
    with _borrowing:
        pythons, numpys = random.getstate(), np.random.get_state()
        try:
            yield
        finally:
            random.setstate(pythons)
            np.random.set_state(numpys)


def _plain(value: Any, depth: int = 0) -> Any:
    """A copy that can leave this process. A function may also hand back the same array each time."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        return np.array(value)
    if value is None or type(value) in (int, float, bool, str) or isinstance(value, np.generic):
        return value
    if isinstance(value, list | tuple | range | np.ndarray) and depth < _DEEPEST:
        return [_plain(each, depth + 1) for each in value]
    if hasattr(value, "__array__"):
        return _plain(np.asarray(value).tolist(), depth + 1)
    return OtherValue(excerpt(value))


_callers: dict[str, Caller] = {}
"""In a worker of a pool, by the version of their code."""


def begin(code: OwnCode) -> None:
    _callers[code.version] = Caller(code)


def carry_out(version: str, act: Callable[[Caller, Request], Any], request: Request) -> Any:
    return act(_callers[version], request)
