"""The layout of `session.json`. A change here needs a new format number and a migration."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

FORMAT = 1
LARGEST_UNPACKED, LARGEST_LAYOUT = 8_000_000_000, 200_000_000
"""In bytes: of all members, and of `session.json`."""

Count = Annotated[int, Field(ge=0, lt=2**62)]
Member = str
"""The name of an `.npy` file in the zip."""


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class StoredEdit(Stored):
    generation: Count
    recipe: dict[str, Any]
    data: dict[str, Member]


class StoredGeneration(Stored):
    number: Count
    evaluations: Count
    genomes: Member
    scores: Member
    best_genome: Member
    best_scores: Member
    best_generation: Count
    best_samples: Count
    best_standing: float
    memory: list[Member] | None = Field(min_length=3, max_length=3)
    """Genomes, their scores, and numbers."""


class StoredRun(Stored):
    name: str
    overlaid: bool
    seconds: float = Field(ge=0)
    edits: list[StoredEdit] = Field(min_length=1)
    history: dict[str, Member]
    checkpoint_spacing: float = Field(gt=0)
    checkpoints: list[StoredGeneration]
    """In rising order, from generation 0 to the newest."""


class StoredVariant(Stored):
    label: str
    recipe: dict[str, Any]
    data: dict[str, Member]
    changes: dict[str, str]
    subject: str
    family: Count


class StoredExperiment(Stored):
    design: dict[str, Any]
    variants: list[StoredVariant] = Field(min_length=1)
    done: Member
    figures: dict[str, Member]
    curves: dict[str, Member]
    """Like the figures, of the runs that are done."""


class StoredSession(Stored):
    format: int
    version: str
    notes: str
    template: str
    worksheet: dict[str, Any]
    active: Count
    runs: list[StoredRun] = Field(min_length=1)
    experiments: list[StoredExperiment]
