"""Excel's formulas, against ironcalc on random cases and against the rules that Excel documents."""

import os
import random
import re

import numpy as np
import pytest

from gadesk.formulas.excel.calculation import Calculation, Refusal
from gadesk.formulas.excel.library import FUNCTIONS
from gadesk.formulas.terms import variable
from gadesk.problems.workbook.checking import values_at
from gadesk.readers.workbooks.addresses import column_letters
from gadesk.readers.workbooks.book import Book
from gadesk.readers.workbooks.values import CellError
from tests.workbooks import block, engine, write

CASES = int(os.environ.get("EXCEL_CASES", 3))
# A1:A5 are live reals, and B1:B5 live whole numbers from 1 to 4. The other cells are fixed or follow them.
CELLS = block(
    "C1",
    [
        [-1.5, "apple", '=IF(A1>0,A1,"")', 1, 45000, -90, "=INDEX(D1:D5,B1)", 4, 2],
        [0.25, "Pear", '=IF(A2>0,A2,"no")', 2, 45100, "=40+A2", "=INDEX(D1:D5,B2)", 3, "text"],
        [2, "plum", "=A3>0", 3, 45300, "=50+A3", "=INDEX(D1:D5,B3)", 2, None],
        [3.5, "fig", "=A4*2", 3.5, 45500, "=30+B1", "=INDEX(D1:D5,B4)", 1.5, True],
        [7, "apricot", 1.25, 6, 45800, 25, "fig", 0, 5],
    ],
)
PARTS = {
    "x": ["A1", "A2", "A3", "B1", "-2.5", "0.75", "({x}+{x})", "({x}*{x})", "C2", "(B2-B3)"],
    "p": ["(ABS({x})+0.5)", "B2", "1.5"],
    "u": ["(A1/7+0.5)", "(B1/5)", "0.3"],
    "i": ["(B1/50)", "(A2/100+0.06)", "0.05"],
    "k": ["B1", "B2", "B3", "2", "3"],
    "d": ["0", "1", "-1", "2", "(B1-2)"],
    "b": ["TRUE", "FALSE", "A1>0", "B1=2", "{x}<={x}"],
    "r": ["A1:A5", "B1:B5", "C1:C5"],
    "m": ["{r}", "E1:E5", "K1:K5"],
    "t": ["I1", "I2", '"plum"', "D2", '" a  b "'],
    "v": ["{x}", "{t}", "{b}", "E1", "E2", "E3", "1/(B1-2)", "MATCH(B2,J1:J5,0)", "SQRT(A1)"],
    "s": ["{x}", "I1", '"plum"', "E2", "E3"],
    "c": ['{r},">"&{x}', "B1:B5,{k}", '{m},"<=1.5"', 'I1:I5,"*p*"', "D1:D5,I1", 'I1:I5,"<>fig"', '{r},"<>2"'],
    "n": ["G1", "(G2+B1*17)"],
}
ARGUMENTS = {
    "": "PI TRUE FALSE NA ROW COLUMN",
    "{x}": "ABS SIGN INT SQRT LN EXP SIN COS TAN ASIN ACOS ATAN TANH LOG10 SINH COSH RADIANS DEGREES"
    " ASINH ACOSH ATANH EVEN ISODD ISEVEN ERF ERFC ERF.PRECISE ERFC.PRECISE NORMSDIST VALUE",
    "A1|B1|-B2": "ODD",
    "{p}": "FACT GAMMA GAMMALN GAMMALN.PRECISE",
    "{u}": "NORM.S.INV NORMSINV",
    "{x},{x}": "MOD QUOTIENT ATAN2 CEILING.MATH FLOOR.MATH CEILING.PRECISE FLOOR.PRECISE ISO.CEILING",
    "{x},{k}": "DELTA GESTEP",
    "{x},{p}": "CEILING FLOOR",
    "{p},{x}": "POWER",
    "{p},{p}+1": "LOG MROUND",
    "{x},{d}": "ROUND ROUNDUP ROUNDDOWN TRUNC",
    "{k}+3,{k}": "COMBIN PERMUT",
    "{v}": "ISERROR ISNA ISERR ISNUMBER ISTEXT ISNONTEXT ISLOGICAL ISBLANK N",
    "{v},{v}": "IFERROR IFNA",
    "{b},{v},{v}": "IF",
    "{b},{v},{b},{v}": "IFS",
    "{k},1,{v},2,{v},{v}": "SWITCH",
    "{k},{v},{v},{v}": "CHOOSE",
    "{b}": "NOT",
    "{b},{b},{x}": "AND OR XOR",
    "{m},{x}": "SUM AVERAGE MIN MAX PRODUCT SUMSQ DEVSQ AVEDEV MEDIAN COUNT COUNTA",
    "{m},{r}": "VAR VAR.S VARP VAR.P STDEV STDEV.S STDEVP STDEV.P",
    "A1:A5,{r}": "SKEW SKEW.P KURT",
    "B1:B5,{p}": "GEOMEAN HARMEAN",
    "{m}": "COUNTBLANK ROWS COLUMNS",
    "{k}+5,{r}": "SUBTOTAL",
    "{r},{r}": "SUMPRODUCT SUMXMY2 SUMX2MY2 SUMX2PY2 COVAR COVARIANCE.P COVARIANCE.S",
    "A1:A5,F1:F5": "CORREL PEARSON RSQ SLOPE INTERCEPT STEYX",
    "{x},{r},A1:A5": "FORECAST FORECAST.LINEAR",
    "{m},{k}": "SMALL LARGE",
    "{r},{k}": "QUARTILE QUARTILE.INC QUARTILE.EXC",
    "{r},{u}": "PERCENTILE PERCENTILE.INC PERCENTILE.EXC",
    "B2,B1:B5,0|B3,B1:B5,1": "RANK RANK.EQ RANK.AVG",
    "{x},{x},{p}": "STANDARDIZE SLN",
    "{c}": "COUNTIF",
    "{c},{c}": "COUNTIFS",
    "{c},{m}": "SUMIF AVERAGEIF",
    "{m},{c},{c}": "SUMIFS AVERAGEIFS MINIFS MAXIFS",
    "{s},{m},0|{x},C1:C5|{x},J1:J5,-1|{t},D1:D5,0|{t},I1:I5,0|{k},B1:B5,0": "MATCH",
    "{x},C1:E5,{k}|{t},D1:F5,{k},FALSE|{k},B1:D5,3,0": "VLOOKUP",
    "{k},{{1,2,3.5;10,20,30}},2,{b}": "HLOOKUP",
    "{x},C1:C5,{m}|{k},F1:G5": "LOOKUP",
    "{x},{r},{d}*0|{x},A1:A5,1|{x},C1:C5,-1|{k},B1:B5,0,-1": "XMATCH",
    "{k},{r},D1:D5|{x},C1:C5,A1:A5,0,-1|{t},D1:D5,{r},{x}|{x},A1:A5,D1:D5,0,1": "XLOOKUP",
    "A1:E5,{k},{k}|{r},{k}+2|A2:D2,{k}": "INDEX",
    "A1,{k}-1,{k}": "OFFSET",
    '"A"&{k}|ADDRESS({k},{k})': "INDIRECT",
    "{k},{k},{k}": "ADDRESS",
    "{i},{k}+3,{x},{x},{b}": "FV PV PMT",
    "{i},{k},6,{x},{x},{b}": "IPMT PPMT",
    "{i},-30,100+{x},{x},{b}": "NPER",
    "{k}+4,-30,100+{x}": "RATE",
    "{i},{m},{x}": "NPV",
    "H1:H5": "IRR",
    "H1:H5,{i},{i}": "MIRR",
    "{i},H1:H5,G1:G5": "XNPV",
    "H1:H5,G1:G5": "XIRR",
    "{i},{k}": "EFFECT NOMINAL",
    "{k},{p},{p}": "RRI",
    "100+{x},{p},6,{k}": "SYD DDB",
    "{x},{b}": "NORM.S.DIST",
    "{x},{x},{p},{b}": "NORM.DIST NORMDIST",
    "{u},{x},{p}": "NORM.INV NORMINV LOGNORM.INV LOGINV",
    "{p},{x},{p},{b}": "LOGNORM.DIST",
    "{p},{x},{p}": "LOGNORMDIST",
    "{p},{p},{b}": "EXPON.DIST EXPONDIST",
    "{p},{p},{p},{b}": "WEIBULL.DIST WEIBULL",
    "{k},{p},{b}": "POISSON.DIST POISSON",
    "{k},{k}+3,{u},{b}": "BINOM.DIST BINOMDIST",
    "{t},{k},{t}": "CONCATENATE CONCAT",
    '"-",{b},D1:D3,K2:K3': "TEXTJOIN",
    "{t},{k},{k}": "MID",
    "{t},{k}": "LEFT RIGHT REPT",
    "{t}": "LEN UPPER LOWER",
    "I1|D2": "TRIM",
    "{t},{t}": "EXACT",
    '"p",{t},{k}': "FIND SEARCH",
    '{t},"p","xy"|{t},"p","",{k}': "SUBSTITUTE",
    "2020+{k},{k}*4,{k}*11": "DATE",
    "{n}": "YEAR MONTH DAY WEEKDAY",
    "{n},{d}": "EDATE EOMONTH",
}
WHOLE_FORMULAS = [
    *(f"{{x}}{sign}{{x}}" for sign in "+-*/"),
    *(f"{{s}}{sign}{{s}}" for sign in ("=", "<>", "<", ">", "<=", ">=")),
    "-{p}^{x}+{x}%",
    "{x}^{k}",
    "{t}&{k}",
    "SUM(MMULT(TRANSPOSE({r}),{r}*{x}))",
    *(f"{name}(E1:E2)+{name}(E1:E3)*2+{name}(E1:E4)*4" for name in ("SUM", "MIN", "MAX")),
    "MDETERM(A1:C3)",
    "INDEX(MINVERSE(A1:C3),{k},2)",
    "SUM(SEQUENCE(2,3,{x},{x}))",
    "SUM(FILTER({r},C1:C5>1))",
    "SUM(IF({r}>{x},{r}))",
    "MAX(ABS({r}-{r}))",
    "SUMPRODUCT(--(I1:I5={t}),{r})",
    "SUM(OFFSET(A1,{k}-1,0,{k},2))",
    "SUM(INDEX(A1:C5,{k},0))",
    "SUM(CHOOSE({k},{r},{r},{r},{r}))",
    "LET(z,{x},z*z+{x})",
]


