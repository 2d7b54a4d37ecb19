"""Recorded perf.data files, against the kernel's text of the same capture and against perf's own."""

import re
from collections import Counter
from pathlib import PurePath

import pytest
from support import FIXTURES, columns_of, connect, fixture_bytes, one, rows

FOLDER = FIXTURES / "linux-7.2-perf-data"
FACTS = dict(line.split("=") for line in (FOLDER / "facts.txt").read_text().split())
HEADING = re.compile(r" *.*? +(-?\d+) \[(\d+)\] +(\d+)\.(\d{6})\d*: +(?:(\d+) +)?(?:\w+:)?([\w-]+)[:/]")
FRAME = re.compile(r"\t *([0-9a-f]+) (.*?)(?:\+0x\w+)? \((.*)\)")
HASHED_POINTERS = ("work", "struct")
# Where perf's own text differs from the kernel's too: perf missed some wakeups with a move, saw one fence just before it
# was signalled, and saw one request before its thread moved to another CPU.
SEEN_OTHERWISE = {
    "sched_migrate_task": 1,
    "block_rq_issue": 1,
    "sched_waking": 4,
    "sched_wakeup": 2,
    "dma_fence_wait_start": 1,
}


def opened(name):
    connection = connect()
    rows(connection, "SELECT ftrace_symbols(?)", str(FOLDER / "kallsyms.txt.zst"))
    rows(connection, "SELECT ftrace_open(?)", str(FOLDER / name))
    return connection


@pytest.fixture(scope="module")
def whole():
    return opened("perf.data.zst")


def frame_of(line):
    address, name, path = FRAME.fullmatch(line).groups()
    if len(address) == 16 and address.startswith("ffff"):
        return name.removeprefix("__pi_")  # an alias, which perf prefers
    return path if path.startswith("[") else f"[{PurePath(path).name}]"


def script_events(name):
    """What perf script printed, as (microseconds, cpu, name, stack). Our user frames have only their file."""
    for entry in re.split(r"\n(?=[^\t\n])", fixture_bytes(f"{FOLDER.name}/{name}").decode()):
        heading, *lines = entry.strip("\n").split("\n")
        _, cpu, seconds, micros, _, event = HEADING.match(heading).groups()
        frames = [frame_of(line) for line in reversed(lines)]
        while frames and frames[-1].startswith(("perf_trace_", "__traceiter_")):
            frames.pop()
        yield int(seconds + micros), int(cpu), event, ";".join(frames) or None


STACKS = "SELECT ts / 1000, cpu, name, stack FROM "


def test_every_event_and_stack_is_as_perf_script_has_it():
    assert Counter(rows(opened("perf-g.data.zst"), STACKS + "events")) == Counter(
        script_events("perf-g-script.txt.zst")
    )


def test_samples_are_as_perf_script_has_them(whole):
    printed = [event for event in script_events("perf-script-samples.txt.zst") if event[2] == "cpu-clock"]
    assert len(printed) > 500
    assert set(printed) <= set(rows(whole, STACKS + "samples"))
    assert rows(whole, STACKS + "samples") == rows(whole, STACKS + "events WHERE name = 'cpu-clock'")
    assert rows(whole, "SELECT DISTINCT period FROM samples") == [(10**9 // 99,)]


def test_each_stall_has_the_stack_of_its_begin(whole):
    begins = [
        (ts, stack)
        for ts, _, name, stack in script_events("perf-script-samples.txt.zst")
        if "reclaim" in name
    ]
    assert len(begins) == int(FACTS["after.allocstall_normal"]) + int(FACTS["after.allocstall_movable"])
    for table in (
        "reclaim_stalls",
        "reclaims WHERE kind = 'direct'",
        "thread_slices WHERE name = 'direct reclaim'",
        "mm_vmscan_direct_reclaim_begin",
        "event_spans('mm_vmscan_direct_reclaim_begin', 'mm_vmscan_direct_reclaim_end')",
    ):
        assert rows(whole, f"SELECT ts / 1000, stack FROM {table} ORDER BY ts") == begins, table


def test_the_workload_is_as_the_guest_counted(whole):
    assert one(whole, "SELECT count(latency) FROM fences") == int(FACTS["fences"])
    assert one(whole, "SELECT count(*) FROM async_slices WHERE category = 'ext4'") == int(FACTS["sync_calls"])
    assert one(whole, "SELECT min(pid) FROM threads WHERE name = 'Render-1 [ui]'") == int(
        FACTS["workload_pid"]
    )
    assert rows(whole, "SELECT * FROM import_errors") == []
    info = dict(rows(whole, "SELECT name, value FROM trace_info"))
    assert (info["format"], info["kernel"], info["machine"]) == ("perf.data", FACTS["kernel"], "x86_64")


def test_tracepoint_tables_agree_with_the_kernels_text(whole):
    """perf ran for longer than ftrace, on a clock of its own, and the kernel's text hashes pointers."""
    text = connect(FOLDER / "tgid.txt.zst")
    names = {name for (name,) in rows(text, "SELECT DISTINCT name FROM events")} - {"tracing_mark_write"}
    assert len(names) > 30
    for name in sorted(names):
        fields = [c for c in columns_of(text, name) if c not in ("event_id", "ts", "utid", "thread_name")]
        fields = [field for field in fields if field not in HASHED_POINTERS]
        query = f"SELECT common_cpu, {', '.join(f'`{field}`' for field in fields)} FROM {name}"
        missing = Counter(rows(text, query)) - Counter(rows(whole, query))
        assert missing.total() <= SEEN_OTHERWISE.get(name, 0), (name, missing)


@pytest.mark.parametrize("name", ["perf-pipe-start.data.zst", "perf-z-start.data.zst"])
def test_other_layouts_agree_with_another_perf_that_ran_meanwhile(whole, name):
    other = opened(name)
    query = "SELECT cpu, tid, irq_context, payload FROM events WHERE name = 'sched_switch'"
    switches = Counter(rows(other, query))
    assert switches.total() > 100
    assert not switches - Counter(rows(whole, query))
    assert rows(other, "SELECT kind FROM import_errors WHERE kind <> 'truncated_input'") == []


def test_results_do_not_depend_on_threads(whole):
    single = connect()
    rows(single, "SELECT ftrace_threads(1), ftrace_symbols(?)", str(FOLDER / "kallsyms.txt.zst"))
    for table in "samples", "thread_states", "thread_slices":
        query = f"SELECT *, stack FROM {table}(?)"
        assert rows(single, query, str(FOLDER / "perf.data.zst")) == rows(
            whole, query, str(FOLDER / "perf.data.zst")
        )


def test_a_birth_before_the_first_sample_neither_starts_the_trace_nor_doubles_its_thread():
    trace = connect(FOLDER / "perf-g.data.zst")
    text = connect(FOLDER / "perf-g-script.txt.zst")
    start = "SELECT value / 1000 FROM trace_info WHERE name = 'start_ts'"
    assert one(trace, start) == one(text, start)
    assert rows(trace, "SELECT tid FROM threads WHERE tid GROUP BY 1 HAVING count(*) > 1") == []
