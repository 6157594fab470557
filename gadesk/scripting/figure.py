"""A view of a run, for a notebook or a file."""

import io
import os
import tempfile
from pathlib import Path
from typing import Any

from gadesk.storage.exporting import export_apart
from gadesk.storage.outputs import Inputs
from gadesk.storage.session import Session

_SCREEN_DPI = 96
_MAGNIFICATION = 2


class Figure:
    """It shows itself in a notebook. Making it draws it, which takes a few seconds."""

    def __init__(self, session: Session, view: str, inputs: Inputs) -> None:
        self._session, self._inputs = session, inputs
        self.view = view
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "figure.png")
            self.save(path, dpi=_MAGNIFICATION * _SCREEN_DPI)
            self.png: bytes = path.read_bytes()
            """The image, as a notebook shows it."""

    def __repr__(self) -> str:
        return f"<Figure of the view {self.view}; use its save(path) or show()>"

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.png, {"width": self._image().width // _MAGNIFICATION}

    def _image(self) -> Any:
        from PIL import Image

        return Image.open(io.BytesIO(self.png))

    def show(self) -> None:
        """Open it in the system's viewer of images."""
        self._image().show()

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        size: str | None = None,
        dpi: float = 300,
        font: float = 9,
        title: str = "",
        captions: bool = True,
    ) -> None:
        """As .png, .svg or .pdf, or its data as .csv or .xlsx. A `size` is like "16x10cm" or "6x4in"."""
        self._inputs.protect(Path(path))
        options = [f"--dpi={dpi}", f"--font={font}", f"--title={title}"]
        if size is not None:
            options.append(f"--size={size}")
        if not captions:
            options.append("--no-captions")
        export_apart(self._session, self.view, Path(path), *options)
