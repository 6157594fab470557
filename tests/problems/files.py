"""Small problems that the tests write out in many layouts, and their answers by brute force."""

import itertools

import numpy as np

import gadesk
from gadesk.storage.sources import open_source

VALUES = [27, 61, 97, 44, 62, 49, 63, 49, 66, 58, 70, 95]
WEIGHTS = [13, 35, 29, 24, 18, 7, 27, 50, 10, 27, 58, 57]
ITEMS = list(zip(VALUES, WEIGHTS, strict=True))
CITIES = [(936, 622), (680, 889), (576, 770), (826, 230), (64, 304), (289, 866)]
CITIES += [(904, 15), (499, 814), (138, 791), (126, 468), (810, 306)]
TIMES = [[39, 13, 37, 14], [3, 14, 48, 28], [35, 20, 50, 19], [37, 8, 48, 18]]
MACHINES = [[4, 2, 1, 3], [1, 2, 4, 3], [4, 2, 1, 3], [4, 3, 2, 1]]
ROADS = {"AB": 31, "AC": 29, "BD": 24, "CD": 30, "CE": 27, "DF": 33, "EF": 35}


def lines(*rows, between=" "):
    return "".join((row if isinstance(row, str) else between.join(map(str, row))) + "\n" for row in rows)


def csv(*rows):
    return lines(*rows, between=",")


def counted_off(rows, first=1):
    return [(number, *row) for number, row in enumerate(rows, first)]


def road_matrix(filler):
    def cell(one, other):
        return 0 if one == other else ROADS.get(one + other, ROADS.get(other + one, filler))

    return csv(["", *"ABCDEF"], *([one, *(cell(one, other) for other in "ABCDEF")] for one in "ABCDEF"))


def written(folder, name, text):
    (folder / name).write_text(text, "utf-8")
    return folder / name


def task_of(path, **problem):
    return open_source(
        path, {f"problem.{name}": value for name, value in problem.items()}
    ).active.run.recipe.task


def solved(path, generations=8, **problem):
    settings = task_of(path, **problem).problem.dump()
    return gadesk.run({"seed": 1, "problem": settings, "stop": {"generations": generations}})


def reading(result):
    return " ".join(result.details["reading"])


def every_choice(count):
    return np.arange(2**count)[:, None] >> np.arange(count) & 1


def shortest_route(matrix, start=None, end=None, returns=True):
    routes = np.array(list(itertools.permutations(range(len(matrix)))))
    for city, place in ((start, 0), (end, -1)):
        routes = routes if city is None else routes[routes[:, place] == city]
    legs = np.asarray(matrix, float)[routes, np.roll(routes, -1, axis=1)]
    return (legs if returns else legs[:, :-1]).sum(axis=1).min()


def shortest_makespan(jobs):
    """`jobs` has a list of machines and durations for each."""

    def finish(steps, job_free, machine_free):
        ends = []
        for job, step in enumerate(steps):
            if step < len(jobs[job]):
                machine, duration = jobs[job][step]
                end = max(job_free.get(job, 0), machine_free.get(machine, 0)) + duration
                after = [*steps[:job], step + 1, *steps[job + 1 :]]
                ends.append(finish(after, job_free | {job: end}, machine_free | {machine: end}))
        return min(ends, default=max(job_free.values(), default=0))

    return finish([0] * len(jobs), {}, {})
