"""A seed keeps giving the run that it gave."""

import json

import pytest

from tests.digests import RECORD, digests_of
from tests.variety import CASES, NAMES


@pytest.mark.parametrize(("name", "case"), list(zip(NAMES, CASES, strict=True)), ids=NAMES)
def test_each_run_is_as_recorded(name, case):
    """If a change is meant, record it with `python -m tests.digests`."""
    assert digests_of(case) == json.loads(RECORD.read_text("utf-8"))[name]
