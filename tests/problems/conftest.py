import pytest

from tests.problems.files import written


@pytest.fixture
def file(tmp_path):
    """Writes a text in which ` / ` stands for a new line."""
    return lambda text, name="f.csv": written(tmp_path, name, text.replace(" / ", "\n") + "\n")


@pytest.fixture
def saved(tmp_path):
    """Writes these lines as a file."""

    def save(lines, name="t.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(("\n".join(lines) + "\n").encode(encoding))
        return tmp_path / name

    return save
