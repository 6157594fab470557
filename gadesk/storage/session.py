"""What a session holds: runs, experiments, and notes on them."""

import hashlib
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

    @property
    def is_under_way(self) -> bool:
        """Whether it holds more than a first population that can be made again."""
        run = self.run
        is_precious = any(edit.log.calls.is_precious for edit in run.edits)
        return bool(run.current and run.current.number) or self.original is not None or is_precious

    @property
    def digest(self) -> str | None:
        """Equal for two runs that went the same way."""
        current = self.run.current
        if current is None:
            return None
        return hashlib.sha256(
            b"%d %d " % (self.run.recipe.seed, current.number) + current.genomes.tobytes()
        ).hexdigest()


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
    handed_out: list[str] = field(default_factory=list)
    """The digests of the runs that came with a hand-out. One that the student takes further gets another."""

    @staticmethod
    def of(run: Run) -> "Session":
        entry = Entry(run, "Run 1")
        return Session([entry], entry)

    @staticmethod
    def around(experiment: Experiment) -> "Session":
        session = Session.of(Run.of(experiment.variants[0].recipe))
        session.experiments.append(experiment)
        return session

    def as_handout(self) -> "Session":
        digests = [digest for each in self.entries if (digest := each.digest)]
        return replace(self, handout=True, student="", handed_out=digests)

    def snapshot(self) -> "Session":
        """A copy that another thread can save while this one goes on. Arrays are shared: none is ever
        changed."""
        entries = [replace(each, run=each.run.snapshot()) for each in self.entries]
        return replace(self, entries=entries, active=entries[self.entries.index(self.active)])

    def begin(self, run: Run) -> None:
        """Make a new run the active one. The last one is kept, unless it never got under way."""
        self.active.run.rest()
        if not self.active.is_under_way:
            self.active.run = run
            return
        taken = {entry.name for entry in self.entries}
        names = (f"Run {number}" for number in range(len(taken) + 1, 2 * len(self.entries) + 2))
        self.active = Entry(run, next(name for name in names if name not in taken))
        self.entries.append(self.active)
