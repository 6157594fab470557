"""Rows that sum up other rows, judged by their values together with their labels."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.readers.dates import DATE

if TYPE_CHECKING:
    from gadesk.readers.table import Column

_SUM = (
    r"(sub|grand)?tota(l|ls|le|les|al|ux)|sums?|summ[ae]|suma|somm[ae]|\w+summe|(ins)?gesamt\w*"
    r"|all|alle|overall|altogether|combined|everything"
)
_STATISTICS: dict[str, Callable[[Floats], object]] = {
    _SUM: np.sum,
    r"averages?|avg|mean|mittel(wert)?|durchschnitt|moyenne|promedio|media|ø|overall|all": np.mean,
    r"median": np.median,
    r"max|maximum|highest|largest": np.max,
    r"min|minimum|lowest|smallest": np.min,
    r"count|anzahl": len,
    r"sd|std|stdev|stddev|deviation": lambda values: np.std(values, ddof=1),
}
_WORDED = rf"(?i)\b({'|'.join(_STATISTICS)})\b"
_ADJUSTMENT = (
    r"(?i)\b(vat|tax(es)?|gst|mwst|ust|tva|iva|shipping|delivery|postage|freight|discount|rabatt|rounding"
    r"|net|netto|gross|brutto|balance|due|paid|budget|capacity|limit|remaining|difference)\b"
)
_NEAR_AN_END = 12
_SEARCHED_THROUGHOUT = 10_000
_LONGEST_LABEL = 10_000
"""Searching a cell of millions of characters would hold up the window for seconds."""
_MOST_CANDIDATES = 100
_BEYOND_CHANCE = 8
"""With this many other rows, a row does not happen to equal their sum in two columns."""


class Summaries(NamedTuple):
    found: list[int]
    """The places of the rows that sum up others."""
    doubtful: list[int]
    """Those of rows that equal the sum of the others, but may do so by chance."""


def find_summaries(columns: Sequence["Column"], totals: Array) -> Summaries:
    """`totals` are the numbers of the file's rows whose labels alone showed them for totals."""
    rows = _Rows(columns)
    if rows.count < 3 or not rows.measures:
        return Summaries([], [])
    last = rows.count - 1
    worded = rows.worded()
    # What stands at the end may be a block of several figures, none of which is among the data.
    start = rows.count
    while start > 2 and rows.count - start < _NEAR_AN_END and rows.may_trail(start - 1):
        start -= 1
    for first in range(start, rows.count):
        block = range(first, rows.count)
        follows_total = ((columns[0].rows[first - 1] < totals) & (totals < columns[0].rows[first])).any()
        if follows_total or (rows.label(first - 1) == "" and rows.unlabelled(first - 1, first) == "total"):
            rows.data[first - (not follows_total) :] = False
            break
        proofs = [place for place in block if rows.as_labelled(place, 0, first)]
        has_company = len(proofs) > 1 or (totals > columns[0].rows[-1]).any()
        if first in proofs and (has_company or not rows.may_be_a_name(first)):
            rows.data[first:] = False
            break
    after_total = 0
    top = next(place for place in range(rows.count + 1) if place not in worded)
    for place in worded:
        if rows.data[place] and not rows.may_be_a_name(place):
            spans = [(0, place), (after_total, place)]
            if place < top:
                spans.append((top, rows.count))
            if any(rows.as_labelled(place, *span, sums_only=span[1] < rows.count) for span in spans):
                rows.data[place], after_total = False, place + 1
    doubtful = []
    for place in (last, 0):
        verdict = rows.unlabelled(place, rows.count) if rows.data[place] else ""
        rows.data[place] &= verdict != "total"
        if verdict == "doubtful":
            doubtful.append(place)
    return Summaries(np.flatnonzero(~rows.data).tolist(), doubtful)


