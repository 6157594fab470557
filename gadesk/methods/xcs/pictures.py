"""The whole population of rules, and those of them that match an input that the user chooses."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gadesk.core.arrays import Bytes, Floats
from gadesk.core.text import counted, number, shorten
from gadesk.encodings.rules.language import COPIES, ERROR, FITNESS, PAYOFF, PREDICTION, Language, Rules
from gadesk.encodings.rules.showing import (
    EARLIER,
    LATER,
    page_of_rules,
    particulars,
    rule_reading,
    rule_sheet,
)
from gadesk.evaluation.classifying import RuleTask
from gadesk.methods.xcs.pool import EXPERIENCE
from gadesk.pictures.colours import ONE, ZERO, Colour, Scale, category, either, shade
from gadesk.pictures.picture import (
    Axis,
    Boxes,
    Cells,
    Gesture,
    Key,
    Labels,
    Mark,
    Panel,
    Picture,
    Reaction,
    Reading,
)

_MOST_ROWS = 2000
_THICK = 0.025
"""A band with this share of the copies has room for an outline and for letters."""
_MOST_BITS, _ACROSS, _DOWN = 24, 3, 3
_BARS = (("Prediction", PREDICTION, PAYOFF), ("Error", ERROR, PAYOFF / 2), ("Fitness", FITNESS, 1))


def _tone(shares: ArrayLike) -> Bytes:
    """Even the lowest level stands out from the paper, which means that any level will do."""
    return shade(Scale.GENE, 0.25 + 0.75 * np.asarray(shares))


def _claim(language: Language, rules: Rules, rule: int) -> str:
    """A rule that has learnt to expect no payoff is just as accurate, but it is a warning."""
    sentence = language.sentence(rules, rule)
    warns = rules.figures[PREDICTION, rule] < PAYOFF / 10 and rules.figures[EXPERIENCE, rule] > 0
    return f"It is wrong to {sentence[0].lower()}{sentence[1:]}" if warns else sentence


def population_picture(rules: Rules, language: Language) -> Picture:
    """A band a rule, as thick as it has copies, so that the rules which take over stand out."""
    rules = rules.take(np.argsort(-rules.figures[COPIES], kind="stable"))
    copies, width = rules.figures[COPIES], len(language.attributes)
    ends = np.cumsum(copies)
    total = float(ends[-1])
    rows = np.searchsorted(ends, np.linspace(0, total, min(int(total), _MOST_ROWS), endpoint=False), "right")
    middles = rules.conditions.mean(axis=2) / np.maximum(language.tops, 1)
    colours = either(language.tested(rules.conditions), _tone(middles), Colour.PAPER)
    colours = np.hstack([colours, category(rules.actions)[:, None]])
    first = slice(np.count_nonzero(copies >= _THICK * total))
    marks: list[Mark] = [
        Cells(colours[rows], (0, width + 1), (0, total)),
        Boxes(0, ends[first], width + 1, (ends - copies)[first], None, Colour.MUTED),
    ]
    if language.is_binary and width <= _MOST_BITS:
        texts = [
            sign
            for condition, action in zip(rules.conditions[first], rules.actions[first], strict=True)
            for sign in (*language.pattern(condition), language.actions[action])
        ]
        rule, place = np.divmod(np.arange(len(texts)), width + 1)
        middle = ends[rule] - copies[rule] / 2
        marks.append(Labels(place + 0.5, middle, texts, room=(1, copies[rule]), on=colours[first].ravel()))

    def read(_: float, y: float) -> Reading | None:
        if not 0 <= y < total:
            return None
        rule = int(np.searchsorted(ends, y, "right"))
        return rule_reading([_claim(language, rules, rule), particulars(language, rules, rule)])

    names = [each.name for each in language.attributes]
    if max(map(len, names)) > 3 or width > 11:
        names = [str(place) if place % (1 + width // 10) == 0 else "" for place in range(1, width)] + [""]
        names[-1] = str(width) if width <= 9 else ""
    ticks = [(place + 0.5, name) for place, name in enumerate([*names, "say"]) if name]
    down = Axis(total, 0)
    panels = [Panel(marks, Axis(0, width + 1, "Inputs tested", ticks=ticks), down, stretch=(1, 4), read=read)]
    for column, (name, figure, most) in enumerate(_BARS, 1):
        bars = Boxes(0, ends, np.minimum(rules.figures[figure], most), ends - copies, Colour.POPULATION)
        across = Axis(0, most, name, ticks=[(most / 2, number(most / 2))])
        panels.append(Panel([bars], across, down, (0, column), read=read))
    low, high = ("0", "1") if language.is_binary else ("low values", "high values")
    caption = f"{counted(rules.size, 'rule')}, each as thick as its share of the {total:,.0f} copies."
    legend = [Key(low, int(_tone(0))), Key(high, ONE), Key("blank: any value", Colour.PAPER)]
    return Picture(panels, caption, legend, data=partial(rule_sheet, language, rules))


class Choice(NamedTuple):
    """The input on show, and where the user is in the lists."""

    case: int = 0
    changed: tuple[int, ...] = ()
    """Its levels, once they are no longer those of that case of the sample."""
    page: int = 0
    inputs_page: int = 0


def matching_picture(rules: Rules, task: RuleTask, choice: Choice) -> Picture:
    language = task.language
    changed = len(choice.changed) == len(language.attributes)
    levels = np.array(choice.changed, np.uint8) if changed else task.sample[choice.case % len(task.sample)]
    matching = rules.take(np.flatnonzero(rules.matching(levels)))
    # Fit rules for an answer come first, and then fit rules against one.
    weights = matching.figures[FITNESS] * (matching.figures[PREDICTION] + PAYOFF / 5)
    matching = matching.take(np.argsort(-weights, kind="stable"))
    as_bits = language.is_binary and len(levels) <= _MOST_BITS
    chooser = _bits(language, levels, choice) if as_bits else _sliders(task, levels, choice)
    listing = page_of_rules(
        matching.actions.tolist(),
        lambda rule: (_claim(language, matching, rule), particulars(language, matching, rule)),
        choice.page,
        4 if as_bits else 3,
        lambda page: Reaction(choice._replace(page=page)),
        (1, 0),
    )
    return Picture(
        [chooser, listing],
        _vote(language, matching),
        data=partial(rule_sheet, language, matching),
        advice=f"Click a {'bit' if as_bits else 'bar'} to change the input.",
    )


def predictions_by_action(rules: Rules, actions: int) -> Floats:
    """Each action's mean prediction, weighted by fitness. NaN where no rule has that action."""
    fitness = rules.figures[FITNESS]
    with np.errstate(invalid="ignore"):
        weighted = np.bincount(rules.actions, fitness * rules.figures[PREDICTION], actions)
        return np.asarray(weighted / np.bincount(rules.actions, fitness, actions))


