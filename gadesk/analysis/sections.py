"""An answer as sentences and tables, for the window and the report alike."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gadesk.analysis.findings import Answer, ConstraintFigure, GoalFigure, Price, Response
from gadesk.core.sheets import Cell, Sheet
from gadesk.core.text import number, shorten

DIGITS = 6


class Section(NamedTuple):
    name: str
    title: str
    sheet: Sheet
    note: str = ""
    weights: Sequence[float] = ()
    """How much each row matters. Without them, the first rows matter most."""
    first: str = "the first"
    """Words for those that matter most."""

    def cut(self, most: int) -> "Section":
        rows = self.sheet.rows
        if len(rows) <= most:
            return self
        ranked = sorted(range(len(rows)), key=lambda row: -self.weights[row] if self.weights else row)
        kept = [rows[row] for row in sorted(ranked[:most])]
        note = f"{most:,} of {len(rows):,} rows are shown: {self.first}. {self.note}".strip()
        return self._replace(sheet=_without_empty_columns(self.sheet.header, kept), note=note, weights=())


def signed(value: float, digits: int = 4) -> str:
    return ("+" if value > 0 else "") + number(value, digits)


def headline(answer: Answer) -> str:
    return ",  ".join(f"{shorten(goal.name, 60)}: {number(goal.value)}" for goal in answer.goals[:4]) + (
        ", …" if len(answer.goals) > 4 else ""
    )


def comparison(answer: Answer) -> str:
    """With the present design."""
    known = [goal for goal in answer.goals if goal.present is not None and math.isfinite(goal.value)]
    if not known:
        return ""
    if answer.variables and all(_is_unchanged(each.value, each.present) for each in answer.variables):
        return "The same as the present design, to the digits shown."
    flaw = " The present design breaks a constraint." if answer.present_feasible is False else ""
    if len(answer.goals) == 1:
        text = _change(known[0])
        return f"{text[0].upper()}{text[1:]}.{flaw}"
    return " ".join(f"{shorten(goal.name, 30)} is {_change(goal)}." for goal in known[:4]) + flaw


def _change(goal: GoalFigure) -> str:
    present = goal.present or 0.0
    change = goal.value - present
    if abs(change) <= 1e-9 * abs(present):
        return f"the same as the present {number(present)}"
    share = f" ({number(100 * abs(change) / present, 3)}%)" if present > 0 and goal.value >= 0 else ""
    way = "more" if change > 0 else "less"
    return f"{number(abs(change), 5)}{share} {way} than the present {number(present)}"


def sections(answer: Answer) -> list[Section]:
    found = []
    if answer.table is not None:
        sheet = _without_empty_columns(*answer.table)
        found.append(
            Section("values", "Solution", sheet, "" if sheet.rows or answer.remarks else "It is empty.")
        )
    elif answer.variables:
        found.append(_variables(answer))
    if answer.constraints:
        found.append(_constraints(answer.constraints))
    if answer.quantities is not None:
        found.append(Section("quantities", "Quantities", answer.quantities))
    if answer.front is not None:
        count = len(answer.front.rows)
        # Members from all along the front are kept, as the halves, quarters and eighths of its length.
        spread = [2.0 if row in (0, count - 1) else (row & -row) / count for row in range(count)]
        found.append(Section("front", "The whole front", answer.front, "", spread, "some from all along it"))
    makers: dict[str, Callable[[Answer], Section]] = {
        "prices": _prices,
        "responses": _responses,
        "alternatives": _alternatives,
    }
    return found + [
        make(answer)._replace(note=answer.notes[name])
        for name, make in makers.items()
        if name in answer.notes
    ]


def _without_empty_columns(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Sheet:
    kept = [place for place in range(len(header)) if any(row[place] not in (None, "") for row in rows)]
    return Sheet([header[place] for place in kept], [[row[place] for place in kept] for row in rows])


def _difference(one: Cell, other: Cell) -> float:
    """From 0 to 1."""
    if isinstance(one, int | float) and isinstance(other, int | float):
        return abs(one - other) / (abs(one) + abs(other) or 1)
    return float(one != other)


def _is_unchanged(value: Cell, present: Cell) -> bool:
    """A workbook often holds Solver's answer, which differs from the same one only in its last digits."""
    if isinstance(value, int | float) and isinstance(present, int | float):
        return _difference(value, present) < 1e-7 and abs(value - present) < 0.5
    return value == present


def _variables(answer: Answer) -> Section:
    rows: list[list[Cell]] = []
    weights = []
    for name, value, present, bound in answer.variables:
        change = None
        if isinstance(value, int | float) and isinstance(present, int | float):
            change = 0 if _is_unchanged(value, present) else value - present
        rows.append([name, value, present, change, f"At its {bound} bound" if bound else ""])
        size = 0 if isinstance(value, str) else abs(value or 0)
        # Among those that stay as they are, a value of 0 says least.
        weights.append(size if present is None else abs(change or 0) or -1 / (1 + size))
    has_present = answer.variables[0].present is not None
    sheet = _without_empty_columns(["Variable", "Answer", "Present", "Change", "Remark"], rows)
    return Section(
        "values",
        "Values",
        sheet,
        "",
        weights,
        "the largest changes, then the largest values" if has_present else "the largest",
    )


