"""Rules as a table, and as a list that is read a page at a time."""

from collections.abc import Callable, Mapping, Sequence
from textwrap import fill

import numpy as np

from gadesk.core.sheets import Cell, Sheet
from gadesk.encodings.rules.language import COPIES, FIGURE_NAMES, PREDICTION, Language, Rules
from gadesk.pictures.colours import Colour, category
from gadesk.pictures.picture import Axis, Boxes, Gesture, Labels, Mark, Panel, Reaction, Reading

EARLIER, LATER = "◀", "▶"
_SHORT_PATTERN = 12
"""A longer one goes last, since the words above it say the same if its end is cut off."""


def rule_sheet(language: Language, rules: Rules, more: Mapping[str, Sequence[Cell]] | None = None) -> Sheet:
    """Any `more` columns come before the figures. A rule that was never in a population has none of those."""
    named: dict[str, Sequence[Cell]] = {
        "Rule": range(1, rules.size + 1),
        "If": [language.condition_text(each) or "anything" for each in rules.conditions],
    }
    if language.is_binary:  # With spaces, since a spreadsheet would take 011 for a number.
        named["Pattern"] = [" ".join(language.pattern(each)) for each in rules.conditions]
    named["Say"] = [language.actions[each] for each in rules.actions]
    named |= more or {}
    figures = rules.figures[PREDICTION : COPIES + 1].tolist()
    for name, values, digits in zip(FIGURE_NAMES, figures, (1, 1, 4, None), strict=True):
        pairs = zip(values, rules.figures[COPIES], strict=True)
        named[name] = [round(value, digits) if copies else None for value, copies in pairs]
    return Sheet(list(named), list(zip(*named.values(), strict=True)))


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
        if gesture.kind != "click":
            return turn_to(page % pages)
        step = 1 if gesture.x > 0.5 else -1
        return turn_to((page + step) % pages)

    return Panel(marks, Axis(0, 1), Axis(foot + 1, 0), cell, (foot + 1, 1), read=read, react=react)
