import subprocess
import sys

import pytest

import gadesk
from gadesk.cli import main

RECIPE = """
seed = 1
[problem]
kind = "formula"
objective = "maximise 3x + 5y"
constraints = ["x <= 4", "2y <= 12", "3x + 2y <= 18"]
variables = [{ name = "x", low = 0 }, { name = "y", low = 0 }]
"""


def test_the_command_writes_a_report_without_a_display(tmp_path):
    (tmp_path / "mix.toml").write_text(RECIPE)
    arguments = ["run", tmp_path / "mix.toml", "--report", tmp_path / "mix.html"]
    subprocess.run([sys.executable, "-m", "gadesk", *arguments], check=True, capture_output=True)
    page = (tmp_path / "mix.html").read_text()
    assert "Objective: 36" in page and ">1.5<" in page and "Proven" in page


def test_a_wrong_suffix_is_refused_before_the_run(tmp_path, capsys):
    (tmp_path / "mix.toml").write_text(RECIPE)
    assert main(["run", str(tmp_path / "mix.toml"), "--report", str(tmp_path / "mix.docx")])
    printed = capsys.readouterr()
    assert ".pdf" in printed.err and not printed.out


def test_a_result_reports_on_a_function_that_the_drawing_process_does_not_have(tmp_path):
    result = gadesk.run({"seed": 1, "problem": {"length": 2}, "stop": {"calls": 200}}, lambda x: sum(x**2))
    result.report(tmp_path / "own.html")
    assert "no more were made" in (tmp_path / "own.html").read_text().lower()
    with pytest.raises(gadesk.InputError, match="pdf"):
        result.report(tmp_path / "own.png")
