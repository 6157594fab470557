"""Rules as a table, and as a list that is read a page at a time."""

from collections.abc import Callable, Sequence
from textwrap import fill

import numpy as np

from gadesk.core.sheets import Cell, Sheet
from gadesk.encodings.rules.language import COPIES, FIGURE_NAMES, PREDICTION, Language, Rules
from gadesk.pictures.colours import Colour, category
from gadesk.pictures.picture import Axis, Boxes, Gesture, Labels, Mark, Panel, Reaction, Reading

EARLIER, LATER = "◀", "▶"
_SHORT_PATTERN = 12
"""A longer one goes last, since the words above it say the same if its end is cut off."""


def rule_sheet(language: Language, rules: Rules) -> Sheet:
    """A rule without copies is in no population, and has no figures."""
    rows = []
    for rule, condition in enumerate(rules.conditions):
        prediction, error, fitness, copies = rules.figures[PREDICTION : COPIES + 1, rule].tolist()
        row: list[Cell] = [rule + 1, language.condition_text(condition) or "anything"]
        if language.is_binary:  # With spaces, since a spreadsheet would take 011 for a number.
            row.append(" ".join(language.pattern(condition)))
        row.append(language.actions[rules.actions[rule]])
        rows.append(row + ([prediction, error, fitness, int(copies)] if copies else [None] * 4))
    return Sheet(["Rule", "If", *(["Pattern"] if language.is_binary else []), "Say", *FIGURE_NAMES], rows)


def particulars(language: Language, rules: Rules, rule: int) -> str:
    """Its pattern, if it has one, and what has been learnt of it."""
    if not rules.figures[COPIES, rule]:
        return ""
    figures = rules.figures_text(rule)
    if not language.is_binary:
        return figures
    pattern = language.pattern(rules.conditions[rule])
    return f"{pattern}  {figures}" if len(pattern) <= _SHORT_PATTERN else f"{figures}  {pattern}"


def rule_reading(lines: Sequence[str]) -> Reading:
    return Reading("\n".join(fill(line, 70) for line in lines if line))


def page_of_rules(
    actions: Sequence[int],
    lines_of: Callable[[int], tuple[str, str]],
    page: int,
    per_page: int,
    turn_to: Callable[[int], Reaction],
    cell: tuple[int, int] = (0, 0),
) -> Panel:
    """Two lines a rule, beside the colour of its action. A last line turns any further pages."""
    pages = max(1, -(-len(actions) // per_page))
    page = min(page, pages - 1)
    shown = range(page * per_page, min(len(actions), (page + 1) * per_page))
    lines = [lines_of(rule) for rule in shown]
    tops = 2.0 * np.arange(len(shown))
    marks: list[Mark] = [
        Boxes(0, tops + 1.85, 0.012, tops + 0.15, category([actions[each] for each in shown]))
    ]
    for line, (down, colour) in enumerate(((0.55, Colour.INK), (1.42, Colour.MUTED))):
        # The spaces keep a text that has to be cut short clear of the colour.
        marks.append(Labels(0, tops + down, [f"    {each[line]}" for each in lines], colour, (0, 0.5)))
    foot = 2 * per_page
    if pages > 1:
        where = f"rules {shown[0] + 1:,} to {shown[-1] + 1:,} of {len(actions):,}"
        marks.append(Labels(0.5, foot + 0.5, [f"{EARLIER}     {where}     {LATER}"], Colour.POPULATION))

    def read(_: float, y: float) -> Reading | None:
        return rule_reading(lines[int(y // 2)]) if 0 <= y < 2 * len(lines) else None

    def react(gesture: Gesture) -> Reaction | None:
        if pages == 1 or gesture.y < foot:
            return None
        step = (1 if gesture.x > 0.5 else -1) if gesture.kind == "click" else 0
        return turn_to((page + step) % pages)

    return Panel(marks, Axis(0, 1), Axis(foot + 1, 0), cell, (foot + 1, 1), read=read, react=react)
