"""What the recommended presets reach on sorting networks and auctions, over ten seeds.

`python -m tests.benchmarks.coevolution [small] [large] [bids] [parasites]`. Seconds are processor time.
"""

import sys
import time
from statistics import median

import gadesk
from gadesk.engine.run import Run
from tests.benchmarks.measuring import use_one_core
from tests.support import recipe, settings

SEEDS = range(1, 11)


def reach(inputs, size, seconds):
    """The wanted size only ends the run, and the search never sees it."""
    times = []
    for seed in SEEDS:
        run = Run.of(recipe("sorting_network", seed, "recommended", {"inputs": inputs}))
        began = time.process_time()
        while time.process_time() - began < seconds:
            best = run.advance().best
            if best.feasible and best.objective <= size:
                times.append(time.process_time() - began)
                break
            if run.stopped_by() == "stall":
                break
    speed = f", median {median(times):.2f} s, longest {max(times):.2f} s" if times else ""
    print(f"{inputs} inputs, {size} comparators: {len(times)} of {len(SEEDS)}{speed}", flush=True)


def small():
    for inputs, size in zip(range(4, 11), (5, 9, 12, 16, 19, 25, 29), strict=True):
        reach(inputs, size, 20)


def large():
    reach(16, 63, 60)
    reach(16, 61, 60)


def bids():
    for price in ("first", "second"):
        errors = []
        for bidders in range(2, 11):
            share = (bidders - 1) / bidders if price == "first" else 1
            for seed in SEEDS:
                given = settings("auction", seed, "recommended", {"bidders": bidders, "price": price})
                errors.append(abs(gadesk.run(given).details["mean_share"] - share))
        print(f"{price} price: the mean share is at most {max(errors):.3f} from the equilibrium", flush=True)


def parasites():
    for tested_on in ("random", "parasites"):
        problem = {"inputs": 16, "tested_on": tested_on}
        results = [gadesk.run(settings("sorting_network", seed, problem=problem)) for seed in SEEDS]
        print(f"{tested_on}: sizes of those that sort", [each.best for each in results if each.feasible])


if __name__ == "__main__":
    use_one_core()
    gadesk.run(settings("sorting_network", 1, "recommended", stop={"generations": 1}))  # Compiles.
    for part in (small, large, bids, parasites):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
