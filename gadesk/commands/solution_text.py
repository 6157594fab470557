"""A solution as the command line prints it."""

from gadesk.core.arrays import Genomes
from gadesk.core.sheets import cell_text
from gadesk.core.text import counted, shorten
from gadesk.encodings.permutation import Permutation
from gadesk.evaluation.task import Task
from gadesk.problems.answers import described

_LINE, _LONGEST_TEXT, _LONGEST_NAME, _MOST_VALUES = 100, 400, 48, 24
_THE_REST = "--answer writes them all"


def solution_lines(task: Task, genome: Genomes) -> list[str]:
    """Named values that do not fit on one line get a line each, and their genome would add nothing."""
    words = described(task)
    meaning, values = words.meaning(genome), words.named_values(genome)
    findings = [f"  {line}" for line in words.findings(genome)]
    if values and len(meaning) > _LINE:
        return ["Solution:", *_listed(values), *findings]
    if isinstance(task.encoding, Permutation) and (route := words.details(genome).get("route")):
        # The genome would number the places, which the user knows by their names.
        whole = " → ".join(map(str, route))
        rest = f" ({len(route):,} places; {_THE_REST})" if len(whole) > _LONGEST_TEXT else ""
        return [f"Solution: {_cut(whole)}{rest}", *findings]
    genes = task.encoding.text(genome)
    return [f"Solution: {_cut(meaning)}", *findings, f"Genome: {_cut(genes)}"]


def _cut(text: str) -> str:
    """Between words, since part of a number would read as another."""
    if len(text) <= _LONGEST_TEXT:
        return text
    start = text[:_LONGEST_TEXT]
    return f"{start.rpartition(' ')[0] or start} …"


def _listed(values: list[tuple[str, str | float]]) -> list[str]:
    """Most cells of a large model are usually 0, so the others come first."""
    telling = values if len(values) <= _MOST_VALUES else [each for each in values if each[1] != 0]
    rows = [(_short_name(name), cell_text(value, 6)) for name, value in telling[:_MOST_VALUES]]
    width = max((len(name) for name, _ in rows), default=0)
    lines = [f"  {name:<{width}} = {text}" for name, text in rows]
    more, zeros = len(telling) - len(rows), len(values) - len(telling)
    if more:
        besides = f", and {zeros:,} at 0" if zeros else ""
        lines.append(f"  … and {counted(more, 'more value')}{besides}; {_THE_REST}")
    elif zeros:
        lines.append(f"  Every {'other ' if rows else ''}value is 0.")
    return lines


def _short_name(name: str) -> str:
    """The end is kept, where a cell has its address."""
    return name if len(name) <= _LONGEST_NAME else shorten(name, _LONGEST_NAME - 16) + name[-16:]