def _vote(language: Language, matching: Rules) -> str:
    if not matching.size:
        return "No rule matches this input. If it came up in a trial, new rules would cover it."
    expected = predictions_by_action(matching, len(language.actions))
    order = [each for each in np.argsort(-expected, kind="stable").tolist() if expected[each] >= 0]
    parts = [f"{shorten(language.actions[each], 16)} (payoff {expected[each]:,.0f})" for each in order[:2]]
    who = "1 rule matches. It says" if matching.size == 1 else f"{matching.size:,} rules match. They vote for"
    return f"{who} {', ahead of '.join(parts)}."


def _with_level(choice: Choice, levels: Bytes, attribute: int, level: int) -> Reaction:
    changed = levels.tolist()
    changed[attribute] = level
    return Reaction(choice._replace(changed=tuple(changed), page=0))


def _bits(language: Language, levels: Bytes, choice: Choice) -> Panel:
    width, colours = len(levels), either(levels, ONE, ZERO)
    middles = np.arange(width) + 0.5
    marks: list[Mark] = [
        Labels(0, 0.5, ["The input"], Colour.MUTED, (0, 0.5)),
        Cells(colours[None], (0, width), (1, 2.2), ruled=True),
        Labels(middles, 1.6, list(map(str, levels.tolist())), on=colours),
        Labels(middles, 2.7, [each.name for each in language.attributes], Colour.MUTED),
    ]

    def react(gesture: Gesture) -> Reaction | None:
        if not (0 <= gesture.x < width and gesture.y >= 1):
            return None
        bit = int(gesture.x)
        return (
            _with_level(choice, levels, bit, 1 - levels[bit].item())
            if gesture.kind == "click"
            else Reaction(choice)
        )

    return Panel(marks, Axis(0, width), Axis(3.3, 0), stretch=(3, 1), react=react)


