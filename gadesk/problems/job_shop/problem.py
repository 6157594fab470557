"""Job shop scheduling."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Data, Floats, Genomes, Integers, require
from gadesk.core.errors import InputError
from gadesk.core.jit import kernel
from gadesk.core.random import derive_key, integers
from gadesk.core.sheets import Sheet
from gadesk.core.spec import ADVANCED, IN_EDITOR, Seed, Settings
from gadesk.core.text import number, shorten
from gadesk.encodings.permutation import Permutation
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.pictures.colours import Colour, category
from gadesk.pictures.picture import Axis, Boxes, Key, Labels, Mark, Panel, Picture, Reading, Rule
from gadesk.pictures.scene import Scene
from gadesk.problems.job_shop.flow import flow_columns, is_flow_shop, read_flow_shop
from gadesk.problems.job_shop.operations import guess_operations, read_operations
from gadesk.problems.job_shop.reader import LAYOUTS
from gadesk.problems.parts.layouts import Layout, bare_numbers, read_layout, require_instance
from gadesk.problems.parts.tabular import READING, Tabular, TabularTask, require_names

if TYPE_CHECKING:
    from gadesk.readers.table import Table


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


def _real(data: Data) -> Array:
    """Which operations are the jobs' own, and not there to make the short jobs as long as the others."""
    jobs, width = data["machines"].shape
    return np.asarray(np.arange(width) < data.get("steps", np.full(jobs, width))[:, None])


class JobShop(Tabular):
    """Each job must pass through the machines in its own order, and a machine does one thing at a time.
    Finish everything as early as possible. A genome is the order in which the jobs get their turns."""

    kind = "job_shop"
    title = "Job shop"
    order = 12
    data_settings = (*READING, "layout", "job", "machine", "duration", "step", "jobs", "machines", "instance")
    generating = ("jobs", "machines")

    file: Path | None = None
    """A file with the numbers of jobs and machines, then a line of machine and duration pairs for each job;
    or a table with a row for each operation. Without one, jobs are generated."""

    layout: Annotated[Literal["auto", "job_lines", "taillard"], IN_EDITOR] = "auto"
    """How a file of bare numbers is laid out. By default, in the only way that its lines fit."""

    job: Annotated[str, IN_EDITOR] = ""
    """A table's column that names each operation's job. By default its header decides."""

    machine: Annotated[str, IN_EDITOR] = ""
    """A table's column that names each operation's machine."""

    duration: Annotated[str, IN_EDITOR] = ""
    """A table's column that says how long each operation takes, or a sum such as Setup + Run."""

    step: Annotated[str, IN_EDITOR] = ""
    """A table's column that numbers the operations of each job. Without one, they are in the rows' order."""

    jobs: int = Field(6, ge=2, le=1000)
    """How many jobs to generate. Each operation takes from 1 to 20 units of time."""

    machines: int = Field(6, ge=1, le=1000)
    """How many machines each generated job visits."""

    instance: Annotated[Seed, ADVANCED] = 1
    """Another number generates other jobs, or picks another instance from a file that holds several."""

    @classmethod
    def layouts(cls) -> Sequence[Layout]:
        return LAYOUTS

    @classmethod
    def recognise(cls, head: str) -> bool:
        return False

    @classmethod
    def recognise_table(cls, table: "Table") -> bool:
        return guess_operations(table).keys() >= {"job", "machine", "duration"} or is_flow_shop(table)

    def read_data(self) -> Data:
        if self.file is not None:
            columns = {"job": self.job, "machine": self.machine, "duration": self.duration, "step": self.step}
            file = (
                None
                if any(columns.values())
                else bare_numbers(self.file, self.kind, LAYOUTS, self.layout, self.decimal)
            )
            if file is not None:
                return read_layout(file, self.kind, LAYOUTS, self.layout, self.instance)
            require_instance(self.instance, 1)
            table = self.read()
            flow = flow_columns(table, columns)
            return read_flow_shop(table, *flow) if flow else read_operations(table, columns)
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
        if machines.max() > machines.size:
            raise InputError("there are more machines than operations")
        super().check_data(data)
        steps = require(data, "steps", np.int64, len(machines)) if "steps" in data else machines.shape[1]
        if np.min(steps) < 1 or np.max(steps) > machines.shape[1]:
            raise InputError("a job has no steps, or more than there is room for")
        if "job_names" in data:
            require_names(data, "job_names", len(machines))
        if "machine_names" in data and machines[_real(data)].max() >= len(
            require_names(data, "machine_names")
        ):
            raise InputError("a machine has no name")

    def task_for(self, data: Data) -> Task:
        return JobShopTask(self, data)


