"""What a session holds: runs, experiments, and notes on them."""

from dataclasses import dataclass, field, replace

from gadesk.engine.run import Run
from gadesk.experiments.design import Design
from gadesk.experiments.experiment import Experiment
from gadesk.storage.stand_ins import Original
from gadesk.teaching.worksheet import Worksheet


@dataclass(eq=False)
class Entry:
    run: Run
    name: str
    overlaid: bool = True
    """Whether the fitness plot shows it behind the active run."""
    original: Original | None = None
    """What was stored, if the run is read-only."""


@dataclass(eq=False)
class Session:
    entries: list[Entry]
    active: Entry
    notes: str = ""
    template: str = ""
    """The schema under study."""
    worksheet: Worksheet = field(default_factory=lambda: Worksheet.build({}))
    experiments: list[Experiment] = field(default_factory=list)
    design: Design | None = None
    """An experiment that is set up, and has not been started."""
    handout: bool = False
    """Whether it asks whoever opens it for their name, and gives them seeds of their own."""
    student: str = ""
    lesson: str = ""
    """The name of the lesson that it follows, if any."""
    lesson_page: int = 0

    @staticmethod
    def of(run: Run) -> "Session":
        entry = Entry(run, "Run 1")
        return Session([entry], entry)

    @staticmethod
    def around(experiment: Experiment) -> "Session":
        session = Session.of(Run.of(experiment.variants[0].recipe))
        session.experiments.append(experiment)
        return session

    def snapshot(self) -> "Session":
        """A copy that another thread can save while this one goes on. Arrays are shared: none is ever
        changed."""
        entries = [replace(each, run=each.run.snapshot()) for each in self.entries]
        return replace(self, entries=entries, active=entries[self.entries.index(self.active)])

    def begin(self, run: Run) -> None:
        """Make a new run the active one. The last one is kept, unless it never got under way."""
        current = self.active.run.current
        self.active.run.rest()
        is_precious = any(edit.log.calls.is_precious for edit in self.active.run.edits)
        if (current is None or current.number == 0) and self.active.original is None and not is_precious:
            self.active.run = run
            return
        taken = {entry.name for entry in self.entries}
        names = (f"Run {number}" for number in range(len(taken) + 1, 2 * len(self.entries) + 2))
        self.active = Entry(run, next(name for name in names if name not in taken))
        self.entries.append(self.active)
