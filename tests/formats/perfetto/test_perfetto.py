"""Perfetto's ftrace bundles, in forms that our recordings do not have."""

import json

import pytest
from support import one, problems, rows
from support.perfetto_writer import (
    BOOTTIME,
    CLEARS,
    FIRST,
    FOLLOWS_LOSS,
    RAW,
    bundle,
    compact,
    event,
    marker,
    numbered,
    packet,
    snapshot,
    system_info,
)

SLICES = "SELECT name, ts, dur, unfinished FROM thread_slices"


def switches(db):
    found = rows(db, "SELECT ts, args FROM events WHERE name = 'sched_switch'")
    return [(ts, *map(json.loads(args).get, ("prev_pid", "prev_comm", "prev_prio"))) for ts, args in found]


def test_compact_sched_carries_the_running_task_on(load):
    db = load(
        bundle(0, compact([(10, 1, 7, 100, "a")], [(5, 7, 0, 100, "a", 0)])),
        bundle(1, event(15, 9, 236, 7, "a", "renamed", 0)),
        bundle(0, compact([(30, 2, 8, 120, "b"), (40, 1, 0, 120, "idle")], [(20, 8, 0, 120, "b", 8)])),
        bundle(0, (3, 1), compact([(50, 1, 7, 100, "renamed")])),
        bundle(0, (3, 1), marker(55, 8, "hello"), compact([(60, 1, 0, 120, "idle")])),
    )
    assert switches(db) == [
        (10, None, None, None),
        (30, 7, "renamed", 100),
        (40, 8, "b", 120),
        (50, None, None, None),
        (60, 8, None, None),
    ]
    wakings = rows(db, "SELECT tid, irq_context FROM events WHERE name = 'sched_waking'")
    assert wakings == [(None, "task"), (7, "hardirq")]
    finished = rows(db, "SELECT ts, dur, tid, end_state FROM cpu_slices WHERE NOT unfinished")
    assert finished == [(10, 20, 7, "D"), (30, 10, 8, "S")]
    assert problems(db) == ["lost_events"] * 2


def test_lists_at_equal_times(load):
    lists = compact(
        [(5, 1, 7, 120, "a"), (10, 1, 8, 120, "b"), (20, 1, 7, 120, "a")], [(10, 8, 0, 120, "b", 0)]
    )
    db = load(bundle(0, marker(10, 7, "before"), marker(20, 7, "after"), lists))
    order = [(name[:8], tid) for name, tid in rows(db, "SELECT name, tid FROM events WHERE ts > 5")]
    assert order == [("sched_wa", 7), ("tracing_", 7), ("sched_sw", 7), ("sched_sw", 8), ("tracing_", 7)]


def test_columns_need_not_be_packed(load):
    columns = [(5, "a"), (5, "b"), *numbered(10, 1, 7, 120), (6, 0), *numbered(5, 1, 8, 120), (6, 1)]
    assert switches(load(bundle(0, (4, columns)))) == [(10, None, None, None), (15, 7, "a", 120)]


@pytest.mark.parametrize(
    ("release", "bits", "letters"), [("6.1.0", 128, "I"), ("6.1.0", 256, "R+"), ("4.4.2", 2048, "R+")]
)
def test_states_follow_the_kernels_version(load, release, bits, letters):
    db = load(system_info(release), bundle(0, compact([(1, 0, 7, 120, "a"), (2, bits, 0, 120, "idle")])))
    assert one(db, "SELECT end_state FROM cpu_slices") == letters


def test_a_field_that_is_missing_is_null(load):
    db = load(
        system_info("6.12.0"),
        bundle(0, event(1, 7, 46, 2), event(2, 7, 47, 32), event(3, 7, 46, 0, None, 0xCC0), event(4, 7, 47)),
        bundle(0, event(5, 8, 58, 1, 2), event(6, 8, 57, 1)),
    )
    assert [json.loads(args or "{}") for (args,) in rows(db, "SELECT args FROM thread_slices")][:2] == [
        {"order": 2, "nr_reclaimed": 32},
        {"order": 0, "gfp": "GFP_KERNEL"},
    ]
    assert rows(db, "SELECT name, dur FROM thread_slices WHERE category = 'workqueue'") == [(None, 1)]
    assert problems(db) == []


@pytest.mark.parametrize("lacking", [(13, None, 0), (341, 0, None, 1, "cpu"), (414, None, "gpu", 1, "ring")])
def test_a_missing_value_or_identity_is_not_made_up(load, lacking):
    db = load(bundle(0, event(1, 7, *lacking)))
    assert one(db, "SELECT (SELECT count(*) FROM counters) + (SELECT count(*) FROM fences)") == 0
    assert problems(db) == ["malformed_event"]


