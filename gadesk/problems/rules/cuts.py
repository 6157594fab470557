"""From a table's features to the attributes that rules test: categories, and numbers with round cuts."""

from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Bytes, Data, Floats, Integers
from gadesk.encodings.rules.language import Attribute, Language
from gadesk.readers.dates import date_text

_EVEN_PARTS = 20
_FEWEST_TELLING, _MOST_TELLING = 7, 100
_LUCKY_GAIN = 5
_MOST_ROWS = 20_000


class _Source(NamedTuple):
    features: Integers
    """One for a number, and one for each category."""
    cuts: Floats | None


@dataclass(frozen=True)
class Coding:
    language: Language
    _sources: tuple[_Source, ...]

    @staticmethod
    def learnt_from(data: Data, inputs: Floats, targets: Floats) -> "Coding":
        """Only the rows to learn from decide the cuts, so the held-out ones stay unseen."""
        stride = 1 + len(targets) // _MOST_ROWS
        attributes, sources = [], []
        for name in dict.fromkeys(data["columns"].tolist()):
            features = np.flatnonzero(data["columns"] == name)
            levels, first = tuple(data["levels"][features].tolist()), features[0]
            if any(levels):
                attributes.append(Attribute(name, levels))
                sources.append(_Source(features, None))
                continue
            unit, origin = (data["units"][first], data["origins"][first]) if "units" in data else ("", 0)
            values = inputs[first, ::stride]
            if not unit and np.array_equal(np.unique(data["inputs"][first]), [0, 1]):
                attributes.append(Attribute(name))
                sources.append(_Source(features, np.array([0.5])))
                continue
            cuts = cuts_for(values, targets[::stride].astype(np.int64))
            labels = tuple(_cut_text(cut, str(unit), float(origin)) for cut in cuts.tolist())
            attributes.append(Attribute(name, labels, is_number=True))
            sources.append(_Source(features, cuts))
        return Coding(Language(tuple(attributes), tuple(data["classes"].tolist())), tuple(sources))

    def levels(self, inputs: Floats) -> Bytes:
        """A row for each column of `inputs`."""
        levels = np.empty((inputs.shape[1], len(self._sources)), np.uint8)
        for place, (features, cuts) in enumerate(self._sources):
            own = inputs[features]
            levels[:, place] = own.argmax(axis=0) if cuts is None else np.searchsorted(cuts, own[0])
        return levels


def cuts_for(values: Floats, classes: Integers) -> Floats:
    """Those that divide the rows evenly, and those that tell the classes apart best."""
    distinct, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    gaps = set(range(len(distinct) - 1))
    if len(distinct) > _EVEN_PARTS:
        shares = np.arange(1, _EVEN_PARTS) * len(values) / _EVEN_PARTS
        even = np.minimum(np.searchsorted(np.cumsum(counts), shares), len(distinct) - 2)
        tally = np.zeros((len(distinct), classes.max() + 1))
        np.add.at(tally, (places, classes), 1)
        gaps = {*even.tolist(), *_telling_gaps(tally)}
    return np.array([round_between(*distinct[gap : gap + 2].tolist()) for gap in sorted(gaps)])


def _telling_gaps(tally: Floats) -> list[int]:
    """The split that lowers the Gini impurity most, and so on within the parts. `tally` counts the classes at
    each value. After the first few, a split has to gain more than luck would."""
    gaps: list[int] = []
    parts = [_best_split(tally, 0, len(tally))]
    while len(gaps) < _MOST_TELLING:
        gain, gap, start, end = best = max(parts)
        if gain <= (1e-9 if len(gaps) < _FEWEST_TELLING else _LUCKY_GAIN):
            break
        gaps.append(gap)
        parts.remove(best)
        parts += [_best_split(tally, start, gap + 1), _best_split(tally, gap + 1, end)]
    return gaps


def _best_split(tally: Floats, start: int, end: int) -> tuple[float, int, int, int]:
    """Its gain in rows, the value after which it lies, and the part that it divides."""
    if end - start < 2:
        return 0, start, start, end
    sums = np.cumsum(tally[start:end], axis=0)
    below, total = sums[:-1], sums[-1]
    purity = _purity(below) + _purity(total - below)
    return float(purity.max() - _purity(total)), start + int(purity.argmax()), start, end


def _purity(counts: Floats) -> Floats:
    return np.asarray(np.square(counts).sum(axis=-1) / counts.sum(axis=-1))


def round_between(low: float, high: float) -> float:
    """A number with few digits that is at least `low` and below `high`, and not far from their middle."""
    exact_low, exact_high = Decimal(repr(low)), Decimal(repr(high))
    gap, middle = exact_high - exact_low, (exact_low + exact_high) / 2
    # In steps of the gap's own size, 3 and 4 are cut at 3, and 1.9 and 3.3 at 2.
    cut = float(middle.scaleb(-gap.adjusted()).to_integral_value(ROUND_FLOOR).scaleb(gap.adjusted()))
    if not low <= cut < high:
        finer = gap.adjusted() - 1
        cut = float(middle.scaleb(-finer).to_integral_value(ROUND_FLOOR).scaleb(finer))
    return cut + 0.0 if low <= cut < high else low


def _cut_text(cut: float, unit: str, origin: float) -> str:
    """With all its digits, so that a reader who follows the rule gets the same answer."""
    if unit == "date":
        return date_text(cut + origin)
    if unit == "time":
        minutes, seconds = divmod(round(cut * 3600), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}".removesuffix(":00" if not seconds else "")
    if unit == "%":
        return f"{100 * cut:.12g}%"
    return f"{repr(cut).removesuffix('.0')} {unit}".strip()
