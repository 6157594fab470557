"""Nonlinear workbooks of the usual kinds, each with a best value that was found without gadesk.

    python -m tests.benchmarks.workbook_models [--seeds 3] [--first-seed 1] [NAME...]

Each seed makes other data. A run gets 5 s of CPU time, and the gap is a share of the best value.
"""

import argparse
import itertools
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import optimize, stats

from gadesk.engine.resolve import resolve
from gadesk.engine.result import result_of
from gadesk.engine.run import Run
from tests.benchmarks.measuring import use_one_core
from tests.workbooks import block, solver, write

MODELS = {}


def model(make):
    MODELS[make.__name__] = make
    return make


def lowest(cost, starts, **options):
    return min(optimize.minimize(cost, start, **options).fun for start in starts)


def assets(rng, count):
    returns = rng.normal(0.01, 0.05, (120, count)) + rng.normal(0, 0.03, (120, 1))
    means, covariance = returns.mean(axis=0), np.cov(returns.T)
    last = count + 1
    cells = block("A2", [[f"Asset {i}", 0, means[i], 0, *covariance[i]] for i in range(count)])
    table = f"E2:{chr(ord('D') + count)}{last}"
    cells |= {"B30": f"=SUM(B2:B{last})", "B31": f"=SUMPRODUCT(B2:B{last},C2:C{last})"}
    cells["B32:B32"] = f"=MMULT(TRANSPOSE(B2:B{last}),MMULT({table},B2:B{last}))"
    return cells, means, covariance


def least_variance(means, covariance, wanted):
    rules = [
        {"type": "eq", "fun": lambda w: w.sum() - 1},
        {"type": "ineq", "fun": lambda w: w @ means - wanted},
    ]
    start, bounds = np.full(len(means), 1 / len(means)), [(0, 1)] * len(means)
    found = optimize.minimize(
        lambda w: 1e3 * w @ covariance @ w, start, bounds=bounds, constraints=rules, tol=1e-12
    )
    return found.fun / 1e3 if found.success else np.inf


@model
def portfolio(rng):
    cells, means, covariance = assets(rng, 20)
    wanted = np.quantile(means, 0.8)
    names = solver("B32", "min", "B2:B21", ("B30", "=", 1), ("B31", ">=", wanted))
    return cells, names, least_variance(means, covariance, wanted)


@model
def sharpe_with_short_sales(rng):
    cells, means, covariance = assets(rng, 12)
    cells |= block("B2", [[1 / 12]] * 12) | {"B33": "=B31/SQRT(B32)"}
    names = solver("B33", "max", "B2:B13", ("B30", "=", 1), non_negative=False)
    return cells, names, np.sqrt(means @ np.linalg.solve(covariance, means))


@model
def few_assets(rng):
    cells, means, covariance = assets(rng, 12)
    wanted = np.quantile(means, 0.6)
    rules = (
        ("B30", "=", 1),
        ("B31", ">=", wanted),
        ("B2:B13", "<=", "D2:D13"),
        ("B34", "<=", 3),
        ("D2:D13", "bin"),
    )
    picks = map(list, itertools.combinations(range(12), 3))
    best = min(least_variance(means[each], covariance[np.ix_(each, each)], wanted) for each in picks)
    return cells | {"B34": "=SUM(D2:D13)"}, solver("B32", "min", "B2:B13,D2:D13", *rules), best


def shortest_tour(distances):
    """Exact: an assignment, with cuts against loops added until there are none."""
    count = len(distances)
    pairs = list(itertools.combinations(range(count), 2))
    rows = [optimize.LinearConstraint([[city in pair for pair in pairs] for city in range(count)], 2, 2)]
    while True:
        found = optimize.milp(
            [distances[pair] for pair in pairs], integrality=1, bounds=(0, 1), constraints=rows
        )
        groups = list(range(count))
        for a, b in itertools.compress(pairs, found.x > 0.5):
            groups = [groups[a] if group == groups[b] else group for group in groups]
        if len(set(groups)) == 1:
            return found.fun
        for group in set(groups):
            within = [groups[a] == groups[b] == group for a, b in pairs]
            rows.append(optimize.LinearConstraint(within, ub=groups.count(group) - 1))


