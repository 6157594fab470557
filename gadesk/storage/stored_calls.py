"""The record of calls as the arrays that a session stores, and back."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from gadesk.core.arrays import Array
from gadesk.core.errors import InputError
from gadesk.core.resources import state_folder
from gadesk.evaluation.calls import STATUSES, CallLog, Calls
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.storage.layout import Member, StoredCalls
from gadesk.storage.members import Members

_ROOT = r"(?:~?/|~\\|[A-Za-z]:[/\\]|\\\\)"
_FOLDERS = re.compile(rf"""(?<=["']){_ROOT}[^"'\n]*[/\\]|(?<![^\s=:(\[,<`]){_ROOT}(?:[^\s/\\]+[/\\])+""")
"""What leads up to the last name of a full path. Only between quotes is a space taken for a part of it."""


def _for_others(note: str, location: str) -> str:
    """A failed call's output is full of its author's folders, as in a traceback."""
    note = re.sub(r"(?m)(?<=^Its files are kept in ).*?(?=programs[/\\]\d{4}-)", "…/", note)
    for folder in (location, str(state_folder("programs").parent), str(Path.home())):
        if len(Path(folder).parts) > 1:
            note = re.sub(
                rf"(?<![\w.]){re.escape(folder)}(?![\w.-])", "…" if folder == location else "~", note
            )
    return _FOLDERS.sub("…/", note)


def pack_calls(log: CallLog, write: Callable[[Array], Member], location: str) -> StoredCalls | None:
    """`location` is the folder of the program that was called, if any."""
    groups, drafts = log.groups.copy(), log.drafts.copy()
    if not (groups or drafts):
        return None
    figures = [(len(calls.genomes), calls.seconds, calls.status) for calls in groups]
    return StoredCalls(
        genomes=write(np.concatenate([calls.genomes for calls in groups])) if groups else None,
        results=write(np.concatenate([calls.results for calls in groups])) if groups else None,
        groups=write(np.array(figures, float).reshape(-1, 3)),
        notes={place: _for_others(calls.note, location) for place, calls in enumerate(groups) if calls.note},
        omitted=log.omitted,
        drafts=drafts,
    )


def unpack_calls(stored: StoredCalls, members: Members, task: OutsideTask) -> CallLog:
    log = CallLog()
    log.omitted, log.drafts = stored.omitted, stored.drafts
    if stored.genomes is None or stored.results is None:
        return log
    genomes = members[stored.genomes]
    task.encoding.check(genomes)
    results = members.checked(stored.results, float, len(genomes), len(task.result_names))
    counts, seconds, statuses = members.checked(stored.groups, float, None, 3).T
    are_counts = ((counts >= 1) & (counts <= len(genomes))).all() and not (counts % 1).any()
    if not (are_counts and counts.sum() == len(genomes) and np.isin(statuses, range(len(STATUSES))).all()):
        raise InputError(f"{stored.groups} does not fit the calls")
    start = 0
    for place, end in enumerate(np.cumsum(counts).astype(int).tolist()):
        own_seconds = float(seconds[place]) if 0 <= seconds[place] < np.inf else np.nan
        note = stored.notes.get(place, "")
        log.add(Calls(genomes[start:end], results[start:end], own_seconds, int(statuses[place]), note))
        start = end
    return log
