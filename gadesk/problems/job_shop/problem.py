"""Job shop scheduling."""

import re
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Data, Floats, Genomes, Integers, require
from gadesk.core.errors import InputError
from gadesk.core.jit import kernel
from gadesk.core.random import derive_key, integers
from gadesk.core.sheets import Sheet
from gadesk.core.spec import ADVANCED, Seed, Settings
from gadesk.core.text import number
from gadesk.encodings.permutation import Permutation
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.pictures.colours import Colour, category
from gadesk.pictures.picture import Axis, Boxes, Key, Labels, Mark, Panel, Picture, Reading, Rule
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn
from gadesk.problems.job_shop.reader import read_job_shop
from gadesk.readers.numbers import number_lines


@kernel
def _schedule(
    genomes: Genomes,
    machines: Integers,
    durations: Floats,
    scratch: Floats,
    starts: Floats,
    makespans: Floats,
) -> None:
    """Gene g asks for the next operation of job g // machines. `starts` is left as the last genome's."""
    steps = scratch[0]
    job_free = scratch[1]
    machine_free = scratch[2]
    width = np.uint32(machines.shape[1])
    for individual in range(len(genomes)):
        for index in range(len(steps)):
            steps[index] = job_free[index] = machine_free[index] = 0
        makespan = 0.0
        for gene in genomes[individual]:
            job = np.uint32(gene) // width
            step = np.uint32(steps[job])
            machine = np.uint32(machines[job, step])
            starts[job, step] = max(job_free[job], machine_free[machine])
            job_free[job] = machine_free[machine] = end = starts[job, step] + durations[job, step]
            steps[job] += 1
            makespan = max(makespan, end)
        makespans[individual] = makespan


class JobShop(Problem):
    """Each job must pass through the machines in its own order, and a machine does one thing at a time.
    Finish everything as early as possible. A genome is the order in which the jobs get their turns."""

    kind = "job_shop"
    title = "Job shop"
    order = 12
    data_settings = ("file", "jobs", "machines", "instance")
    generating = ("jobs", "machines", "instance")

    file: Path | None = None
    """A file with the numbers of jobs and machines, then a line of machine and duration pairs for each job.
    Without one, jobs are generated."""

    jobs: int = Field(6, ge=2, le=1000)
    """How many jobs to generate. Each operation takes from 1 to 20 units of time."""

    machines: int = Field(6, ge=1, le=1000)
    """How many machines each generated job visits."""

    instance: Annotated[Seed, ADVANCED] = 1
    """Another number generates other jobs."""

    @classmethod
    def recognise(cls, head: str) -> int:
        # A job's line has a pair for each machine, where a knapsack has one pair a line.
        rows = [re.findall(r"\d[\d.]*", line) for _, line in islice(number_lines(head), 50)]
        if len(rows) < 2 or len(rows[0]) != 2 or not rows[0][1].isdecimal() or len(rows[0][1]) > 9:
            return 0
        machines = int(rows[0][1])
        if machines == 1:
            # Read as a knapsack it would be pointless: a capacity of 1, whole weights and equal values.
            whole = all(word.isdecimal() for row in rows for word in row)
            return 3 if whole and {row[0] for row in rows[1:] if row} in ({"0"}, {"1"}) else 0
        return 2 if len(rows[1]) > max(machines, 3) and len(rows[1]) <= 4 * machines else 0

    def read_data(self) -> Data:
        if self.file is not None:
            return read_job_shop(self.file)
        key = derive_key(self.instance, -1)
        durations = 1.0 + integers(key, self.jobs * self.machines, 20).reshape(self.jobs, -1)
        return {
            "machines": Permutation(self.machines).random(self.jobs, key + 1).astype(np.int64),
            "durations": durations,
        }

    def check_data(self, data: Data) -> None:
        machines = require(data, "machines", np.int64, None, None)
        durations = require(data, "durations", float, *machines.shape)
        if machines.size < 2 or durations.min() < 0 or machines.min() not in (0, 1):
            raise InputError("the jobs do not fit together")
        if not Permutation(machines.shape[1]).holds(machines - machines.min()):
            raise InputError("a job does not visit each machine once")

    def task_for(self, data: Data) -> Task:
        return JobShopTask(self, data)


