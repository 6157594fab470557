"""Arithmetic that gives the same bits on every processor and operating system.

IEEE 754 fixes the results of + - * /, the square root and the fused multiply-add, so all here is built from
those. The C library's functions, NumPy's, `**` on floats, `einsum`, BLAS and LAPACK each round in their own
way, and must not decide anything in a run. NumPy's `sum`, `mean` and `var` add in a fixed order, and may.

`exp`, `log` and `cos_of_turns` are for kernels. The other names here are for Python, and take arrays.
"""

from gadesk.core.maths.exponential import exp, expm1s, exps, log, logs, powers, tanhs
from gadesk.core.maths.matrices import matmul
from gadesk.core.maths.trigonometry import cos, cos_of_turns, sin

__all__ = ["cos", "cos_of_turns", "exp", "expm1s", "exps", "log", "logs", "matmul", "powers", "sin", "tanhs"]
