"""Real Linux 7.2 recordings, against a replay of their lines and the guest's own counters."""

import json
import re
from collections import Counter, namedtuple

import pytest
from support import FIXTURES, connect, fixture_bytes, one, rows

CORE = "linux-7.2-families/core.txt.zst"
FIELDS = "linux-7.2-families/core-fields.txt.zst"
DEVICES = "linux-7.2-devices/nvme-usb.txt.zst"
GRAPH = "linux-7.2-graph/function-graph-args.txt.zst"
FACTS = dict(line.split("=") for line in (FIXTURES / "linux-7.2-families/facts.txt").read_text().split())
LINE = re.compile(r"^ *.*-(\d+) +\( *([\d-]+)\) \[(\d+)\] (\S+) +(\d+)\.(\d+): (\w+): (.*)$", re.M)
Event = namedtuple("Event", "ts tid tgid cpu flags name payload")


def events_of(fixture):
    return [
        Event(int(seconds + micro) * 1000, int(tid), tgid, int(cpu), flags, name, payload)
        for tid, tgid, cpu, flags, seconds, micro, name, payload in LINE.findall(
            fixture_bytes(fixture).decode()
        )
    ]


EVENTS = events_of(CORE)


def value(event, pattern):
    text = re.search(pattern, event.payload)[1]
    return int(text) if re.fullmatch(r"-?\d+", text) else text


def pairs(begin, end, key=lambda event: event.tid, events=EVENTS):
    """Each begin with the next end of the same key, in the order of the begins."""
    waiting, found = {}, []
    for place, event in enumerate(events):
        if event.name == begin:
            waiting.setdefault(key(event), (place, event))
        elif event.name == end and key(event) in waiting:
            found.append((*waiting.pop(key(event)), event))
    assert found
    return [(first, last) for _, first, last in sorted(found)]


def slices(connection, table, category):
    query = (
        f"SELECT ts, end_ts, tid, name, args FROM {table} WHERE category = ? AND NOT unfinished ORDER BY id"
    )
    return [(*row[:-1], json.loads(row[-1])) for row in rows(connection, query, category)]


@pytest.fixture(scope="module")
def core():
    return connect(FIXTURES / CORE)


def test_only_new_tasks_return_from_calls_that_they_did_not_make(core):
    assert rows(core, "SELECT DISTINCT kind, event FROM import_errors") == [("unmatched_end", "sys_exit")]


@pytest.mark.parametrize(("kind", "category"), [("memcg", "memcg_reclaim"), ("node", "node_reclaim")])
def test_reclaims(core, kind, category):
    expected = [
        (begin.ts, end.ts, value(begin, r"gfp_flags=(\S+)"), value(end, r"=(\d+)"), value(end, r"_id=(\d+)"))
        for begin, end in pairs(f"mm_vmscan_{kind}_reclaim_begin", f"mm_vmscan_{kind}_reclaim_end")
    ]
    found = slices(core, "thread_slices", category)
    assert [(ts, end, a["gfp"], a["nr_reclaimed"], a["memcg_id"]) for ts, end, _, _, a in found] == expected


def test_counts_agree_with_the_guests_own(core):
    counts = dict(
        rows(core, "SELECT category || ' ' || name, count(*) FROM async_slices GROUP BY 1")
        + rows(core, "SELECT name, count(*) FROM thread_slices GROUP BY 1")
        + rows(core, "SELECT category, count(*) FROM async_slices GROUP BY 1")
    )
    facts = {
        "direct reclaim": "after.allocstall_movable",
        "node reclaim": "after.zone_reclaim_success",
        "oom kill": "after.oom_kill",
        "kswapd_balance balance": "after.pageoutrun",
        "kcompactd": "after.compact_daemon_wake",
        "binder call": "binder_calls",
        "binder serve": "binder_calls",
        "binder one-way": "binder_one_way",
    }
    assert {name: counts[name] for name in facts} == {name: int(FACTS[fact]) for name, fact in facts.items()}


