"""Rules for a table: they find what is there, and mean what they say."""

import csv
import re

import numpy as np
import pytest

import gadesk
from gadesk.core.errors import InputError
from gadesk.problems.rules.cuts import round_between


def written(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path


def loans(count, seed, noise=0.0):
    chance = np.random.default_rng(seed)
    income, age = chance.lognormal(10, 1, count).round(), chance.integers(18, 80, count)
    home = chance.choice(["own", "rent", "parents"], count)
    granted = ((income > 30_000) & (age <= 60) | (home == "own")) ^ (chance.random(count) < noise)
    return {"income": income, "age": age, "home": home, "luck": chance.random(count).round(3)} | {
        "loan": np.where(granted, "yes", "no")
    }


def learnt(path, method="xcs", trials=20_000, **problem):
    recipe = {"seed": 1, "problem": {"kind": "rules", "file": path, **problem}}
    stop = {"evaluations": trials} if method == "xcs" else {"generations": 30}
    return gadesk.run(recipe | {"algorithm": {"method": method}, "stop": stop})


def followed(sentences, row):
    """What a person gets who reads the rules."""

    def holds(test):
        if match := re.fullmatch(r"(\w+) is (\w+)", test):
            return str(row[match[1]]) == match[2]
        return eval(test.replace("≤", "<="), {}, row)

    for sentence in sentences:
        answer, tests = re.fullmatch(r".*?[Ss]ay (\w+)(?: if (.*))?", sentence).groups()
        if tests is None or all(map(holds, tests.split(" and "))):
            return answer
    return None


@pytest.mark.parametrize("method", ["xcs", "genetic"])
def test_predictions_are_what_the_sentences_say(method, tmp_path):
    result = learnt(written(tmp_path / "loans.csv", loans(400, 1)), method)
    new = loans(300, 2)
    predicted = result.predict(written(tmp_path / "new.csv", new))
    rows = [dict(zip(new, row, strict=True)) for row in zip(*new.values(), strict=True)]
    assert predicted == [followed(result.solution, row) for row in rows]
    assert np.mean(predicted == new["loan"]) >= 0.95
    details = result.details
    assert sum(rule["right"] for rule in details["rules"]) == round(300 * result.best)
    assert details["train_accuracy"] == result.best > details["baseline_accuracy"]
    assert "The 2 classes are 'no' and 'yes'." in details["reading"]


def test_noise_is_not_learnt(tmp_path):
    result = learnt(written(tmp_path / "loans.csv", loans(1200, 3, noise=0.15)))
    clean = loans(500, 4)
    assert np.mean(result.predict(written(tmp_path / "new.csv", clean)) == clean["loan"]) >= 0.95
    assert len(result.solution) <= 6


def test_a_rare_class_gets_its_rule(tmp_path):
    heat, load, other = np.random.default_rng(5).integers(100, size=(3, 3000))
    failed = (heat >= 90) & (load >= 90)
    result = learnt(
        written(tmp_path / "a.csv", {"heat": heat, "load": load, "other": other, "failed": 1 * failed})
    )
    assert result.best == 1 and len(result.solution) <= 3
    assert result.details["test_accuracy"] > result.details["baseline_accuracy"]


def test_many_thin_bands_of_one_column_are_told_apart(tmp_path):
    scores = np.random.default_rng(10).integers(1600, size=1500)
    path = written(tmp_path / "a.csv", {"score": scores, "band": [f"b{score // 100}" for score in scores]})
    result = learnt(path, trials=40_000)
    assert (result.best, len(result.solution)) == (1, 16)


def test_the_split_is_that_of_the_other_models_and_the_held_out_rows_stay_unseen(tmp_path):
    table = loans(200, 6)
    path = written(tmp_path / "a.csv", table)
    network = {"problem": {"kind": "neural_network", "file": path}, "stop": {"generations": 0}}
    assert (
        learnt(path, trials=1).details["baseline_accuracy"]
        == gadesk.run(network).details["baseline_accuracy"]
    )
    before = learnt(path, trials=4000, split="last_rows").solution
    table["income"][150:] *= 7
    table["loan"][150:] = "no"
    assert learnt(written(path, table), trials=4000, split="last_rows").solution == before


def test_dates_percentages_and_constant_columns_read_as_they_were_written(tmp_path):
    days, shares = np.random.default_rng(7).integers(1, 29, size=(2, 300))
    table = {
        "sent": [f"2024-02-{day:02}" for day in days],
        "off": [f"{share}%" for share in shares],
        "same": [3] * 300,
        "late": np.where((days > 10) & (shares > 20), "late", "fine"),
    }
    text = " ".join(learnt(written(tmp_path / "a.csv", table)).solution)
    assert re.search("sent [≤>] 2024-02-10", text) and re.search("off [≤>] 20%", text) and "same" not in text


def test_a_quantity_is_refused_as_a_class(tmp_path):
    with pytest.raises(InputError, match=r"'income' has \d+ different values"):
        learnt(written(tmp_path / "a.csv", loans(200, 8)), target="income")


def test_the_recommended_preset_finds_the_examples_six_rules():
    result = gadesk.run({"seed": 1, "problem": "rules"})
    assert (result.recipe["algorithm"]["method"]["kind"], result.best, len(result.solution)) == ("xcs", 1, 6)


def test_cuts_are_round_and_lie_between_their_neighbours():
    assert [round_between(*pair) for pair in ((3, 4), (1.9, 3.3), (-0.3, 0.8), (980, 1300))] == [
        3,
        2,
        0,
        1100,
    ]
    values = np.random.default_rng(9).normal(size=300) * 10.0 ** np.arange(-150, 150)
    for low in values.tolist():
        for high in (np.nextafter(low, np.inf).item(), low + abs(low) / 7):
            assert low <= round_between(low, high) < high


def test_pure_noise_gives_no_rules(tmp_path):
    assert len(learnt(written(tmp_path / "loans.csv", loans(600, 6, noise=0.5))).solution) == 1


def test_a_list_without_mistakes_is_known_to_be_the_best():
    result = gadesk.run({"seed": 1, "problem": {"kind": "rules"}, "stop": {"target": 1, "generations": 99}})
    assert result.best == 1
    assert result.certainty.startswith("Proven")


def test_the_example_is_learnt_over_some_generations():
    for seed in range(1, 4):
        result = gadesk.run({"seed": seed, "problem": "rules"})
        assert result.history["best"][0] < 0.95 and result.best > 0.99