def expanded(pattern, draw):
    return re.sub(r"(?<!\{)\{(\w)\}", lambda found: expanded(draw.choice(PARTS[found[1]]), draw), pattern)


def formulas(draw):
    calls = [
        f"{name}({form})"
        for forms, names in ARGUMENTS.items()
        for name in names.split()
        for form in forms.split("|")
    ]
    return [
        "=" + expanded(pattern, draw).replace("{{", "{").replace("}}", "}")
        for pattern in calls + WHOLE_FORMULAS
        for _ in range(CASES)
    ]


def alike(ours, theirs):
    if isinstance(ours, CellError):
        return str(theirs).startswith("#")
    if isinstance(ours, float) and type(theirs) in (int, float):
        return ours == pytest.approx(theirs, rel=1e-7, abs=1e-9)
    return ours == theirs and type(ours) is type(theirs)


def test_every_function_is_tried():
    tried = set(re.findall(r"([A-Z][A-Z.\d]*)\(", " ".join(formulas(random.Random(0)))))
    assert {name for name in FUNCTIONS if name[0].isalpha()} - tried == {"ANCHORARRAY", "INDEX:"}


def test_random_formulas_agree_with_ironcalc_both_live_and_fixed(tmp_path):
    draw = random.Random(int(os.environ.get("EXCEL_SEED", 1)))
    texts = formulas(draw)
    cells = CELLS | {f"M{row}:M{row}": text for row, text in enumerate(texts, 1)}
    book = Book(write(tmp_path / "cases.xlsx", cells, calculated=False).read_bytes())
    changing = [("Model", row, column) for column in (1, 2) for row in range(1, 6)]
    terms = [variable(place, whole=place >= 5, real=place < 5) for place in range(10)]
    spans = {term: (-3, 3) if place < 5 else (1, 4) for place, term in enumerate(terms)}
    calculation = Calculation(book, dict(zip(changing, terms, strict=True)), spans)
    live = {("Model", row, 13): calculation.value_of(("Model", row, 13)) for row in range(1, len(texts) + 1)}
    peer = engine({"Model": cells})
    faults = {}
    for _ in range(4):
        point = [round(draw.uniform(-3, 3), 3) for _ in range(5)] + [
            float(draw.randint(1, 4)) for _ in range(5)
        ]
        for (_, row, column), value in zip(changing, point, strict=True):
            peer.update_cell_with_number(0, row, column, value)
        peer.evaluate()
        fixed = Calculation(book, dict(zip(changing, point, strict=True)))
        for (address, value), text in zip(values_at(live, np.array(point)).items(), texts, strict=True):
            ours, theirs = (value, fixed.value_of(address)), peer.get_cell_value(0, *address[1:])
            if not all(alike(each, theirs) for each in ours):
                faults[text] = f"{text}: {ours} against {theirs!r} at {point}"
    assert not faults, "\n".join(faults.values())


