"""The constants and functions of formulas, under the names that other programs give them too."""

import math

from gadesk.encodings.tree import nodes

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e, "true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
UNARY = {
    "sin": nodes.SIN,
    "cos": nodes.COS,
    "tan": nodes.TAN,
    "exp": nodes.EXP,
    "abs": nodes.ABSOLUTE,
    "asin": nodes.ASIN,
    "acos": nodes.ACOS,
    "atan": nodes.ATAN,
    "sqrt": nodes.TRUE_SQRT,
    "sign": nodes.SIGN,
    "arcsin": nodes.ASIN,
    "arccos": nodes.ACOS,
    "arctan": nodes.ATAN,
    "floor": nodes.FLOOR,
    "sinh": nodes.SINH,
    "cosh": nodes.COSH,
    "tanh": nodes.TANH,
    "ln": nodes.TRUE_LOG,
    "log": nodes.TRUE_LOG,
    "log10": nodes.LOG10,
    "log2": nodes.LOG2,
}
SPECIAL = {"log1p": nodes.LOG1P, "expm1": nodes.EXPM1, "erf": nodes.ERF, "erfc": nodes.ERFC}
SPECIAL |= {"gamma": nodes.GAMMA, "lgamma": nodes.LOG_GAMMA}
BINARY = {"pow": nodes.POWER, "power": nodes.POWER, "atan2": nodes.ATAN2}
FOLDS = {"sum": nodes.ADD, "prod": nodes.MULTIPLY, "product": nodes.MULTIPLY, "mean": nodes.ADD}
FOLDS |= {"min": nodes.MINIMUM, "max": nodes.MAXIMUM}
ARGUMENT_COUNTS = {"if": 3, "mod": 2, **dict.fromkeys(BINARY, 2)}
OF_VARIABLES = ("length", "ones", "value")
FUNCTION_NAMES = (*UNARY, *BINARY, *FOLDS, *OF_VARIABLES, "ceil", "round", "if", "mod")
"""The basic functions. All others give way to a variable of the same name."""

_DEGREE = repr(math.pi / 180)
DEFINITIONS: dict[str, tuple[str | None, ...]] = {
    "if": (None, "if(a, b, 0)"),
    "floor": (None, "floor(a / b) b"),
    "ceil": (None, "ceil(a / b) b"),
    "trunc": ("sign(a) floor(|a|)", "trunc(a * 10^b) / 10^b"),
    "roundup": ("sign(a) ceil(|a|)", "roundup(a * 10^b) / 10^b"),
    "rint": ("if(|a| mod 2 = 0.5, trunc(a), round(a))", "rint(a * 10^b) / 10^b"),
    "mround": (None, "round(a / b) b"),
    "quotient": (None, "trunc(a / b)"),
    "rem": (None, "sign(a) * mod(|a|, |b|)"),
    "square": ("a^2",),
    "cbrt": ("sign(a) |a|^(1/3)",),
    "nthroot": (None, "if(b mod 2 = 1, sign(a) |a|^(1/b), a^(1/b))"),
    "hypot": (None, "sqrt(a^2 + b^2)"),
    "clip": (None, None, "min(max(a, b), c)"),
    "exp2": ("2^a",),
    "radians": (f"{_DEGREE} a",),
    "degrees": (f"a / {_DEGREE}",),
    "sind": ("sin(radians(a))",),
    "cosd": ("cos(radians(a))",),
    "tand": ("tan(radians(a))",),
    "sec": ("1 / cos(a)",),
    "csc": ("1 / sin(a)",),
    "cot": ("1 / tan(a)",),
    "asinh": ("sign(a) ln(|a| + sqrt(a^2 + 1))",),
    "acosh": ("ln(a + sqrt(a^2 - 1))",),
    "atanh": ("ln((1 + a) / (1 - a)) / 2",),
    "factorial": ("gamma(a + 1)",),
    "normcdf": ("erfc(-a / sqrt(2)) / 2", None, "normcdf((a - b) / c)"),
    "float": ("a",),
    "norm": ("sqrt(sum(a^2))",),
    "nnz": ("sum(a != 0)",),
}
"""What a function stands for with one argument a, with two, a and b, and with three."""

_OTHER_NAMES = {
    "abs": "fabs absolute",
    "atan2": "arctan2",
    "asinh": "arcsinh",
    "acosh": "arccosh",
    "atanh": "arctanh",
    "ceil": "ceiling",
    "degrees": "rad2deg",
    "radians": "deg2rad",
    "factorial": "fact",
    "gamma": "tgamma",
    "lgamma": "gammaln",
    "normcdf": "normsdist",
    "if": "where wenn si",
    "length": "len numel card",
    "max": "maximum fmax amax",
    "min": "minimum fmin amin",
    "mean": "average avg mittelwert moyenne",
    "nnz": "count_nonzero",
    "pow": "potenz puissance",
    "rem": "fmod",
    "rint": "around",
    "round": "runden arrondi",
    "sign": "sgn",
    "sqrt": "wurzel racine",
    "sum": "fsum summe somme",
    "trunc": "fix rounddown",
}
ALIASES = {other: name for name, others in _OTHER_NAMES.items() for other in others.split()}
OF_LISTS = (*FOLDS, "sumsq", "norm")
REDUCTIONS = (*OF_VARIABLES, "norm", "dot", "nnz")
"""These make one number of whole variables, whatever the number of their arguments."""
ALL_FUNCTIONS = {*FUNCTION_NAMES, *DEFINITIONS, *ALIASES, *OF_LISTS, *REDUCTIONS, "int", "sumproduct"}
ALL_FUNCTIONS |= {*SPECIAL, "count", "transpose"}
