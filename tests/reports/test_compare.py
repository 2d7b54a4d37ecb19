"""compare_traces against SciPy and against plain SQL, and ftrace_assert."""

import random
import re
import sqlite3
from collections import defaultdict

import pytest
from scipy import stats
from support import FIXTURES, ROOT, connect, one, rows, shell
from support.generate import line

QUIET, BUSY = FIXTURES / "linux-6.12/tgid.txt", FIXTURES / "linux-6.12-busy/trace.dat"
DURATIONS = """
    SELECT category, name, dur FROM thread_slices WHERE NOT unfinished
    UNION ALL SELECT category, name, dur FROM async_slices WHERE NOT unfinished
    UNION ALL SELECT category, name, dur FROM irq_slices WHERE NOT unfinished
    UNION ALL SELECT 'fence', timeline, latency FROM fences WHERE latency IS NOT NULL
    UNION ALL SELECT 'gpu_job', ring, latency FROM gpu_jobs WHERE latency IS NOT NULL
    UNION ALL SELECT 'wakeup', thread_name, latency FROM wakeup_latencies WHERE latency IS NOT NULL
"""
SHAPES = [
    lambda r, shift: r.randint(0, 2) + shift,
    lambda r, shift: 7,
    lambda r, shift: r.randint(0, 50) + 10 * shift,
    lambda r, shift: int(r.lognormvariate(5 + shift / 3, 2)),
    lambda r, shift: r.randint(0, 100) + 1000 * shift,
]


def compare(before, after, connection=None):
    found = rows(connection or connect(), "SELECT * FROM compare_traces(?, ?)", str(before), str(after))
    by_group = {row[:2]: row[2:] for row in found}
    assert len(by_group) == len(found)
    return by_group


def expected_row(sides, seconds):
    before, after = sides
    p50s, p99s = ([stats.scoreatpercentile(side, p) if side else None for side in sides] for p in (50, 99))
    change = None
    if before and after and (p50s[0] or not p50s[1]):
        change = (p50s[1] - p50s[0]) / (p50s[0] or 1) * 100
    p_value = None
    if min(len(before), len(after)) >= 8:
        tied = len({*before, *after}) == 1
        p_value = 1 if tied else stats.mannwhitneyu(before, after, method="asymptotic").pvalue
    rates = [len(side) / length for side, length in zip(sides, seconds, strict=True)]
    return pytest.approx(
        (len(before), len(after), *rates, *p50s, *p99s, change, p_value), rel=1e-9, abs=1e-300
    )


def write_slices(path, slices):
    """Writes (name, microseconds) as markers, then one that never ends. Returns the trace's seconds."""
    now, lines = 0, []
    for name, dur in slices:
        lines += [
            line(1, 0, now, f"tracing_mark_write: B|1|{name}"),
            line(1, 0, now + dur, "tracing_mark_write: E"),
        ]
        now += dur + 1
    path.write_text("".join(lines) + line(1, 0, now, "tracing_mark_write: B|1|unfinished"))
    return now / 1e6


@pytest.mark.parametrize("seed", range(3))
def test_statistics_are_scipys(tmp_path, seed):
    r, groups, seconds = random.Random(seed), defaultdict(lambda: ([], [])), []
    for side in (0, 1):
        slices = [
            (f"group{group}", SHAPES[group % len(SHAPES)](r, side * (group % 3 - 1) + 1))
            for group in range(90)
            for _ in range(r.choice((0, 1, 7, 8, 9, 30, 100, 400)))
        ]
        r.shuffle(slices)
        seconds.append(write_slices(tmp_path / str(side), slices))
        for name, dur in slices:
            groups["marker", name][side].append(dur * 1000)
    found = compare(tmp_path / "0", tmp_path / "1")
    assert list(found) == sorted(groups)
    for group, sides in groups.items():
        assert found[group] == expected_row(sides, seconds), group


