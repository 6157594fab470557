"""The ant beside DEAP's: `python -m tests.benchmarks.ant`.

Both evolve 500 programs for 30 generations on the Santa Fe trail, with 600 steps, tournaments of 7, subtree
crossover at 0.9, subtree mutation at 0.2 and at most 100 nodes. The peer builds its programs from closures,
as DEAP's own example does, and scores only the children that have changed. Both ants stop at the last piece.
"""

import random
import time
from functools import partial

from tests.benchmarks.measuring import use_one_core

POPULATION, GENERATIONS, STEPS, LARGEST, SEEDS = 500, 30, 600, 100, range(1, 6)
AHEAD = ((0, 1), (1, 0), (0, -1), (-1, 0))


class Simulator:
    def __init__(self, food):
        self.trail, self.side, self.total = food, len(food), sum(map(sum, food))

    def run(self, routine):
        self.food = [row[:] for row in self.trail]
        self.row = self.column = self.heading = self.steps = self.eaten = 0
        while self.steps < STEPS and self.eaten < self.total:
            routine()
        return self.eaten

    def left(self):
        self.steps += 1
        self.heading = (self.heading - 1) % 4

    def right(self):
        self.steps += 1
        self.heading = (self.heading + 1) % 4

    def move(self):
        if self.steps < STEPS:
            self.steps += 1
            down, across = AHEAD[self.heading]
            self.row, self.column = (self.row + down) % self.side, (self.column + across) % self.side
            if self.food[self.row][self.column]:
                self.food[self.row][self.column] = 0
                self.eaten += 1

    def branch(self, found, missing):
        down, across = AHEAD[self.heading]
        if self.food[(self.row + down) % self.side][(self.column + across) % self.side]:
            found()
        else:
            missing()


def in_turn(*routines):
    for routine in routines:
        routine()


def peer_toolbox(food):
    from deap import base, creator, gp, tools

    ant, primitives = Simulator(food), gp.PrimitiveSet("ant", 0)
    primitives.addPrimitive(lambda *both: partial(ant.branch, *both), 2, "if_food")
    for count in (2, 3):
        primitives.addPrimitive(lambda *parts: partial(in_turn, *parts), count, f"seq{count}")
    for action in (ant.move, ant.left, ant.right):
        primitives.addTerminal(action)
    creator.create("Eaten", base.Fitness, weights=(1,))
    creator.create("Program", gp.PrimitiveTree, fitness=creator.Eaten)
    toolbox = base.Toolbox()
    toolbox.register("program", lambda: creator.Program(gp.genHalfAndHalf(primitives, 2, 4)))
    toolbox.register("parse", gp.PrimitiveTree.from_string, pset=primitives)
    toolbox.register("evaluate", lambda program: (ant.run(gp.compile(program, primitives)),))
    toolbox.register("select", tools.selTournament, tournsize=7)
    toolbox.register("mate", gp.cxOnePointLeafBiased, termpb=0.1)
    toolbox.register("mutate", gp.mutUniform, expr=partial(gp.genGrow, min_=0, max_=2), pset=primitives)
    for name in ("mate", "mutate"):
        toolbox.decorate(name, gp.staticLimit(len, LARGEST))
    return toolbox


def timed(work):
    began = time.process_time()
    result = work()
    return time.process_time() - began, result


def main():
    from deap import algorithms

    import gadesk
    from gadesk.engine.resolve import load_task

    problem = {"kind": "ant", "steps": STEPS, "largest_size": LARGEST}
    algorithm = {"preset": "textbook", "population": POPULATION, "mutation": {"kind": "subtree", "rate": 0.2}}
    recipe = {"problem": problem, "algorithm": algorithm, "stop": {"generations": GENERATIONS}}
    task = load_task(problem)
    toolbox = peer_toolbox(task.data["food"].tolist())
    gadesk.run(recipe)

    trees = task.encoding.random(POPULATION, 1)
    programs = [toolbox.parse(task.solution(tree).replace("-", "_")) for tree in trees]
    own, scores = timed(lambda: task.evaluate(trees).objectives.tolist())
    peer, peer_scores = timed(lambda: [toolbox.evaluate(program)[0] for program in programs])
    assert scores == peer_scores
    print(f"The same {POPULATION} programs: gadesk {own:.4f} s, DEAP {peer:.3f} s, {peer / own:.0f}x")

    own = peer = 0
    for seed in SEEDS:
        seconds, result = timed(partial(gadesk.run, recipe | {"seed": seed}))
        assert result.generations == GENERATIONS
        own += seconds
        random.seed(seed)
        population = [toolbox.program() for _ in range(POPULATION)]
        evolve = partial(algorithms.eaSimple, population, toolbox, 0.9, 0.2, GENERATIONS, verbose=False)
        peer += timed(evolve)[0]
    print(f"A whole run: gadesk {own / len(SEEDS):.3f} s, DEAP {peer / len(SEEDS):.2f} s, {peer / own:.0f}x")


if __name__ == "__main__":
    use_one_core()
    main()
