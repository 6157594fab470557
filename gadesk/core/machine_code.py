"""The back half of compiling: from numba's LLVM code to machine code, with each step taken once.

numba optimises every function twice and gives it machine code, and then does all that again in each caller.
Here a function that only other compiled code calls is merely tidied. It is optimised as part of its kernel.
"""

from typing import Any

from llvmlite import binding as llvm
from numba.core import codegen, cpu
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

_ENTRY = "_ZN7cpython"
"""How the name begins of the function through which Python calls a kernel."""

ROUTINES: set[tuple[str, str]] = set()
"""The module and the name of each function that must stay a call."""


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """One function, and a copy of each that it calls."""

    is_kernel = False

    def _set_compiled_object(self, machine_code: bytes) -> None:
        """It comes from the cache."""
        self.is_kernel = True
        super()._set_compiled_object(machine_code)

    def _optimize_functions(self, module: Any) -> None:
        """Shrinks the code before each caller gets its copy."""
        module.data_layout = self._codegen._data_layout
        builder = self._codegen._pass_builder()
        for function in module.functions:
            if not function.is_declaration:
                passes = llvm.create_new_function_pass_manager()
                passes.add_sroa_pass()
                passes.add_instruction_combine_pass()
                passes.add_simplify_cfg_pass()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        if not self.is_kernel:
            return
        for function in self._final_module.functions:
            if not (function.is_declaration or function.name.startswith(_ENTRY)):
                function.linkage = "internal"  # So that it goes once its callers have taken it in.
        builder = self._codegen._pass_builder()
        builder.getModulePassManager().run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        if self.is_kernel:
            super()._finalize_final_module()
        else:
            self._finalized = True


class _Codegen(codegen.JITCPUCodegen):  # type: ignore[misc]
    _library_class = _Library


class TargetContext(cpu.CPUContext):  # type: ignore[misc]
    """What numba asks for the code of each operation, and for the finished function."""

    def init(self) -> None:
        super().init()
        self._internal_codegen = _Codegen("gadesk")

    def load_runtime(self) -> None:
        """All that a kernel from the cache needs. There is one runtime, which a user's numba code shares."""
        rtsys.initialize(cpu_target.target_context)

    def load_additional_registries(self) -> None:
        from gadesk.core import indexing  # It loads much of numba that a kernel from the cache does without.

        self.load_runtime()
        super().load_additional_registries()
        self.install_registry(indexing.REGISTRY)

    def get_function(self, function: Any, signature: Any, **options: Any) -> Any:
        """numba asks whether each array wraps another, and reloads all its registries to make sure."""
        if isinstance(function, str) and function == "__array__":
            raise NotImplementedError
        return super().get_function(function, signature, **options)

    def declare_function(self, module: Any, description: Any) -> Any:
        function = super().declare_function(module, description)
        # Once the code is parsed, llvmlite 0.45 would put the attribute on the return value.
        if (description.modname, description.qualname) in ROUTINES:
            function.attributes.add("noinline")
        return function

    def post_lowering(self, module: Any, library: Any) -> None:
        """numba would link in its reference counting, which kernels do without."""

    def create_cpython_wrapper(self, library: Any, *arguments: Any, **options: Any) -> None:
        library.is_kernel = True
        super().create_cpython_wrapper(library, *arguments, **options)

    def get_executable(self, library: Any, description: Any, environment: Any) -> Any:
        if library.is_kernel:
            return super().get_executable(library, description, environment)
        library.finalize()
        return object().__sizeof__  # numba files a function under a built-in one, and never calls this.
