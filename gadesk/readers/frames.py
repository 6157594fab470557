"""The one import of polars. Its usual build ends the process on a processor without AVX2."""

import warnings

from gadesk.core.errors import InputError

__all__ = ["pl"]

# polars gives this warning just before it loads the code that would crash.
warnings.filterwarnings("error", "Missing required CPU features", RuntimeWarning)
try:
    import polars as pl
except RuntimeWarning:
    raise InputError(
        "this computer's processor lacks AVX2, which the library that reads tables needs. "
        'Add its build for older processors with `pip install "polars[rtcompat]"`, and start gadesk again'
    ) from None