def test_shrinkers(core):
    expected = [
        (
            *(begin.ts, end.ts, begin.tid, value(begin, r"^(\w+)")),
            {
                "nid": value(begin, r"nid: (\d+)"),
                "cache_items": value(begin, r"items (\d+)"),
                "total_scan": value(begin, r"total_scan (\d+)"),
                "priority": value(begin, r"priority (\d+)"),
                "freed": value(end, r"val (\S+)"),
                "memcg_id": value(begin, r"memcg_id: (\d+)"),
            },
        )
        for begin, end in pairs("mm_shrink_slab_start", "mm_shrink_slab_end")
    ]
    assert slices(core, "thread_slices", "shrinker") == expected


def test_background_work(core):
    balances = pairs("mm_vmscan_balance_pgdat_begin", "mm_vmscan_balance_pgdat_end")
    assert [
        (ts, end, args["nr_reclaimed"])
        for ts, end, _, _, args in slices(core, "async_slices", "kswapd_balance")
    ] == [(begin.ts, end.ts, value(end, r"nr_reclaimed=(\d+)")) for begin, end in balances]
    wakes = pairs("mm_compaction_kcompactd_wake", "mm_compaction_kcompactd_sleep")
    assert [
        (ts, end, args["order"]) for ts, end, _, _, args in slices(core, "async_slices", "kcompactd")
    ] == [(begin.ts, end.ts, value(begin, r"order=(-?\d+)")) for begin, end in wakes]
    assert [row[4] for row in slices(core, "thread_slices", "compaction")] == [
        {"mode": value(end, r"mode=(\w+)"), "status": value(end, r"status=(\w+)")}
        for _, end in pairs("mm_compaction_begin", "mm_compaction_end")
    ]


def test_locks(core):
    waits = pairs(
        "contention_begin", "contention_end", lambda event: (event.tid, event.cpu, event.payload[:16])
    )
    assert slices(core, "async_slices", "lock") == [
        (begin.ts, end.ts, begin.tid, value(begin, r"flags=(.*)\)"), {"lock": begin.payload[:16], "ret": 0})
        for begin, end in waits
    ]


def test_interrupts(core):
    handlers = pairs("irq_handler_entry", "irq_handler_exit", lambda event: event.cpu)
    assert rows(core, "SELECT ts, end_ts, cpu, name, args ->> 'ret' FROM irq_slices") == [
        (begin.ts, end.ts, begin.cpu, value(begin, "name=(.*)"), value(end, "ret=(.*)"))
        for begin, end in handlers
    ]


def test_system_calls(core):
    entered, expected = {}, []
    for event in EVENTS:
        if event.name == "sys_enter":
            entered[event.tid] = event
        elif event.name == "sys_exit" and (begin := entered.pop(event.tid, None)):
            expected.append((begin.ts, event.ts, value(begin, r"NR (\d+)"), value(event, r"= (\S+)")))
    found = slices(core, "thread_slices", "syscall")
    assert sorted((ts, end, args["nr"], args["ret"]) for ts, end, _, _, args in found) == sorted(expected)


def test_every_fork_starts_a_thread(core):
    forks = [(event.ts, value(event, r"pid=(\d+)")) for event in EVENTS if event.name == "task_newtask"]
    assert rows(core, "SELECT start_ts, tid FROM threads WHERE start_ts NOT NULL ORDER BY 1") == forks


def test_a_process_has_each_size_that_it_reported_itself(core):
    names = {
        "MM_FILEPAGES": "rss_file",
        "MM_ANONPAGES": "rss_anon",
        "MM_SWAPENTS": "rss_swap",
        "MM_SHMEMPAGES": "rss_shmem",
    }
    own = {
        (event.ts, int(event.tgid), names[value(event, r"type=(\w+)")], value(event, r"size=(-?\d+)"))
        for event in EVENTS
        if event.name == "rss_stat" and " curr=1 " in event.payload and event.tgid.isdigit()
    }
    assert own and own <= set(rows(core, "SELECT ts, pid, name, value FROM counters"))


