"""XCS beside xcsf on the multiplexers, and beside a decision tree on tables.

python -m tests.benchmarks.classifiers [multiplexers] [speed] [tables]
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

import numpy as np

import gadesk
from gadesk.engine.resolve import resolve
from tests.benchmarks.measuring import use_one_core

SEEDS = range(1, 11)
GOALS = {2: (5_000, 1), 3: (20_000, 1), 4: (100_000, 0.995)}
"""By address bits: the trials allowed, and the share of all inputs to be answered rightly."""


def multiplexer(bits, seed, **stop):
    problem = {"kind": "multiplexer", "address_bits": bits}
    return {"seed": seed, "problem": problem, "algorithm": {"method": "xcs"}, "stop": stop}


def multiplexers():
    for bits, (trials, share) in GOALS.items():
        first = [gadesk.run(multiplexer(bits, seed, target=share, evaluations=trials)) for seed in SEEDS]
        last = [gadesk.run(multiplexer(bits, seed, evaluations=trials)).history["best"][-1] for seed in SEEDS]
        needed = [result.evaluations for result in first]
        print(
            f"{bits + 2**bits} bits: {sum(result.best >= share for result in first)} of {len(SEEDS)} seeds "
            f"reach {share}, after a median of {median(needed):,.0f} trials and at most {max(needed):,}; "
            f"{sum(each >= share for each in last)} are there at trial {trials:,}"
        )


def xcsf_run(recipe, trials):
    """Its seconds, and its share right. It adapts its own rates of mutation, which cannot be set."""
    import xcsf

    own, task = recipe.algorithm.method, recipe.task
    peer = xcsf.XCS(
        x_dim=len(task.language.attributes),
        y_dim=1,
        n_actions=2,
        omp_num_threads=1,
        random_state=recipe.seed,
        pop_init=False,
        pop_size=recipe.algorithm.population,
        beta=own.learning_rate,
        e0=own.tolerance / 1000,
        theta_sub=own.experience,
        theta_del=own.experience,
        set_subsumption=own.subsumption == "action_sets",
        ea={
            "select_type": own.parents,
            "theta_ea": own.breeding_interval,
            "p_crossover": own.crossover_rate,
            "subsumption": own.subsumption != "none",
        },
        action={"type": "integer"},
        condition={"type": "ternary", "args": {"bits": 1, "p_dontcare": own.generality}},
        prediction={"type": "constant"},
    )
    inputs, answers = task.trials(trials, recipe.seed)
    actions = np.random.default_rng(recipe.seed).integers(2, size=trials)
    ready = list(
        zip(inputs.astype(float), actions.tolist(), (1.0 * (actions == answers)).tolist(), strict=True)
    )
    began = time.process_time()
    for state, action, reward in ready:
        peer.fit(state, action, reward)
    seconds = time.process_time() - began
    inputs, answers = task.trials(2000, 0)
    return seconds, np.mean(peer.predict(inputs.astype(float)).argmax(axis=1) == answers)


def speed():
    """gadesk's time includes loading the problem, and making and scoring a list in every generation."""
    gadesk.run(multiplexer(2, 0, generations=2))
    for bits, (trials, _) in GOALS.items():
        own, peers = [], []
        for seed in SEEDS[:3]:
            recipe = multiplexer(bits, seed, evaluations=trials)
            began = time.process_time()
            gadesk.run(recipe)
            own.append(time.process_time() - began)
            peers.append(xcsf_run(resolve(recipe), trials))
        ours, theirs = trials / median(own), trials / median(seconds for seconds, _ in peers)
        print(
            f"{bits + 2**bits} bits: {ours:,.0f} trials a second against {theirs:,.0f} for xcsf, which is "
            f"{ours / theirs:.1f} times; xcsf ends {mean(right for _, right in peers):.1%} right"
        )


def table_problems(folder):
    from sklearn import datasets

    for name in ("wine", "breast_cancer", "digits"):
        inputs, classes = getattr(datasets, f"load_{name}")(return_X_y=True)
        header = ",".join([*(f"x{place}" for place in range(inputs.shape[1])), "class"])
        np.savetxt(folder / f"{name}.csv", np.c_[inputs, classes], "%.8g", ",", header=header, comments="")
        yield name, {"file": folder / f"{name}.csv"}
    if "GADESK_DATA" in os.environ:
        tables = Path(os.environ["GADESK_DATA"]) / "tables"
        yield "auto-mpg, origin", {"file": tables / "auto-mpg.data", "target": 8}
        yield "penguins, sex", {"file": tables / "penguins.csv", "target": "sex"}
        yield "penguins, species", {"file": tables / "penguins.csv", "target": "species"}
        yield "iris", {"file": tables / "iris.data"}
        yield "winequality-red", {"file": tables / "winequality-red.csv"}


def tables():
    """Both learn from the same rows, and are judged on the same held-out ones."""
    from sklearn.model_selection import GridSearchCV, KFold
    from sklearn.tree import DecisionTreeClassifier

    with tempfile.TemporaryDirectory() as folder:
        for name, problem in table_problems(Path(folder)):
            recipe = {"problem": {"kind": "rules", **problem}}
            (inputs, classes), (new_inputs, new_classes) = resolve(recipe).task.parts
            trees = [DecisionTreeClassifier(random_state=seed).fit(inputs.T, classes) for seed in SEEDS[:3]]
            sizes = {"max_leaf_nodes": [2**power for power in range(1, 9)]}
            folds = KFold(5, shuffle=True, random_state=0)
            pruned = [
                GridSearchCV(each, sizes, cv=folds).fit(inputs.T, classes).best_estimator_ for each in trees
            ]
            began = time.process_time()
            results = [gadesk.run(recipe | {"seed": seed}) for seed in SEEDS[:3]]
            seconds = (time.process_time() - began) / len(results)
            print(
                f"{name}: {mean(each.details['test_accuracy'] for each in results):.1%} with "
                f"{mean(len(each.solution) for each in results):.0f} rules in {seconds:.1f} s"
            )
            for kind, own in (("full", trees), ("cross-validated", pruned)):
                leaves = np.mean([each.get_n_leaves() for each in own])
                right = mean(each.score(new_inputs.T, new_classes) for each in own)
                print(f"    {kind} tree: {right:.1%} with {leaves:.0f} leaves")


if __name__ == "__main__":
    use_one_core()
    for check in (multiplexers, speed, tables):
        if check.__name__ in sys.argv or len(sys.argv) == 1:
            check()
