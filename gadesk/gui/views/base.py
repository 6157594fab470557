"""The contract of a view: a picture of a frame. Painting, hovering and export come with the canvas."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from gadesk.core.discovery import discover
from gadesk.core.picture import Picture
from gadesk.gui.frame import Frame


class View(ABC):
    """A subclass's docstring is what it says while it has nothing to show."""

    kind: ClassVar[str]
    title: ClassVar[str]
    order: ClassVar[int]

    look = ""
    state: Any = None
    """What the picture's last reaction asked to be remembered."""

    def looks(self, frame: Frame) -> tuple[str, ...]:
        """The names of the ways in which it can show this frame, if there are several."""
        return ()

    def picture(self, frame: Frame | None) -> Picture:
        if frame is None or frame.generation is None:
            return Picture(caption=" ".join(str(self.__doc__).split()))
        return self.draw(frame)

    @abstractmethod
    def draw(self, frame: Frame) -> Picture: ...


def views() -> tuple[type[View], ...]:
    return discover("gadesk.gui.views", View)
