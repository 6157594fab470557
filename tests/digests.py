"""Digests of short runs of every problem with every operator: `python -m tests.digests` records them."""

import hashlib
import json
from pathlib import Path

import numpy as np

from gadesk.engine.history import COLUMN
from gadesk.testing import recipes_for
from tests.support import run_to
from tests.variety import CASES, NAMES

RECORD = Path(__file__).with_name("digests.json")
_GENERATIONS = 8
_COLUMNS = [COLUMN[name] for name in ("evaluations", "best", "mean", "best_ever", "diversity", "violation")]


def recipes_of(case):
    kind, variant = case
    return recipes_for({"kind": kind, **variant})


def digest_of(recipe):
    run = run_to(_GENERATIONS, recipe)
    # A NaN's sign differs between processors and means nothing.
    figures = np.nan_to_num(run.history.rows[:, _COLUMNS], nan=-1.5)
    content = run.current.genomes.tobytes() + run.current.best.genome.tobytes() + figures.tobytes()
    return hashlib.sha256(content).hexdigest()[:8]


def digests_of(case):
    return {name: digest_of(recipe) for name, recipe in recipes_of(case).items()}


def main():
    earlier = json.loads(RECORD.read_text("utf-8")) if RECORD.exists() else {}
    lines = []
    for name, case in zip(NAMES, CASES, strict=True):
        digests = digests_of(case)
        changed = [each for each in digests if earlier.get(name, {}).get(each) != digests[each]]
        if changed:
            print(f"{name}: {'all' if len(changed) == len(digests) else ', '.join(changed)}")
        lines.append(f"{json.dumps(name)}: {json.dumps(digests)}")
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
