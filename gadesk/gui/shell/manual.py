"""The manual, inside the window."""

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QImage, QTextCursor, QTextDocument, QTextLength, QTextTable
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QListWidget, QTextBrowser, QVBoxLayout, QWidget

from gadesk.core.resources import MANUAL

PAGES = (
    *("tour", "window", "inside", "experiments", "teaching"),
    *("problems", "strategies", "classifiers", "coevolution", "programs"),
    *("own", "models", "workbooks", "fitting", "outside", "answer"),
    *("python", "extending", "recipes", "algorithm", "files", "install", "reference"),
)
_PICTURE = "\N{OBJECT REPLACEMENT CHARACTER}"


class _Reader(QTextBrowser):
    def show_page(self, name: str, section: str = "") -> None:
        # It is styled before it is shown, or each change would lay it out again.
        document, earlier = QTextDocument(self), self.document()
        document.setDefaultFont(self.font())
        document.setDocumentMargin(16)
        document.setMarkdown((MANUAL / f"{name}.md").read_text(encoding="utf-8"))
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                style = frame.format()
                style.setBorderBrush(self.palette().mid())
                style.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
                frame.setFormat(style)
        block, found = document.begin(), document.begin()
        while block.isValid():
            cursor, style_of_block = QTextCursor(block), block.blockFormat()
            if style_of_block.headingLevel():
                style_of_block.setTopMargin(18)
                style_of_block.setBottomMargin(6)
                cursor.setBlockFormat(style_of_block)
                found = block if block.text().lower().replace(" ", "-") == section else found
            elif block.text() == _PICTURE:
                style_of_block.setTopMargin(10)
                style_of_block.setBottomMargin(10)
                cursor.setBlockFormat(style_of_block)
            block = block.next()
        is_own = earlier.parent() is self  # Qt disposes of the first one itself.
        self.setDocument(document)
        if is_own:
            earlier.deleteLater()
        self.verticalScrollBar().setValue(
            round(document.documentLayout().blockBoundingRect(found).top()) if section else 0
        )

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        image, ratio = QImage(str(MANUAL / QUrl(name).fileName())), self.devicePixelRatio()
        width = min(image.width(), self.viewport().width() - 60)
        image = image.scaledToWidth(round(width * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image


class Manual(QDialog):
    def __init__(self, parent: QWidget, page: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("gadesk manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1080, 680)
        self._texts = {name: (MANUAL / f"{name}.md").read_text(encoding="utf-8") for name in PAGES}
        self.search, self.pages, self.reader = (
            QLineEdit(placeholderText="Search", clearButtonEnabled=True),
            QListWidget(),
            _Reader(openLinks=False),
        )
        for widget, name in (
            (self.search, "Search the manual"),
            (self.pages, "Pages"),
            (self.reader, "Page"),
        ):
            widget.setAccessibleName(name)
        self.pages.addItems([text.partition("\n")[0].lstrip("# ") for text in self._texts.values()])
        self.pages.setWordWrap(True)
        self.pages.setSpacing(4)
        side, layout = QVBoxLayout(), QHBoxLayout(self)
        side.addWidget(self.search)
        side.addWidget(self.pages)
        layout.addLayout(side, 1)
        layout.addWidget(self.reader, 4)
        self.show()  # Pictures are fitted to the width that the page then has.
        self.pages.setCurrentRow(PAGES.index(page))
        self.pages.currentRowChanged.connect(self._turn)
        QTimer.singleShot(10, self, self._fill)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.reader.anchorClicked.connect(self._follow)

    def _fill(self) -> None:
        """The dialog appears first, since its page takes as long again."""
        if self.reader.document().isEmpty():
            self._turn(self.pages.currentRow())

    def _turn(self, row: int) -> None:
        self.reader.show_page(PAGES[row])
        self._find_next()

    def _follow(self, link: QUrl) -> None:
        name = link.fileName().removesuffix(".md") or PAGES[self.pages.currentRow()]
        if name in PAGES:
            self.pages.setCurrentRow(PAGES.index(name))
            self.reader.show_page(name, link.fragment())

    def _filter(self, words: str) -> None:
        found = [
            row for row, text in enumerate(self._texts.values()) if words.strip().lower() in text.lower()
        ]
        for row in range(len(PAGES)):
            self.pages.item(row).setHidden(row not in found)
        if found and self.pages.currentRow() not in found:
            self.pages.setCurrentRow(found[0])
        self.reader.moveCursor(QTextCursor.MoveOperation.Start)
        self._find_next()

    def _find_next(self) -> None:
        words = self.search.text().strip()
        if words and not self.reader.find(words):
            self.reader.moveCursor(QTextCursor.MoveOperation.Start)
            self.reader.find(words)