class _Rows:
    def __init__(self, columns: Sequence["Column"]) -> None:
        self.columns = columns
        self.count = len(columns[0].missing)
        self.measures = [
            each for each in columns if each.unit != DATE and np.isfinite(each.parsed[:1000]).sum() > 1
        ]
        self.data: Array = np.ones(self.count, bool)

    def label(self, place: int) -> str:
        """The row's first words."""
        words = (each for each in self.columns if np.isnan(each.parsed[place]) and not each.missing[place])
        return next((each.cells[place][:_LONGEST_LABEL] for each in words), "")

    def worded(self) -> list[int]:
        """The rows whose labels have a word such as Total."""
        places = {*range(self.count)[:_NEAR_AN_END], *range(self.count)[-_NEAR_AN_END:]}
        if self.count <= _SEARCHED_THROUGHOUT:
            labels = self.columns[0].cells
            inside = labels.only(labels.lengths() <= _LONGEST_LABEL).matches(_WORDED).nonzero()[0]
            places.update(inside.tolist() if len(inside) <= _MOST_CANDIDATES else [])
        return [place for place in sorted(places) if re.search(_WORDED, self.label(place))]

    def may_trail(self, place: int) -> bool:
        label = self.label(place)
        is_worded = re.search(_WORDED, label) or re.search(_ADJUSTMENT, label)
        return bool(is_worded) and not self._is_category(place)

    def may_be_a_name(self, place: int) -> bool:
        """Max may well have the highest score, and an average day the average figure."""
        label = self.label(place).lower()
        if re.search(rf"\b({_SUM})\b", label):
            return False
        return label in ("max", "min") or self._is_category(place) or len(self._filled(place)) < 2

    def _is_category(self, place: int) -> bool:
        label = self.label(place)
        if re.search(rf"(?i)\b({_SUM})\b", label):
            return False
        return any(each.cells.equals(label).sum() > 1 for each in self.columns if each.cells[place] == label)

    def _filled(self, place: int) -> list["Column"]:
        return [each for each in self.measures if np.isfinite(each.parsed[place])]

    def _others(self, column: "Column", place: int, start: int, end: int) -> Floats:
        chosen = self.data & np.isfinite(column.parsed)
        chosen[place] = False
        return np.asarray(column.parsed[start:end][chosen[start:end]])

    def as_labelled(self, place: int, start: int, end: int, *, sums_only: bool = False) -> bool:
        """Whether at least half of the row's numbers are what its label says of these other rows."""
        label, filled = self.label(place), self._filled(place)
        named = [each for words, each in _STATISTICS.items() if re.search(rf"(?i)\b({words})\b", label)]
        named = [each for each in named if each is np.sum or not sums_only]
        agreeing = telling = 0
        for column in filled if named else []:
            others = self._others(column, place, start, end)
            if len(others) > 1:
                is_named = any(_shows(column, place, each(others)) for each in named)
                telling += is_named and bool(others.any())
                # A row of totals often has the average of a price or a share.
                agreeing += is_named or (np.sum in named and _shows(column, place, others.mean()))
        return telling > 0 and (agreeing == len(filled) or 2 * agreeing > len(filled) or telling > 1)

    def unlabelled(self, place: int, end: int) -> str:
        """Whether a first or last row that is not called a total is a "total", "doubtful" or neither."""
        filled = self._filled(place)
        if self.count > _SEARCHED_THROUGHOUT:  # A total of so many rows towers over its neighbours.
            near = slice(1, 200) if place == 0 else slice(-200, -1)
            if not any(
                abs(each.parsed[place]) > 3 * np.fmax.reduce(abs(each.parsed[near])) for each in filled
            ):
                return ""
        sums, means, fewest = set(), 0, self.count
        for column in filled:
            others = self._others(column, place, 0, end)
            if np.count_nonzero(others) > 1 and others.sum() and _shows(column, place, others.sum()):
                nearest = others[-1 if place else 0]
                if 2 * nearest != others.sum() or len(others) < 3:  # Or else the series doubles.
                    sums.add(column)
                    fewest = min(fewest, int(np.count_nonzero(others)))
            elif len(others):
                means += _shows(column, place, others.mean())
        if not sums:
            return ""
        is_whole = len(sums) + means == len(filled)
        names = [each for each in self.columns if each is self.columns[0] or each not in self.measures]
        lacks_name = not self.label(place) and any(
            each.missing[place] and each.missing[self.data].sum() == 1 for each in names
        )
        if lacks_name and (is_whole or len(sums) > 1):
            return "total"
        is_named = bool(self.label(place))
        if len(sums) > 1 and fewest >= (_BEYOND_CHANCE if is_named or not is_whole else 4):
            return "total"
        return "doubtful" if (is_whole and fewest > 2) or fewest >= _BEYOND_CHANCE else ""


def _shows(column: "Column", place: int, figure: object) -> bool:
    """Whether the cell is this figure, rounded to the decimals that the cell has."""
    value, exact = float(column.parsed[place]), float(np.asarray(figure))
    scale = 100 if column.unit == "%" else 1
    decimals = len(f"{value * scale:.9f}".rstrip("0").partition(".")[2])
    # A small whole number is too easily near a figure by chance.
    slack = 0.5 * 10.0**-decimals / scale if decimals or abs(value * scale) >= 20 else 0
    return abs(value - exact) <= slack + 1e-9 * abs(exact)
