"""Records which kernels each kind of problem needs at first, for `core.ahead`: `python -m tests.kernels`."""

import gc
import json
import multiprocessing
import os
from collections import Counter, defaultdict

from gadesk.core import ahead
from tests.benchmarks.first_run import cases


def needed_by(recipe):
    """Each kernel that a short run calls, with the types of its arguments and the kilobytes of its file."""
    import gadesk
    from gadesk.core.compiler import Kernel
    from gadesk.core.jit import CACHE_ROOT
    from gadesk.core.signatures import as_data, from_data

    gadesk.run(recipe)
    found = []
    for kernel in gc.get_objects():
        if issubclass(type(kernel), Kernel) and "<locals>" not in kernel.__qualname__:
            for signature in kernel.signatures:
                file = CACHE_ROOT / "kernels" / kernel._cache._file_name(signature)
                arguments = json.dumps([as_data(each) for each in signature])
                again = tuple(map(from_data, json.loads(arguments)))
                assert again == signature, f"core/signatures.py cannot describe the arguments of {kernel}"
                found.append(
                    (f"{kernel.__module__}:{kernel.__name__}", arguments, file.stat().st_size // 1000)
                )
    return found


def record():
    recipes = list(cases().values())
    uses = [
        ahead.use_of(each["problem"]["kind"], each.get("algorithm", {}).get("preset", "recommended"))
        for each in recipes
    ]
    # Each run has a new process, and only one, since one that waits for another compiles from the old list.
    context = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
    context.set_forkserver_preload(["gadesk.api"])
    counts = defaultdict(Counter)
    with context.Pool(1, maxtasksperchild=1) as pool:
        for use, needed in zip(uses, pool.imap(needed_by, recipes), strict=True):
            for kernel in needed:
                counts[kernel][use] += 1
    lines = []
    for kernel in sorted(counts, key=lambda kernel: (-kernel[2], kernel)):
        name, arguments, size = kernel
        shares = {use: round(count / uses.count(use), 2) for use, count in counts[kernel].items()}
        lines.append(json.dumps(ahead.Entry(name, json.loads(arguments), size, shares)))
    ahead.LIST.write_text("[\n" + ",\n".join(lines) + "\n]\n", "utf-8")


if __name__ == "__main__":
    record()
