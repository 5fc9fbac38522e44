import pytest

from engine.core.sheet import cell_text
from engine.data.files import text
from engine.data.load import load
from engine.data.options import ImportOptions


@pytest.fixture
def read(tmp_path):
    """Loads text or bytes from a file, with any overrides."""

    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load(path, ImportOptions(**options))

    return read


@pytest.fixture
def small_pieces(monkeypatch):
    """Sends files of a few thousand rows down the path of large ones."""
    monkeypatch.setattr(text, "LARGE_FILE", 0)
    monkeypatch.setattr(text, "LARGE_PIECE", 8000)
    monkeypatch.setattr(text, "SMALL_PIECE", 4000)


@pytest.fixture
def contents():
    """A Source's table as {name: values}, with dates as text and None for what is missing."""

    def plain(column):
        if column.kind == "date":
            return [cell_text(value) or None for value in column.values]
        return [value if value == value else None for value in column.values.tolist()]

    return lambda source: {column.name: plain(column) for column in source.table.columns}
