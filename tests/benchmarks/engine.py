"""Microseconds a generation, beside the peers: `python -m tests.benchmarks.engine [WORKLOAD ...]`."""

import sys
from functools import partial

from tests.benchmarks.measuring import median_seconds, use_one_core
from tests.benchmarks.workloads import GENERATIONS, WORKLOADS


def compare(name):
    import gadesk
    from tests.benchmarks.jax_peers import by_hand, stock_evosax

    workload = WORKLOADS[name]
    peers = {"jax": by_hand, "evosax": stock_evosax}
    contenders = {peer: peers[peer](workload) for peer in workload.targets}
    # gadesk's time includes reading the recipe, the first population and the history. The peers' does not.
    contenders["gadesk"] = lambda seed: partial(gadesk.run, workload.recipe(seed))
    times = {who: 1e6 * seconds / GENERATIONS for who, seconds in median_seconds(contenders).items()}
    for peer, target in workload.targets.items():
        ratio = times[peer] / times["gadesk"]
        figures = f"gadesk {times['gadesk']:7.1f}   {peer:>6} {times[peer]:7.1f}"
        print(
            f"{name}  {figures}   {ratio:4.1f}x, target {target}x: {'met' if ratio >= target else 'MISSED'}"
        )


if __name__ == "__main__":
    use_one_core()
    for chosen in sys.argv[1:] or WORKLOADS:
        compare(chosen)
