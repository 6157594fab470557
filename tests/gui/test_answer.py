import subprocess
import sys
import threading
from html import unescape

import pypdfium2
from PySide6.QtWidgets import QWidget

from gadesk.gui.pages.answer import dock

MIX = {
    "kind": "formula",
    "objective": "maximise profit = 3x + 5y",
    "constraints": ["x <= 4", "2y <= 12", "3x + 2y <= 18"],
    "variables": [{"name": name, "low": 0, "present": 1} for name in "xy"],
}


def worked_out(user):
    user.settle()
    answer = user.window.desk.answer
    user.wait(lambda: answer.answer is not None and not answer.is_busy)
    return answer


def set_up(user, problem):
    user.document.set_up(problem)
    return worked_out(user)


def in_sight(user):
    desk = user.window.desk
    return {kind for kind, each in {**desk.docks, "answer": desk.answer}.items() if each.isVisible()}


def report(user, path):
    user.press("Report…")
    user.name_file(path)
    user.wait(path.exists)


def test_each_job_has_its_layout(user):
    four = {"fitness", "solution", "population", "wheel"}
    assert in_sight(user) == four and not user.window.desk.bar.isVisible()
    user.choose("problem.kind", "Your own formula")
    answer = worked_out(user)
    assert in_sight(user) == {"answer", "solution", "fitness"}
    assert answer.width() > user.window.desk.docks["solution"].width()
    assert not any(each.isVisible() for each in user.window.form.findChildren(QWidget, "algorithm.preset"))
    user.press("The algorithm")
    assert in_sight(user) == four - {"wheel"} and user.window.form.row("algorithm.preset").isVisible()
    user.choose("algorithm.preset", "Textbook")
    assert in_sight(user) == four
    user.press("The answer")
    assert in_sight(user) == {"answer", "solution", "fitness"}
    user.choose("problem.kind", "OneMax")
    assert in_sight(user) == four


def test_a_linear_model_shows_its_prices_and_writes_them(user, tmp_path, monkeypatch):
    threads, analysed = [], dock.analysed
    monkeypatch.setattr(
        dock,
        "analysed",
        lambda *given, **named: threads.append(threading.current_thread()) or analysed(*given, **named),
    )
    answer = set_up(user, MIX)
    assert answer.headline.text() == "profit: 36" and "than the present 8" in answer.change.text()
    assert in_sight(user) == {"answer", "solution"}
    assert answer.pages["Solution"].sections[1].sheet.rows[0] == ["x <= 4", 2, 4, 2, "Met"]
    assert [row[2] for row in answer.pages["Sensitivity"].sections[0].sheet.rows] == [1.5, 1]
    assert threads and threading.main_thread() not in threads
    assert user.frame.shown.evaluations == user.frame.calls == 1
    report(user, tmp_path / "mix.html")
    assert "3x + 2y &lt;= 18" in (tmp_path / "mix.html").read_text()


def test_a_long_answer_is_cut_to_one_page(user, tmp_path):
    variables = [{"name": "x", "count": 300, "low": 0, "high": 9}]
    problem = {"objective": "maximise sum(i x[i], i, 1, 300)", "constraints": ["x <= 2", "sum(x) <= 9"]}
    answer = set_up(user, {"kind": "formula", "variables": variables, **problem})
    assert len(answer.pages["Solution"].sections[1].sheet.rows) == 301
    report(user, tmp_path / "long.pdf")
    pdf = pypdfium2.PdfDocument(tmp_path / "long.pdf")
    text = pdf[0].get_textpage().get_text_range()
    assert len(pdf) == 1 and "of 301 rows are shown" in text and "x[300]" in text


def test_chosen_items_come_with_their_limits_and_names_stay_text(user, tmp_path):
    path = tmp_path / "items.csv"
    path.write_text("item,worth,kg\n<b>tent</b>,9,4\n<img src=x>,5,3\nstove,1,5\n")
    answer = set_up(user, {"kind": "knapsack", "file": path, "value": "worth", "limits": ["kg <= 8"]})
    user.run()
    worked_out(user)
    items, limits = answer.pages["Solution"].sections
    assert [row[0] for row in items.sheet.rows] == ["<b>tent</b>", "<img src=x>"]
    assert limits.sheet.rows == [["kg <= 8", 7, 8, 1, "Met"]]
    report(user, tmp_path / "items.html")
    html = (tmp_path / "items.html").read_text()
    assert "<b>" not in html and html.count("<img") == 1 and "<b>tent</b>" in unescape(html)
    assert "lick" not in html.partition("base64")[0] + html.rpartition("alt=")[2]


def test_a_session_is_analysed_without_running_its_code(user, tmp_path):
    mark, code = tmp_path / "ran", tmp_path / "own.py"
    code.write_text(f"open({str(mark)!r}, 'w').close()\ndef fitness(x):\n    return float((x**2).sum())\n")
    settings = ["--set", "problem.length=2", "--set", "stop.calls=150", "--set", "problem.workers=1"]
    command = ["run", code, "--allow-code", "--set", "seed=1", *settings, "--save", tmp_path / "own.gadesk"]
    subprocess.run([sys.executable, "-m", "gadesk", *command], check=True, capture_output=True)
    mark.unlink()
    user.drop(tmp_path / "own.gadesk")
    calls = user.frame.calls
    assert "no more were made" in worked_out(user).answer.notes["responses"].lower()
    assert not mark.exists() and user.frame.calls == calls
