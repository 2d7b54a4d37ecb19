"""The pytest fixtures that several files use."""

import contextlib

import pytest
from support import connect


@pytest.fixture
def db():
    with contextlib.closing(connect()) as connection:
        yield connection


@pytest.fixture
def save(tmp_path):
    def saved(data, name="träce of a.bin"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return saved


def pytest_collection_modifyitems(items):
    """The C programs take longest, so they start first and leave no core idle at the end."""
    items.sort(key=lambda item: item.path.name != "test_unit.py")
