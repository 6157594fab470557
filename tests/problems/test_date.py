import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gadesk
from tests.support import bits, recipe, settings


@given(
    st.integers(0, 15), st.integers(0, 31) | st.just(29), st.integers(0, 2047) | st.sampled_from([1900, 2000])
)
def test_the_cost_is_the_distance_on_the_calendar(month, day, year):
    task = recipe("date", problem={"date": "1975-06-01"}).task
    try:
        expected = abs((datetime.date(year, month, day) - datetime.date(1975, 6, 1)).days)
    except ValueError:
        expected = np.nan
    np.testing.assert_equal(task.evaluate(bits(f"{month:04b}{day:05b}{year:011b}")).objectives, [expected])


@pytest.mark.parametrize("date", ["1859-11-24", "1024-01-01", "2000-02-29"])
def test_the_recommended_preset_finds_the_date(date):
    result = gadesk.run(settings("date", preset="recommended", problem={"date": date}))
    assert (result.best, result.details["date"]) == (0, date)
    assert result.history["invalid"].max() > 0


def test_a_population_that_is_all_invalid_stops_and_says_why():
    with pytest.raises(gadesk.InputError, match="every individual is invalid"):
        for seed in range(200):
            gadesk.run(settings("date", seed, population=2, stop={"generations": 0}))