@pytest.mark.parametrize(
    ("before", "after", "kinds"),
    [
        (QUIET, BUSY, {"marker", "memreclaim", "wakeup", "fence", "block", "softirq"}),
        (FIXTURES / "cookbook/gpu.txt", FIXTURES / "families/graphics.txt", {"fence", "gpu_job"}),
    ],
)
def test_every_kind_of_duration_is_compared(before, after, kinds):
    groups, seconds, connection = defaultdict(lambda: ([], [])), [], connect()
    for side, path in enumerate((before, after)):
        one(connection, "SELECT ftrace_open(?)", str(path))
        facts = dict(rows(connection, "SELECT * FROM trace_info"))
        seconds.append((facts["end_ts"] - facts["start_ts"]) / 1e9)
        for kind, name, dur in rows(connection, DURATIONS):
            groups[kind, name][side].append(dur)
    found = compare(before, after, connection)
    assert found.keys() == groups.keys() and kinds <= {kind for kind, _ in found}
    for group, sides in groups.items():
        assert found[group] == expected_row(sides, seconds), group


def test_a_trace_without_length_has_no_rates(tmp_path):
    (tmp_path / "empty").write_text("# tracer: nop\n")
    write_slices(tmp_path / "one", [("a", 999_999)])
    assert compare(tmp_path / "empty", tmp_path / "empty") == {}
    assert compare(tmp_path / "empty", tmp_path / "one") == {
        ("marker", "a"): (0, 1, None, 1, None, 999_999_000, None, 999_999_000, None, None)
    }


def test_ticks_are_not_taken_for_nanoseconds():
    ticks = FIXTURES / "tracers/counter-clock.txt.zst"
    with pytest.raises(sqlite3.OperationalError, match="counts ticks"):
        compare(QUIET, ticks)
    assert {row[2:4] for row in compare(ticks, ticks).values()} == {(None, None)}


def test_the_missing_file_is_named():
    for pair in (QUIET, "absent.dat"), ("absent.dat", QUIET):
        with pytest.raises(sqlite3.OperationalError, match=r"absent\.dat"):
            compare(*pair)


def test_confinement_covers_both_traces():
    connection, inside = connect(), FIXTURES / "families/sched.txt"
    rows(connection, "SELECT ftrace_confine(?)", str(inside.parent))
    assert compare(inside, inside, connection)
    for pair in (QUIET, inside), (inside, QUIET):
        with pytest.raises(sqlite3.OperationalError):
            compare(*pair, connection)


def test_paths_can_come_from_a_table(tmp_path):
    for dur in (10, 20, 40):
        write_slices(tmp_path / str(dur), [("a", dur)])
    query = """SELECT p50_change_pct FROM json_each('[10, 20, 40]') run
               JOIN compare_traces(?1 || '/20', ?1 || '/' || run.value)"""
    assert rows(connect(), query, str(tmp_path)) == [(-50,), (0,), (100,)]


@pytest.mark.parametrize("condition", ["1", "-2", "0.5", "'1'", "0", "0.0", "NULL", "'no'", "''", "x''"])
def test_assert_passes_what_where_does(condition):
    connection, query = connect(), f"SELECT ftrace_assert({condition}, 'p99 is 100%s ' || 5)"
    if rows(connection, f"SELECT 1 WHERE {condition}"):
        assert one(connection, query) == 1
    else:
        with pytest.raises(sqlite3.OperationalError, match=r"^p99 is 100%s 5$"):
            one(connection, query)


def test_assert_fails_whatever_the_message():
    for message, shown in ("'p99 ' || NULL", "the condition is NULL"), ("CAST(x'61ff' AS TEXT)", "a\ufffd"):
        with pytest.raises(sqlite3.OperationalError, match=shown):
            one(connect(), f"SELECT ftrace_assert(NULL, {message})")


def test_assert_checks_only_rows_that_exist():
    assert rows(connect(), "SELECT ftrace_assert(0, 'never') FROM json_each('[]')") == []


@pytest.mark.parametrize(
    ("frames", "complaint"),
    [([1000] * 200, None), ([900_000] * 200, "frames are too slow"), ([], "too few frames")],
)
def test_the_documented_gate_sets_the_exit_status(tmp_path, frames, complaint):
    [gate] = re.findall(r"```sql\n(-- gate\.sql\n.*?)```", (ROOT / "docs/cookbook-runs.md").read_text(), re.S)
    write_slices(tmp_path / "run.txt", [("frame", dur) for dur in frames])
    if not frames:
        (tmp_path / "run.txt").write_text("# tracer: nop\n")
    ran = shell(f"SELECT ftrace_open('{tmp_path}/run.txt');\n{gate}")
    assert (ran.returncode != 0) == bool(complaint)
    assert complaint in ran.stderr if complaint else not ran.stderr