def test_no_process_is_given_the_memory_that_a_fork_copies(core):
    """A fork fills the child's space while the parent runs, just before task_newtask."""
    copies, recent = set(), {}
    for event in EVENTS:
        if event.name == "rss_stat" and " curr=0 " in event.payload:
            recent.setdefault(event.tid, []).append(event.ts)
        elif event.name == "task_newtask":
            copies.update(recent.pop(event.tid, []))
        elif event.name == "sys_enter" or event.name == "sched_process_exec":
            recent.pop(event.tid, None)
    assert copies and not copies & {ts for (ts,) in rows(core, "SELECT ts FROM counters")}


@pytest.mark.parametrize("fixture", [CORE, DEVICES])
def test_block_requests(fixture):
    events, connection = events_of(fixture), connect(FIXTURES / fixture)

    def request(event):
        device, letters, sector = re.match(r"(\S+) (\S+) .*\) (\d+) ", event.payload).groups()
        return device, letters if letters in ("FF", "N") else sector

    expected = [
        (begin.ts, end.ts) for begin, end in pairs("block_rq_issue", "block_rq_complete", request, events)
    ]
    assert len(expected) == Counter(event.name for event in events)["block_rq_issue"]
    assert [row[:2] for row in slices(connection, "async_slices", "block")] == expected


@pytest.mark.parametrize("fixture", [CORE, DEVICES])
@pytest.mark.parametrize("with_flags", [True, False])
def test_work_items(fixture, with_flags, tmp_path):
    text = fixture_bytes(fixture).decode()
    (tmp_path / "trace").write_text(text if with_flags else re.sub(r"(\[\d{3}\]) \S{5} ", r"\1 ", text))
    items = pairs(
        *("workqueue_execute_start", "workqueue_execute_end"),
        lambda event: (event.tid, value(event, r"struct (\w+):")),
        events_of(fixture),
    )
    assert [row[:4] for row in slices(connect(tmp_path / "trace"), "thread_slices", "workqueue")] == [
        (begin.ts, end.ts, begin.tid, value(begin, r"function (\w+)")) for begin, end in items
    ]


# That option prints gfp flags as a number and never hashes a pointer; what they are cannot be told from it.
ARGS = "json_replace(args, '$.gfp', 'flags', '$.lock', 'address')"


@pytest.mark.parametrize(
    "query",
    [
        # The option prints a raw syscall's arguments as <INVALID-SIZE>, so no call is known to be a futex's.
        f"SELECT ts, dur, tid, category, name, depth, unfinished, json_remove({ARGS}, '$.uaddr', '$.op', '$.val', "
        "'$.woken_by') FROM thread_slices",
        f"SELECT ts, dur, tid, category, name, track, unfinished, {ARGS} FROM async_slices",
        "SELECT * FROM irq_slices",
        "SELECT * FROM counters",
        "SELECT * FROM cpu_slices",
        "SELECT * FROM thread_states",
        "SELECT * FROM threads",
    ],
)
def test_the_fields_option_gives_the_same_rows(core, query):
    assert rows(core, query) == rows(connect(FIXTURES / FIELDS), query) != []


def test_function_graph_with_arguments():
    text, connection = fixture_bytes(GRAPH).decode(), connect(FIXTURES / GRAPH)
    calls = re.findall(r"\| +(\w+)(?: \[\w+\])?\(\w+=.*\)(?: \{|;)$", text, re.M)
    nanoseconds = sum(round(float(us) * 1000) for us in re.findall(r"([\d.]+) us +\|", text))
    query = "SELECT name FROM thread_slices WHERE category = 'function' AND NOT unfinished"
    assert calls and [name for (name,) in rows(connection, query)] == calls
    assert one(connection, "SELECT sum(dur) FROM thread_slices WHERE category = 'function'") == nanoseconds
