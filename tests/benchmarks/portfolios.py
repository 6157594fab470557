"""Compares typed portfolios of at most 5 assets out of 20 with brute force.

python -m tests.benchmarks.portfolios [FIRST_INSTANCE INSTANCES SEEDS [FORM...]]
"""

import sys
import time

import gadesk
from tests.problems.portfolios import FORMS, least_variance, market, typed


def main(first=100, instances=10, seeds=3, *forms):
    markets = [market(number) for number in range(int(first), int(first) + int(instances))]
    optima = [least_variance(*each) for each in markets]
    for form in forms or FORMS:
        gaps, start = [], time.process_time()
        for each, optimum in zip(markets, optima, strict=True):
            for seed in range(1, int(seeds) + 1):
                result = gadesk.run({"problem": typed(*each, form), "seed": seed})
                gaps.append(result.best / optimum - 1 if result.feasible else float("inf"))
        matched = sum(abs(gap) < 1e-6 for gap in gaps)
        seconds = (time.process_time() - start) / len(gaps)
        print(
            f"{form}: {matched} of {len(gaps)} match; worst gap {max(gaps):.1e}; {seconds:.1f} s a run",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
