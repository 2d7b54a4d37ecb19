"""findings and why on real recordings, each with one planted cause or none."""

import csv
import re

import pytest
from support import FIXTURES, connect, fixture_bytes, one, opened, quoted, rows

PLANTED = FIXTURES / "planted"
FACTS = {row["recording"]: row for row in csv.DictReader((PLANTED / "facts.csv").read_text().splitlines())}
TROUBLED = [name for name, facts in FACTS.items() if facts["kind"]]
HEALTHY = [name for name in FACTS if name not in TROUBLED]


def path_of(recording):
    return PLANTED / f"{recording}.txt.zst"


def text_of(recording):
    return fixture_bytes(f"planted/{recording}.txt.zst").decode()


@pytest.mark.parametrize("recording", TROUBLED)
def test_the_planted_cause_comes_first_with_its_victim_and_culprit(recording):
    db, facts = connect(path_of(recording)), FACTS[recording]
    assert rows(db, "SELECT severity, kind FROM findings WHERE rank = 1") == [("high", facts["kind"])]
    [(lost, culprit)] = rows(
        db,
        "SELECT lost_dur, culprit_name FROM findings WHERE kind = ? AND upid = (SELECT upid FROM threads WHERE tid = ?)",
        facts["kind"],
        int(facts["victim_tid"]),
    )
    assert culprit == (facts["culprit"] or None)
    assert lost == (pytest.approx(int(facts["lost_ms"]) * 1e6, rel=0.1) if facts["lost_ms"] else None)
    assert rows(db, "SELECT DISTINCT kind FROM findings WHERE severity = 'high'") == [(facts["kind"],)]


@pytest.mark.parametrize("recording", HEALTHY)
def test_a_healthy_system_has_only_notes(recording):
    assert rows(connect(path_of(recording)), "SELECT summary FROM findings WHERE severity != 'note'") == []


# What each way of recording less keeps, and the recordings whose cause it can then no longer show.
FEWER_EVENTS = {
    "no stacks": (r"^(?! => |.*<stack trace>)", set()),
    "no futexes, timers or cgroups": (r"^(?!.*: (sys_futex|hrtimer_|cgroup_))", {"convoy"}),
    "the scheduler": (
        r": sched_(switch|waking)",
        set(TROUBLED) - {"cpu-hog", "rt-hog", "inversion", "throttle", "throttle-neighbour"},
    ),
}


@pytest.mark.parametrize("kept", FEWER_EVENTS)
@pytest.mark.parametrize("recording", FACTS)
def test_fewer_events_give_the_same_cause_or_none(recording, kept, tmp_path):
    pattern, hidden = FEWER_EVENTS[kept]
    text = "".join(line for line in text_of(recording).splitlines(True) if re.search(pattern, line))
    found = {
        kind for (kind,) in rows(opened(tmp_path, text), "SELECT kind FROM findings WHERE severity = 'high'")
    }
    planted = {FACTS[recording]["kind"]} - {""}
    assert found <= planted if recording in hidden else found == planted


@pytest.mark.parametrize(
    "recording",
    [
        "lossy/pipe.txt.zst",
        "linux-6.12/trace.dat",
        "linux-7.2-families/tgid.txt.zst",
        *map(path_of, TROUBLED),
    ],
    ids=str,
)
def test_each_query_shows_evidence_on_a_fresh_connection(recording, tmp_path):
    path = tmp_path / "it's 100%s"
    path.write_bytes((FIXTURES / recording).read_bytes())
    found = rows(connect(path), "SELECT rank, query FROM findings")
    assert [rank for rank, _ in found] == list(range(1, len(found) + 1)) != []
    fresh = connect()
    assert all(rows(fresh, query) for _, query in found)


@pytest.mark.parametrize("recording", FACTS)
def test_why_covers_every_thread_exactly(recording):
    db = connect(path_of(recording))
    start, end = (
        one(db, "SELECT value FROM trace_info WHERE name = ?", name) for name in ("start_ts", "end_ts")
    )
    for (utid,) in rows(db, "SELECT utid FROM threads"):
        parts = rows(db, "SELECT ts, end_ts FROM why(?, ?, ?)", utid, start - 5, end + 5)
        assert [ts for ts, _ in parts] + [end + 5] == [start - 5] + [end_ts for _, end_ts in parts]


def test_times_and_queries_follow_the_clock(tmp_path):
    text = text_of("inversion")
    at = re.search(r" (\d+\.\d+): ", text)[1]
    sync = f" a-1 (1) [000] ..... {at}: tracing_mark_write: trace_event_clock_sync: parent_ts={float(at) + 100:.6f}\n"
    header, _, events = text.partition("\n")
    (tmp_path / "trace").write_text(f"{header}\n{sync}{events}")
    sql = f"SELECT ts, query FROM findings({quoted(tmp_path / 'trace')}, ?) WHERE rank = 1"
    db = connect()
    [(ts, query)], [(shifted_ts, shifted_query)] = rows(db, sql, "trace"), rows(db, sql, "parent")
    assert shifted_ts - ts == 100e9 and rows(db, shifted_query) == rows(db, query)


def test_a_users_kind_is_ranked_among_ours_with_one_row_for_a_process_and_ten_in_all():
    db = connect(FIXTURES / "linux-6.12/tgid.txt")
    before = one(db, "SELECT count(*) FROM findings")
    kind = """-- Who ran?
        -- finding: running
        -- finding columns
        SELECT iif(total_dur > 1e9, 'high', 'low'), thread_name || ' ran.', total_dur, count, utid, NULL, NULL, NULL, NULL
        FROM cpu_by_thread"""
    rows(db, "SELECT ftrace_define('running', ?)", kind)
    expected = rows(
        db,
        """SELECT max(total_dur), utid FROM cpu_by_thread JOIN threads t USING (utid)
           GROUP BY ifnull(t.upid, -utid) ORDER BY 1 DESC LIMIT 10""",
    )
    assert rows(db, "SELECT lost_dur, utid FROM findings WHERE kind = 'running'") == expected
    severities = [severity for (severity,) in rows(db, "SELECT severity FROM findings")]
    assert len(severities) == before + 10 and severities == sorted(severities)
