"""The layout of `session.json`. A change here needs a new format number and a migration."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

FORMAT = 2
LARGEST_UNPACKED, LARGEST_LAYOUT = 8_000_000_000, 200_000_000
"""In bytes: of all members, and of `session.json`."""

Count = Annotated[int, Field(ge=0, lt=2**62)]
Member = str
"""The name of an `.npy` file in the zip."""


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class StoredRecipe(Stored):
    recipe: dict[str, Any]
    chosen: list[str] | None
    """The dotted paths of the user's own choices, if they are known."""
    data: dict[str, Member]
    code: dict[str, Member] = {}
    """The sources of the user's own operators and measures, by their versions."""
    place: str = Field("", pattern="^[0-9a-f]{0,32}$")
    """The token under which the computer that saved it has noted where its outside program lies."""


class StoredCalls(Stored):
    genomes: Member | None
    results: Member | None
    groups: Member
    """For the calls that ended together: their number, the seconds that each took, and their status."""
    notes: dict[Count, str]
    """By the place of the group."""
    omitted: Count
    drafts: dict[str, list[str]]


class StoredReturns(Stored):
    """What the user's own operators returned."""

    index: Member
    content: Member
    forgotten: Count


class StoredLog(Stored):
    digests: Member
    values: Member
    files: dict[str, list[str]]
    """Digests of the files that the fitness read, by their names."""
    outdated: bool
    scales: Member | None = None
    """The typical size of each constraint's value."""
    returns: StoredReturns | None = None
    solutions: dict[int, Member] = {}
    """What an outside solver gave, by the key of the step that asked."""
    calls: StoredCalls | None = None


class StoredEdit(StoredRecipe):
    generation: Count
    rescores: bool
    """Whether the fitness is another than that of the edit before."""
    log: StoredLog | None


class StoredPopulation(Stored):
    genomes: Member
    scores: Member
    ranks: Member | None


class StoredBest(Stored):
    genome: Member
    scores: Member
    objective: float | None
    generation: Count
    samples: Count
    standing: float | None
    """Like the objective, it is None for an invalid individual."""
    reference: Member | None


class StoredGeneration(Stored):
    number: Count
    evaluations: Count
    population: StoredPopulation
    others: dict[str, StoredPopulation]
    arrays: dict[str, Member]
    best: StoredBest


class StoredRun(Stored):
    name: str
    overlaid: bool
    seconds: float = Field(ge=0)
    calls: Count
    revisions: dict[Count, Count]
    """For the first generation that each revision of gadesk made, that revision."""
    edits: list[StoredEdit] = Field(min_length=1)
    history: dict[str, Member]
    measures: dict[str, Member] = {}
    checkpoint_spacing: float = Field(gt=0)
    checkpoints: list[StoredGeneration]
    """In rising order, from generation 0 to the newest."""
    unfinished: StoredPopulation | None


class StoredVariant(StoredRecipe):
    label: str
    changes: dict[str, str]
    subject: str
    family: Count
    baseline: bool
    goals: list[tuple[str, bool]] = []
    """With the optimum, what it takes to show the results if the problem is no longer installed."""
    optimum: float | None = None


class StoredExperiment(Stored):
    design: dict[str, Any]
    variants: list[StoredVariant] = Field(min_length=1)
    done: Member
    figures: dict[str, Member]
    curves: dict[str, Member]
    """Like the figures, of the runs that are done."""
    files: dict[str, list[str]]
    """Digests of the files that their fitness read, by their names."""


class StoredSession(Stored):
    format: int
    version: str
    notes: str
    template: str
    worksheet: dict[str, Any]
    active: Count
    runs: list[StoredRun] = Field(min_length=1)
    experiments: list[StoredExperiment]
    design: dict[str, Any] | None = None
    handout: bool = False
    student: str = ""
    lesson: str = ""
    lesson_page: Count = 0
    handed_out: list[str] = []
