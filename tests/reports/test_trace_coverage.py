"""trace_coverage must be right about which reports a trace can fill."""

import pytest
from support import FIXTURES, connect, fixture_bytes, one, rows
from support.generate import line


def coverage(connection):
    return {name: rest for name, *rest in rows(connection, "SELECT * FROM trace_coverage")}


def of_lines(tmp_path, *events):
    (tmp_path / "trace").write_text("".join(line(7, 0, 1, event) for event in events))
    return coverage(connect(tmp_path / "trace"))


def test_an_empty_trace_lacks_something_for_every_report(tmp_path):
    found = of_lines(tmp_path)
    reports = {name for (name,) in rows(connect(), "SELECT name FROM ftrace_help WHERE kind = 'report'")}
    assert reports and found.keys() == reports | {"critical_path", "gpu_jobs", "why"}
    assert all(not usable and missing for usable, missing, _ in found.values())


@pytest.mark.parametrize(
    "without",
    ["nothing", "sched_switch", "sched_wak", "mm_", "direct_reclaim", "fence", "block_", "cpu_idle"],
)
def test_a_report_is_usable_if_it_has_rows(without, tmp_path):
    kept = [
        text for text in fixture_bytes("linux-6.12/tgid.txt").splitlines(True) if without.encode() not in text
    ]
    (tmp_path / "trace").write_bytes(b"".join(kept))
    connection = connect(tmp_path / "trace")
    informative = {
        "cpu_frequency_by_thread": "cpu_frequency_by_thread WHERE frequency",
        "wakeup_latencies": "wakeup_latencies WHERE latency AND reason = 'wakeup'",
        "findings": "time_lost WHERE loss = 'cpu'",
        "runqueue_blame": "runqueue_blame WHERE culprit_utid",
        "why": "thread_slices s, why(s.utid, s.ts, s.end_ts) w WHERE w.depth AND w.cause = 'running'",
        "critical_path": "thread_slices s, critical_path(s.id) p WHERE p.depth AND p.state = 'Running'",
    }
    for report, (usable, missing, _) in coverage(connection).items():
        has_rows = one(connection, f"SELECT EXISTS (SELECT 1 FROM {informative.get(report, report)})")
        assert (usable, missing is None) == (has_rows, has_rows), report


def test_formats_that_a_file_describes_but_never_uses_are_missing():
    text, binary = (coverage(connect(FIXTURES / "linux-6.12" / name)) for name in ("tgid.txt", "trace.dat"))
    assert binary == text and text["cpu_frequency_by_thread"] == [0, "cpu_frequency", None]


def test_it_asks_for_the_rest_of_what_was_partly_recorded(tmp_path):
    found = of_lines(
        tmp_path,
        "mm_vmscan_memcg_reclaim_begin: order=0 gfp_flags=GFP_USER",
        "fence_wait_start: driver=d timeline=t context=1 seqno=2",
        "fence_wait_end: driver=d timeline=t context=1 seqno=2",
    )
    assert found["reclaims"][:2] == [0, "mm_vmscan_memcg_reclaim_end"]
    assert found["fence_waits"] == [1, None, "dma_fence_signaled, sched_switch"]
    assert found["wakeup_latencies"] == [0, "sched_switch, sched_waking", None]
