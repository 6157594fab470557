"""Which rows of a long table a one-page report keeps."""

from types import SimpleNamespace

from gadesk.analysis.findings import VariableFigure
from gadesk.analysis.sections import _variables


def test_changes_come_first_and_then_values_that_are_not_0():
    figures = [("idle", 0, 0, "lower"), ("small", 1, 1, ""), ("moved", 0.001, 0, ""), ("large", 9, 9, "")]
    section = _variables(SimpleNamespace(variables=[VariableFigure(*each) for each in figures]))
    assert [row[0] for row in section.cut(2).sheet.rows] == ["moved", "large"]
    assert "Remark" in section.sheet.header and "Remark" not in section.cut(3).sheet.header
