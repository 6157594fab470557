"""The contract of a view: a picture of a frame. Painting, hovering and export come with the canvas."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from gadesk.core.discovery import discover
from gadesk.pictures.picture import Picture, Reading
from gadesk.workbench.frame import Frame
from gadesk.workbench.settings import Option

DESK, STAGES, FAMILY, SCHEMATA, DIVERSITY = "Desk", "Stages", "Family tree", "Schemata", "Diversity"
NOT_REPLAYED = (
    "This gadesk cannot replay the saved run exactly, so it cannot show how its generations were made."
)


class View(ABC):
    """A subclass's docstring is what it says while it has nothing to show."""

    kind: ClassVar[str]
    title: ClassVar[str]
    order: ClassVar[int]
    pages: ClassVar[tuple[str, ...]] = (DESK,)
    needs_past: ClassVar[bool] = False
    """Whether it reads the frame's transitions, which cost replays."""

    look = ""
    state: Any = None
    """What the picture's last reaction asked to be remembered."""
    hurried = False
    """Whether an unfinished picture is better than a wait."""

    def heading(self, frame: Frame) -> str:
        return self.title

    def is_telling(self, frame: Frame) -> bool:
        """Whether it says anything about the method in use. The frame has a generation."""
        return True

    def looks(self, frame: Frame) -> tuple[str, ...]:
        """The names of the ways in which it can show this frame, if there are several."""
        return ()

    def series(self, frame: Frame) -> Mapping[Option, bool]:
        """What the user can choose to plot, and whether each is plotted."""
        return {}

    def tick(self, name: str, plotted: bool) -> None:  # noqa: B027
        """Hears that one of those is chosen, or no longer."""

    def pick(self, reading: Reading) -> bool:
        """Hears of each click, and says whether it has to be drawn again."""
        return False

    def picture(self, frame: Frame | None) -> Picture:
        if frame is not None and self.needs_past and not frame.breeds and not frame.recipe.read_only:
            return Picture(
                caption="This method does not breed whole solutions, so this view is empty.", waiting=True
            )
        if frame is None or frame.generation is None:
            return self._waiting(frame)
        if self.can_draw(frame):
            return self.draw(frame)
        if self.needs_past and frame.replaying:
            return Picture(caption="Replaying the run…", waiting=True)
        if self.needs_past and frame.replays_from >= max(1, frame.shown.number):
            return Picture(caption=NOT_REPLAYED, waiting=True)
        if self.needs_past and frame.restarted:
            text = f"The population was stuck, so generation {frame.shown.number:,} is a new, random one."
            return Picture(caption=text, waiting=True)
        return self._waiting(frame)

    def picture_now(self, frame: Frame) -> Picture:
        """For the screen, which must not wait for a user's slow code."""
        self.hurried = True
        try:
            return self.picture(frame)
        finally:
            self.hurried = False

    def _waiting(self, frame: Frame | None = None) -> Picture:
        return Picture(caption=" ".join(str(self.__doc__).split()), waiting=True)

    def can_draw(self, frame: Frame) -> bool:
        return not self.needs_past or bool(frame.recent)

    @abstractmethod
    def draw(self, frame: Frame) -> Picture: ...


def views() -> tuple[type[View], ...]:
    return discover("gadesk.gui.views", View)
