"""query_traces of the Python package, from the checkout."""

import sys
from concurrent.futures import ProcessPoolExecutor

import pytest
from support import EXTENSION, ROOT

sys.path.insert(0, str(ROOT / "ext/packaging/python"))
from sqlite_ftrace import query_traces  # noqa: E402

MARKERS = "SELECT name, dur FROM thread_slices WHERE dur >= ?"


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    for name, end in ("a.txt", 2), ("c [1].txt", 5):
        (tmp_path / name).write_text(
            f" app-7 [000] 1.000: tracing_mark_write: B|7|load\n app-7 [000] 1.00{end}: tracing_mark_write: E\n"
        )
    (tmp_path / "b.txt").write_text("not a trace\n")
    monkeypatch.setenv("FTRACE_EXTENSION", str(EXTENSION))
    monkeypatch.chdir(tmp_path)


def test_a_file_that_fails_is_one_row_of_the_table(capsys):
    first, junk, last = query_traces(MARKERS, "*.txt", [0])
    assert first == {"trace": "a.txt", "name": "load", "dur": 2_000_000, "trace_error": None}
    assert list(junk) == list(first) and junk["dur"] is None and "cannot read" in junk["trace_error"]
    assert (last["trace"], last["dur"]) == ("c [1].txt", 5_000_000)
    assert capsys.readouterr().err == ""


def test_another_executor_with_progress(capsys):
    with ProcessPoolExecutor(1) as executor:
        rows = query_traces(MARKERS, ["c [1].txt", "a.txt"], [3e6], executor=executor, progress=True)
        assert executor.submit(abs, -1).result() == 1, "it stays usable"
    assert [row["trace"] for row in rows] == ["c [1].txt"]
    assert "2 of 2 traces" in capsys.readouterr().err


def test_a_pattern_without_a_match_is_an_error_row():
    [row] = query_traces("SELECT 1", "*.dat")
    assert row["trace"] == "*.dat" and "No such file" in row["trace_error"]


def test_no_column_hides_another():
    [row] = query_traces("SELECT 1 AS trace, 2 AS n, 3 AS n", "c [1].txt")
    assert row == {"trace": "c [1].txt", "trace_": 1, "n": 2, "n_": 3, "trace_error": None}
