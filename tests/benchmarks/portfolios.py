"""Compares typed portfolios of at most 5 assets out of 20 with brute force.

python -m tests.benchmarks.portfolios [FIRST_INSTANCE INSTANCES SEEDS [FORM...]]

With --sharpe they maximise the Sharpe ratio in place of minimising the variance. A run then ends when it
matches, or after 600,000 evaluations, which is fewer than the usual stop rule allows.
"""

import sys
import time

import gadesk
from tests.benchmarks.measuring import use_one_core
from tests.problems.portfolios import (
    FORMS,
    best_sharpe_ratio,
    least_variance,
    market,
    typed,
    typed_sharpe_ratio,
)


def main(first=100, instances=10, seeds=3, *forms, sharpe=False):
    markets = [market(number) for number in range(int(first), int(first) + int(instances))]
    optima = [best_sharpe_ratio(*each[:2]) if sharpe else least_variance(*each) for each in markets]
    for form in forms or FORMS:
        gaps, start = [], time.process_time()
        for each, optimum in zip(markets, optima, strict=True):
            recipe = {"problem": typed(*each, form)}
            if sharpe:
                stop = {"evaluations": 600_000, "target": optimum * (1 - 1e-7)}
                recipe = {"problem": typed_sharpe_ratio(*each[:2], form), "stop": stop}
            for seed in range(1, int(seeds) + 1):
                result = gadesk.run(recipe | {"seed": seed})
                gaps.append(abs(result.best / optimum - 1) if result.feasible else float("inf"))
        matched = sum(abs(gap) < 1e-6 for gap in gaps)
        seconds = (time.process_time() - start) / len(gaps)
        print(
            f"{form}: {matched} of {len(gaps)} match; worst gap {max(gaps):.1e}; {seconds:.1f} s a run",
            flush=True,
        )


if __name__ == "__main__":
    use_one_core()
    main(*(each for each in sys.argv[1:] if each != "--sharpe"), sharpe="--sharpe" in sys.argv)
