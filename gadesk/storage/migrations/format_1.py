"""From format 1 to format 2. The names here are those of the two formats, and never change."""

import json
from typing import Any

import numpy as np

from gadesk.core.arrays import Array
from gadesk.evaluation.score_log import digests_of
from gadesk.storage.layout import Member
from gadesk.storage.members import Members
from gadesk.storage.migrations.format_1_formulas import upgrade_formulas

Raw = dict[str, Any]


def upgrade(raw: Raw, members: Members) -> None:
    # Only `gadesk.experiment` could save a function that was passed in, and it left no trace of that.
    from_python = bool(raw["experiments"]) and not any(run["checkpoints"] for run in raw["runs"])
    upgrader = _Upgrader(members, from_python)
    for run in raw["runs"]:
        upgrader.run(run)
    for experiment in raw["experiments"]:
        upgrader.experiment(experiment)


class _Upgrader:
    def __init__(self, members: Members, from_python: bool) -> None:
        self._members, self._from_python = members, from_python
        self._no_modules = members.add(np.array(["[]"]))
        self._logs: dict[Member, Raw] = {}

    def experiment(self, experiment: Raw) -> None:
        for problem in experiment["design"].get("problems", ()):
            if problem.get("kind") == "formula":
                upgrade_formulas(problem)
        for variant in experiment["variants"]:
            breeds = _method_of(variant) == "genetic"
            variant["baseline"] = bool(experiment["design"]["baselines"]) and not breeds
            self._recipe(variant)
        for part in (experiment["figures"], experiment["curves"]):
            part["calls"] = self._unknown_like(part["evaluations"])
        experiment["curves"]["copies"] = experiment["curves"]["calls"]
        experiment["files"] = {}

    def run(self, run: Raw) -> None:
        earlier = None
        for edit in run["edits"]:
            fitness = json.dumps([edit["recipe"]["problem"], edit["data"]])
            edit["rescores"], earlier = fitness != earlier, fitness
            edit["log"] = self._recipe(edit)
        for checkpoint in run["checkpoints"]:
            edits = [edit for edit in run["edits"] if edit["generation"] <= checkpoint["number"]]
            self._generation(checkpoint, _method_of(edits[-1]))

        # True calls were not counted. Each logged score was one, and each evaluation at least one.
        logs = {edit["log"]["digests"] for edit in run["edits"] if edit["log"]}
        evaluations = run["checkpoints"][-1]["evaluations"] if run["checkpoints"] else 0
        run["calls"] = sum(len(self._members[name]) for name in logs) if logs else evaluations
        run["history"]["calls"] = run["history"]["copies"] = self._unknown_like(run["history"]["evaluations"])
        run |= {"revisions": {0: 1}, "unfinished": None}

    def _unknown_like(self, name: Member) -> Member:
        return self._members.add(np.full(self._members[name].shape, np.nan))

    def _recipe(self, stored: Raw) -> Raw | None:
        """Returns the log of scores, which lay among the problem's data."""
        problem, data = stored["recipe"]["problem"], stored["data"]
        stored["chosen"] = None
        if problem["kind"] == "symbolic_regression":
            problem["answer"] = "most_accurate"
            improvement = stored["recipe"]["algorithm"]["improvement"]
            if improvement["kind"] == "fit_constants":
                improvement["guesses"] = False
        if problem["kind"] == "formula":
            upgrade_formulas(problem)
        if _method_of(stored) != "genetic":  # These made no difference to a baseline.
            stored["recipe"]["algorithm"] |= {"islands": 1, "restart": None}
        if stored["recipe"]["algorithm"]["replacement"]["kind"] == "nsga2":  # Its history is of last fronts.
            stored["recipe"]["algorithm"]["replacement"]["archive"] = None
        if "judged" not in data:
            return None

        keys, verdicts = data.pop("judged"), self._members.checked(data.pop("verdicts"), float, None, 2)
        gave_violations = problem["kind"] == "python" and bool(verdicts[:, 1].any())
        if problem["kind"] == "python":
            data["modules"] = self._no_modules
            problem["constraints"] = int(gave_violations)
            if self._from_python and not problem["file"]:
                problem["function"] = "<passed in>"
        if keys not in self._logs:
            self._logs[keys] = {
                "digests": self._digests(self._members.checked(keys, np.uint8, len(verdicts), None), problem),
                "values": self._members.add(verdicts if gave_violations else verdicts[:, :1]),
                "files": {},
                "outdated": False,
                "scales": self._members.add(np.ones(1)) if gave_violations else None,
            }
        return self._logs[keys]

    def _digests(self, keys: Array, problem: Raw) -> Member:
        """A key was the whole genome and, for a noisy score, 16 bytes that told the occasion."""
        if not problem.get("noisy"):
            return self._members.add(digests_of(keys))
        occasions = np.ascontiguousarray(keys[:, -16:]).view(np.uint64).reshape(len(keys), 2)
        return self._members.add(digests_of(keys[:, :-16], occasions))

    def _generation(self, stored: Raw, method: str) -> None:
        members = self._members
        population = {"genomes": stored.pop("genomes"), "scores": stored.pop("scores"), "ranks": None}
        best = {
            name: stored.pop(f"best_{name}")
            for name in ("genome", "scores", "generation", "samples", "standing")
        }
        objective = float(members[best["scores"]][0, 2])
        best |= {"objective": objective if np.isfinite(objective) else None, "reference": None}

        scores = members.checked(population["scores"], float, None, None).copy()
        if scores.shape[1] > 3:  # Ranks stood in the column of fitness, and the best had the front's scores.
            population["ranks"] = members.add(scores[:, 0].copy())
            scores[np.isfinite(scores[:, 0]), 0] = 0
            population["scores"] = members.add(scores)
            row = (members[population["genomes"]] == members[best["genome"]]).all(axis=1).argmax()
            best["scores"] = members.add(scores[row : row + 1])

        memory, arrays, others = stored.pop("memory"), {}, {}
        if method != "genetic":
            arrays["tried"] = members.add(np.array([stored["evaluations"]], float))
        if memory and method == "genetic":
            arrays["restart records"] = memory[2]
        elif memory:
            others["climber"] = {"genomes": memory[0], "scores": memory[1], "ranks": None}
            arrays["climber's counters"] = memory[2]
        stored |= {"population": population, "best": best, "arrays": arrays, "others": others}


def _method_of(stored: Raw) -> str:
    return str(stored["recipe"]["algorithm"]["method"]["kind"])
