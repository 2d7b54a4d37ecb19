"""ftrace_define, and the headers of reports."""

import sqlite3

import pytest
from support import FIXTURES, columns_of, connect, one, opened, rows
from support.generate import line

TICKS = """-- Which ticks are large?
--
-- needs: tick
-- optional: tock
-- param: least INTEGER Leave out smaller ones.
-- ts  INTEGER  When.
-- thread columns: tid
-- n   INTEGER  Its number.
-- twice INTEGER HIDDEN  Twice that.
SELECT ts, utid, n, 2 * n FROM tick WHERE n >= ifnull(:least, 0);
"""


def define(db, name, text):
    return one(db, "SELECT ftrace_define(?, ?)", name, text)


def of_select(select):
    return f"-- A question?\n--\n-- n INTEGER A number.\n{select}"


@pytest.fixture
def db(tmp_path):
    return opened(tmp_path, "".join(line(7, 0, n, f"tick: n={n}") for n in (1, 2, 3)))


@pytest.mark.parametrize(
    "text", [TICKS, "\ufeff" + TICKS.replace("\n", "\r\n")], ids=["plain", "from Windows"]
)
def test_a_defined_report_is_a_table_like_ours(db, text):
    assert define(db, "ticks", text) == "ticks"
    assert columns_of(db, "ticks") == ["ts", "tid", "n"]
    assert rows(db, "SELECT *, twice, thread_name FROM ticks(3)") == [(3000, 7, 3, 6, "task")]
    assert one(db, "SELECT count(*) FROM ticks") == 3
    assert (
        one(db, "SELECT description FROM ftrace_help WHERE name = 'ticks' AND kind = 'report'")
        == "Which ticks are large?"
    )
    assert rows(db, "SELECT * FROM trace_coverage WHERE report = 'ticks'") == [("ticks", 1, None, "tock")]


def test_it_reads_its_own_trace_and_none_of_the_users_tables(db, tmp_path):
    (tmp_path / "other").write_text(line(8, 0, 1, "tick: n=9"))
    db.executescript("CREATE TABLE tick (n); CREATE TABLE threads (x)")
    define(db, "ticks", TICKS)
    define(db, "outer_ticks", of_select("SELECT n + (SELECT max(tid) FROM threads) FROM ticks"))
    assert rows(db, "SELECT n FROM outer_ticks(?)", str(tmp_path / "other")) == [(17,)]
    assert rows(db, "SELECT n FROM ticks(NULL, ?)", str(FIXTURES / "linux-6.12/tgid.txt")) == []


def test_a_missing_event_can_stand_as_an_empty_table(db):
    define(db, "tocks", of_select("-- if missing: tock(n)\nSELECT count(n) FROM tock"))
    assert one(db, "SELECT n FROM tocks") == 0


def test_defining_again_replaces_it_for_the_reports_that_use_it_too(db):
    define(db, "inner_one", of_select("SELECT 1"))
    define(db, "outer_one", of_select("SELECT n + 10 FROM inner_one"))
    assert one(db, "SELECT n FROM outer_one") == 11
    define(db, "inner_one", of_select("SELECT 2"))
    assert one(db, "SELECT n FROM outer_one") == 12


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("cpu_slices", of_select("SELECT 1"), "taken"),
        ("reclaims", of_select("SELECT 1"), "taken"),
        ("a b", of_select("SELECT 1"), "a name is a word"),
        ("r", "SELECT 1", "line 1: .*describe each column"),
        ("r", "-- Why?\n--\n-- n BLOB A value.\nSELECT 1", "line 3: expected a column"),
        ("r", of_select("-- n TEXT Again.\nSELECT 1, 2"), "line 4: .* named n already"),
        ("r", of_select("SELECT 1, 2"), "line 4: the SELECT gives 2 columns"),
        ("r", of_select("SELECT\n  nonesuch FROM threads"), "line 5: no such column"),
        ("r", of_select("SELECT :what"), "line 4: .* no parameter for :what"),
        ("r", of_select("SELECT 1;\nSELECT 2"), "line 5: .* one SELECT"),
        ("r", of_select("ATTACH ':memory:' AS other"), "line 4: .* one SELECT"),
    ],
)
def test_a_bad_definition_is_refused_with_its_line(db, name, text, message):
    with pytest.raises(sqlite3.OperationalError, match=message):
        define(db, name, text)


def test_reports_in_a_circle_are_an_error(db):
    define(db, "hen", of_select("SELECT n FROM egg"))
    define(db, "egg", of_select("SELECT n FROM hen"))
    with pytest.raises(sqlite3.OperationalError, match="circle"):
        rows(db, "SELECT * FROM hen")


def test_a_stored_view_cannot_define_one():
    db = connect()
    db.execute("CREATE VIEW v AS SELECT ftrace_define('r', '')")
    with pytest.raises(sqlite3.OperationalError, match="unsafe use"):
        rows(db, "SELECT * FROM v")
