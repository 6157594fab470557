"""numba, set up to compile kernels quickly.

It is a target of its own, so nothing here touches code that a user compiles with numba.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, ClassVar

from numba import types
from numba.core import (
    cgutils,
    compiler,
    dispatcher,
    ir,
    lowering,
    registry,
    target_extension,
    typed_passes,
    typing,
    untyped_passes,
)
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import register_pass

from gadesk.core.machine_code import TargetContext

_NAME = "gadesk"
_OPTIONS = {
    "nopython": True,
    # Kernels never allocate, so they do without reference counts: calls are cheaper and compiling is quicker.
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Arithmetic rounds as it is written, or each processor would give another run. See `core.maths`.
    "fastmath": False,
}
_UNUSED_PASSES = (
    untyped_passes.IRProcessing,
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    typed_passes.NopythonRewrites,
    typed_passes.IRLegalization,
    typed_passes.AnnotateTypes,
)
"""They repeat another, or serve what kernels do without: `with`, inner functions, sums of whole arrays and
the freeing of variables."""


class _TypingContext(typing.Context):  # type: ignore[misc]
    """Remembers the type of each operation. numba would search for it at each use, in each of many rounds."""

    def __init__(self) -> None:
        self.resolved: dict[object, Any] = {}
        super().__init__()

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        resolve = partial(super().resolve_function_type, function, arguments, keywords)
        if keywords or not all(isinstance(each, types.Type) for each in arguments):
            return resolve()
        key = function, tuple(arguments)
        if key not in self.resolved:
            self.resolved[key] = resolve()
        return self.resolved[key]

    def resolve_value_type(self, value: Any) -> Any:
        """numba comes to `range`, `len` and `+` only after it has raised and coloured an error."""
        is_built_in = getattr(value, "__module__", None) in ("builtins", "_operator")
        return (is_built_in and self._lookup_global(value)) or super().resolve_value_type(value)


class _Descriptor(registry.CPUTarget):  # type: ignore[misc]
    @cached_property
    def typing_context(self) -> _TypingContext:
        return _TypingContext()

    @cached_property
    def target_context(self) -> TargetContext:
        return TargetContext(self.typing_context, _NAME)


class _Lower(lowering.Lower):  # type: ignore[misc]
    """Leaves out what serves only reference counts and debuggers."""

    def alloca_lltype(self, name: str, lltype: Any, datamodel: Any = None) -> Any:
        return cgutils.alloca_once(self.builder, lltype, name=name)

    def lower_binop(self, result_kind: Any, expression: Any, operation: Any) -> Any:
        """numba looks in three ways for code that suits a constant operand, which only powers have."""
        if expression.static_lhs is not ir.UNDEFINED or expression.static_rhs is not ir.UNDEFINED:
            return super().lower_binop(result_kind, expression, operation)
        context, signature = self.context, self.fndesc.calltypes[expression]
        operands = [
            context.cast(self.builder, self.loadvar(operand.name), self.typeof(operand.name), kind)
            for operand, kind in zip((expression.lhs, expression.rhs), signature.args, strict=True)
        ]
        function = context.typing_context.resolve_value_type(operation)
        exact = function.get_call_type(context.typing_context, signature.args, {})
        result = context.get_function(function, exact)(self.builder, operands)
        return context.cast(self.builder, result, signature.return_type, result_kind)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.BaseNativeLowering):  # type: ignore[misc]
    """The pass that writes a function's LLVM code."""

    _name = "gadesk_lowering"
    lowering_class = _Lower


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, description)
            for step, description in pipeline.passes
            if step not in _UNUSED_PASSES
        ]
        pipeline.finalize()
        return [pipeline]


class _Function(dispatcher.Dispatcher):  # type: ignore[misc]
    targetdescr = _Descriptor(_NAME)
    options: ClassVar[dict[str, object]] = {"no_cpython_wrapper": True}

    def __init__(self, function: Callable[..., Any], _locals: Any = None, options: Any = None) -> None:
        """It takes the arguments that numba gives when it unpickles one."""
        options = (options or {}) | self.options | _OPTIONS
        super().__init__(function, targetoptions=options, pipeline_class=_Pipeline)


class Helper(_Function):
    """A function that only compiled code calls."""

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """numba would compile a version for each constant that is passed. LLVM folds those anyway."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)


class Kernel(_Function):
    """A function that Python calls."""

    options: ClassVar[dict[str, object]] = {"nogil": True}

    @cached_property
    def _as_helper(self) -> Helper:
        return Helper(self.py_func)

    @property
    def _numba_type_(self) -> Any:
        """What another kernel calls. That needs no machine code of its own, and no way in from Python."""
        return self._as_helper._numba_type_

    def compile(self, signature: Any) -> Any:
        with global_compiler_lock, target_extension.target_override(_NAME), _no_collecting():
            # numba notes which code serves each operation in one place for all targets, so that may be stale.
            self.typingctx.resolved.clear()
            return super().compile(signature)


@contextmanager
def _no_collecting() -> Iterator[None]:
    """Compiling makes millions of objects. It is cheaper to look for garbage once, afterwards."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _Target(target_extension.CPU):  # type: ignore[misc]
    """All that numba has for the processor serves this too."""


target_extension.target_registry[_NAME] = _Target
target_extension.dispatcher_registry[_Target] = _Function
# How numba compiles its own functions, such as `min`, for a kernel.
target_extension.jit_registry[_Target] = lambda **options: partial(_Function, options=options)
