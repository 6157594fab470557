"""Parts that add up to a total. With a step, everything here is counted in steps."""

import math
from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.errors import InputError
from gadesk.core.text import number
from gadesk.problems.parts.apportioning import in_whole_steps, ranks, shares
from gadesk.problems.parts.declaration import Declaration, flattened

_NEARLY = 1e-9


@dataclass(frozen=True, eq=False)
class Shares:
    low: Floats
    """If only some are held, it binds just those."""
    high: Floats
    total: float
    step: float | None
    held: tuple[int, int, int] | None
    """If there is a limit on those above 0: the fewest and the most that can make up the total whichever
    they are, and that limit."""

    @staticmethod
    def of(declared: Declaration) -> "Shares":
        unit = declared.step or 1
        total = float(1 if declared.total is None else declared.total) / unit
        low, high = (
            np.broadcast_to(
                [usual if each is None else each / unit for each in flattened(given)], declared.size
            )
            for given, usual in ((declared.low, 0.0), (declared.high, math.inf))
        )
        if declared.step:
            if abs(total - round(total)) > _NEARLY:
                raise InputError(f"must go into the total, {number(total * unit)}, without a rest", "step")
            total, low, high = round(total), np.ceil(low - _NEARLY), np.floor(high + _NEARLY)
        if (low > high).any():
            raise InputError(f"leaves no value from {number(float(low[low > high][0] * unit))} up", "high")
        wanted = f"the total of {number(total * unit)}"
        if declared.choose is None:
            if math.fsum(low) > total + _NEARLY * abs(total):
                raise InputError(f"is too high: the shares would add up to more than {wanted}", "low")
            if math.fsum(high) < total - _NEARLY * abs(total):
                raise InputError(f"is too low: the shares could not add up to {wanted}", "high")
            room = max(0.0, total - math.fsum(low))
            return Shares(low, np.minimum(high, low + room), total, declared.step, None)
        if low.min() < 0 or total <= 0:
            raise InputError("cannot be used with negative shares", "choose")
        # Whichever are held, they have to be able to make up the total.
        high = np.minimum(high, total)
        fewest = 1 + int(np.searchsorted(np.cumsum(np.sort(high[high > 0])), total * (1 - _NEARLY)))
        most = int(np.searchsorted(np.cumsum(np.sort(low)[::-1]), total * (1 + _NEARLY), "right"))
        most = min(most, int(declared.choose), int(np.count_nonzero(high)))
        if fewest > most:
            cause = (
                f"allows too few: within their bounds, not any {declared.choose} shares can make up {wanted}"
            )
            raise InputError(cause, "choose")
        return Shares(low, high, total, declared.step, (fewest, most, int(declared.choose)))

    @property
    def least_genes(self) -> Floats:
        return np.zeros(len(self.low)) if self.held else self.low

    def values(self, genes: Floats) -> Floats:
        """`genes` has a row a part."""
        columns = genes.reshape(len(genes), -1)
        low, high = self.low[:, None], self.high[:, None]
        among: Array | None = None
        if self.held:
            places = ranks(-np.where(high > 0, columns, -1))
            is_enough = (columns > 0) & (columns >= low * (1 - _NEARLY))
            fewest, most, limit = self.held
            among = (places < limit) & is_enough
            least, greatest = (np.cumsum(bound * among, axis=0)[-1] for bound in (low, high))
            fits = (least <= self.total * (1 + _NEARLY)) & (greatest >= self.total * (1 - _NEARLY))
            among = np.where(fits, among, (places < fewest) | ((places < most) & is_enough)).astype(float)
        values = shares(np.maximum(columns, low), low, high, self.total, among)
        return (in_whole_steps(values) if self.step else values).reshape(genes.shape)

    def check(self, genes: Floats) -> None:
        """That these are shares as they stand."""
        total, unit = math.fsum(genes), self.step or 1
        if abs(total - self.total) > 1e-6 * abs(self.total) + 1e-12:
            raise InputError(
                f"the shares must add up to {number(self.total * unit)}, not {number(total * unit)}"
            )
        if self.held and np.count_nonzero(genes) > self.held[2]:
            raise InputError(f"at most {self.held[2]} shares may be above 0")
        if (
            (genes > self.high * (1 + _NEARLY)) | ((genes < self.low) & ~((genes == 0) & bool(self.held)))
        ).any():
            raise InputError("a share lies outside its bounds")
