import math
from dataclasses import replace

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from PySide6.QtCore import Qt

from gadesk.gui.pages.animation import Animation
from gadesk.gui.shell.glossary import Glossary
from gadesk.pictures.picture import Dots, Labels

LEFT = Qt.MouseButton.LeftButton


def turn_to(user, page):
    for bar, text in ((user.window.controls.pages, "Inside"), (user.window.inside.tabBar(), page)):
        index = next(index for index in range(bar.count()) if bar.tabText(index) == text)
        user.qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
    user.settle()
    desk = user.window.inside.desks.get(page)
    return desk and {kind: dock.canvas for kind, dock in desk.docks.items()}


def texts(panel):
    return [text for mark in panel.marks if isinstance(mark, Labels) for text in mark.texts]


def seek(user, generation):
    timeline = user.window.status.timeline
    user.qtbot.keyClick(timeline, Qt.Key.Key_Home)
    for _ in range(generation):
        user.qtbot.keyClick(timeline, Qt.Key.Key_Right)
    user.wait(lambda: user.frame.shown.number == generation)
    user.settle()


def test_a_generation_is_followed_stage_by_stage_into_the_population(user):
    canvases = turn_to(user, "Stages")
    for caption in ("are scored", "The parents have ranks", "crossed", "utat", "joins the new generation"):
        user.press("Next")
        user.settle()
        assert caption in canvases["breeding"].picture.caption
    drawn = [list(map(int, texts(panel))) for panel in canvases["breeding"].picture.panels[5::2]]
    assert drawn == user.frame.shown.genomes[:2].tolist()

    transition, wheel = user.frame.recent[-1], canvases["marbles"].picture.panels[0]
    marbles = [mark for mark in wheel.marks if isinstance(mark, Dots)][::2]
    for marble, parent in zip(marbles, transition.after.broods[0].selected.parents, strict=False):
        assert math.hypot(marble.x, marble.y) < 1
        assert "".join(map(str, transition.before.genomes[parent])) in wheel.read(marble.x, marble.y).text
    user.press("Next")
    assert "pair 2" in canvases["breeding"].picture.caption
    user.press("Back")
    assert "pair 1" in canvases["breeding"].picture.caption


def test_the_timeline_shows_the_past_in_every_view_and_an_edit_there_forks(user):
    user.run()
    original = user.frame.run.history
    seek(user, 7)
    assert user.frame.shown.summary.tolist() == original[7].tolist()
    user.type("algorithm.elites", "3")
    user.run()
    trunk, branch = user.frame.runs
    assert np.array_equal(trunk.history, original) and np.array_equal(branch.history[:8], original[:8])
    assert (np.diff(branch.history[7:, 2]) >= 0).all() and len(branch.history) == 101
    assert user.canvas("fitness").picture.legend[-1].text == "Elites 0"


def test_a_stretch_is_exported_as_an_animation(user, tmp_path):
    user.run()
    user.press("Export as an animated GIF…", user.window.desk.docks["population"])
    dialog = user.dialog(Animation)
    user.fill(dialog.first, "10", finish=None)
    user.fill(dialog.last, "19", finish=None)
    user.press("Save", dialog)
    user.name_file(tmp_path / "film")
    user.wait(lambda: (tmp_path / "film.gif").exists())
    seek(user, 19)
    canvas = user.canvas("population")
    canvas.show_picture(replace(canvas.picture, caption="Generation 19. "))
    canvas.grab().save(str(tmp_path / "screen.png"))
    with Image.open(tmp_path / "film.gif") as film, Image.open(tmp_path / "screen.png") as screen:
        assert (film.n_frames, film.info["duration"]) == (10, 100)
        film.seek(9)
        assert np.abs(np.asarray(film.convert("L"), float) - np.asarray(screen.convert("L"))).mean() < 4


def test_clicking_an_individual_shows_its_family_and_an_ancestor_leads_back(user):
    user.type("stop.generations", "20")
    user.run()
    canvases = turn_to(user, "Family tree")
    user.click(canvases["population"], 5, 3)
    marks = canvases["family"].picture.panels[0].marks
    assert marks[-1].texts[0].startswith(f"Score {user.frame.shown.genomes[user.frame.order[2]].sum()} in ")
    parent = marks[-1].texts[1]
    user.click(canvases["family"], marks[-1].x[1], marks[-1].y[1])
    assert user.frame.in_past and parent.startswith(
        f"Score {user.frame.shown.genomes[user.frame.selected].sum()} in "
    )
    assert canvases["operators"].picture.legend[0].text.startswith("crossover alone")