def _constraints(constraints: Sequence[ConstraintFigure]) -> Section:
    rows: list[list[Cell]] = []
    weights = []
    for name, value, limit, slack, binding, met in constraints:
        rows.append([name, value, limit, slack, "Binding" if binding else "Met" if met else "NOT MET"])
        weights.append(2 if not met else 1 if binding else -_difference(value, limit))
    missed, binding_count = (
        sum(not each.met for each in constraints),
        sum(each.binding for each in constraints),
    )
    tally = (
        f"{missed:,} of {len(rows):,} not met"
        if missed
        else f"all met, {binding_count:,} of {len(rows):,} binding"
    )
    sheet = Sheet(["Constraint", "Value", "Limit", "Slack", "Status"], rows)
    return Section("constraints", f"Constraints: {tally}", sheet, "", weights, "the tightest")


def _rounded(value: float | None) -> float | None:
    """Estimates do not deserve more digits."""
    return None if value is None else float(f"{value:.5g}")


def _price_row(price: Price) -> list[Cell]:
    way, other = ("Raise", "Lowering") if price.direction > 0 else ("Lower", "Raising")
    remarks = []
    if price.eased is None:
        remarks.append("Nothing is feasible then")
    elif price.caveat:
        remarks.append(f"It gains {price.caveat} this")
    if price.reach is not None:
        remarks.append(
            "Holds without end" if math.isinf(price.reach) else f"Holds for {number(price.reach, 4)} units"
        )
    if price.tightened is not None and price.eased is not None and price.tightened != -price.eased:
        effect = "is not feasible" if math.isinf(price.tightened) else f"it: {signed(price.tightened)}"
        remarks.append(f"{other} {effect}")
    action = f"{way}, per unit" if price.step is None else f"{way} by {number(price.step)}"
    return [price.name, action, _rounded(price.eased), ". ".join(remarks)]


def _prices(answer: Answer) -> Section:
    sheet = _without_empty_columns(
        ["Limit", "Easing", "Goal's change", "Remark"], list(map(_price_row, answer.prices))
    )
    # Easing x >= 0 is seldom a real choice, so those come last.
    largest = max((abs(each.eased or 0) for each in answer.prices), default=0) or 1
    weights = [
        abs(each.eased or 0) / largest + (bool(each.eased) and not each.name.endswith(" >= 0"))
        for each in answer.prices
    ]
    return Section(
        "prices", "What easing a limit is worth (shadow prices)", sheet, "", weights, "the largest"
    )


def _response_row(response: Response) -> list[Cell]:
    down, up = shorten(response.down_breaks, 28), shorten(response.up_breaks, 28)
    step: Cell = response.step
    if response.instead is not None:
        shown = response.instead if isinstance(response.instead, str) else number(response.instead)
        step, remark = f"To {shown}", f"Breaks {up}" if up else ""
    elif down and up:
        remark = f"Both break {up}" if down == up else "Both break constraints"
    else:
        remark = f"Down breaks {down}" if down else f"Up breaks {up}" if up else ""
    return [response.name, step, _rounded(response.down), _rounded(response.up), remark]


def _responses(answer: Answer) -> Section:
    header = ["Variable", "Step", "Change if down", "Change if up", "Remark"]
    sheet = _without_empty_columns(header, list(map(_response_row, answer.responses)))
    weights = [max(abs(each.down or 0), abs(each.up or 0)) for each in answer.responses]
    return Section(
        "responses", "How the goal changes with each variable", sheet, "", weights, "the strongest"
    )


def _without_speck(value: Cell, answers: Cell, size: float) -> Cell:
    """Where the answer has 0, a search may leave a trace of rounding, far below the answer's other values."""
    return 0 if answers == 0 and isinstance(value, float) and abs(value) < 1e-12 * size else value


def _alternatives(answer: Answer) -> Section:
    others, goal = answer.alternatives, answer.goals[0]
    rows: list[list[Cell]] = [[goal.name, goal.value, *(each.objective for each in others)]]
    weights = [math.inf]
    sizes = (abs(each.value) for each in answer.variables if isinstance(each.value, float))
    size = min(filter(None, sizes), default=0.0)
    for place, variable in enumerate(answer.variables):
        values = [_without_speck(each.values[place], variable.value, size) for each in others]
        weight = sum(_difference(variable.value, value) for value in values)
        if weight > 1e-9 or len(answer.variables) <= 12:
            rows.append([variable.name, variable.value, *values])
            weights.append(weight)
    title = "Alternatives" + (
        " (only the values that differ)" if 1 < len(rows) <= len(answer.variables) and others else ""
    )
    header = ["Name", "Answer", *(f"Alternative {'ABCDEF'[place]}" for place in range(len(others)))]
    return Section(
        "alternatives", title, Sheet(header, rows if others else []), "", weights, "those that differ most"
    )
