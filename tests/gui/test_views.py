"""Every view of every problem, and its exports as independent renderers see them."""

import io
from dataclasses import replace

import numpy as np
import pypdfium2
import pytest
import resvg_py
from PIL import Image, ImageFilter

from gadesk.evaluation.scores import OBJECTIVE
from gadesk.gui.drawing.canvas import Canvas
from gadesk.gui.drawing.export import FigureLayout
from gadesk.gui.drawing.theme import Theme
from gadesk.gui.views.base import views
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Line, Panel, Picture
from gadesk.pictures.plotted import data_of
from gadesk.storage.session import Session
from gadesk.teaching.recall import Recall
from gadesk.workbench.frame import Focus, Frame, with_past
from tests.support import recipe, run_to
from tests.variety import CASES, NAMES, small

SIZE = (520, 332)  # Whole points in a PDF.


@pytest.fixture
def canvas(qtbot):
    canvas = Canvas(Theme())
    qtbot.addWidget(canvas)
    canvas.resize(*SIZE)
    canvas.show()
    return canvas


def rendered(path):
    if path.suffix == ".svg":
        png = resvg_py.svg_to_bytes(svg_path=str(path), width=3 * SIZE[0], dpi=96, font_family="DejaVu Sans")
        return Image.open(io.BytesIO(bytes(png)))
    if path.suffix == ".pdf":
        with pypdfium2.PdfDocument(path.read_bytes()) as document:
            return document[0].render(scale=4).to_pil().copy()
    return Image.open(io.BytesIO(path.read_bytes()))


def blurred(image):
    """Renderers differ by a pixel at edges, but not in where things are."""
    return np.asarray(
        image.convert("RGB").resize(SIZE, Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(3)), float
    )


def assert_exports_look_like_the_screen(canvas, folder):
    # A caption keeps some of the room that the last one took, and exports give no advice on the mouse.
    for picture in (Picture(), replace(canvas.picture, advice="")):
        canvas.show_picture(picture)
    canvas.grab().save(str(folder / "screen.png"))
    screen = blurred(rendered(folder / "screen.png"))
    assert (screen < 240).mean() > 0.01
    for name in ("view.png", "view.svg", "view.pdf"):
        FigureLayout.like(canvas).write(folder / name)
        difference = np.abs(blurred(rendered(folder / name)) - screen).max(axis=2)
        assert difference.mean() < 5 and (difference > 35).mean() < 0.01, name


@pytest.mark.parametrize("case", CASES, ids=NAMES)
def test_each_view_draws_reads_and_exports(case, canvas, tmp_path):
    run = run_to(12, small(case))
    frame = with_past(Frame.of(Session.of(run)), Recall(run))
    # Only the solution's picture differs from problem to problem, and comparing exports is slow.
    thorough = case in [(kind, {}) for kind in ("knapsack", "tsp", "symbolic_regression")]
    for view, look in [(kind(), look) for kind in views() for look in kind().looks(frame) or [""]]:
        view.look = look
        for stage in range(5) if view.kind == "breeding" else [4]:
            canvas.show_picture(view.picture(replace(frame, focus=Focus(stage % 2 or None, 6, stage, "1"))))
            canvas.grab()
        for plot in canvas.plots:
            reading = canvas.reading_at(plot.box.geometry().center())
            assert reading is None or reading.text
        header, rows = data_of(canvas.picture)
        assert {len(row) for row in rows} <= {len(header)} and (rows or view.kind == "solution")
        if thorough or view.kind == "solution":
            assert_exports_look_like_the_screen(canvas, tmp_path)


def test_a_small_rise_on_a_large_value_survives_export(canvas, tmp_path):
    x = np.linspace(0, 1, 50)
    panel = Panel([Line(x, 1e9 + x * x, Colour.BEST, 4)], Axis(0, 1, "<b>x</b>"), Axis(1e9, 1e9 + 1, "y"))
    canvas.show_picture(Picture([panel], "a & b"))
    assert_exports_look_like_the_screen(canvas, tmp_path)
    drawing = (tmp_path / "view.svg").read_text(encoding="utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in drawing and "1,000,000,000.4" in drawing


@pytest.mark.parametrize("population", [2, 4, 10_000])
def test_the_wheels_segments_are_the_true_chances(population):
    frame = Frame.of(Session.of(run_to(1, recipe(population=population))))
    wheel = next(view for view in views() if view.kind == "wheel")().picture(frame)
    areas = [
        abs(np.sum(shape[:-1, 0] * shape[1:, 1] - shape[1:, 0] * shape[:-1, 1])) / 2
        for shape in wheel.panels[0].marks[0].shapes
    ]
    fitness = frame.shown.scores[:, OBJECTIVE]
    assert len(areas) <= 100 and sum(areas) == pytest.approx(np.pi, rel=0.002)
    assert areas[0] / np.pi == pytest.approx(
        np.sort(fitness)[-max(1, population // 25) :].sum() / fitness.sum(), rel=0.002
    )


def test_a_picture_that_cannot_be_painted_is_not_exported(canvas, tmp_path, qtbot):
    with qtbot.captureExceptions():
        canvas.show_picture(Picture([Panel([Line([0, 1], [0, 1], 999)], Axis(0, 1), Axis(0, 1))]))
        with pytest.raises(IndexError):
            FigureLayout.like(canvas).write(tmp_path / "view.png")
        canvas.show_picture(Picture())
        qtbot.wait(20)
    assert not (tmp_path / "view.png").exists()


def test_every_view_copes_with_a_baseline_that_has_met_only_invalid_genomes():
    run = run_to(2, recipe("date", method="exhaustive"))
    frame = with_past(Frame.of(Session.of(run)), Recall(run))
    assert frame.shown.all_invalid and not frame.stopped_by
    assert all((picture := view().picture(frame)).panels or picture.caption for view in views())