def tour_of(rng, count):
    places = rng.uniform(0, 1000, (count, 2))
    distances = np.rint(np.linalg.norm(places[:, None] - places, axis=2))
    legs = [[i + 1, f"=INDEX(Distances,A#,A{(i + 1) % count + 1})"] for i in range(count)]
    cells = block("A1", legs) | block("E1", distances.tolist()) | {"C1": f"=SUM(B1:B{count})"}
    names = solver("C1", "min", f"A1:A{count}", (f"A1:A{count}", "dif"))
    names["Distances"] = f"Model!$E$1:${list(cells)[-2].rstrip('0123456789')}${count}"
    return cells, names, shortest_tour(distances)


@model
def tour_20(rng):
    return tour_of(rng, 20)


@model
def tour_50(rng):
    return tour_of(rng, 50)


def best_order(count, cost):
    """Exact, where what an item costs depends only on the set that comes before it."""
    best = np.zeros(2**count)
    for done in range(1, 2**count):
        best[done] = min(best[done ^ 1 << i] + cost(i, done) for i in range(count) if done >> i & 1)
    return best[-1]


@model
def tardiness(rng):
    hours, due, weights = rng.integers(2, 30, 16), rng.integers(10, 150, 16), rng.integers(1, 9, 16)
    cells = block(
        "A2", [[i + 1, *map(float, row)] for i, row in enumerate(zip(hours, due, weights, strict=True))]
    )
    late = "=VLOOKUP(F#,$A$2:$D$17,4,FALSE)*MAX(0,G#-VLOOKUP(F#,$A$2:$D$17,3,FALSE))"
    cells |= block("F2", [[i + 1, f"=G{i + 1}+VLOOKUP(F#,$A$2:$D$17,2)", late] for i in range(16)])
    ends = (np.arange(2**16)[:, None] >> np.arange(16) & 1) @ hours
    best = best_order(16, lambda i, done: weights[i] * max(0, ends[done] - due[i]))
    return cells | {"J1": "=SUM(H2:H17)"}, solver("J1", "min", "F2:F17", ("F2:F17", "dif")), best


def clumps(rng, count):
    return rng.uniform(0, 100, (4, 2))[rng.integers(0, 4, count)] + rng.normal(0, 9, (count, 2))


def least_squared_distances(rng, points, count):
    from scipy.cluster.vq import kmeans2

    fits = (kmeans2(points, count, 30, minit="++", seed=rng) for _ in range(300))
    return min(((points - centres[labels]) ** 2).sum() for centres, labels in fits)


@model
def cluster_centres(rng):
    points = clumps(rng, 100)
    distances = [f"=SUMXMY2(A#:B#,$J${row}:$K${row})" for row in range(1, 5)]
    cells = block("A1", [[*point, *distances, "=MIN(C#:F#)"] for point in points]) | {"M1": "=SUM(G1:G100)"}
    return cells, solver("M1", "min", "J1:K4", non_negative=False), least_squared_distances(rng, points, 4)


@model
def cluster_members(rng):
    points = clumps(rng, 30)
    spread = "=(A#-INDEX($G$1:$G$3,C#))^2+(B#-INDEX($H$1:$H$3,C#))^2"
    cells = block("A1", [[*point, i % 3 + 1, spread] for i, point in enumerate(points)]) | {
        "J1": "=SUM(D1:D30)"
    }
    means = [f"=AVERAGEIFS({column}$1:{column}$30,$C$1:$C$30,F#)" for column in "AB"]
    cells |= block("F1", [[i, *means] for i in (1, 2, 3)])
    names = solver("J1", "min", "C1:C30", ("C1:C30", "int"), ("C1:C30", ">=", 1), ("C1:C30", "<=", 3))
    return cells, names, least_squared_distances(rng, points, 3)


@model
def cluster_anchors(rng):
    points = clumps(rng, 49)
    distances = [f"=SUMXMY2(B#:C#,$K${row}:$L${row})" for row in range(1, 5)]
    cells = block("A1", [[i + 1, *point, *distances, "=MIN(D#:G#)"] for i, point in enumerate(points)])
    cells |= block("J1", [[i, "=VLOOKUP(J#,$A$1:$C$49,2)", "=VLOOKUP(J#,$A$1:$C$49,3)"] for i in range(1, 5)])
    squares = ((points[:, None] - points) ** 2).sum(axis=2)
    best = min(squares[list(each)].min(axis=0).sum() for each in itertools.combinations(range(49), 4))
    names = solver("N1", "min", "J1:J4", ("J1:J4", "int"), ("J1:J4", ">=", 1), ("J1:J4", "<=", 49))
    return cells | {"N1": "=SUM(H1:H49)"}, names, best


