"""Whatever a parser is given, the outcome is a result or a clear message. FUZZ_CASES makes it longer."""

import copy
import io
import json
import os
import random
import re
import warnings
import zipfile

import numpy as np
import pytest

import gadesk
from gadesk.engine.result import result_of
from gadesk.evaluation.person import ScoresWanted
from gadesk.experiments.report import Report
from gadesk.storage.comparison import open_experiment
from gadesk.storage.sources import open_source
from tests.fixtures import FOLDER

CASES = int(os.environ.get("FUZZ_CASES", "150"))
SAMPLES = {
    "a.tsp": "NAME: a\nTYPE: TSP\nDIMENSION: 5\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 0 0\n2 3.5 4\n3 6 1\n4 9 9\n5 2 7\nEOF\n",
    "a.atsp": "TYPE: ATSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n0 1 2 3\n4 0 5 6\n7 8 0 9\n1 2 3 0\n",
    "items": "4 9\n4 2\n6 3\n9 5\n1 1\n",
    "jobs": "3 3\n0 3 1 2 2 2\n1 4 0 1 2 1\n2 2 1 3 0 5\n",
    "formula.toml": '[problem]\nkind = "formula"\nobjective = "sin(x)^2 + max(y, 2) / (1 + x * y) - 3 * x"\nconstraints = ["x + y <= 3"]\n'
    'variables = [{ name = "x", low = 0, high = 2 }, { name = "y", low = 0, high = 5, type = "integer" }]\n',
    "recipe.toml": 'seed = 1\n[problem]\nkind = "function"\nname = "ackley"\nlow = -1\n[algorithm]\npopulation = 20\nislands = 2\nsharing = 0.1\n'
    'selection = { kind = "tournament", size = 3 }\nmutation = { kind = "creep", rate = 0.01 }\n[stop]\ngenerations = 5\n',
    "experiment.toml": '[experiment]\nrepeats = 2\nbaselines = true\nproblems = [{ kind = "trap", stop = { target = 3 } }]\n[experiment.vary]\n'
    '"algorithm.population" = "10 to 30 by 10"\nalgorithm.selection = ["rank", { kind = "tournament" }]\n[stop]\nevaluations = 90\n',
}
WORDS = [
    *[
        "0",
        "1",
        "2",
        "-1",
        "0.5",
        "1e308",
        "-1e308",
        "1e-320",
        "nan",
        "inf",
        "99999999999999999999",
        "1,5",
        "x",
        "y",
        "é",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        "=",
        ",",
        ".",
        ":",
        ";",
        "#",
        "^",
        "*",
        "/",
        "<",
        '"',
        "[]",
        "{}",
        '""',
        "true",
    ],
    "",
    " ",
    "\n",
    "\0",
]
VALUES = [
    None,
    True,
    0,
    1,
    2,
    -1,
    7,
    0.5,
    1e300,
    2**62 - 1,
    "",
    "x",
    "tsp",
    "arrays/0.npy",
    "arrays/3.npy",
    [],
    [1],
    {},
    {"kind": 1},
]


def use(session):
    """Whatever is accepted must then work. The tests' bounds checks would catch a kernel that strays."""
    for run in (entry.run for entry in session.entries[:3]):
        if run.recipe.algorithm.population * run.recipe.task.encoding.length < 100_000:
            try:
                run.advance(), run.advance()
            except ScoresWanted:
                continue
            run.at(1)
            result_of(run, "generations")
    for experiment in session.experiments:
        Report.of(experiment)


def survives(act, note):
    try:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            act()
    except gadesk.InputError as error:
        assert 5 < len(str(error)) < 1000, note
        return False
    except Exception as error:
        raise AssertionError(note) from error
    return True


@pytest.mark.parametrize("name", SAMPLES)
def test_text_files(name, tmp_path):
    chance, path, accepted = random.Random(name), tmp_path / name, 0
    tokens = re.findall(r"[\w.]+|\W", SAMPLES[name])
    for _ in range(CASES):
        changed = list(tokens)
        for _ in range(chance.choice([1, 1, 2, 4])):
            places = [at for at, token in enumerate(changed) if token[:1].isdigit() or chance.random() < 0.3]
            changed[chance.choice(places)] = chance.choice(chance.choice([WORDS, WORDS[:11], tokens]))
        path.write_text(text := "".join(changed), encoding="utf-8")
        accepted += survives(
            lambda: open_experiment(path) if "experiment" in name else use(open_source(path)), text
        )
    assert 0 < accepted < CASES


def places_in(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from places_in(value)


def spoilt(array, chance):
    changed = array.copy()
    if array.size and array.dtype.kind in "iuf" and chance.random() < 0.7:
        values = [np.nan, np.inf, -1, 0, 1e300] if array.dtype.kind == "f" else [0, 1, 2, 127, array.max()]
        changed.flat[chance.randrange(array.size)] = chance.choice(values)
        return changed
    return chance.choice(
        [
            array[:0],
            array[1:],
            array.T,
            array.ravel(),
            array[None],
            array.astype("S3" if array.dtype.kind != "U" else "U1"),
            np.zeros(array.shape, np.float32),
        ]
    )


def test_sessions(tmp_path):
    chance, path, accepted = random.Random(1), tmp_path / "s.gadesk", 0
    sources = sorted(FOLDER.glob("1/*.gadesk"))
    for case in range(4 * CASES):
        with zipfile.ZipFile(source := sources[case % len(sources)]) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        if chance.random() < 0.5:
            raw = json.loads(members["session.json"])
            node, key = chance.choice(list(places_in(raw)))
            node[key] = copy.deepcopy(chance.choice(VALUES))
            members["session.json"], note = json.dumps(raw), f"{key} = {node[key]}"
        else:
            note = chance.choice([name for name in members if name.endswith(".npy")])
            np.save(content := io.BytesIO(), spoilt(np.load(io.BytesIO(members[note])), chance))
            members[note] = content.getvalue()
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        accepted += survives(lambda: use(open_source(path)), f"{source.stem}, case {case}: {note}")
    assert 0 < accepted < 4 * CASES
