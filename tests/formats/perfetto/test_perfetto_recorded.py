"""Perfetto's own recordings, against the kernel's text of the same capture and the guest's counters."""

import gzip
from collections import Counter

import pytest
from support import FIXTURES, columns_of, connect, fixture_bytes, one, rows
from support.perfetto_writer import deflated, field, fields_of, zstd_packed

FOLDER = FIXTURES / "linux-7.2-perfetto"
FACTS = dict(line.split("=") for line in (FOLDER / "facts.txt").read_text().splitlines())
WORKLOAD = "thread_name IN ('Render-1 [ui]', 'GPU completion', 'mem hog 1', 'db:écriture-2')"


@pytest.fixture(scope="module")
def compact():
    return connect(FOLDER / "compact.pftrace.zst")


@pytest.fixture(scope="module")
def plain():
    return connect(FOLDER / "plain-part.pftrace.zst")


@pytest.fixture(scope="module")
def text():
    return connect(FOLDER / "tgid.txt.zst")


def packets_of(name):
    return [field(*pair) for pair in fields_of(fixture_bytes(f"linux-7.2-perfetto/{name}"))]


def test_the_workload_is_what_the_guest_counted(compact):
    stalls = sum(int(count) for name, count in FACTS.items() if name.startswith("after.allocstall"))
    found = rows(compact, "SELECT count(*), sum(nr_reclaimed) FROM reclaim_stalls")
    assert found == [(stalls, int(FACTS["after.pgsteal_direct"]))]
    assert one(compact, "SELECT count(latency) FROM fences") == int(FACTS["fences"])
    assert one(compact, "SELECT pid FROM threads WHERE name = 'GPU completion'") == int(FACTS["workload_pid"])
    info = dict(rows(compact, "SELECT name, value FROM trace_info"))
    assert (info["format"], info["cpus"], info["errors"], info["warnings"]) == ("perfetto", 4, 0, 0)
    last = "SELECT value FROM counters WHERE category = 'vmstat' AND name = ? ORDER BY ts DESC LIMIT 1"
    assert one(compact, last, "pgsteal_direct") == int(FACTS["after.pgsteal_direct"])


@pytest.mark.parametrize(
    "sql",
    [
        f"SELECT thread_name, cpu, priority, end_state FROM cpu_slices WHERE {WORKLOAD}",
        f"SELECT thread_name, state FROM thread_states WHERE {WORKLOAD} AND state NOT IN ('Unknown', 'Dead')",
        f"SELECT thread_name, pid, category, name, depth FROM thread_slices WHERE {WORKLOAD}",
        "SELECT thread_name, name, args FROM async_slices WHERE category = 'ext4'",
        "SELECT driver, timeline, context, seqno, destroy_ts IS NULL FROM fences",
    ],
)
def test_tables_are_those_of_the_text(compact, text, sql):
    expected = Counter(rows(text, sql))
    assert expected and Counter(rows(compact, sql)) == expected


def events_by_cpu(connection, names):
    sql = "SELECT cpu, tid, name, payload FROM events WHERE name IN (SELECT value FROM json_each(?))"
    found = rows(connection, sql + " ORDER BY cpu, id", str(list(names)).replace("'", '"'))
    return [[row[1:] for row in found if row[0] == cpu] for cpu in range(4)]


def holds(whole, part):
    return any(whole[at : at + len(part)] == part for at, row in enumerate(whole) if row == part[0])


PRINTED_ALIKE = [
    "sched_switch sched_waking sched_wakeup sched_wakeup_new sched_migrate_task task_newtask task_rename"
    " sched_process_fork sched_process_exec sched_prepare_exec cpu_idle softirq_entry softirq_exit"
    " irq_handler_entry irq_handler_exit tracing_mark_write",
    # Apart, because once an interrupt came between the two buffers' copies of one of these.
    "sched_switch dma_fence_init dma_fence_signaled dma_fence_destroy dma_fence_wait_start dma_fence_wait_end",
]