@model
def holt_winters(rng):
    sales = (200 + 3 * np.arange(72) + rng.normal(0, 6, 72).cumsum()) * np.tile([0.8, 1.1, 1.3, 0.8], 18)
    sales *= rng.normal(1, 0.02, 72)
    cells = block("D1", [[1], [1], [1], [1]]) | {"B4": 200, "C4": 0, "I1": "=AVERAGE(F5:F76)"}
    for row, sold in enumerate(sales, 5):
        ahead, season = f"(B{row - 1}+C{row - 1})", f"D{row - 4}"
        level = f"=$H$1*A#/{season}+(1-$H$1)*{ahead}"
        trend = f"=$H$2*(B#-B{row - 1})+(1-$H$2)*C{row - 1}"
        index = f"=$H$3*A#/B#+(1-$H$3)*{season}"
        cells |= block(f"A{row}", [[sold, level, trend, index, f"={ahead}*{season}", "=ABS(E#/A#-1)"]])

    def error(rates):
        level, trend, seasons, misses = 200, 0, [1] * 4, []
        for sold in sales:
            misses.append(abs((level + trend) * seasons[-4] / sold - 1))
            before, level = level, rates[0] * sold / seasons[-4] + (1 - rates[0]) * (level + trend)
            trend = rates[1] * (level - before) + (1 - rates[1]) * trend
            seasons.append(rates[2] * sold / level + (1 - rates[2]) * seasons[-4])
        return np.mean(misses)

    best = optimize.differential_evolution(error, [(0, 1)] * 3, seed=1, tol=1e-6).fun
    return cells | block("H1", [[0.5]] * 3), solver("I1", "min", "H1:H3", ("H1:H3", "<=", 1)), best


@model
def logistic_regression(rng):
    inputs = np.column_stack([np.ones(1200), rng.normal([45, 60_000, 3], [12, 20_000, 1.5], (1200, 3))])
    bought = rng.random(1200) < stats.logistic.cdf(inputs @ [-4, 0.03, 5e-5, -0.2])
    formulas = ["=$K$1+SUMPRODUCT($L$1:$N$1,A#:C#)", "=EXP(E#)/(1+EXP(E#))", "=IF(D#=1,F#,1-F#)", "=LN(G#)"]
    cells = block("A1", [[*row[1:], float(y), *formulas] for row, y in zip(inputs, bought, strict=True)])
    scaled = inputs / inputs.mean(axis=0)
    best = -lowest(lambda b: np.logaddexp(0, np.where(bought, -1, 1) * (scaled @ b)).sum(), [np.zeros(4)])
    return cells | {"K3": "=SUM(H1:H1200)"}, solver("K3", "max", "K1:N1", non_negative=False), best


@model
def growth_curve(rng):
    def curve(years, limit, rate, middle):
        return limit / (1 + np.exp(-rate * (years - middle)))

    years = np.arange(1990.0, 2025)
    users = curve(years, 4.2e6, 0.35, 2008) * rng.normal(1, 0.03, 35)
    cells = block("A1", [[*row, "=$F$1/(1+EXP(-$F$2*(A#-$F$3)))"] for row in zip(years, users, strict=True)])
    cells |= block("F1", [[1e6], [0.1], [2000], ["=SUMXMY2(B1:B35,C1:C35)"]])
    fitted = optimize.curve_fit(curve, years, users, [4.2e6, 0.35, 2008])[0]
    return cells, solver("F4", "min", "F1:F3"), ((curve(years, *fitted) - users) ** 2).sum()


@model
def regression_from_blanks(rng):
    inputs = np.column_stack([np.ones(80), rng.normal([2000, 3, 30, 0.4, 8], [600, 1, 15, 0.1, 3], (80, 5))])
    prices = inputs @ [50_000, 120, -4000, -700, 90_000, 0.5] + rng.normal(0, 15_000, 80)
    rows = [
        [*row, price, "=(SUMPRODUCT(A#:F#,$K$1:$P$1)-G#)^2"]
        for row, price in zip(inputs, prices, strict=True)
    ]
    cells = block("A1", rows) | {"K3": "=SUM(H1:H80)"}
    return cells, solver("K3", "min", "K1:P1", non_negative=False), np.linalg.lstsq(inputs, prices)[1][0]


