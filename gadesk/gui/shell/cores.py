"""The choice of how many cores to use. It is kept with the window's settings, as it changes no run."""

from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from gadesk.core import ahead
from gadesk.core.cores import limit_process, usable_cores
from gadesk.core.text import counted

_OFFERED = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
_ADVICE = "A run gives the same result on any number of cores. Fewer leave more for other programs."


def restore_core_limit() -> None:
    """Puts the choice of last time in force."""
    stored = str(QSettings().value("cores", ""))
    limit_process(next((count for count in _OFFERED if str(count) == stored), None))


def fill_cores_menu(menu: QMenu) -> None:
    menu.setToolTipsVisible(True)
    menu.aboutToShow.connect(partial(_list_choices, menu, QActionGroup(menu)))


def _list_choices(menu: QMenu, group: QActionGroup) -> None:
    menu.clear()
    usable, stored = usable_cores(), str(QSettings().value("cores", ""))
    choices: dict[int | None, str] = {None: f"Use all ({usable})"}
    choices |= {count: f"Use at most {counted(count, 'core')}" for count in _OFFERED if count < usable}
    for count, text in choices.items():
        action = menu.addAction(text, partial(_choose, count))
        action.setToolTip(_ADVICE)
        action.setCheckable(True)
        group.addAction(action)
        action.setChecked(count is None or str(count) == stored)


def _choose(count: int | None) -> None:
    QSettings().setValue("cores", count or "all")
    limit_process(count)
    ahead.keep_to_limit()
