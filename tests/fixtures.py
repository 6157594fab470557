"""Writes the sessions and field lists by which a format is remembered: `python -m tests.fixtures`.

Run it once for each new format. The files of a released format never change.
"""

import json
import zlib
from pathlib import Path

import gadesk
from gadesk.commands.reference import SECTIONS, families
from gadesk.engine.catalogue import problems
from gadesk.engine.history import COLUMNS
from gadesk.engine.resolve import revise
from gadesk.experiments.experiment import FIGURES
from gadesk.storage.layout import FORMAT, StoredSession
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.storage.sources import allow
from tests.support import run_to, settings
from tests.variety import CASES, small

FOLDER = Path(__file__).with_name("formats")


def stored_fields():
    """Every name and type that a session can hold."""

    def bare(schema):
        if isinstance(schema, dict):
            return {
                key: bare(value)
                for key, value in schema.items()
                if not (key in ("description", "title") and isinstance(value, str))
            }
        return schema

    specs = dict(SECTIONS) | {
        f"{path}.{each.kind}": each for path, family in families().items() for each in family
    }
    fields = {
        name: {
            each.name: [each.type.__name__, each.optional, list(each.choices)]
            for each in spec.parameters().values()
        }
        for name, spec in specs.items()
    }
    return {
        "layout": bare(StoredSession.model_json_schema()),
        "history": list(COLUMNS),
        "figures": list(FIGURES),
        **fields,
    }


def contents(session):
    """What a user would miss if it were lost."""
    runs = [
        {
            "name": entry.name,
            "edits": [
                [edit.generation, edit.recipe.seed, edit.recipe.algorithm.population]
                for edit in entry.run.edits
            ],
            "best": repr(entry.run.current.best.objective),
            "genome": entry.run.current.best.genome[:8].tolist(),
            "means": list(map(repr, entry.run.history.rows[:, 3].tolist())),
        }
        for entry in session.entries
    ]
    experiments = [[len(each.variants), each.figures[:, 0].tolist()] for each in session.experiments]
    return {"notes": session.notes, "runs": runs, "experiments": experiments}


def checksum(generation):
    return f"{zlib.crc32(generation.genomes.tobytes()):08x}"


def checksums(session):
    """For each run, those of the generations that it has and of those that follow."""
    runs = [run_to(9, entry.run) for entry in session.entries]
    return [" ".join(checksum(run.at(number)) for number in range(10)) for run in runs]


def session_of(kind):
    cases = [case for case in CASES if case[0] == kind and case[1].get("cities", 0) < 1000]
    made = [small(cases[0], "recommended", population=6), *(small(case, population=6) for case in cases)]
    allow(made)
    session = Session.of(run := run_to(3, made[0]))
    run.change(revise(run.recipe, {"algorithm.population": 8, "algorithm.islands": 2}))
    run_to(5, run)
    for each in made[1:]:
        session.begin(run_to(2, each))
    session.notes = f"<b>{kind}</b> é"
    return session


def main():
    folder = FOLDER / str(FORMAT)
    folder.mkdir()
    for problem in problems():
        save_session(session_of(problem.kind), folder / f"{problem.kind}.gadesk")
    design = {"repeats": 3, "vary": {"algorithm.elites": [0, 1]}, "baselines": True}
    gadesk.experiment(settings(stop={"generations": 5}) | {"experiment": design}).save(
        folder / "experiment.gadesk"
    )
    session = open_session(folder / "experiment.gadesk")
    session.active.run = run_to(3, session.experiments[0].recipe_of(6))
    save_session(session, folder / "experiment.gadesk")
    sessions = {path.stem: open_session(path) for path in sorted(folder.glob("*.gadesk"))}
    expected = {name: contents(session) for name, session in sessions.items()}
    genomes = {name: checksums(session) for name, session in sessions.items()}
    for name, content in (("contents", expected), ("genomes", genomes), ("fields", stored_fields())):
        lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
        (folder / f"{name}.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