@model
def team_ratings(rng):
    games = np.array([rng.choice(32, 2, replace=False) for _ in range(256)])
    design = np.column_stack([np.eye(32)[games[:, 0]] - np.eye(32)[games[:, 1]], np.ones(256)])
    margins = np.rint(design @ np.append(rng.normal(0, 6, 32), 3) + rng.normal(0, 12, 256))
    miss = "=(C#-$J$1-VLOOKUP(A#,$G$1:$H$32,2,FALSE)+VLOOKUP(B#,$G$1:$H$32,2,FALSE))^2"
    cells = block(
        "A1", [[f"T{a}", f"T{b}", margin, miss] for (a, b), margin in zip(games, margins, strict=True)]
    )
    cells |= block("G1", [[f"T{i}", 1] for i in range(32)]) | {
        "J2": "=AVERAGE(H1:H32)",
        "J3": "=SUM(D1:D256)",
    }
    best = ((design @ np.linalg.lstsq(design, margins)[0] - margins) ** 2).sum()
    return cells, solver("J3", "min", "H1:H32,J1", ("J2", "=", 0), non_negative=False), best


@model
def bundle_prices(rng):
    worth = np.rint(rng.uniform(5, 60, (70, 2)))
    worth = np.column_stack([worth, worth.sum(axis=1)])
    choice = ["=A#-$K$1", "=B#-$L$1", "=C#-$M$1", "=IF(MAX(D#:F#)<0,0,MATCH(MAX(D#:F#),D#:F#,0))"]
    cells = block("A1", [[*row, *choice, "=IF(G#=0,0,INDEX($K$1:$M$1,G#)-IF(G#=3,30,15))"] for row in worth])
    prices = np.array(list(itertools.product(range(15, 62), range(15, 62), range(30, 122))))
    profits = np.zeros(len(prices))
    for row in worth:
        margins = (prices - [15, 15, 30])[np.arange(len(prices)), (row - prices).argmax(axis=1)]
        profits += margins * ((row - prices).max(axis=1) >= 0)
    cells |= block("K1", [[30, 30, 55]]) | {"K3": "=SUM(H1:H70)"}
    return cells, solver("K3", "max", "K1:M1", ("K1:M1", "int")), profits.max()


@model
def prices_with_capacity(rng):
    scale, elasticity, cost = rng.uniform(1e5, 1e6, 8), rng.uniform(1.5, 3, 8), rng.uniform(5, 40, 8)
    rows = [[*row, 50, "=A#*D#^-B#", "=(D#-C#)*E#"] for row in zip(scale, elasticity, cost, strict=True)]

    def plan(toll):
        prices = (cost + toll) * elasticity / (elasticity - 1)
        return prices, scale * prices**-elasticity

    capacity = plan(0)[1].sum() / 2
    prices, sold = plan(optimize.brentq(lambda toll: plan(toll)[1].sum() - capacity, 0, 1e4))
    cells = block("A1", rows) | {"H1": "=SUM(F1:F8)", "H2": "=SUM(E1:E8)"}
    return cells, solver("H1", "max", "D1:D8", ("H2", "<=", capacity)), (prices - cost) @ sold


@model
def sales_force(rng):
    reach, shape = rng.uniform(50, 300, 10), rng.uniform(0.3, 0.8, 10)
    cells = block("A1", [[*row, 0, "=A#*C#^B#"] for row in zip(reach, shape, strict=True)])
    gains = np.sort(np.diff(reach[:, None] * np.arange(201) ** shape[:, None]), axis=None)
    names = solver("F1", "max", "C1:C10", ("F2", "=", 200), ("C1:C10", "int"))
    return cells | {"F1": "=SUM(D1:D10)", "F2": "=SUM(C1:C10)"}, names, gains[-200:].sum()


@model
def implied_volatility(rng):
    price = round(rng.uniform(6, 12), 2)
    cells = block("A1", [[0.1], ["=(LN(100/105)+(0.04+A1^2/2)*0.5)/(A1*SQRT(0.5))"]])
    cells["A3"] = "=100*NORM.S.DIST(A2,TRUE)-105*EXP(-0.02)*NORM.S.DIST(A2-A1*SQRT(0.5),TRUE)"
    return cells, solver("A3", price, "A1"), price