RULES = {
    "-2^2": 4,
    "2^3^2": 64,
    "2*-3^2": 18,
    "0.4999999999999999>=0.5": True,
    "0.1+0.2=0.3": True,
    "ROUND(2.675,2)+ROUND(-2.5,0)": 2.68 - 3,
    "ROUND(1.005*A2,2)": 2.01,
    "INT((0.1+0.7)*10)": 8,
    "MOD(-3,2)": 1,
    "ODD(0)": 1,
    "0^(A2-2)": "error",
    "(-8)^(1/3)": "error",
    "1/(1+EXP(400*A2))": "error",
    '"2"+A2': 4,
    '"a">A2': True,
    'Z9=""': True,
    "Goal1*A2": 6,
    "SUM(INDEX(A1:B3,A2,))": 22,
    "SUM(A1:INDEX(A1:A3,A2))": 3,
    "A1:A3*2": 4,
    "SUM(A:A)": 6,
    "SUM(A1:B2 B2:B3)": 20,
    "SUM((A1,B2:B3))": 51,
    "SUM(First:Last!A1)*A2": 24,
    "'It''s'!A1+A2": 6,
    "SUMIF(A1:A3,A2,B1)": 20,
    "SUM(SUMIF(A1:A3,{1,2},B1:B3))": 30,
    "SUM(Costs[Unit '#price])+Costs[[#Totals],[Count]]*A2": 19,
    "SUM(Costs[[#Headers],[#Data],[Count]:[Unit '#price]])": 14,
    "RANK(A2,A1:A3,TRUE)": 2,
    "IFNA(1/(A2-2),5)": "error",
    "IFNA(VLOOKUP(A2+7,A1:B3,2,)*2,5)": 5,
    "IF(A2>0,1,1/0)+IF(A1=1,1,MYSTERY(A2))": 2,
    "NORM.S.DIST(-5*A2,TRUE)*1e24": 7.619853024160527,
}