class JobShopTask(Task, Described, Drawn):
    problem: JobShop
    goals = (Goal("Makespan"),)

    @cached_property
    def encoding(self) -> Permutation:
        return Permutation(self.data["machines"].size)

    def _run(self, genomes: Genomes) -> tuple[Floats, Floats]:
        machines = self.data["machines"]
        starts = np.empty(machines.shape)
        makespans = np.empty(len(genomes))
        _schedule(
            genomes,
            machines,
            self.data["durations"],
            np.empty((3, max(machines.shape) + 1)),
            starts,
            makespans,
        )
        return starts, makespans

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(self._run(genomes)[1])

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {}
        operations = self.encoding.length
        return {
            "population": 20 if operations <= 10_000 else 4,
            "elites": 0,
            "selection": {"kind": "everyone"},
            "crossover": {"kind": "one_point", "rate": 1},
            "mutation": {"kind": "insertion", "rate": 0.3},
            "improvement": {
                "kind": "critical_path",
                "steps": max(20, min(20 * operations, 5_000_000 // operations)),
            },
            "replacement": {"kind": "against_parent"},
            "restart": 20,
            "stop": {"stall": 5 * operations, "seconds": 30},
        }

    @property
    def shop(self) -> tuple[Integers, Floats]:
        return self.data["machines"], self.data["durations"]

    def solution(self, genome: Genomes) -> Any:
        """For each job, the times at which its operations start."""
        return self._run(genome[None])[0].tolist()

    def answer(self, genome: Genomes) -> Sheet:
        machines = self.data["machines"]
        starts = self._run(genome[None])[0]
        jobs, steps = np.indices(machines.shape) + 1
        columns = (
            each.ravel().tolist() for each in (jobs, steps, machines, starts, starts + self.data["durations"])
        )
        return Sheet(["Job", "Operation", "Machine", "Start", "End"], list(zip(*columns, strict=True)))

    def meaning(self, genome: Genomes) -> str:
        durations = self.data["durations"]
        makespan = self._run(genome[None])[1][0]
        busy = durations.sum() / (durations.shape[1] * makespan or 1)
        return f"{len(durations):,} jobs, with the machines busy {busy:.0%} of the time"

    def picture(self, scene: Scene) -> Picture:
        machines = self.data["machines"].ravel()
        durations = self.data["durations"].ravel()
        starts = self._run(scene.genome[None])[0]
        jobs = np.repeat(np.arange(len(starts)), starts.shape[1])
        starts = starts.ravel()
        ends = starts + durations
        colours = category(jobs)
        names = [str(job + 1) for job in jobs.tolist()]
        marks: list[Mark] = [
            Boxes(starts, machines + 0.42, ends, machines - 0.42, colours, Colour.PAPER),
            Labels((starts + ends) / 2, machines, names, room=(durations, 1), on=colours),
            Rule("x", ends.max(), scene.colour),
        ]

        def read(time: float, machine: float) -> Reading | None:
            for index in np.flatnonzero((machines == round(machine)) & (starts <= time) & (time < ends)):
                span = f"from {number(starts[index])} to {number(ends[index])}"
                return Reading(f"Job {jobs[index] + 1} on machine {machines[index]}, {span}")
            return None

        y = Axis(machines.max() + 0.5, machines.min() - 0.5, "Machine", whole=True)
        panel = Panel(marks, Axis(0, 1.02 * ends.max() or 1, "Time"), y, read=read)
        return Picture([panel], legend=[Key("makespan; each job has its own colour", scene.colour, "dashes")])
