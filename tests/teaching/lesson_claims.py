"""What each lesson says that the student will see. A function presses its buttons, and yields each claim."""

import numpy as np

from gadesk.encodings.rules.language import COPIES, PREDICTION
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.methods.xcs.method import rules_in
from gadesk.teaching.recall import Recall


def first_mating(seen):
    return Recall(seen.run).recent(seen.shown)[-1].mating(0)


def simple(press):
    first = press("Show the first generation")
    yield 0.4 < first.genomes.mean() < 0.6
    yield len(first_mating(press("Spin the wheel")).marbles) == 2
    yield first_mating(press("Cross the parents")).was_crossed
    yield (1 - press("Mutate the children").frame.recipe.algorithm.mutation.rate) ** 16 > 0.5
    run = press("Run for 60 generations")
    yield run.shown.number == 60 and run["mean"][-1] > run["mean"][0] + 2.5
    alone = press("Run without crossover or mutation")
    yield alone.best == first.best and alone["diversity"][-1] == 0


def convergence(press):
    yield press("Run until the population converges").frame.stopped_by == "convergence"
    end = press("Show each gene over time")
    yield end["diversity"][-1] < 0.1 and (end.genomes.mean(axis=0) <= 0.1).sum() >= 2
    more = press("Run with a mutation rate of 0.05")
    yield more.frame.stopped_by == "generations" and more.shown.number == 150


def encoding(press):
    penalty = press("Run with bits and a penalty")
    yield np.mean([penalty.task.penalised_violation(each) > 0 for each in penalty.run.at(0).genomes]) > 0.9
    repair = press("Run with bits and repair")
    yield repair["feasible"].min() == 1
    order = press("Run with permutations")
    yield order.best < min(repair.best, penalty.best)


def rank(press):
    roulette = press("Show the roulette wheel")
    yield np.sort(roulette.frame.chances)[-3:].sum() > 0.5
    ranked = press("Show the wheel of rank selection")
    yield ranked.frame.chances.max() < 0.1 and np.array_equal(ranked.genomes, roulette.genomes)
    diversity = press("Make two generations by roulette")["diversity"]
    yield diversity[2] < 0.8 * diversity[0]
    yield press("Make two generations by rank")["diversity"][2] > diversity[2]
    flat = press("Run OneMax by roulette")
    yield flat.frame.chances.max() < 1.2 / 20 and flat["best"][-1] < flat["best"][0] + 12
    yield press("Run OneMax by rank")["best"][-1] > flat["best"][-1] + 4


def boltzmann(press):
    yield press("Show the wheel while it is hot").frame.chances.max() < 1.1 / 30
    mean = press("Run and let it cool")["mean"]
    yield abs(mean[10] - mean[0]) < 3 and mean[-1] > 28.5
    hot = press("Run with no cooling")
    yield hot["mean"].max() < 23 and hot.frame.chances.max() < 1.1 / 30
    yield press("Run with a cooling of 0.3")["mean"][25] > mean[25] + 5


def elitism(press):
    none = press("Run with no elite")
    yield np.diff(none["best"]).min() < 0
    one = press("Run with one elite")
    yield np.diff(one["best"]).min() >= 0 and one.best > none["best"][-1]
    many = press("Run with 19 elites out of 20")
    yield np.diff(many["best"]).min() >= 0 and many.best < one.best


def pressure(press):
    plain = press("Run with the plain wheel")
    yield 1.07 < plain["best"][0] / plain["mean"][0] < 1.2 and plain.frame.chances.max() < 1.15 / 60
    scaled = press("Run with linear scaling")
    yield scaled.best > plain.best + 15
    ranked = press("Run by rank, with a pressure of 1.3")
    yield plain["best"][-1] < ranked["best"][-1] < scaled["best"][-1]
    tournament = press("Run with tournaments of 5")
    yield tournament.best > scaled.best
    yield tournament["diversity"][15] < min(each["diversity"][15] for each in (plain, scaled, ranked))


def thumb(press):
    usual = press("Run by the rules")
    yield usual.best >= 89
    none = press("Run with no mutation")
    yield none.best < usual.best and none["diversity"][-1] < 0.02
    yield press("Run with a mutation rate of 0.2").best < usual.best
    yield press("Run with 4 individuals").best < usual.best
    tiny, middle, large = press("Compare populations fairly")
    yield large < middle < tiny


def blocks(press):
    yield 0 < press("Show the schema in generation 0").members()[0][0] < 13
    run = press("Run and follow the schema")
    counts = run.members()[0]
    bounds = [run.schemata[0].bound_in(run.run.at(number), run.run.recipe).value for number in range(40)]
    yield counts[-1] > 50
    yield np.mean(counts[1:]) > np.mean(bounds)
    five = np.array(press("Follow all five blocks").members())
    yield len(five) == 5 and (five[:, 10] > 2 * five[:, 0]).sum() >= 3
    ends = press("Follow the first and last bit").members()[0]
    yield ends[-1] > 1.5 * ends[0]


def deception(press):
    def complete(genomes, size):
        return genomes.reshape(-1, size).all(axis=1).mean()

    uniform = press("Run with uniform crossover")
    yield uniform.genomes.mean() < 0.25
    yield complete(press("Run with two-point crossover").genomes, 5) > complete(uniform.genomes, 5) + 0.3
    yield complete(press("Run uniform crossover on blocks of 3").shown.best.genome, 3) > 0.5


