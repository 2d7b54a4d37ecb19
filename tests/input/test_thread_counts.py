"""No answer depends on how many threads read the trace, or on which of them met what first."""

import sqlite3

import pytest
from support import connect, one, rows
from support.generate import line

THREADS = [1, 2, 8, 8, 8]


def with_threads(count):
    connection = connect()
    rows(connection, "SELECT ftrace_threads(?)", count)
    return connection


def write(path, events):
    path.write_text("".join(line(7, 0, 1 + i, event) for i, event in enumerate(events)))
    return str(path)


def test_an_event_named_by_a_number_does_not_hide_a_tracers_entries(tmp_path):
    events = ["412: hello"] * 5 + (["own: a=1"] * 99 + ["412:120:R   + [001]    77: 49:R disk"]) * 200
    path = write(tmp_path / "trace", events)
    for count in THREADS:
        sql = "SELECT count(*) FROM (SELECT name FROM events(?) ORDER BY ts DESC) WHERE name = 'wakeup'"
        assert one(with_threads(count), sql, path) == 200


def test_the_rowids_of_event_fields_do_not_show_which_name_was_met_first(tmp_path):
    path = write(tmp_path / "trace", [f"event_{i // 8}: p={i:0900}" for i in range(3000)])
    sql = "SELECT rowid, event FROM event_fields(?)"
    expected = rows(with_threads(1), sql, path)
    assert len({rowid for rowid, _ in expected}) == 375
    for count in THREADS:
        connection = with_threads(count)
        rows(connection, "SELECT * FROM events(?) WHERE name = 'event_300'", path)
        assert rows(connection, sql, path) == expected


def test_the_first_value_that_does_not_fit_its_column_is_the_one_named(tmp_path):
    for count in THREADS:
        connection, path = with_threads(count), write(tmp_path / "trace", ["own: a=1 b=1"])
        connection.execute(f"CREATE VIRTUAL TABLE temp.own USING tracepoint('{path}', 'own')")
        write(tmp_path / "trace", ["own: a=1 b=1"] * 20000 + ["own: a=x b=1"] + ["own: a=1 b=x"] * 20000)
        with pytest.raises(sqlite3.OperationalError, match="column a was declared INTEGER"):
            rows(connection, "SELECT sum(a), sum(b) FROM own")