def test_a_missing_priority_is_null(load):
    def switch(ts, tid, next_tid, priority):
        return event(ts, tid, 4, "a", tid, 120, 1, "b", next_tid, priority)

    db = load(bundle(0, switch(1, 7, 8, None), switch(2, 8, 7, -1)))
    assert rows(db, "SELECT tid, priority FROM cpu_slices") == [(8, None), (7, -1)]


def test_a_wait_for_a_fence_without_a_number_names_no_fence(load):
    wait = (9, "gpu", None, "ring")
    db = load(bundle(0, event(1, 7, 417, *wait), event(4, 7, 418, *wait)))
    [(name, dur, args)] = rows(db, "SELECT name, dur, args FROM thread_slices")
    assert (name, dur, json.loads(args)) == ("ring", 3, {"driver": "gpu", "context": 9})
    assert rows(db, "SELECT context, seqno FROM fence_waits") == [(None, None)]
    assert one(db, "SELECT count(*) FROM fences") == 0


def test_symbols_hold_until_the_state_is_cleared(load):
    def work(ts, *envelope):
        return bundle(ts % 2, event(ts, 7, 58, 2, 1), event(ts + 1, 7, 57), envelope=envelope)

    def naming(name):
        return 12, [(26, numbered(1, name))]

    db = load(work(40, CLEARS, naming("one")), work(31), work(50, CLEARS, naming("two")), work(60, CLEARS))
    assert rows(db, "SELECT name FROM thread_slices") == [("one",), ("one",), ("two",), (None,)]


def test_events_without_a_type(load):
    named = [(1, "old_form"), (2, [(1, "level"), (4, -3)]), (2, [(1, "who"), (3, "a b")])]
    described = numbered("ext4_new_form", [(1, "big"), (3, 1), (5, 4)]) + [(2, [(1, "dev"), (3, 3), (5, 4)])]
    db = load(
        bundle(
            0,
            (2, [(1, 1), (2, 7), (327, named)]),
            event(2, 7, 65536, 2**64 - 1, None, 0x100_0803 + (1 << 20)),
            event(3, 7, 542, "vfs_read", 1),
            event(4, 7, 542, "vfs_read", 2),
            event(5, 7, 5000, 9, "x"),
            (2, [(1, 6), (2, 7), (329, [(1, 63), (2, 3), (2, 4)])]),
            (11, numbered(65536, described, "group")),
        )
    )
    assert [(name, json.loads(args)) for name, args in rows(db, "SELECT name, args FROM events")] == [
        ("old_form", {"level": -3, "who": "a b"}),
        ("ext4_new_form", {"big": 2**64 - 1, "dev": 0x110_0803}),
        ("vfs_read", {}),
        ("vfs_read__return", {}),
        ("perfetto_event_5000", {"field_1": 9, "field_2": "x"}),
        ("sys_enter", {"id": 63, "args": [3, 4]}),
    ]
    assert one(db, "SELECT payload FROM events WHERE name = 'ext4_new_form'").endswith("dev=8,4355")


def test_drivers_markers(load):
    db = load(
        bundle(
            0,
            event(1, 7, 80, 5, "mdss", 1),
            event(2, 7, 350, "mali", 5, ord("B")),
            event(3, 7, 350, "", 5, ord("E")),
            event(4, 7, 331, 1, "lowmem", 5),
            event(5, 7, 331, 2, "", 5),
            event(6, 7, 80, 5, "mdss", 0),
            event(7, 7, 333, 5, "clock", ord("C"), -4),
        )
    )
    assert rows(db, "SELECT name, dur, depth, pid FROM thread_slices") == [
        ("mdss", 5, 0, 5),
        ("mali", 1, 1, 5),
        ("lowmem", 1, 1, 5),
    ]
    assert rows(db, "SELECT name, value, pid FROM counters") == [("clock", -4, None)]
    assert one(db, "SELECT payload FROM events WHERE ts = 2") == "B|5|mali"


def test_two_sources_merge_and_share_an_event(load):
    shared = [marker(20, 7, "B|7|both"), marker(30, 7, "E|7")]
    db = load(
        bundle(0, *shared, marker(40, 7, "E|7"), sequence=2),
        bundle(0, marker(10, 7, "B|7|one"), *shared, sequence=3),
    )
    assert rows(db, SLICES) == [("one", 10, 30, 0), ("both", 20, 10, 0)]
    assert one(db, "SELECT count(*) FROM events") == 4


BEGIN, END = marker(10, 7, "B|7|a"), marker(30, 7, "E|7")


