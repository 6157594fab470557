"""Solves the public Solver models, has ironcalc check each answer, and compares the speed of the two.

GADESK_DATA=folder python -m tests.benchmarks.workbooks [--seconds 5] [PART OF A FILE'S NAME...]
"""

import argparse
import csv
import os
import re
import statistics
import time
import warnings
from pathlib import Path

import numpy as np
import openpyxl
from openpyxl.utils.cell import get_column_letter, range_boundaries

from gadesk.core.errors import InputError
from gadesk.engine.resolve import resolve, revise
from gadesk.engine.result import result_of
from gadesk.engine.run import Run
from tests.benchmarks.measuring import use_one_core
from tests.workbooks import engine

_TOLERANCE = 1e-7


class Peer:
    """The live formulas in ironcalc, as openpyxl reads them. All other cells have their stored values."""

    def __init__(self, path, sheet, live):
        with warnings.catch_warnings(action="ignore"):
            self.book, values = (openpyxl.load_workbook(path, data_only=only) for only in (False, True))
        self.sheet = sheet
        self.names = {
            name.lower(): each.attr_text
            for owner in (self.book, self.book[sheet])
            for name, each in owner.defined_names.items()
        }
        self.sheets = {page.title: {} for page in values.worksheets}
        for page in values.worksheets:
            for cell in (cell for row in page.iter_rows() for cell in row):
                written = self.book[page.title][cell.coordinate].value
                formula = getattr(written, "text", written)
                is_formula = isinstance(formula, str) and formula.startswith("=") and len(formula) > 1
                if is_formula and ((page.title, cell.row, cell.column) in live or cell.value is None):
                    address = getattr(written, "ref", cell.coordinate)
                    address += f":{address}" if hasattr(written, "ref") and ":" not in address else ""
                    self.sheets[page.title][address] = self.plain(formula, cell.row)
                elif (
                    isinstance(cell.value, int | float | str)
                    and (page.title, cell.row, cell.column) not in live
                ):
                    is_text = isinstance(cell.value, str)
                    self.sheets[page.title][cell.coordinate] = (
                        cell.value.lstrip("=") if is_text else cell.value
                    )
        self.model = engine(self.sheets)

    def plain(self, formula, row=1):
        """With names and parts of tables written as references."""

        def column(found):
            page, table = next(
                (page, page.tables[found[1]]) for page in self.book.worksheets if found[1] in page.tables
            )
            left, top, _, bottom = range_boundaries(table.ref)
            letter = get_column_letter(left + table.column_names.index(found[3]))
            last = bottom - (table.totalsRowCount or 0)
            return f"'{page.title}'!{letter}" + (f"{row}" if found[2] else f"{top + 1}:{letter}{last}")

        def name(found):
            return self.plain(self.names[found[0].lower()]) if found[0].lower() in self.names else found[0]

        formula = re.sub(r"(\w+)\[(\[#This Row\],\[)?([^\[\]]+)\]\]?", column, formula).replace("_xlfn.", "")
        return re.sub(r"""'[^']*'|"[^"]*"|(?<![\w.$!])[^\W\d][\w.]*(?![\w.(!])""", name, formula)

    def read(self, name):
        """The numbers that one of Solver's names stands for."""
        text = self.plain(self.names[f"solver_{name}"])
        found = re.fullmatch(r"'?(.+?)'?!([$A-Z\d:]+)", text)
        if not found:
            self.model.update_cell_with_formula(0, 9999, 1, f"={text}")
            self.model.evaluate()
            return np.array([float(self.model.get_cell_value(0, 9999, 1))])
        left, top, right, bottom = range_boundaries(found[2].replace("$", ""))
        index = list(self.sheets).index(found[1])
        cells = [(row, column) for row in range(top, bottom + 1) for column in range(left, right + 1)]
        return np.array([float(self.model.get_cell_value(index, *cell) or 0) for cell in cells])

    def enter(self, addresses, values):
        for (sheet, row, column), value in zip(addresses, values, strict=True):
            self.model.update_cell_with_number(list(self.sheets).index(sheet), row, column, float(value))
        self.model.evaluate()

    def is_feasible(self):
        for number in range(1, int(self.names.get("solver_num", 0)) + 1):
            left, relation = self.read(f"lhs{number}"), int(self.names[f"solver_rel{number}"])
            if relation <= 3:
                right = self.read(f"rhs{number}")
                miss = [left - right, abs(left - right), right - left][relation - 1]
                met = (miss <= _TOLERANCE * np.maximum(1, abs(right))).all()
            elif relation == 6:
                met = sorted(left) == list(range(1, len(left) + 1))
            else:
                met = (left % 1 == 0).all() and (relation == 4 or set(left) <= {0, 1})
            if not met:
                return False
        return True


def cpu_seconds(work, least=0.05):
    start, calls = time.process_time(), 0
    while time.process_time() < start + least:
        work()
        calls += 1
    return (time.process_time() - start) / calls


def trial(path, sheet, seconds):
    """Returns the result, whether ironcalc bears it out, the CPU seconds of loading and in all, and for a
    model that is not linear how many times faster than ironcalc it is worked out."""
    start = time.process_time()
    settings = {"seed": 1, "problem": {"kind": "workbook", "file": path, "sheet": sheet}}
    recipe = resolve(settings)
    loading = time.process_time() - start
    run = Run.of(revise(recipe, {"stop.seconds": seconds - loading}))
    result = result_of(run, run.finish())
    spent = time.process_time() - start
    task = recipe.task
    peer = Peer(path, sheet, task.workbook.worked_out)
    peer.enter(task.workbook.addresses, result.solution)
    agrees = np.isclose(peer.read("opt")[0], result.best, 1e-7, 1e-9) and (
        peer.is_feasible() or not result.feasible
    )
    ratio = None
    if task.linear_program is None:
        genomes = task.encoding.random(200, 1)
        ratio = cpu_seconds(peer.model.evaluate) / (cpu_seconds(lambda: task.evaluate(genomes)) / 200)
    return result, agrees, loading, spent, ratio


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--seconds", type=float, default=5)
    options = parser.parse_args()
    folder = Path(os.environ["GADESK_DATA"], "workbooks")
    reached, refused, doubted, ratios = 0, 0, 0, []
    for row in csv.DictReader((folder / "models.csv").read_text("utf-8").splitlines()):
        if options.parts and not any(part in row["file"] for part in options.parts):
            continue
        try:
            result, agrees, loading, spent, ratio = trial(folder / row["file"], row["sheet"], options.seconds)
        except InputError as error:
            refused += bool(row["unusable_because"])
            print("refused:", str(error).removeprefix(f"{folder}/"))
            continue
        known = float(row["best_known"])
        gap = {"max": known - result.best, "min": result.best - known}.get(
            row["goal"], abs(result.best) - known
        )
        is_reached = result.feasible and gap <= 1e-3 * abs(known) + 1e-9
        reached += is_reached and agrees
        doubted += not agrees
        ratios += [ratio] if ratio else []
        print(
            f"{row['file']:24}{row['sheet'][:20]:21}",
            f"{result.best:<15.9g}{known:<15.9g}{loading:5.2f} s{spent:6.2f} s",
            "" if is_reached else "MISSED",
            "" if agrees else "IRONCALC DISAGREES",
            f"{ratio:.0f} times ironcalc" if ratio else "",
            flush=True,
        )
    print(f"{reached} reached, {refused} rightly refused, {doubted} not borne out by ironcalc")
    if ratios:
        print(f"Median speed over ironcalc: {statistics.median(ratios):.0f} times")


if __name__ == "__main__":
    use_one_core()
    main()
