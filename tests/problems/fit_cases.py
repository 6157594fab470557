"""Models with known parameters, noisy tables made from them, and scipy's fit when it starts at the truth."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import curve_fit


class Case(NamedTuple):
    model: str
    """Its right side is Python too, once ^ is replaced."""
    truth: dict
    x: np.ndarray
    noise: float


def _case(right, x, noise, **truth):
    return Case(f"y = {right}", truth, np.asarray(x, float), noise)


_even, _spread = np.linspace, np.geomspace
_PEAKS = "a*exp(-b*x) + c*exp(-(x-m1)^2/w1^2) + d*exp(-(x-m2)^2/w2^2)"
_CUBICS = "(a + b*x + c*x^2 + d*x^3)/(1 + f*x + g*x^2 + h*x^3)"
_FOUR = " + ".join(f"a{n}/(1 + ((x-m{n})/w{n})^2)" for n in range(4))
_FOUR_PEAKS = {
    f"{name}{place}": value
    for place, peak in enumerate([(5, 1120, 6), (3, 1340, 20), (8, 1580, 12), (2, 1620, 8)])
    for name, value in zip("amw", peak, strict=True)
}
CASES = {
    "decay": _case("a*exp(-b*x) + c", _even(0, 50, 40), 0.3, a=60, b=0.08, c=20),
    "two_decays": _case(
        "a + b*exp(-x*d) + c*exp(-x*f)",
        _even(0, 320, 33),
        1.4e-3,
        a=0.375,
        b=1.94,
        c=-1.46,
        d=0.0129,
        f=0.0221,
    ),
    "blended_peaks": _case(
        _PEAKS, _even(1, 250, 250), 2.3, a=99, b=0.011, c=100.7, m1=111.6, w1=23.3, d=73.7, m2=147.8, w2=19.7
    ),
    "four_peaks": _case(f"{_FOUR} + c", _even(1000, 1800, 800), 0.05, **_FOUR_PEAKS, c=1),
    "thermistor": _case("a*exp(b/(x + c))", _even(50, 125, 16), 2.6, a=5.6e-3, b=6181, c=345.2),
    "transmission": _case(
        "a/b*exp(-0.5*((x-c)/b)^2)",
        [*_even(400, 435, 8), *_even(436, 465, 20), *_even(470, 500, 7)],
        7e-3,
        a=1.55,
        b=4.09,
        c=451.5,
    ),
    "expansion": _case(
        _CUBICS,
        _spread(14, 850, 236),
        0.08,
        a=1.078,
        b=-0.1227,
        c=4.086e-3,
        d=-1.426e-6,
        f=-5.761e-3,
        g=2.405e-4,
        h=-1.231e-7,
    ),
    "quadratics": _case(
        "(a + b*x + c*x^2)/(1 + d*x + f*x^2)",
        _even(9, 371, 151),
        0.16,
        a=1.67,
        b=-0.139,
        c=2.6e-3,
        d=-1.72e-3,
        f=2.17e-5,
    ),
    "richards": _case("a/(1 + exp(b - c*x))^(1/d)", _even(1, 15, 15), 10, a=700, b=5.28, c=0.76, d=1.28),
    "arctangent": _case(
        "a - b*x - atan(c/(x - d))/pi", _even(-4870, -460, 25), 2e-3, a=0.2, b=-6.2e-6, c=1204, d=-181
    ),
    "root": _case("a*(1 - (1 + 2*b*x)^(-0.5))", _even(77, 760, 14), 0.06, a=636, b=2.08e-4),
    "arrhenius": _case("A*exp(-E/(8.314*x))", _even(300, 400, 20), 0.02, A=3e11, E=8e4),
    "michaelis": _case("V*x/(K + x)", _spread(1e-7, 1e-4, 12), 1e-11, V=2e-9, K=4e-6),
    "hill": _case("d + (a - d)/(1 + (x/c)^n)", _spread(1e-10, 1e-4, 24), 2, d=5, a=98, c=3e-8, n=1.3),
    "power": _case("a*x^b + c", _spread(1e3, 1e7, 30), 1e-4, a=0.3, b=-0.25, c=0.002),
    "weibull": _case("1 - exp(-(x/s)^k)", _even(0, 9000, 30), 0.01, s=4000, k=3.5),
    "years": _case("K/(1 + exp(-r*(x - x0)))", _even(1950, 2020, 71), 1e5, K=9e6, r=0.11, x0=1994),
    "growth": _case("a*exp(b*x) + c", _even(1990, 2020, 31), 1, a=1e-42, b=0.05, c=30),
    "timestamps": _case(
        "a*exp(-((x - m)/w)^2) + c", 1.7e9 + _even(0, 86400, 500), 0.1, a=3, m=1.7e9 + 5e4, w=900, c=10
    ),
    "daily": _case("a*sin(2*pi*(x - s)/P) + c", 1.7e9 + _even(0, 1e6, 400), 0.5, a=4, s=1.7e9, P=86400, c=12),
    "ringing": _case(
        "a*exp(-d*x)*cos(w*x + p) + c", _even(0, 0.02, 500), 0.05, a=2, d=180, w=9000, p=1, c=0.3
    ),
    "two_tones": _case(
        "a*sin(w*x + p) + b*sin(v*x + q)", _even(0, 10, 600), 0.3, a=2, w=31, p=0.5, b=0.7, v=77, q=2
    ),
    "broken_line": _case("a + b*x + c*(x - k)*(x > k)", _even(0, 100, 80), 0.5, a=3, b=0.2, c=0.9, k=62),
    "long_decay": _case(
        "a*exp(-b*x) + c*exp(-d*x) + f", _even(0, 100, 100_000), 0.3, a=5, b=0.5, c=2, d=0.04, f=1
    ),
    "long_peak": _case(
        "a*exp(-((x - m)/w)^2) + b + c*x", _even(0, 1000, 100_000), 0.1, a=4, m=713, w=0.8, b=1, c=1e-3
    ),
    "long_wave": _case("a*sin(w*x + p) + c", _even(0, 100, 100_000), 1, a=2, w=2 * np.pi * 3.3, p=1, c=5),
}


def _function(case):
    code = compile(case.model.removeprefix("y = ").replace("^", "**"), "model", "eval")
    known = {"exp": np.exp, "sin": np.sin, "cos": np.cos, "atan": np.arctan, "pi": np.pi}
    return lambda x, *values: eval(code, known | dict(zip(case.truth, values, strict=True)) | {"x": x})


def generated(case, seed):
    noise = np.random.default_rng(seed).normal(0, case.noise, len(case.x))
    return pd.DataFrame({"x": case.x, "y": _function(case)(case.x, *case.truth.values()) + noise})


def reference(case, table):
    """The sum of squares and the standard errors."""
    function, truth = _function(case), np.array(list(case.truth.values()), float)
    x, y = table["x"].to_numpy(), table["y"].to_numpy()

    def slopes(x, *values):  # By complex steps, which lose no digits.
        steps = np.diag(1e-30j * truth)
        return np.array([function(x, *(values + step)).imag for step in steps]).T / (1e-30 * truth)

    with np.errstate(all="ignore"):
        values, covariance = curve_fit(
            function, x, y, truth, jac=slopes, ftol=1e-15, xtol=1e-15, maxfev=20_000
        )
    return float(np.square(y - function(x, *values)).sum()), np.sqrt(np.diag(covariance))