def _sliders(task: RuleTask, levels: Bytes, choice: Choice) -> Panel:
    """A line that steps through the sample, and under it a bar for each attribute."""
    attributes, per_page = task.language.attributes, _ACROSS * _DOWN
    pages = -(-len(attributes) // per_page)
    first = choice.inputs_page % pages * per_page
    shown = range(first, min(first + per_page, len(attributes)))
    row, column = np.divmod(np.arange(len(shown)), _ACROSS)
    top, counts = 1.0 + row, np.array([attributes[each].levels for each in shown])
    at = levels[shown.start : shown.stop]
    texts = [f"{attributes[each].name}: {attributes[each].value(int(levels[each]))}" for each in shown]
    marks: list[Mark] = [
        Boxes(column, top + 0.92, column + 0.98, top, Colour.FAINT),
        Boxes(
            column + 0.98 * at / counts,
            top + 0.92,
            column + 0.98 * (at + 1.0) / counts,
            top + 0.76,
            Colour.SELECTED,
        ),
        Labels(0, 0.45, [f"{EARLIER}  {_case_text(task, choice)}"], Colour.POPULATION, (0, 0.5)),
        Labels(2, 0.45, [LATER], Colour.POPULATION, (1, 0.5)),
    ]
    if pages > 1:
        marks.append(Labels(_ACROSS, 0.45, [f"more columns {LATER}"], Colour.POPULATION, (1, 0.5)))
    # Of each bar's texts, the longest that fits is drawn.
    fitting = [
        f"{shorten(attributes[each].name, name)}: {shorten(attributes[each].value(int(levels[each])), value)}"
        for name, value in ((40, 40), (18, 18), (13, 14), (9, 14), (6, 12), (4, 7))
        for each in shown
    ]
    marks.append(Labels(np.tile(column + 0.49, 6), np.tile(top + 0.38, 6), fitting, room=(0.96, np.inf)))

    def place_at(x: float, y: float) -> int | None:
        place = _ACROSS * int(y - 1) + int(x)
        return place if y >= 1 and 0 <= x < _ACROSS and place < len(shown) else None

    def read(x: float, y: float) -> Reading | None:
        place = place_at(x, y)
        return (
            None if place is None else Reading(f"{texts[place]}\nClick or drag along the bar to change it.")
        )

    def react(gesture: Gesture) -> Reaction:
        place = place_at(gesture.x, gesture.y)
        if place is not None:
            level = min(int(gesture.x % 1 / 0.98 * counts[place]), int(counts[place]) - 1)
            return _with_level(choice, levels, shown[place], level)
        if gesture.kind != "click" or gesture.y >= 1:
            return Reaction(choice)
        if gesture.x > 2.1:
            return Reaction(choice._replace(inputs_page=choice.inputs_page + 1))
        return Reaction(Choice(choice.case + (1 if gesture.x > 1 else -1), inputs_page=choice.inputs_page))

    lines = 2 + int(row[-1])
    return Panel(marks, Axis(0, _ACROSS), Axis(lines, 0), stretch=(lines + 1, 1), read=read, react=react)


def _case_text(task: RuleTask, choice: Choice) -> str:
    case, answers = choice.case % len(task.sample), task.sample_answers
    if choice.changed:
        return f"Example {case + 1:,}, with your changes"
    known = "" if answers is None else f", whose class is {shorten(task.language.actions[answers[case]], 16)}"
    return f"Example {case + 1:,}{known}"