class JobShopTask(TabularTask):
    scores_in_parts = True

    problem: JobShop
    goals = (Goal("Makespan"),)

    @cached_property
    def encoding(self) -> Permutation:
        return Permutation(self.data["machines"].size)

    @cached_property
    def _most_clocks(self) -> int:
        """The number of jobs or of machines, whichever is greater."""
        return max(len(self.data["machines"]), int(self.data["machines"].max()) + 1)

    def _run(self, genomes: Genomes) -> tuple[Floats, Floats]:
        machines = self.data["machines"]
        starts = np.empty(machines.shape)
        makespans = np.empty(len(genomes))
        _schedule(
            genomes,
            machines,
            self.data["durations"],
            np.empty((3, self._most_clocks)),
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

    def _job_name(self, job: int) -> str | int:
        return str(self.data["job_names"][job]) if "job_names" in self.data else job + 1

    def _machine_name(self, machine: int) -> str | int:
        return str(self.data["machine_names"][machine]) if "machine_names" in self.data else machine

    def _operations(self, genome: Genomes) -> tuple[Integers, Integers, Integers, Floats, Floats]:
        """The job, step, machine, start and end of each."""
        real = _real(self.data)
        jobs, steps = np.nonzero(real)
        starts = self._run(genome[None])[0][real]
        return jobs, steps, self.data["machines"][real], starts, starts + self.data["durations"][real]

    def solution(self, genome: Genomes) -> Any:
        """For each job, the times at which its operations start."""
        starts = self._run(genome[None])[0]
        return [times[real].tolist() for times, real in zip(starts, _real(self.data), strict=True)]

    def details(self, genome: Genomes) -> Settings:
        return self.left_out()

    def answer(self, genome: Genomes) -> Sheet:
        operations = zip(*(each.tolist() for each in self._operations(genome)), strict=True)
        rows = [
            (self._job_name(job), step + 1, self._machine_name(machine), start, end)
            for job, step, machine, start, end in operations
        ]
        return Sheet(["Job", "Operation", "Machine", "Start", "End"], rows)

    @cached_property
    def _machine_count(self) -> int:
        return len(np.unique(self.data["machines"][_real(self.data)]))

    def meaning(self, genome: Genomes) -> str:
        durations = self.data["durations"]
        makespan = self._run(genome[None])[1][0]
        busy = durations.sum() / (self._machine_count * makespan or 1)
        return f"{len(durations):,} jobs, with the machines busy {busy:.0%} of the time"

    def picture(self, scene: Scene) -> Picture:
        jobs, _, machines, starts, ends = self._operations(scene.genome)
        durations = ends - starts
        colours = category(jobs)
        labels = [shorten(str(self._job_name(job)), 12) for job in range(len(self.data["machines"]))]
        names = [labels[job] for job in jobs.tolist()]
        marks: list[Mark] = [
            Boxes(starts, machines + 0.42, ends, machines - 0.42, colours, Colour.PAPER),
            Labels((starts + ends) / 2, machines, names, room=(durations, 1), on=colours),
            Rule("x", ends.max(), scene.colour),
        ]

        def read(time: float, machine: float) -> Reading | None:
            for index in np.flatnonzero((machines == round(machine)) & (starts <= time) & (time < ends)):
                span = f"from {number(starts[index])} to {number(ends[index])}"
                job = self._job_name(int(jobs[index]))
                return Reading(f"Job {job} on machine {self._machine_name(int(machines[index]))}, {span}")
            return None

        y = Axis(machines.max() + 0.5, machines.min() - 0.5, "Machine", whole=True)
        if "machine_names" in self.data:
            ticks = [(row, shorten(name, 14)) for row, name in enumerate(self.data["machine_names"].tolist())]
            y = Axis(y.start, y.end, "Machine", ticks=ticks)
        panel = Panel(marks, Axis(0, 1.02 * ends.max() or 1, "Time"), y, read=read)
        legend = [Key("makespan; each job has its own colour", scene.colour, "dashes")]
        return Picture([panel], self.left_out_note(), legend)
