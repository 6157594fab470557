"""Packs a caller's function for another process, with the present state of the modules that it uses."""

import pickle
import sys
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from gadesk.core.errors import InputError
from gadesk.evaluation.python.origin import users_modules

STAY_HERE = "leave out workers to call it in this process"
_packing = threading.Lock()


class PackedFunction(NamedTuple):
    pickled: bytes
    search_path: tuple[str, ...]

    def unpack(self) -> Callable[..., Any]:
        sys.path += [entry for entry in self.search_path if entry not in sys.path]
        function: Callable[..., Any] = pickle.loads(self.pickled)
        return function


def pack_function(function: Callable[..., Any]) -> PackedFunction:
    """The user's own modules go by value. Imported afresh, they would lose whatever has been set in them."""
    import cloudpickle

    with _packing:
        already = cloudpickle.list_registry_pickle_by_value()
        modules = [module for module in users_modules().values() if module.__name__ not in already]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return PackedFunction(cloudpickle.dumps(function), tuple(sys.path))
        except Exception as error:
            cause = f"cannot be sent to other processes ({type(error).__name__}: {error}); {STAY_HERE}"
            raise InputError(cause, "the fitness function") from error
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