@model
def teams_by_ticks(rng):
    """Each of 24 people gets one of 4 teams. The best value is that of a split which is built in."""
    skills = rng.integers(20, 100, (4, 6, 2)).astype(float)
    skills[:, 0] += skills.sum(axis=1).max(axis=0) - skills.sum(axis=1)
    people = rng.permutation(skills.reshape(24, 2))
    cells = block("A1", [[*person, 0, 0, 0, 0, "=SUM(C#:F#)"] for person in people])
    for team in "CDEF":
        totals = [[f"=SUMPRODUCT({skill}1:{skill}24,{team}1:{team}24)"] for skill in "AB"]
        cells |= block(f"{team}26", [[f"=SUM({team}1:{team}24)"], *totals])
    rules = ("C1:F24", "bin"), ("G1:G24", "=", 1), ("C26:F26", "=", 6)
    best = 4 * (skills[0].sum(axis=0) ** 2).sum()
    return cells | {"I1": "=SUMSQ(C27:F28)"}, solver("I1", "min", "C1:F24", *rules), best


@model
def layout_by_ticks(rng):
    flows, gaps = rng.integers(0, 9, (2, 8, 8)).astype(float)
    cells = block("A1", flows.tolist()) | block("A11", gaps.tolist()) | block("J21", [["=SUM(A#:H#)"]] * 8)
    cells |= block("A30", [[f"=SUM({column}21:{column}28)" for column in "ABCDEFGH"]])
    cells["J1:J1"] = "=SUMPRODUCT(A1:H8,MMULT(MMULT(A21:H28,A11:H18),TRANSPOSE(A21:H28)))"
    orders = np.array(list(itertools.permutations(range(8))))
    best = (flows * gaps[orders[:, :, None], orders[:, None]]).sum(axis=(1, 2)).min()
    return (
        cells,
        solver("J1", "min", "A21:H28", ("A21:H28", "bin"), ("J21:J28", "=", 1), ("A30:H30", "=", 1)),
        best,
    )


@model
def depots(rng):
    distances = np.rint(
        np.linalg.norm(rng.uniform(0, 500, (60, 1, 2)) - rng.uniform(0, 500, (25, 2)), axis=2)
    )
    cells = block("A2", distances.tolist()) | {"AB1": "=SUM(AA2:AA61)", "AC1": "=SUM(A1:Y1)"}
    cells |= {f"AA{row}:AA{row}": f"=MIN(IF(A1:Y1=1,A{row}:Y{row},9999))" for row in range(2, 62)}
    best = min(distances[:, each].min(axis=1).sum() for each in itertools.combinations(range(25), 4))
    return cells, solver("AB1", "min", "A1:Y1", ("A1:Y1", "bin"), ("AC1", "=", 4)), best


@model
def set_up_costs(rng):
    demand = rng.integers(20, 150, 10).astype(float)
    rows = [[each, each, f"=C{row}+B#-A#", "=IF(B#>0,250,0)+1.5*C#"] for row, each in enumerate(demand, 1)]
    best = [0.0]
    for end in range(1, 11):  # Wagner and Whitin's recursion.
        best.append(min(best[at] + 250 + 1.5 * demand[at:end] @ np.arange(end - at) for at in range(end)))
    names = solver("F1", "min", "B2:B11", ("C2:C11", ">=", 0), ("B2:B11", "<=", 1000))
    return block("A2", rows) | {"F1": "=SUM(D2:D11)"}, names, best[-1]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", default=list(MODELS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    with tempfile.TemporaryDirectory() as folder:
        for name in options.names:
            reports = []
            for seed in seeds:
                cells, names, known = MODELS[name](np.random.default_rng(seed))
                path = write(Path(folder, f"{name}.xlsx"), cells, names)
                start = time.process_time()
                recipe = resolve({"seed": seed, "problem": {"kind": "workbook", "file": path}})
                loading = time.process_time() - start
                run = Run.of(recipe)
                result = result_of(run, run.finish(lambda start=start: time.process_time() > start + 5))
                gap = (known - result.best if recipe.task.maximises else result.best - known) / abs(known)
                mark = "" if result.feasible and gap <= 1e-3 else " MISSED"
                reports.append(f"{gap:9.1e} in {time.process_time() - start:3.1f} s{mark}")
            live = recipe.task.workbook.live_cells
            print(
                f"{name:24}{live:5} cells, ready in {loading:.2f} s, {recipe.algorithm.method.kind:10}",
                *reports,
                flush=True,
            )


if __name__ == "__main__":
    use_one_core()
    main()