@pytest.mark.parametrize(
    ("second", "is_cut"),
    [
        (bundle(0, END), False),
        (bundle(0, (3, 1), END), True),
        (bundle(0, (3, 1)) + bundle(0, END), True),
        (bundle(0, (10, 10), END), False),
        (bundle(0, (10, 20), END), True),
        (bundle(0, END, envelope=[FOLLOWS_LOSS]), True),
        (bundle(0, (10, 10), END, envelope=[FOLLOWS_LOSS]), False),
        (bundle(0, marker(15, 7, "note"), END, (8, [(1, 20)])), True),
    ],
)
def test_a_gap_cuts_what_is_open(load, second, is_cut):
    db = load(bundle(0, BEGIN, envelope=[FOLLOWS_LOSS]), second)
    assert one(db, "SELECT unfinished FROM thread_slices") == is_cut
    assert not is_cut or "lost_events" in problems(db)


@pytest.mark.parametrize(("other_writer", "is_cut"), [([FIRST], True), ([], False)])
def test_a_wrapped_buffer_without_the_times_of_earlier_bundles(load, other_writer, is_cut):
    db = load(
        packet(*other_writer, FOLLOWS_LOSS, sequence=5),
        bundle(0, BEGIN, marker(12, 8, "note"), envelope=[FOLLOWS_LOSS]),
        bundle(1, END),
    )
    assert one(db, "SELECT unfinished FROM thread_slices") == is_cut


@pytest.mark.parametrize(("stats", "first"), [([], 30), ([(8, 1)], 10)])
def test_events_from_before_the_start(load, stats, first):
    db = load(packet((69, [(2, 1)]), ts=20, sequence=1), bundle(0, BEGIN, END), packet((34, stats)))
    assert one(db, "SELECT min(ts) FROM events") == first


def test_joined_files_are_separate_captures(load):
    first, second = (bundle(0, each, envelope=[FIRST, FOLLOWS_LOSS]) for each in (BEGIN, END))
    assert rows(load(first, second), SLICES) == rows(load(second, first), SLICES) == [("a", 10, 0, 1)]


def test_other_clocks_become_boot_time(load):
    db = load(
        bundle(0, (5, 4), marker(110, 7, "raw")),
        bundle(1, (5, 3), (6, 50), (7, 2000), marker(60, 7, "local")),
        snapshot({BOOTTIME: 1000, RAW: 100}),
    )
    assert rows(db, "SELECT ts, payload FROM events") == [(1010, "raw"), (2010, "local")]


def test_another_machine_is_left_out(load):
    db = load(bundle(0, BEGIN), bundle(0, END, envelope=[(98, 3)]))
    assert rows(db, SLICES) == [("a", 10, 0, 1)]
    assert "another machine" in one(db, "SELECT message FROM import_errors WHERE severity = 'warning'")


def named_event(ts, name, **members):
    return 2, numbered(ts, 7) + [(327, [(1, name), *((2, [(1, key), (5, n)]) for key, n in members.items())])]


def test_members_go_by_their_type_in_the_kernel(load):
    """In Linux's include/trace/events, `cb` and `ctx` are void *, `sb_dev` is a dev_t, and the others are numbers."""
    events = [
        named_event(1, "notifier_run", cb=1),
        named_event(2, "io_uring_cqring_wait", ctx=1, min_events=1),
        named_event(3, "writeback_queue", sb_dev=0xFE01),
        named_event(4, "kvm_hv_hypercall", function=1, dev=0xFE01),
    ]
    db = load(bundle(0, *events, envelope=[(12, [(26, numbered(1, "on_panic"))])]))
    assert one(db, "SELECT cb FROM notifier_run") == "on_panic"
    assert rows(db, "SELECT ctx, min_events FROM io_uring_cqring_wait") == [(None, 1)]
    assert one(db, "SELECT sb_dev FROM writeback_queue") == "254,1"
    assert rows(db, "SELECT function, dev FROM kvm_hv_hypercall") == [(1, 0xFE01)]


@pytest.mark.parametrize(("previous_end", "unfinished"), [(15, 0), (25, 1)])
def test_what_a_ring_lost_lies_before_the_previous_bundles_end(load, previous_end, unfinished):
    sleep = compact([(10, 1, 7, 120, "a"), (20, 1, 0, 120, "idle"), (50, 0, 7, 120, "a")])
    db = load(bundle(0, (10, 0), sleep), bundle(1, (10, previous_end), marker(40, 8, "late")))
    assert one(db, "SELECT unfinished FROM thread_states WHERE state = 'Sleeping'") == unfinished
