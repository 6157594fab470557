"""Commands are split and filled in without a shell, and results are found as programs really print them."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gadesk.core.errors import InputError
from gadesk.engine.resolve import resolve
from gadesk.evaluation.program.command import filled, join_command, split_command, value_text
from gadesk.evaluation.program.output import NotFound, named_result, read_output, unnamed_results


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("drag = 1.5", 1.5),
        (" DRAG =  0.1234D+03", 123.4),
        ("drag=-1.5-103", -1.5e-103),
        ("drag: 1.0Q2 N", 100),
        ("drag -.5", -0.5),
        ("drag = 5.", 5),
        ("The drag is 2.5.", 2.5),
        ("drag = 0x1.8p+1", 3),
        ("drag = 1.5e+003", 1500),
        ("drag = 12,5", 12.5),
        ("drag = 1,25E-02", 0.0125),
        ("drag = 1.234,5", 1234.5),
        ("drag = 1,234.5", 1234.5),
        ("drag = 1'234.5", 1234.5),
        ("drag = 1\u202f234,5", 1234.5),
        ("drag = 1,234,567", 1234567),
        ("lift = 0,5\ndrag = 1,234", 1.234),
        ("drag=1.5,lift=2.5", 1.5),
        ("drag=3, lift=2", 3),
        ("drag = 1.5,2.5", 1.5),
        ("drag (kN/m2) ........ 7", 7),
        ("drag [1/s] = 7", 7),
        ('{"lift": 1, "drag": 2e-3}', 0.002),
        ('{"drag": [0.25]}', 0.25),
        ("<drag>4.5</drag>", 4.5),
        ("drag,4.5\nlift,3", 4.5),
        ("drag = 9\ndrag = 8\nwriting drag to a file", 8),
        ("drag = 2\ndrag2 = 3\ntotal_drag = 4", 2),
        ("step,lift,drag\n1,2,30\n2,3,40\n", 40),
        ("step;drag\n1;2,5\n", 2.5),
        ("#  step   drag   lift\n  ---- ----\n  1  0.5D0  2\n  2  0.25D0  3\ndone", 0.25),
        ("| lift | drag |\n|--|--|\n| 1 | 2 |", 2),
        ("drag =\n\n    0.3100\n", 0.31),
    ],
)
def test_a_named_result_is_found(text, value):
    assert named_result(text, "drag").value == value


@pytest.mark.parametrize(
    "last",
    ["NaN", "-nan(ind)", "Infinity", "1.#INF", "-1.#IND00", "******  lift = 3", "diverged", "1e999", "1.2.3"],
)
def test_a_last_result_that_is_no_number_never_falls_back_on_an_earlier_one(last):
    with pytest.raises(NotFound):
        named_result(f"drag = 5\ndrag = {last}\n", "drag")


def test_a_comma_that_could_mean_either_is_never_guessed():
    with pytest.raises(InputError, match=r"1234 or 1\.234"):
        named_result("drag = 1,234", "drag")
    assert [named_result("drag = 1,234", "drag", mark).value for mark in ("point", "comma")] == [1234, 1.234]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("3.5\n", [3.5]),
        ("result: 3,5\n", [3.5]),
        ("step 1\nstep 2\n 1.0E+00-2.0E+00\n", [1, -2]),
        ("1.5,2.5", [1.5, 2.5]),
        ("3,4", [3, 4]),
        ("[1, 2]", [1, 2]),
        ("1\n2\n", [1, 2]),
        ("*****\nx2 solver\n7\n", [7]),
    ],
)
def test_bare_numbers_need_no_name(text, values):
    assert [each.value for each in unnamed_results(text, len(values))] == values


@pytest.mark.parametrize("text", ["", "0.53\nDone in 0.3 s\n", "1 2", "5\n********\n", "nan"])
def test_bare_numbers_are_not_picked_from_among_others(text):
    with pytest.raises(NotFound):
        unnamed_results(text, 1)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_values_survive_the_journey_in_every_notation(value):
    assert float(value_text(value)) == value
    for text in (
        repr(value),
        f"{value:.17E}".replace("E", "D"),
        f"{value:.17e}".replace(".", ","),
        value.hex(),
    ):
        assert math.isclose(named_result(f"f = {text}", "f").value, value, rel_tol=0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_output_in_any_encoding_and_colour(encoding, tmp_path):
    (tmp_path / "out").write_bytes("[1] Größe = \x1b[1;32m2,5\x1b[0m\r\n".encode(encoding))
    assert named_result(read_output(tmp_path / "out"), "größe").value == 2.5


def test_commands_keep_windows_paths_and_quotes():
    words = split_command(r""""C:\Program Files\sim.exe" --name="a b" C:\it's\x -c 'say("hi")' "" """)
    assert words == [r"C:\Program Files\sim.exe", "--name=a b", r"C:\it's\x", "-c", 'say("hi")', ""]


@given(st.lists(st.text("a \\\"'=|", max_size=6), max_size=4))
def test_a_command_is_shown_as_it_would_be_typed(words):
    assert split_command(join_command(words)) == words


def test_templates_leave_other_braces_alone():
    values = {"x": -1e-5, "n": 3, "v": [1.0, 2.5]}
    template = 'a {x} ${x} {{ n }} {n:03d} {x:10.2E} {v} {v[2]} {other} { "k": {n}}'
    assert filled(template, values) == 'a -0.00001 -0.00001 3 003  -1.00E-05 1.0 2.5 2.5 {other} { "k": 3}'


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"command": "sim {x} > out.txt"}, "only a shell understands"),
        ({"command": 'sim "{x}'}, "never closed"),
        ({"command": "sim {X}"}, "never get x"),
        ({"command": "sim {x[2]}"}, "numbered from 1 to 1"),
        ({"command": "sim {x:s}"}, "format does not suit"),
        ({"command": "run.BAT {x}"}, "through a shell"),
        ({"command": ["run.cmd. "]}, "through a shell"),
        ({"command": "cmd.exe /c sim {x}"}, "through a shell"),
        ({"command": "bash -ec 'sim {x}'"}, "through a shell"),
        ({"command": "sim", "output": "../out"}, "call's own folder"),
        ({"command": "sim", "template": "{x}", "input": "C:\\in"}, "call's own folder"),
        ({"command": "sim", "results": ["mass", "stress"]}, "needs a goal of its own or a limit"),
        ({"command": "sim", "results": ["mass", "1 < t < 2"]}, "at most one limit"),
        ({}, "command: is needed"),
    ],
)
def test_a_command_that_cannot_be_meant_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        resolve(
            {"problem": {"kind": "program", "variables": [{"name": "x", "low": 0, "high": 1}], **settings}}
        )


def test_a_batch_file_may_take_its_values_from_an_input_file():
    variables = [{"name": "x", "low": 0, "high": 1}]
    task = resolve(
        {"problem": {"kind": "program", "variables": variables, "command": "a.bat", "template": "{x}"}}
    ).task
    assert task.command.words == ("a.bat",)
