"""How often each lesson's claims hold with other seeds.

python -m tests.benchmarks.lessons [SEEDS [LESSON...]]
"""

import linecache
import sys

from gadesk.storage.lessons import lessons
from tests.teaching import lesson_claims
from tests.teaching.following import follow

ENOUGH = 0.75


def main(seeds, names):
    rarest = 1
    for name in names or lessons():
        lesson, claims = lessons()[name], getattr(lesson_claims, name)
        # They lie apart, because an experiment also uses the seeds after its own.
        results = [follow(lesson.with_seed(1000 * seed), claims) for seed in range(1, seeds + 1)]
        print(f"{name}: every claim holds for {sum(all(each.values()) for each in results)} of {seeds} seeds")
        for line in results[0]:
            count = sum(each[line] for each in results)
            rarest = min(rarest, count / seeds)
            if count < seeds:
                print(f"  {count:3}  {linecache.getline(lesson_claims.__file__, line).strip()}", flush=True)
    return rarest < ENOUGH


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 20, sys.argv[2:]))