def test_excels_own_rules_hold(tmp_path):
    """Each formula lies in row 2, and A2 is live."""
    cells = block("A1", [[1, 10], [2, 20], [3, 30]])
    cells |= {f"{column_letters(column)}2": f"={text}" for column, text in enumerate(RULES, 4)}

    def dress(book):
        columns = [{"header": "Count", "total_function": "sum", "total_value": 5}, {"header": "Unit #price"}]
        table = {"name": "Costs", "columns": columns, "data": [[2, 4], [3, 5]], "total_row": True}
        book.worksheets()[1].add_table("C3:D6", table)

    sheets = {"Model": cells, "First": {"A1": 3}, "It's": {"A1": 4}, "Last": {"A1": 5}}
    path = write(tmp_path / "rules.xlsx", sheets, {"Goal1": "Model!$A$3"}, calculated=False, dress=dress)
    term = variable(0, whole=True, real=False)
    calculation = Calculation(Book(path.read_bytes()), {("Model", 2, 1): term}, {term: (1, 3)})
    live = {text: calculation.value_of(("Model", 2, column)) for column, text in enumerate(RULES, 4)}
    values = values_at(live, np.array([2.0]))
    found = {text: "error" if isinstance(value, CellError) else value for text, value in values.items()}
    assert {text: value for text, value in found.items() if value != pytest.approx(RULES[text])} == {}


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("=MYSTERY(A1)", "B1: it uses MYSTERY, which is a macro or a function that gadesk does not support"),
        ("=A1*[1]Prices!B2", "B1: it reads another workbook"),
        ("=A1*RAND()", "B1: it uses RAND, which gives another value each time"),
        ("=A1+C1", "it depends on itself"),
        ("=A1+Loop", "the name Loop is defined in terms of itself"),
        ('=LEN("x"&A1)', "B1: it needs a number that is fixed"),
        ("=A1+*2", "B1: its formula is written in a way that gadesk cannot read"),
        ("=" + "(" * 3000 + "A1" + ")" * 3000, "B1: its formula is nested too deeply"),
    ],
    ids=range(8),
)
def test_a_cell_that_cannot_be_worked_out_is_named(tmp_path, formula, cause):
    cells = {"A1": 1, "B1": formula} | block("C1", [[f"=C{row + 1}"] for row in range(1, 30)] + [["=B1"]])
    path = write(tmp_path / "bad.xlsx", cells, {"Loop": "Loop+1"}, calculated=False)
    with pytest.raises(Refusal, match=cause):
        Calculation(Book(path.read_bytes()), {("Model", 1, 1): variable(0)}).value_of(("Model", 1, 3))
