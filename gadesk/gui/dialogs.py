"""Asking for a file. The dialogs do not block, so a run stays live behind them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import cast

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QStyle, QWidget

from gadesk.core.errors import InputError
from gadesk.gui.document import Document
from gadesk.gui.messages import show_error
from gadesk.storage.outputs import refuse_other_formats

_Icon = QStyle.StandardPixmap
_ICONS = (
    _Icon.SP_ArrowBack,
    _Icon.SP_ArrowForward,
    _Icon.SP_FileDialogToParent,
    _Icon.SP_FileDialogNewFolder,
    _Icon.SP_FileDialogListView,
    _Icon.SP_FileDialogDetailedView,
    _Icon.SP_ComputerIcon,
    _Icon.SP_DirHomeIcon,
    _Icon.SP_DirIcon,
    _Icon.SP_FileIcon,
    _Icon.SP_DialogOpenButton,
    _Icon.SP_DialogSaveButton,
    _Icon.SP_DialogCancelButton,
)


def find_icons(window: QWidget, icons: Sequence[QStyle.StandardPixmap] = _ICONS) -> None:
    """One at a time, between events. Qt's first file dialog would search the disk for all of them at once."""

    def find_next() -> None:
        window.style().standardIcon(icons[0]).pixmap(16)
        find_icons(window, icons[1:])

    if icons:
        QTimer.singleShot(50, window, find_next)


def document_behind(widget: QWidget) -> Document:
    owner = widget.parentWidget()
    return cast(Document, widget.findChild(Document)) if owner is None else document_behind(owner)


def _dialog(parent: QWidget, title: str, chosen: Callable[[Path], None]) -> QFileDialog:
    def accept() -> None:
        path = Path(dialog.selectedFiles()[0])
        QSettings().setValue("folder", str(path.parent))
        chosen(path)

    dialog = QFileDialog(parent.window(), title, str(QSettings().value("folder", "")))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(accept)
    return dialog


def ask_to_open(parent: QWidget, title: str, filters: str, chosen: Callable[[Path], None]) -> None:
    dialog = _dialog(parent, title, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilter(filters)
    dialog.open()


def ask_for_folder(parent: QWidget, title: str, chosen: Callable[[Path], None]) -> None:
    dialog = _dialog(parent, title, chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.open()


def ask_to_save(
    parent: QWidget, title: str, name: str, formats: Mapping[str, str], chosen: Callable[[Path], None]
) -> None:
    """`formats` maps a suffix to its description. The dialog adds it, so its overwrite warning is true."""

    def check(path: Path) -> None:
        try:
            document_behind(parent).inputs().protect(path)
            refuse_other_formats(path, formats)
        except InputError as error:
            show_error(parent.window(), error)
        else:
            chosen(path)

    suffixes = {f"{description} (*.{suffix})": suffix for suffix, description in formats.items()}
    dialog = _dialog(parent, title, check)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(next(iter(formats)))
    dialog.filterSelected.connect(lambda description: dialog.setDefaultSuffix(suffixes[description]))
    dialog.selectFile(f"{name}.{dialog.defaultSuffix()}")
    dialog.open()
