"""The examples in the manual run."""

import re
import shlex
from itertools import pairwise
from pathlib import Path

import pytest

import gadesk
from gadesk.cli import main
from gadesk.commands.reference import markdown
from gadesk.engine.catalogue import STAGES, operators, problems
from gadesk.gui.launch import DEBIAN_PACKAGES
from gadesk.gui.shell import manual

ROOT = Path(__file__).parent.parent
PAGES = {
    path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
TABLES = {"staff.csv": "name,wage\nA,90\nB,110\nC,100\n", "days.csv": "day,need\nMon,2\nTue,1\n"}
EXAMPLES = [
    pytest.param(language, code, id=f"{name}-{language}")
    for name, page in sorted(PAGES.items())
    for language, code in re.findall(r"```(toml|text|python)\n(.*?)```", page, re.DOTALL)
    if language != "python" or "gadesk" in code
]


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_recipes_files_and_programs(language, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "example").write_text(code, encoding="utf-8")
    for name, table in TABLES.items():
        (tmp_path / name).write_text(table, encoding="utf-8")
    names = {}
    if language == "python":
        exec(code, names)
    assert (names.get("result") or gadesk.run(tmp_path / "example")).feasible


COMMANDS = {
    name: found
    for name, page in PAGES.items()
    if (found := re.findall(r"^gadesk ((?:run|export|list|experiment) .*)$", page, re.MULTILINE))
}


@pytest.mark.parametrize("name", COMMANDS)
def test_commands(name, qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in map(shlex.split, COMMANDS[name]):
        assert main(command) == 0
        written = [
            file for option, file in pairwise(command) if option in ("--to", "--save", "--report", "--table")
        ]
        assert all((tmp_path / file).stat().st_size > 100 for file in written)


def test_the_reference_is_up_to_date():
    assert PAGES["reference.md"] == markdown()


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    folder = ROOT if name == "README.md" else ROOT / "docs"
    for file, section in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", PAGES[name]):
        assert (folder / (file or name)).is_file()
        headings = re.findall(r"^#+ (.*)", PAGES.get(Path(file or name).name, ""), re.MULTILINE)
        assert not section or section in [each.lower().replace(" ", "-") for each in headings]


def test_every_problem_and_operator_is_in_the_manual():
    assert [each.kind for each in problems() if f"`{each.kind}`" not in PAGES["problems.md"]] == []
    kinds = {each.kind for stage in STAGES for each in operators(stage)} - {"none"}
    assert {kind for kind in kinds if f"`{kind}`" not in PAGES["algorithm.md"]} == set()


def test_the_readme_and_ci_install_the_libraries_that_gadesk_asks_for():
    assert DEBIAN_PACKAGES in PAGES["README.md"] and DEBIAN_PACKAGES in (ROOT / ".ci/run").read_text()


def test_every_page_is_in_the_readme_and_users_pages_are_in_the_window():
    pages = {name.removesuffix(".md") for name in PAGES} - {"README"}
    assert {name for name in pages if f"(docs/{name}.md)" not in PAGES["README.md"]} == set()
    assert pages - set(manual.PAGES) == {"architecture", "performance"}
