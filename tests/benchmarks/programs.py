"""Programs and proteins from the recommended presets: `python -m tests.benchmarks.programs [NAME...]`.

A run keeps the preset's own stop rules, which give it 20 s at most. It is only cut short once it has the
known best. Times are those of the processor.
"""

import statistics
import sys
import time

from tests.benchmarks.measuring import use_one_core

SEEDS = range(1, 11)
CASES = {
    "ant": ({"kind": "ant"}, 89),
    "multiplexer-11": ({"kind": "multiplexer", "address_bits": 3}, 1),
    "parity-5": ({"kind": "parity", "inputs": 5}, 1),
    "parity-6": ({"kind": "parity", "inputs": 6}, 1),
}
# The usual benchmark chains, with their least known energies.
PROTEINS = {
    "HPHP2H2PHP2HPH2P2HPH": -9,
    "H2(P2H)7H": -9,
    "P2HP2(H2P4)3H2": -8,
    "P3H2P2H2P5H7P2H2P4H2P2HP2": -14,
    "P2H(P2H2)2P5H10P6(H2P2)2HP2H5": -23,
    "H2(PH)3PH4PH(P3H)2P4H(P3H)2PH4(PH)4H": -21,
    "P2H3PH8P3H10PHP3H12P4H6PH2PHP": -36,
    "H12(PH)2(P2H2)2P2HP2H2PPH2P2HP2(H2P2)2(HP)2H12": -42,
    "H4P4H12P6(H12P3)3HP2(H2P2)2HPH": -53,
}


def main():
    from gadesk.engine.resolve import resolve, revise
    from gadesk.engine.run import Run
    from gadesk.problems.protein.sequence import expanded

    cases = CASES | {
        f"protein-{len(expanded(sequence))}": ({"kind": "protein", "sequence": sequence}, least)
        for sequence, least in PROTEINS.items()
    }
    for name in sys.argv[1:] or cases:
        problem, best = cases[name]
        recipe = resolve({"problem": problem, "algorithm": {"preset": "recommended"}})
        stop = {f"stop.{rule}": value for rule, value in recipe.stop.dump().items() if value is not None}
        seconds, answers = [], []
        for seed in SEEDS:
            run = Run.of(revise(recipe, stop | {"seed": seed, "stop.target": best}))
            Run.of(revise(recipe, {"stop.generations": 1})).finish()  # It compiles what is needed.
            began = time.process_time()
            run.finish()
            seconds.append(time.process_time() - began)
            answers.append(run.current.best.objective)
        print(
            f"{name}: {answers.count(best)} of {len(SEEDS)} reach {best}, in a median of "
            f"{statistics.median(seconds):.2f} s and at most {max(seconds):.2f} s; {sorted(set(answers))}",
            flush=True,
        )


if __name__ == "__main__":
    use_one_core()
    main()
