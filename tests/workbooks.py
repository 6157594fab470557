"""Makes workbooks for the tests, and works them out with ironcalc, an engine that shares nothing with gadesk.

`python -m tests.workbooks` makes the example that gadesk starts with.
"""

import re
from datetime import datetime

import ironcalc
import openpyxl
import xlsxwriter
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

RELATIONS = {"<=": 1, "=": 2, ">=": 3, "int": 4, "bin": 5, "dif": 6}


def block(corner, rows):
    """Cells by their addresses. In text, # stands for the cell's own row."""
    top, left = coordinate_to_tuple(corner)
    return {
        f"{ironcalc.column_name_from_number(left + column)}{top + row}": (
            value.replace("#", str(top + row)) if isinstance(value, str) else value
        )
        for row, cells in enumerate(rows)
        for column, value in enumerate(cells)
        if value is not None
    }


def solver(goal, aim, variables, *rules, non_negative=True, sheet="Model"):
    """The names that Solver stores. `aim` is min, max or a value. A rule is (left, relation, right)."""

    def full(text):
        cells = r"(?<![!\w:])([A-Z]+)(\d+)(?::([A-Z]+)(\d+))?\b"
        return re.sub(
            cells, lambda m: f"{sheet}!${m[1]}${m[2]}" + (f":${m[3]}${m[4]}" if m[3] else ""), str(text)
        )

    names = {"adj": full(variables), "num": len(rules), "neg": 1 if non_negative else 2}
    names |= {"typ": {"max": 1, "min": 2}.get(aim, 3), "val": 0 if isinstance(aim, str) else aim}
    names |= {"opt": full(goal)} if goal else {}
    for number, (left, relation, *right) in enumerate(rules, 1):
        names |= {f"lhs{number}": full(left), f"rel{number}": RELATIONS[relation]}
        names[f"rhs{number}"] = full(right[0]) if right else '"integer"'
    return {f"{sheet}!solver_{name}": value for name, value in names.items()}


PLAN = block(
    "A1",
    [
        ["Product", "Tables", "Chairs", "Total", None, "Limit"],
        ["Units", 10, 20],
        ["Profit", 7, 5, "=SUMPRODUCT(B#:C#,$B$2:$C$2)"],
        ["Carpentry", 3, 4, "=SUMPRODUCT(B#:C#,$B$2:$C$2)", "<=", 2400],
        ["Painting", 2, 1, "=SUMPRODUCT(B#:C#,$B$2:$C$2)", "<=", 1000],
    ],
)
PLAN_MODEL = solver("D3", "max", "B2:C2", ("D4:D5", "<=", "F4:F5"))
"""The two limits meet at 320 tables and 360 chairs, for a profit of 4,040."""


def engine(sheets, names=()):
    """ironcalc's model of these cells, worked out. An address with a colon holds an array formula."""
    model = ironcalc.create("book", "en", "UTC")
    for index, sheet in enumerate(sheets):
        model.add_sheet(sheet) if index else model.rename_sheet(0, sheet)
    for name, formula in dict(names).items():
        if "solver_" not in name:
            model.new_defined_name(name, None, formula)
    for index, cells in enumerate(sheets.values()):
        for address, value in cells.items():
            left, top, right, bottom = range_boundaries(address)
            if ":" in address:
                model.set_user_array_formula(index, top, left, right - left + 1, bottom - top + 1, value)
            elif isinstance(value, bool):
                model.update_cell_with_bool(index, top, left, value)
            elif not isinstance(value, str):
                model.update_cell_with_number(index, top, left, float(value))
            elif value.startswith("="):
                model.update_cell_with_formula(index, top, left, value)
            else:
                model.update_cell_with_text(index, top, left, value)
    model.evaluate()
    return model


def write(path, sheets, names=(), *, calculated=True, dress=None):
    """`sheets` may be the cells of one sheet. ironcalc gives the stored values, or else there are none."""
    sheets = sheets if isinstance(next(iter(sheets.values())), dict) else {"Model": sheets}
    model = engine(sheets, names) if calculated else None
    with xlsxwriter.Workbook(path, {"use_future_functions": True}) as book:
        book.set_properties({"created": datetime(2026, 1, 1)})
        for index, (sheet, cells) in enumerate(sheets.items()):
            page = book.add_worksheet(sheet)
            for address, value in cells.items():
                left, top, right, bottom = range_boundaries(address)

                def stored(row, column, index=index):
                    return model.get_cell_value(index, row, column) if model else 0

                if ":" in address:
                    page.write_array_formula(address, f"{{{value}}}", None, stored(top, left))
                    rest = [
                        (row, column) for row in range(top, bottom + 1) for column in range(left, right + 1)
                    ]
                    for row, column in rest[1:]:
                        page.write(row - 1, column - 1, stored(row, column))
                elif isinstance(value, str) and value.startswith("="):
                    page.write_formula(address, value, None, stored(top, left))
                else:
                    page.write(address, value)
        for name, formula in dict(names).items():
            book.define_name(name, f"={formula}")
        if dress:
            dress(book)
    return path


def values_in(path, sheet="Model"):
    """What is stored in a sheet, as openpyxl reads it."""
    rows = openpyxl.load_workbook(path, data_only=True)[sheet].iter_rows()
    return {cell.coordinate: cell.value for row in rows for cell in row if cell.value is not None}


def write_example(path):
    seats = [("Stalls", 60, 400, 900, 70), ("Circle", 45, 250, 700, 45), ("Gallery", 25, 300, 800, 20)]
    header = ["Seats", "Price", "Capacity", "Demand if free", "Typical price", "Tickets sold", "Takings"]
    cells = {"A1": "Ticket prices for a theatre"} | block("A3", [header])
    cells |= block("A4", [[*row, "=D#*EXP(-B#/E#)", "=B#*F#"] for row in seats])
    cells |= block("A8", [["Cost of a night", 15000], ["Profit", "=SUM(G4:G6)-B8"]])
    cells |= block("A10", [["Mean price", "=SUM(G4:G6)/SUM(F4:F6)"], ["Highest mean price", 45]])
    names = solver("B9", "max", "B4:B6", ("F4:F6", "<=", "C4:C6"), ("B10", "<=", "B11"), ("B4:B6", "<=", 120))

    def dress(book):
        book.worksheets()[0].set_column("A:G", 18)

    write(path, cells, names, dress=dress)


if __name__ == "__main__":
    from gadesk.problems.workbook.problem import EXAMPLE

    write_example(EXAMPLE)
