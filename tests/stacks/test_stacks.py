"""Stack entries of a recording, and the paths that only a long or irregular trace takes."""

import re

from support import FIXTURES, connect, fixture_bytes, one, rows


def test_stacks_that_start_late_in_a_long_trace(tmp_path):
    lines = [f" db-42 [000] ..... 1.{i:06}: tick: n={i}\n" for i in range(60_000)]
    for i in range(59_000, 60_000):
        lines[i] += f" db-42 [000] ..... 1.{i:06}: <stack trace>\n => f{i % 10}\n"
    (tmp_path / "trace").write_text("".join(lines))
    trace = connect(tmp_path / "trace")
    assert rows(trace, "SELECT n, stack FROM tick WHERE stack NOT NULL") == [
        (i, f"f{i % 10}") for i in range(59_000, 60_000)
    ]
    assert one(trace, "SELECT count(*) FROM import_errors") == 0


def test_grouping_by_stack_needs_no_sort():
    trace = connect(FIXTURES / "linux-7.2-perf-data/perf-g.data.zst")
    for table in "thread_states", "thread_slices", "async_slices", "events", "sched_switch", "samples":
        plan = rows(trace, f"EXPLAIN QUERY PLAN SELECT stack, count(*) FROM {table} GROUP BY stack")
        assert "B-TREE" not in str(plan), table


def test_a_recorded_sleep_has_the_frames_that_the_kernel_printed():
    name = "linux-7.2-families/stacks.txt.zst"
    entries = re.findall(
        r"<stack trace>\n => \w+_sched_switch\n => __traceiter\w+\n((?: => .*\n)+)",
        fixture_bytes(name).decode(),
    )
    printed = [";".join(line.split()[1] for line in reversed(entry.splitlines())) for entry in entries]
    found = rows(connect(FIXTURES / name), "SELECT stack FROM thread_states WHERE raw_state = 'D'")
    assert len(printed) > 300
    assert sorted(stack for (stack,) in found) == sorted(printed)
