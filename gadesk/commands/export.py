"""`gadesk export`. It draws without a display."""

import argparse
import re

from gadesk.core.errors import InputError, excerpt, unknown
from gadesk.core.spec import plain_name
from gadesk.gui.launch import start_unseen
from gadesk.pictures.plotted import data_of
from gadesk.readers.numbers import parse_number
from gadesk.storage.answers import SHEET_FORMATS, write_sheet
from gadesk.storage.outputs import check_outputs
from gadesk.storage.recognition import is_session
from gadesk.storage.sources import open_source
from gadesk.storage.writing import check_suffix
from gadesk.teaching.recall import Recall

_UNITS_AN_INCH = {"cm": 2.54, "mm": 25.4, "in": 1.0}


def _inches(text: str) -> tuple[float, float]:
    found = re.fullmatch(r"\s*([\d.,]+)\s*[x×]\s*([\d.,]+)\s*(cm|mm|in)(?:ch|ches)?\s*", text.lower())
    if not (found):
        raise InputError(f"must be like 16x10cm or 6x4in, not {excerpt(text)}", "--size")
    return parse_number(found[1]) / _UNITS_AN_INCH[found[3]], parse_number(found[2]) / _UNITS_AN_INCH[
        found[3]
    ]


def command(options: argparse.Namespace) -> None:
    start_unseen()
    from gadesk.experiments.report import Report
    from gadesk.gui.drawing.answer_report import write_answer_report
    from gadesk.gui.drawing.export import FORMATS, FigureLayout, Part
    from gadesk.gui.drawing.report import write_report
    from gadesk.gui.views.base import DESK, NOT_REPLAYED, views
    from gadesk.workbench.frame import Frame, with_past

    known, kind = {view.kind: view for view in views()}, plain_name(options.view)
    names = [*known, "all", "report", "answer"]
    if kind not in names:
        raise unknown("view", options.view, names, "--view")
    if not is_session(options.file):
        raise InputError(
            "is not a session; make one with `gadesk run FILE --save S.gadesk`", str(options.file)
        )
    session = open_source(options.file)
    check_outputs(session, options.file, None, options.to)
    if kind == "answer":
        return write_answer_report(session, options.to)
    if kind == "report":
        if not session.experiments:
            raise InputError("holds no experiment", str(options.file))
        return write_report(Report.of(session.experiments[-1]), options.to)

    suffix = check_suffix(options.to, FORMATS if kind == "all" else FORMATS | SHEET_FORMATS)
    chosen = [view() for view in views() if view.kind == kind or (kind == "all" and DESK in view.pages)]
    frame = Frame.of(session)
    frame = with_past(frame, Recall(session.active.run)) if chosen[0].needs_past else frame
    parts = [Part(view.title, view.picture(frame)) for view in chosen]
    if parts[0].picture.caption == NOT_REPLAYED:
        raise InputError(
            "cannot be replayed exactly by this gadesk, so that view cannot be drawn", str(options.file)
        )
    if suffix in SHEET_FORMATS:
        return write_sheet(options.to, data_of(parts[0].picture))
    size = _inches(options.size or ("24x16cm" if kind == "all" else "16x10.5cm"))
    FigureLayout(parts, *size, options.dpi, options.font, options.title, not options.no_captions).write(
        options.to
    )
