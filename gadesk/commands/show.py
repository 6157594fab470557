"""`gadesk show`."""

import argparse
import json
import sys
from glob import glob
from pathlib import Path

from gadesk.commands.terminal import aligned, say
from gadesk.core.progress_bar import counting
from gadesk.storage.answers import TABLE_FORMATS, write_sheet
from gadesk.storage.marking import marking_sheet, protect_inputs, sessions_in, survey, with_copies_named
from gadesk.storage.writing import check_suffix, check_writable

_SHOWN = (
    "File",
    "Student",
    "Run",
    "Problem",
    "Seed",
    "Best",
    "Generations",
    "Replays",
    "Same run as",
    "Error",
)
_UNREADABLE_STATUS = 2


def command(options: argparse.Namespace) -> int:
    files = sessions_in(each for path in options.files for each in _expanded(path))
    if options.table:
        check_suffix(options.table, TABLE_FORMATS)
        check_writable(options.table)
    surveyed = counting(
        "files", len(files), iterable=survey(files, whole=options.whole), leave=False, disable=None
    )
    records = with_copies_named([record for each in surveyed for record in each])
    sheet = marking_sheet(records)
    if options.json:
        say(
            json.dumps(
                [{name: value for name, value in each.items() if name != "settings"} for each in records]
            )
        )
    else:
        say("\n".join(aligned(sheet, _SHOWN, digits=7)))
    if options.table:
        protect_inputs(records, options.table)
        write_sheet(options.table, sheet)
    unread = [each for each in records if "error" in each]
    for each in unread:
        say(f"gadesk: {each['file']}: {each['error']}", sys.stderr)
    return _UNREADABLE_STATUS if len(unread) == len(files) else 0


def _expanded(path: Path) -> list[Path]:
    """Windows's shells leave a pattern such as *.gadesk to the program."""
    return [path] if path.exists() else sorted(map(Path, glob(str(path)))) or [path]  # noqa: PTH207
