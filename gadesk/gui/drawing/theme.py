"""The colours and sizes behind the meanings in `core.colours`."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPalette, QPixmap

from gadesk.pictures.colours import CATEGORIES, SHADES, Colour, Scale

# Light, then dark. The hues follow Okabe and Ito's set, which colour-blind readers can tell apart.
_MEANINGS = {
    Colour.PAPER: ("#ffffff", "#1b1e23"),
    Colour.INK: ("#1f2630", "#e4e8ee"),
    Colour.MUTED: ("#6b7686", "#929cab"),
    Colour.FAINT: ("#e9edf2", "#2c313a"),
    Colour.BEST: ("#e08a00", "#f2a72e"),
    Colour.POPULATION: ("#0072b2", "#56b4e9"),
    Colour.SPREAD: ("#d5e9f6", "#243a4c"),
    Colour.GOAL: ("#00916a", "#35c79f"),
    Colour.FAULT: ("#b5174f", "#ff7096"),
    Colour.SELECTED: ("#a24bd6", "#d29bf5"),
    Colour.EDIT: ("#4a5464", "#b9c1cd"),
    Colour.FIRST_PARENT: ("#9fd3f5", "#2a6690"),
    Colour.SECOND_PARENT: ("#f3e283", "#7c6c1c"),
    Colour.CROSSOVER: ("#6cc3a0", "#2f8564"),
    Colour.MUTATION: ("#e8763a", "#c8591c"),
}
_SCALES = {
    Scale.FITNESS: (("#d3e6f3", "#6db0d8", "#00609c"), ("#2a4256", "#3b7fae", "#8ccdf3")),
    Scale.GENE: (("#edf0f4", "#86a9b5", "#2b3a52"), ("#2a303a", "#5f8794", "#d9e2ee")),
}
_CATEGORIES = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#e3d54a", "#6f5bb5", "#8c6d46"),
    *("#8fce9b", "#154a72", "#f4c98a", "#00614a", "#8c3566", "#b5dcf3", "#8a3d00", "#99902b", "#b9aee6"),
    *("#cdb79c", "#7d8794"),
)
_ON_DARK_PAPER = {
    "#0072b2": "#1f86cc",
    "#009e73": "#1fb88d",
    "#154a72": "#527aa3",
    "#00614a": "#2f7d69",
    "#8c3566": "#b04a85",
    "#8a3d00": "#a85a1f",
}
"""The darkest categories are lightened just enough to show, or they would look like the light ones."""

PROJECTOR_SCALE = 1.4
TEXT_PIXELS = 12


@dataclass(frozen=True)
class Theme:
    dark: bool = False
    scale: float = 1.0

    @cached_property
    def colours(self) -> list[QColor]:
        table = [QColor(_MEANINGS[Colour.PAPER][self.dark])] * 256
        for meaning, names in _MEANINGS.items():
            table[meaning] = QColor(names[self.dark])
        table[Scale.CATEGORY : Scale.CATEGORY + CATEGORIES] = [
            QColor(_ON_DARK_PAPER.get(name, name) if self.dark else name) for name in _CATEGORIES
        ]
        for scale, variants in _SCALES.items():
            stops = np.array([(c.red(), c.green(), c.blue()) for c in map(QColor, variants[self.dark])])
            places = np.linspace(0, len(stops) - 1, SHADES)
            channels = [np.interp(places, range(len(stops)), channel).round() for channel in stops.T]
            table[scale : scale + SHADES] = [QColor(*map(int, rgb)) for rgb in zip(*channels, strict=True)]
        return table

    @cached_property
    def pixels(self) -> list[int]:
        return [colour.rgb() for colour in self.colours]

    @cached_property
    def font(self) -> QFont:
        font = QFont()
        font.setPixelSize(round(TEXT_PIXELS * self.scale))
        # Unhinted text is equally wide on the screen and in an export of any resolution.
        font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
        return font

    @cached_property
    def metrics(self) -> QFontMetricsF:
        return QFontMetricsF(self.font)

    def dot(self, colour: int, diameter: float) -> QPixmap:
        side = math.ceil(diameter)
        sprite = QPixmap(side, side)
        sprite.fill(Qt.GlobalColor.transparent)
        with QPainter(sprite) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(self.colours[colour])
            painter.drawEllipse(QPointF(side / 2, side / 2), diameter / 2, diameter / 2)
        return sprite

    def readable_on(self, colour: int) -> QColor:
        behind = self.colours[colour]
        brightness = 0.3 * behind.redF() + 0.59 * behind.greenF() + 0.11 * behind.blueF()
        return QColor("#14181d" if brightness > 0.52 else "#ffffff")

    def palette(self) -> QPalette:
        role, colours = QPalette.ColorRole, self.colours
        window, button = ("#252930", "#323842") if self.dark else ("#f3f5f8", "#fbfcfd")
        palette = QPalette(QColor(button), QColor(window))
        texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
        for colour, roles in {
            Colour.PAPER: (role.Base, role.ToolTipBase, role.HighlightedText),
            Colour.INK: texts,
            Colour.MUTED: (role.PlaceholderText,),
            Colour.FAINT: (role.AlternateBase,),
            Colour.POPULATION: (role.Highlight, role.Link, role.Accent),
            Colour.FAULT: (role.BrightText,),
        }.items():
            for each in roles:
                palette.setColor(each, colours[colour])
        if self.dark:  # Fusion outlines a field in a darker shade, which would not show.
            palette.setColor(role.Base, QColor("#414956"))
        for each in texts:
            palette.setColor(QPalette.ColorGroup.Disabled, each, colours[Colour.MUTED])
        return palette

    def scroll_bar_palette(self) -> QPalette:
        """For the dark theme, in which Fusion makes the track lighter than a button."""
        palette = self.palette()
        palette.setColor(QPalette.ColorRole.Button, QColor("#98a2b3"))
        palette.setColor(QPalette.ColorRole.WindowText, self.colours[Colour.PAPER])  # The arrows.
        return palette