@pytest.mark.parametrize("names", PRINTED_ALIKE, ids=["most", "fences"])
def test_each_cpu_has_the_texts_events_in_its_order(compact, plain, text, names):
    """The text starts later and ends sooner than the one, and the other is a part from the middle."""
    for whole, printed, part in zip(*(events_by_cpu(each, names.split()) for each in (compact, text, plain))):
        assert len(printed) > 500 and holds(whole, printed)
        assert len(part) > 10 and holds(printed, part)


def test_a_waking_has_its_interrupt_context(compact, text):
    sql = "SELECT irq_context, payload FROM events WHERE name = 'sched_waking' AND payload LIKE '%Render-1%'"
    assert rows(compact, sql) == rows(text, sql)
    assert len({context for context, _ in rows(text, sql)}) > 1


def test_functions_have_their_names(compact, text):
    sql = "SELECT name, count(*) FROM thread_slices WHERE category = 'workqueue' AND name LIKE 'blk%' GROUP BY 1"
    assert rows(compact, sql) == rows(text, sql) != []


def everything(connection):
    tables = "events cpu_slices thread_slices async_slices thread_states counters threads import_errors"
    return [rows(connection, f"SELECT * FROM {table}") for table in tables.split()]


def in_groups(compress):
    return lambda packets: b"".join(compress(*packets[at : at + 40]) for at in range(0, len(packets), 40))


@pytest.mark.parametrize(
    "save", [in_groups(deflated), in_groups(zstd_packed), lambda packets: gzip.compress(b"".join(packets))]
)
def test_compression_changes_nothing(tmp_path, plain, save):
    (tmp_path / "trace").write_bytes(save(packets_of("plain-part.pftrace.zst")))
    assert everything(connect(tmp_path / "trace")) == everything(plain)


def test_the_kernels_losses_are_counted_and_placed():
    packets = [
        dict(fields_of(body)) for _, body in fields_of(fixture_bytes(FOLDER / "lossy-part.pftrace.zst"))
    ]
    stats = [fields_of(packet[34]) for packet in packets if 34 in packet]
    first, last = (
        sum(dict(fields_of(cpu))[3] for n, cpu in each if n == 2) for each in (stats[0], stats[-1])
    )
    bundles = [dict(fields_of(packet[1])) for packet in packets if 1 in packet]
    gaps = Counter(f"CPU {bundle[1]} lost events" for bundle in bundles if bundle.get(3))
    lossy = connect(FOLDER / "lossy-part.pftrace.zst")
    assert one(lossy, "SELECT value FROM trace_info WHERE name = 'lost_events'") == last - first > 0
    reported = rows(lossy, "SELECT message FROM import_errors WHERE message LIKE 'CPU%'")
    assert gaps and Counter(message for (message,) in reported) == gaps


@pytest.mark.parametrize("first_lost", [0, 500])
def test_missing_packets_make_no_wrong_row(tmp_path, compact, first_lost):
    """Nothing marks the place: only each bundle's time of the one before it tells."""
    packets = packets_of("compact.pftrace.zst")
    bundles = [at for at, packet in enumerate(packets) if 1 in dict(fields_of(fields_of(packet)[0][1]))]
    lost = set(bundles[first_lost : first_lost + 150])
    (tmp_path / "trace").write_bytes(b"".join(p for at, p in enumerate(packets) if at not in lost))
    holed = connect(tmp_path / "trace")
    assert one(holed, "SELECT count(*) FROM import_errors WHERE kind = 'lost_events'") >= 4
    for table in ("cpu_slices", "thread_slices", "async_slices"):
        sql = f"SELECT ts, dur, tid FROM {table} WHERE NOT unfinished"
        assert set() < set(rows(holed, sql)) <= set(rows(compact, sql)), table


@pytest.mark.parametrize(
    "event", "sched_switch softirq_entry block_rq_complete ext4_sync_file_enter mm_compaction_end".split()
)
def test_tracepoint_tables_are_those_of_the_text(compact, text, event):
    """Perfetto has no block `ioprio`. The other columns left out tell where and when, and not what."""
    left_out = {"event_id", "ts", "utid", "thread_name", "ioprio"}
    sql = f"SELECT {', '.join(name for name in columns_of(text, event) if name not in left_out)} FROM {event}"
    expected = Counter(rows(text, sql))
    assert expected and not expected - Counter(rows(compact, sql))