def niches(press):
    def peaks(seen):
        return len(np.unique((5 * seen.genomes[seen.shown.scores[:, OBJECTIVE] > 0.5]).astype(int)))

    yield peaks(press("Run a plain genetic algorithm")) <= 2
    yield peaks(press("Run with fitness sharing")) == 5
    yield peaks(press("Run with crowding")) == 5
    yield peaks(press("Run on 10 separate islands")) >= 3


def diploid(press):
    single = press("Run a haploid population")["diversity"][-1]
    yield single < 0.05
    yield press("Run a diploid population")["diversity"][-1] > single + 0.1
    single, double = press("Compare with a swing every 10")
    yield single < double < single + 0.05
    single, double = press("Compare with a swing every 50")
    yield double < single


def step_size(press):
    fixed = press("Run with steps of a fixed size")
    yield 1e-4 < fixed.best / fixed["best"][0] < 0.1
    rule = press("Run with the one-fifth rule")
    yield 1000 * rule.best < fixed.best and rule["step_size"][-1] < 1e-3
    timid = press("Ask for 70% successes instead")
    yield timid.best > 0.1 and timid["step_size"][10] < rule["step_size"][10]
    yield timid["restarts"][-1] > 0
    steps = press("Run with self-adaptation")["step_size"]
    yield steps[-1] < steps[1] / 20


def valley(press):
    cloud, gradient = press("Run with a round cloud of steps"), press("Follow the gradient")
    yield min(cloud.best, gradient.best) > 1e-7
    early = press("Show CMA-ES after 20 generations")
    across, along = np.linalg.eigvalsh(np.cov(early.genomes.T))
    yield along > 4 * across
    yield 1000 * press("Run CMA-ES to the end").best < min(cloud.best, gradient.best)


def tabu(press):
    climber = press("Run the hill climber")
    yield climber.shown.best.generation < 5
    forgetful = press("Always move, even downhill")
    yield len(set(forgetful["current"][-50:])) == 2
    yield press("Forbid undoing the last 7 moves").best > max(climber.best, forgetful.best)


def protein(press):
    turns = press("Run with crossover and mutation alone")
    yield turns.best > -11
    pulled = press("Run with pull moves")
    yield pulled["best"][3] < turns.best
    task, fold = pulled.task, pulled.shown.best.genome
    mutants = (fold + np.vstack([shift * np.eye(len(fold), dtype=fold.dtype) for shift in (1, 2)])) % 3
    yield (task.evaluate(mutants).constraints > 0).mean() > 0.5
    places = np.array(task.solution(fold))
    outwards = np.abs(places - places.mean(axis=0)).sum(axis=1)
    yield outwards[task.hydrophobic == 1].mean() < outwards[task.hydrophobic == 0].mean()


def programming(press):
    first = press("Show the first generation")
    yield first.task.details(first.shown.best.genome)["hits"] < 10
    yield first_mating(press("Show two parents being crossed")).was_crossed
    yield press("Go on to generation 3").best < 0.8 * first.best
    end = press("Run until the curve fits")
    yield end.frame.stopped_by == "target" and end.task.details(end.shown.best.genome)["hits"] == 20


def bloat(press):
    free = press("Run and watch the size")
    size = free["tree_size"]
    yield size[-1] > 1.5 * size[free.shown.best.generation]
    limited = press("Allow at most 30 nodes")
    yield limited["tree_size"].max() <= 30 and limited.best > free.best - 0.07
    yield press("Allow at most 7 nodes").best < 1
    front = press("Select for accuracy and size")
    yield size[-1] > 5 * front["tree_size"][-1] and front.best > free.best - 0.07


def ant(press):
    first = press("Show the best random program")
    yield first.best < 65
    bred = press("Run the evolution")
    yield bred.best > first.best
    winner = press("Show the winner with its tree")
    yield "if-food" in winner.task.solution(winner.shown.best.genome)
    yield press("Run a random search").best > 0.6 * bred.best


def classifiers(press):
    yield press("Learn for 40 generations").best == 1
    end = press("Run to the end")
    rules = rules_in(end.shown.state, end.task.language)
    thickest = rules.take(np.argsort(-rules.figures[COPIES], kind="stable")[:16])
    yield end["rules"][-1] < end["rules"].max() / 3
    yield (end.task.language.tested(thickest.conditions).sum(axis=1) == 3).all()
    yield sorted(thickest.figures[PREDICTION].round()) == [0] * 8 + [1000] * 8
    counts = press("Start with rules that have no #")["rules"]
    yield counts.max() > end["rules"].max() and counts[-1] < counts.max() / 2


def cooperation(press):
    yield abs(press("Show the first generation")["mean"][0] - 2.25) < 0.15
    means = press("Run for 100 generations")["mean"]
    yield means[:40].min() < means[0] - 0.1
    yield means[-20:].mean() > 2.6
    press("Play against the best strategy")
    yield press("Run with games of one move")["mean"][-1] < 1.25


def parasites(press):
    easy = press("Run with random test cases")
    yield not easy.shown.best.feasible
    hard = press("Run with parasites").shown.best
    yield hard.violation < easy.shown.best.violation
    yield hard.feasible


def bidding(press):
    first = press("Run the auctions")
    yield abs(first.genomes.mean() - 2 / 3) < 0.03
    yield abs(press("Run with 10 bidders").genomes.mean() - 0.9) < 0.03
    second = press("Let the winner pay the second bid")
    yield abs(second.genomes.mean() - 1) < 0.03
    yield np.allclose([first["mean"][-1], second["mean"][-1]], 1 / 12, atol=0.004)
