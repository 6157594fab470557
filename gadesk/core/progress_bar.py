"""The progress bar of the command line and of scripts."""

from typing import Any

from tqdm import tqdm

# Below one a second, tqdm's usual rate turns over and reads "2.76s/ generations".
_WITH_END = "{l_bar}{bar}| {n_fmt}/{total_fmt} [{elapsed}<{remaining}, {rate_noinv_fmt}{postfix}]"
_WITHOUT_END = "{n_fmt}{unit} [{elapsed}, {rate_noinv_fmt}{postfix}]"


def counting(things: str, total: float | None, **options: Any) -> "tqdm[Any]":
    """`things` is a plural, such as "generations". The options are tqdm's."""
    return tqdm(total=total, unit=f" {things}", bar_format=_WITH_END if total else _WITHOUT_END, **options)
