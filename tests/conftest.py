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
