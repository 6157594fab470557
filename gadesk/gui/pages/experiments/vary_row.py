"""One varied setting: which, and its values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QToolButton, QVBoxLayout, QWidget

from gadesk.core.errors import InputError
from gadesk.engine.naming import setting_name, short_name
from gadesk.engine.recipe import Recipe
from gadesk.experiments.design import parse_values
from gadesk.gui.forms.fields import Checklist, Choice
from gadesk.gui.messages import plain_tooltip
from gadesk.workbench.settings import Option, Setting, settings_of

_HOW = "Values such as 10, 30, 100, or a range such as\n10 to 50 by 10\n0.001 to 0.1 times 10"
_MOST_TICKED = 5
_FIRST = (
    "algorithm.mutation.rate",
    "algorithm.method.mutation_rate",
    "algorithm.crossover.rate",
    "algorithm.population",
)


def variable_settings(recipe: Recipe) -> dict[str, Setting]:
    """What can be varied, with what is varied most often first."""
    settings = [
        *settings_of(recipe.algorithm, "algorithm", recipe),
        *settings_of(recipe.problem, "problem", recipe),
    ]
    found = {
        each.path: each
        for each in settings
        if each.parameter.type in (int, float, bool)
        or (len(each.options) > 1 and each.parameter.type is not tuple)
    }
    return {
        path: found[path]._replace(parameter=replace(found[path].parameter, label=_label(path, recipe)))
        for path in (*_FIRST, *found)
        if path in found
    }


def _label(path: str, recipe: Recipe) -> str:
    name = setting_name(path, recipe)
    return name[:1].upper() + name[1:]


def _suggested(setting: Setting) -> list[Any]:
    if setting.options:  # Of a long list, the one in use and the first others.
        offered = [option.value for option in setting.options]
        ticked = list(dict.fromkeys([setting.value, *offered]))[:_MOST_TICKED]
        return [value for value in offered if value in ticked]
    if setting.parameter.type is bool:
        return [False, True]
    value, limits = setting.value or 0, setting.parameter.limits
    if limits.get("le") == 1 and value >= 0.3:
        return sorted({0.1, 0.5, value, 1})
    values = [float(f"{value * factor:.2g}") for factor in (0.25, 4)] if value else [1, 3]
    values = [min(max(each, limits.get("ge", each)), limits.get("le", each)) for each in (value, *values)]
    return sorted({round(each) if setting.parameter.type is int else each for each in values})


class VaryRow(QWidget):
    changed = Signal()
    removed = Signal()

    def __init__(self, settings: dict[str, Setting], path: str, values: Sequence[Any] | None = None) -> None:
        super().__init__()
        self._settings = settings
        self.setting, self.text, self.remove = Choice([], self._choose), QLineEdit(), QToolButton()
        self.setting.setAccessibleName("Setting to vary")
        self.text.setAccessibleName("Values to try")
        self.text.setToolTip(plain_tooltip(_HOW))
        self.text.textEdited.connect(lambda: self._set(None))
        self.remove.setText("×")
        self.remove.setToolTip("Do not vary this")
        self.remove.setAccessibleName("Do not vary this")
        self.remove.clicked.connect(self.removed)
        self.ticks: Checklist | None = None
        self._lines, line = QVBoxLayout(self), QHBoxLayout()
        self._lines.setContentsMargins(0, 0, 0, 4)
        self._lines.setSpacing(2)
        line.addWidget(self.setting, 1)
        line.addWidget(self.remove)
        self._lines.addLayout(line)
        self._lines.addWidget(self.text)
        self._show(path, values)

    def values(self) -> list[Any]:
        if self._values is not None:
            return self._values
        whole = self.path in self._settings and self._settings[self.path].parameter.type is int
        try:
            return parse_values(self.text.text(), whole=whole)
        except InputError as error:
            raise InputError(error.cause, short_name(self.path)) from None

    def follow(self, settings: dict[str, Setting]) -> None:
        """The set-up has changed. What the user chose stays, as far as it still applies."""
        before, self._settings = self._settings.get(self.path), settings
        if before is not None and self.path not in settings:
            self.removed.emit()
        elif self._suggests or (before and before.options != settings[self.path].options):
            self._show(self.path, None)
        else:
            self._offer()

    def _choose(self, path: object) -> None:
        self._show(str(path), None)
        self.changed.emit()

    def _set(self, values: list[Any] | None) -> None:
        self._values, self._suggests = values, False
        self.changed.emit()

    def _offer(self) -> None:
        options = [
            Option(path, each.parameter.label, each.parameter.help) for path, each in self._settings.items()
        ]
        if self.path not in self._settings:
            options.append(Option(self.path, short_name(self.path).capitalize()))
        self.setting.offer(options)
        self.setting.show_value(self.path)

    def _show(self, path: str, values: Sequence[Any] | None) -> None:
        self.path, self._suggests, setting = path, values is None, self._settings.get(path)
        self._values = list(values or (_suggested(setting) if setting else ()))
        self._offer()
        if self.ticks is not None:
            self.ticks.hide()
            self.ticks.deleteLater()
        options, self.ticks = setting.options if setting else (), None
        if options and all(value in [option.value for option in options] for value in self._values):
            self.ticks = Checklist(options, self._set, columns=1)  # type: ignore[arg-type]
            self.ticks.show_value(self._values)
            self._lines.addWidget(self.ticks)
        self.text.setVisible(self.ticks is None)
        self.text.setText(", ".join(str(value).removesuffix(".0") for value in self._values))
        self.text.setCursorPosition(0)