def test_a_schema_is_typed_clicked_and_suggested(user):
    user.run()
    canvases = turn_to(user, "Schemata")
    bar = user.window.inside.currentWidget().layout().itemAt(0).widget()
    user.fill(bar.template, "1****1")
    user.settle()
    genomes = user.frame.shown.genomes
    assert "Order 2, defining length 5. The settings meet" in canvases["schema_theorem"].picture.caption
    assert texts(canvases["schema_theorem"].picture.panels[0])[5] == str(
        (genomes[:, 0] & genomes[:, 5]).sum()
    )
    assert len(canvases["schema_growth"].picture.panels[0].marks[-1].y) == 101
    user.click(canvases["schema_members"], 3, 1)
    assert bar.template.text().rstrip("*") == f"1*{genomes[user.frame.order[0], 2]}**1"
    user.qtbot.mouseClick(bar.suggestions[0], LEFT)
    assert bar.template.text().split(", ")[1].strip("*") == bar.suggestions[0].text().strip("*")[:4]
    templates = ["*" * place + "11" for place in range(10)]
    user.fill(bar.template, ", ".join(templates))
    user.settle()
    picture = canvases["schema_growth"].picture
    assert [panel.marks[2].y[-1] for panel in picture.panels] == [
        (genomes[:, place] & genomes[:, place + 1]).sum() for place in range(10)
    ]
    assert len(picture.data().rows) == 10 * 101
    user.choose("algorithm.selection.kind", "Rank")
    assert "does not hold here, because selection" in canvases["schema_theorem"].picture.caption
    user.fill(bar.template, "12")
    assert "only 0, 1 and *" in bar.error.text()


def test_the_diversity_page_describes_the_run(user):
    canvases = turn_to(user, "Diversity")
    user.run()
    share = user.frame.shown.genomes[:, 4].mean()
    assert canvases["heat_map"].picture.panels[0].read(100, 5).text.endswith(f"{100 * share:.3g}%")
    assert canvases["histogram"].picture.panels[0].marks[0].top.sum() == 30


def test_goldbergs_hand_simulation_is_typed_in_and_exported(user, tmp_path):
    turn_to(user, "Worksheet")
    sheet = user.window.inside.worksheet
    typed = {
        "strings": "01101 11000 01000 10011",
        "parents": "1,2 2,4",
        "cuts": "4 2",
        "schemata": "1**** *10** 1***0",
    }
    for name, text in typed.items():
        user.fill(sheet.editors[name].widget, text)
    shown = " ".join(sheet.tables.toPlainText().split())
    for row in (
        "1 01101 13 169 0.144 0.58 1 2 11000 24 576 0.492 1.97 2",
        "3 01000 8 64 0.055 0.22 0 4 10011 19 361 0.309 1.23 1",
        *("01100 12 144", "11001 25 625", "11011 27 729", "10000 16 256", "Sum 1,754"),
        "1**** 1 0 2 468.5 3.20 3 *10** 2 1 2 320 1.64 2 1***0 2 4 1 576 0.00 1",
    ):
        assert row in shown
    pages = []
    for place, button in enumerate(("Export as an exercise…", "Export the answers…")):
        user.press(button)
        user.name_file(tmp_path / f"{place}.pdf")
        with pypdfium2.PdfDocument(tmp_path / f"{place}.pdf") as document:
            pages += [page.get_textpage().get_text_range() for page in document]
    exercise, answers = pages
    assert "01101" in exercise and "1,754" not in exercise and "1,754" in answers


def test_a_hint_appears_and_its_button_mends_the_run(user):
    size = user.window.desk.size()
    assert not user.window.hints.text.text()
    user.type("algorithm.mutation.rate", "0.3")
    user.run()
    assert "drowning" in user.window.hints.text.text() and user.window.desk.size() == size
    user.press("Set the mutation rate to 0.01")
    assert user.document.recipe.algorithm.mutation.rate == 0.01


@pytest.mark.parametrize(("wanted", "found"), [("alle", "Allele"), ("zzz", "No term")])
def test_the_glossary_is_searched(user, wanted, found):
    user.menu("Glossary")
    dialog = user.dialog(Glossary)
    user.fill(dialog.search, wanted, finish=None)
    assert dialog.entries.toPlainText().startswith(found)
