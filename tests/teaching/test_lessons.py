"""Each lesson shows what its pages say, however its buttons are pressed."""

import ast
import inspect
import re

import numpy as np
import pytest

from gadesk.engine.resolve import revise
from gadesk.storage.lessons import lessons
from gadesk.storage.opening import open_session
from gadesk.teaching import hints
from gadesk.teaching.glossary import LINK, glossary, linked, plain, term_for
from gadesk.teaching.students import seeds_of
from gadesk.workbench.driver import Driver
from gadesk.workbench.following import is_only_a_lesson, lesson_session, take_step
from tests.teaching import lesson_claims
from tests.teaching.following import follow, press


def begun(name):
    lesson = lessons()[name]
    return Driver(lesson_session(lesson)), lesson


def on_show(seen):
    behind = sorted(run.name for run in seen.frame.runs if run.overlaid)
    return seen.frame.run.name, seen.frame.recipe.dump(), seen.shown.number, seen.genomes.tobytes(), behind


@pytest.mark.parametrize("name", lessons())
def test_following_a_lesson_shows_what_it_says(name):
    held = follow(lessons()[name], getattr(lesson_claims, name))
    assert not [line for line in held if not held[line]], "these lines of lesson_claims.py are untrue"


@pytest.mark.parametrize("name", ["simple", "convergence", "rank", "blocks", "programming", "tabu"])
def test_a_button_shows_the_same_whatever_came_before(name):
    driver, lesson = begun(name)
    expected = [on_show(press(driver, lesson, step)) for step in lesson.steps]
    driver, random = begun(name)[0], np.random.default_rng(0)
    meddling = [
        lambda: None,
        lambda: driver.use(revise(driver.run.recipe, {"algorithm.population": 7})),
        lambda: driver.use(revise(driver.run.recipe, {"seed": 99})),
        lambda: driver.use(revise(driver.run.recipe, {"stop.generations": 3})),
        lambda: driver.begin(driver.run.recipe),
        lambda: driver.delete(driver.session.active),
        lambda: driver.look_at(1),
        lambda: driver.describe(driver.session.active, lesson.steps[0].run, False),
        driver.step,
        driver.start,
    ]
    for turn in range(30):
        place = random.integers(len(expected))
        assert on_show(press(driver, lesson, lesson.steps[place])) == expected[place], turn
        meddling[turn % len(meddling)]()


def test_pressing_again_adds_no_run_and_a_changed_run_is_kept():
    driver, lesson = begun("elitism")
    for step in lesson.steps * 2:
        press(driver, lesson, step)
    assert len(driver.session.entries) == 3 and is_only_a_lesson(driver.session)
    driver.use(revise(driver.run.recipe, {"algorithm.elites": 5}))
    driver.step()
    own = driver.session.active
    press(driver, lesson, lesson.steps[-1])
    assert (own.name, own.run.current.number) == ("19 elites, your version 1", 101)
    assert own in driver.session.entries and not is_only_a_lesson(driver.session)


def test_a_reopened_lesson_goes_on_with_its_runs(tmp_path):
    driver, lesson = begun("encoding")
    press(driver, lesson, lesson.steps[1])
    driver.annotate(lesson_page=1)
    driver.save(tmp_path / "work.gadesk")
    session = open_session(tmp_path / "work.gadesk")
    press(Driver(session), lesson, lesson.steps[2])
    assert (session.lesson, session.lesson_page, session.notes) == ("encoding", 1, "")
    assert [entry.name for entry in session.entries] == list(lesson.runs)


def test_a_handed_out_lesson_uses_the_students_seed():
    driver, lesson = begun("simple")
    driver.annotate(student="Ada")
    assert take_step(driver, lesson, lesson.steps[0]).seed == seeds_of("Ada")[0]


def texts_of(lesson):
    return [page.text for page in lesson.pages] + [step.see for step in lesson.steps]


def test_the_glossary_has_every_term_that_is_used():
    texts = [text for lesson in lessons().values() for text in texts_of(lesson)]
    nodes = ast.walk(ast.parse(inspect.getsource(hints)))
    quoted = [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
    marked = {term_for(term or words) for text in texts + quoted for words, term in LINK.findall(text)}
    assert {"Sigma scaling", "Violation", "Elite", "Niche"} <= marked
    # A kind of operator that is named without a link has to be there too.
    kinds = r"\b(?:\w+-point|uniform|rank|tournament|comma|sigma|fitness) (?:crossover|selection|scaling)"
    assert all(map(term_for, re.findall(kinds, plain(" ".join(texts + quoted)).lower())))
    basic = "Chromosome Gene Allele Genome Genotype Phenotype Diploid Haploid Crossover Mutation Fitness"
    assert set(basic.split()) <= glossary().keys()


def test_marked_text_becomes_html():
    html = re.sub(' style="[^"]*"', "", linked("[Genes] < `1*` [flip|Mutation]"))
    assert html == '<a href="Gene">Genes</a> &lt; <code>1*</code> <a href="Mutation">flip</a>'
