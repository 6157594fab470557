"""What a lesson's buttons do to the session. They never change or delete a run of the student's own."""

from itertools import count

from gadesk.engine.recipe import Recipe
from gadesk.engine.run import Run
from gadesk.experiments.design import Design
from gadesk.experiments.experiment import Experiment
from gadesk.experiments.planning import plan_around
from gadesk.storage.lessons import Lesson, Step, lessons
from gadesk.storage.session import Entry, Session
from gadesk.teaching.students import seeds_of
from gadesk.teaching.worksheet import Worksheet
from gadesk.workbench.driver import Driver


def lesson_session(lesson: Lesson) -> Session:
    first = lesson.steps[0]
    entry = Entry(Run.of(lesson.recipe_of(first.run)), first.run)
    return Session([entry], entry, template=first.schema, lesson=lesson.name)


def take_step(driver: Driver, lesson: Lesson, step: Step) -> Recipe:
    """Puts the step's runs on show, starts the one that is to play, and returns its recipe."""
    session, lesson = driver.session, _as_handed_out(lesson, driver.session)
    driver.pause()
    beside = [_entry(session, name, lesson.recipe_of(name)) for name in step.beside]
    own = _entry(session, step.run, lesson.recipe_of(step.run))
    for entry in beside:
        entry.run.finish()
    for entry in session.entries:
        entry.overlaid = entry is own or entry in beside
    plays = step.generation is None and step.experiment is None
    if plays and own.run.stopped_by():  # It plays again, and comes out the same.
        own.run = Run.of(own.run.recipe)
    driver.restore(own)
    driver.annotate(template=step.schema or session.template)
    if plays:
        driver.start()
    elif step.generation is not None:
        while len(own.run.rows) <= step.generation and not own.run.stopped_by():
            own.run.advance()
        driver.look_at(step.generation)
    return own.run.recipe


def experiment_for(step: Step, recipe: Recipe) -> Experiment:
    return plan_around(recipe, Design.build(step.experiment or {}))


def are_alike(one: Experiment, other: Experiment) -> bool:
    """Whether both stand for the same runs, however many of those are done."""
    recipes, others = ([variant.recipe.dump() for variant in each.variants] for each in (one, other))
    return one.design == other.design and recipes == others


def is_only_a_lesson(session: Session) -> bool:
    """Whether the buttons would make all of it again, so that there is nothing to save."""
    lesson = lessons().get(session.lesson)
    if lesson is None or session.notes or session.student or session.worksheet != Worksheet.build({}):
        return False
    steps = [step for step in lesson.steps if step.experiment]
    own = [experiment_for(step, lesson.recipe_of(step.run)) for step in steps]
    return (
        all(any(are_alike(each, other) for other in own) for each in session.experiments)
        and session.design in (None, *(each.design for each in own))
        and all(
            each.name in lesson.runs and _is_untouched(each, lesson.recipe_of(each.name))
            for each in session.entries
        )
    )


def _as_handed_out(lesson: Lesson, session: Session) -> Lesson:
    return lesson.with_seed(seeds_of(session.student)[0]) if session.student else lesson


def _is_untouched(entry: Entry, recipe: Recipe) -> bool:
    run = entry.run
    return (
        entry.original is None
        and all(edit.recipe.dump() == recipe.dump() for edit in run.edits)
        and len(run.rows) - 1 <= _last_generation(recipe)  # Step can take a run past its end.
    )


def _last_generation(recipe: Recipe) -> int:
    if recipe.stop.generations is not None and not recipe.stop.watches_progress:
        return recipe.stop.generations
    run = Run.of(recipe)
    run.finish()
    return len(run.rows) - 1


def _entry(session: Session, name: str, recipe: Recipe) -> Entry:
    """The lesson's run of that name. One that the student has changed is kept under another."""
    for entry in session.entries:
        if entry.name == name and _is_untouched(entry, recipe):
            return entry
        if entry.name == name:
            taken = {each.name for each in session.entries}
            seed = entry.run.edits[0].recipe.seed
            handed_out = session.student and seed not in seeds_of(session.student)
            whose = f"seed {seed}, version" if handed_out else "your version"
            names = (f"{name}, {whose} {number}" for number in count(1))
            entry.name = next(each for each in names if each not in taken)
    session.entries.append(Entry(Run.of(recipe), name))
    return session.entries[-1]
