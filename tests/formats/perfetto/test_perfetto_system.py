"""What a Perfetto trace holds beside the kernel's events."""

import json
import sqlite3
import struct

import pytest
from support import one, problems, rows
from support.perfetto_writer import (
    BOOTTIME,
    CLEARS,
    FIRST,
    FOLLOWS_LOSS,
    MONOTONIC,
    RAW,
    REALTIME,
    bundle,
    compact,
    marker,
    message,
    numbered,
    packed,
    packet,
    snapshot,
)

# ruff: noqa: F811

NEEDS_STATE = (13, 2)
BEGIN, END, INSTANT, COUNTER = ((9, kind) for kind in range(1, 5))


def test_process_trees(load):
    tree = [
        (1, [(1, 10), (3, "/bin/app"), (3, "--flag")]),
        (1, [(1, 20), (3, "sshd: user")]),
        (1, [(1, 30), (3, "kworker/0:0H-kblockd"), (9, 1)]),
        (1, [(1, 40), (3, "kworker/R-rcu_gp"), (9, 1)]),
        (2, numbered(11, "stale", 10)),
        (2, numbered(12, "quiet", 10)),
    ]
    db = load(bundle(0, compact([(5, 1, 11, 120, "worker")])), packet((2, tree), sequence=3))
    assert rows(db, "SELECT pid, name FROM processes ORDER BY pid") == [
        (10, "/bin/app"),
        (20, "sshd:"),
        (30, "kworker/0:0H"),
        (40, "kworker/R-rcu_gp"),
    ]
    assert rows(db, "SELECT tid, name FROM threads WHERE pid = 10 ORDER BY 1") == [
        (10, None),
        (11, "worker"),
        (12, "quiet"),
    ]


def test_polled_counters(load):
    system = [(1, numbered(2, 3)), (2, numbered(1, 4)), (2, numbered(9999, 1)), (14, numbered(5, 6))]
    process = [(1, [(1, 10), (4, 2), (7, 1), (10, -900)])]
    db = load(packet((7, system), ts=10), packet((9, process), ts=20), packet((7, system[:1]), ts=30))
    assert rows(db, "SELECT ts, dur, category, name, pid, value FROM counters") == [
        (10, 20, "meminfo", "MemFree", None, 3072),
        (10, 20, "vmstat", "nr_free_pages", None, 4),
        (10, 20, "psi", "memory some", None, 6),
        (20, 10, "process_stats", "rss_anon", 10, 2048),
        (20, 10, "process_stats", "swap", 10, 1024),
        (20, 10, "process_stats", "oom_score_adj", 10, -900),
        (30, 0, "meminfo", "MemFree", None, 3072),
    ]
    assert one(db, "SELECT count(*) FROM events") == 0


def test_logs_and_clocks(load, tmp_path):
    ratio = message((1, "ratio")) + b"\x1d" + struct.pack("<f", 0.1)
    entries = [
        (1, [*numbered(3, 10, 11), (5, 9_000_700), (6, "Tag"), (7, 5), (8, "after a clock change")]),
        (1, [*numbered(2, 10, 10), (5, 5_000_050), (6, "am_kill"), (9, numbered("pid", -1)), (9, ratio)]),
    ]
    db = load(
        snapshot({BOOTTIME: 100, MONOTONIC: 60, REALTIME: 5_000_100}),
        bundle(0, marker(200, 10, "note")),
        packet((39, entries), ts=900, sequence=3),
        snapshot({BOOTTIME: 600, MONOTONIC: 90, REALTIME: 9_000_600}),
    )
    assert rows(db, "SELECT ts, tid, pid, priority, buffer, tag, message FROM logs") == [
        (50, 10, 10, None, "events", "am_kill", "pid=-1 ratio=0.1"),
        (700, 11, 10, "warn", "system", "Tag", "after a clock change"),
    ]
    assert one(db, "SELECT value FROM trace_info WHERE name = 'start_ts'") == 200
    for clock, ts in (("parent", 160), ("realtime", 5_000_200)):
        assert one(db, "SELECT ts FROM events(?, ?)", str(tmp_path / "trace0"), clock) == ts


def test_frames(load):
    def frame(ts, kind, *values):
        return packet((76, [(kind, numbered(*values))]), (58, MONOTONIC), ts=ts, sequence=3)

    db = load(
        snapshot({BOOTTIME: 1000, MONOTONIC: 0}),
        frame(10, 3, 1, 77, 0, 10, "layer"),
        frame(26, 5, 1),
        frame(12, 4, 2, 77, 0, 10, "layer", 2, 0, 0, 64 | 128),
        frame(42, 5, 2),
        frame(50, 4, 3, 78, 0, 10, "layer", 1, 1, 0, 1),
        frame(-5000, 4, 4, 79, 0, 10, "layer"),
        frame(11, 2, 5, 77, 20),
        frame(40, 5, 5),
        bundle(0, marker(1005, 20, "I|20|Choreographer#doFrame 77")),
        bundle(0, marker(1013, 10, "B|10|Choreographer#doFrame 77"), marker(1060, 10, "E|10")),
    )
    columns = "ts, dur, pid, layer, token, expected_dur, present, jank, slice_id, unfinished"
    assert rows(db, f"SELECT {columns} FROM frames") == [
        (1012, 30, 10, "layer", 77, 16, "late", "app deadline|buffer stuffing", 2, 0),
        (1050, 10, 10, "layer", 78, None, "on time", None, None, 1),
    ]
    assert rows(db, "SELECT ts, dur, pid, token FROM display_frames") == [(1011, 29, 20, 77)]
    assert problems(db) == ["unsupported_value"]


def test_samples(load):
    interned = [
        (7, numbered(1, packed([1, 2, 3]))),
        *[(6, numbered(*frame)) for frame in ((1, 1), (2, None, 1), (3,))],
        (5, numbered(1, "main")),
        (19, [(1, 1), (7, 1), (7, 2)]),
        *[(17, numbered(*part)) for part in ((1, "lib"), (2, "libc.so"))],
    ]
    defaults = (59, [(58, RAW), (12, [(1, [(2, 100), (4, 10)])])])
    db = load(
        snapshot({BOOTTIME: 1000, RAW: 0}),
        packet(CLEARS, defaults),
        packet((66, numbered(1, 10, 11, 1, 2, 500)), (12, interned), ts=5),
        packet((66, [(1, 1), (17, 3)]), ts=6),
        packet((66, numbered(1, 0, 0, None, 1, 800)), ts=7),
    )
    assert rows(db, "SELECT ts, cpu, pid, tid, name, period, stack FROM samples") == [
        (1005, 1, 10, 11, "cycles", 500, "main;[libc.so];[unknown]"),
        (1007, 1, None, 0, "cycles", None, None),  # what was counted since is partly the lost samples'
    ]
    assert problems(db) == ["lost_events"]


def track_event(ts, *fields, envelope=(), sequence=2):
    return packet((11, list(fields)), *envelope, ts=ts, sequence=sequence)


THREAD_TRACK = packet((60, [(1, 1), (4, [(1, 10), (2, 11), (5, "main")])]), sequence=9)
PROCESS_TRACK = packet((60, [(1, 2), (3, [(1, 10), (6, "app")])]), sequence=9)


def test_track_events_on_an_incremental_clock(load):
    names = (12, [(2, numbered(1, "outer")), (1, numbered(1, "gfx")), (3, numbered(1, "n"))])
    nested = (4, [(10, "box"), (11, [(10, "sides"), (12, [(5, 1.5)]), (12, [(2, 1)])])])
    db = load(
        packet(CLEARS, (59, [(58, 64), (11, [(11, 1)])])),
        snapshot({BOOTTIME: 5000, 64: (7, 1, 1000)}, sequence=2),
        track_event(1, BEGIN, (10, 1), (3, 1), (4, [(1, 1), (4, -2)]), envelope=[names, NEEDS_STATE]),
        packet((99, b"skipped"), ts=1),
        track_event(1, INSTANT, (23, "tick"), nested),
        track_event(9000, END, (11, 1), (4, [(10, "why"), (6, 'a"b')]), sequence=3),
        THREAD_TRACK,
        PROCESS_TRACK,
    )
    found = rows(db, "SELECT ts, dur, name, depth, thread_name, process_name, args FROM thread_slices")
    assert [(*row[:-1], json.loads(row[-1])) for row in found] == [
        (6000, 3000, "outer", 0, "main", "app", {"n": -2, "category": "gfx", "why": 'a"b'}),
        (8000, 0, "tick", 1, "main", "app", {"box": {"sides": [1.5, True]}}),
    ]
    assert rows(db, "SELECT DISTINCT start_cpu FROM thread_slices") == [(None,)]
    assert problems(db) == []


def test_other_tracks(load):
    db = load(
        packet((60, [(1, 3), (5, 2), (2, "loads")])),
        packet((60, [(1, 4), (5, 2), (2, "bytes"), (8, [(4, 10), (5, 1)])])),
        packet((60, [(1, 5), (5, 5), (2, "ratio"), (8, [])])),
        *(track_event(ts, BEGIN, (11, 3), (23, name)) for ts, name in ((1, "outer"), (2, "inner"))),
        *(track_event(ts, END, (11, 3)) for ts in (3, 9)),
        *(track_event(ts, COUNTER, (11, 4), (30, 2), envelope=[CLEARS] * (ts == 6)) for ts in (4, 5, 6)),
        track_event(7, COUNTER, (11, 5), (44, 0.25)),
        PROCESS_TRACK,
    )
    assert rows(db, "SELECT category, track, name, ts, dur, pid FROM async_slices") == [
        ("track_event", "loads", "outer", 1, 8, 10),
        ("track_event", "loads", "inner", 2, 1, 10),
    ]
    assert rows(db, "SELECT name, pid, value FROM counters") == [
        *(("bytes", 10, value) for value in (20, 40, 20)),
        ("ratio", None, 0.25),
    ]


def test_counter_tracks_that_share_a_name_stay_apart(load):
    db = load(
        *(packet((60, [(1, track), (5, 2), (2, "queue"), (8, [])])) for track in (4, 5)),
        *(track_event(ts, COUNTER, (11, 4 + ts % 2), (30, ts)) for ts in (2, 3, 4, 5)),
        PROCESS_TRACK,
    )
    assert rows(db, "SELECT name, value, dur FROM counters") == [
        ("queue", 2, 2),
        ("queue #2", 3, 2),
        ("queue", 4, 1),
        ("queue #2", 5, 0),
    ]


def test_rates_are_for_the_time_of_the_kernels_events(load):
    """A ring buffer that has wrapped can keep older polls than events."""
    poll, second = (7, [(1, numbered(2, 3))]), 10**9
    slice_of_a_second = [marker(3 * second, 10, "B|10|frame"), marker(4 * second, 10, "E|10")]
    db = load(packet(poll, ts=second), bundle(0, *slice_of_a_second), packet(poll, ts=9 * second))
    path = one(db, "SELECT trace FROM trace_info LIMIT 1")
    assert rows(db, "SELECT name, before_per_s FROM compare_traces(?1, ?1)", path) == [("frame", 1.0)]


def test_a_writer_that_lost_packets(load):
    db = load(
        THREAD_TRACK,
        track_event(1, BEGIN, (11, 1), (23, "cut"), envelope=[CLEARS]),
        track_event(5, BEGIN, (11, 1), (10, 1), envelope=[FOLLOWS_LOSS, NEEDS_STATE]),
        track_event(6, BEGIN, (11, 1), (23, "whole"), envelope=[CLEARS]),
        *(track_event(ts, END, (11, 1)) for ts in (7, 8)),
    )
    found = rows(db, "SELECT name, dur, depth, unfinished FROM thread_slices")
    assert found == [("cut", 0, 0, 1), ("whole", 1, 0, 0)]
    assert problems(db) == ["lost_events", "lost_events", "unmatched_end"]


def not_read(db):
    return one(db, "SELECT value FROM trace_info WHERE name = 'not_read'")


def test_what_is_passed_over_is_listed_once(load):
    heap, unheard_of, settings = packet((37, b"")), packet((777, b"")), packet((89, b""))
    disks = packet((7, [(13, b""), (1, numbered(2, 3))]), ts=1)
    flow = track_event(2, INSTANT, (11, 1), (47, 5), (1234, b""))
    db = load(THREAD_TRACK, heap, settings, heap, disks, unheard_of, flow)
    assert not_read(db).split(", ") == [
        "heap profiles",
        "/proc/diskstats",
        "other packets",
        "flows between track events",
        "typed arguments of track events",
    ]
    assert problems(db) == []
    assert not_read(load(THREAD_TRACK, settings, track_event(2, INSTANT, (11, 1)))) is None


def test_a_processs_sizes(load):
    db = load(packet((9, [(1, [(1, 10), (2, 7), (3, 5), (8, 1), (9, 6)])]), ts=1))
    sizes = {"virtual_size": 7 << 10, "rss": 5 << 10, "locked": 1 << 10, "high_water": 6 << 10}
    assert dict(rows(db, "SELECT name, value FROM counters WHERE pid = 10")) == sizes


def test_power_rails_and_batteries(load):
    ms = 10**6
    readings = [(2, numbered(0, 4990, 70)), (2, numbered(1, 3, 80)), (2, numbered(0, None, 75))]
    percent = message((3, -20), (5, "BAT1")) + b"\x15" + struct.pack("<f", 37.5)
    db = load(
        packet((38, percent), ts=4995 * ms, sequence=3),
        packet((40, readings), ts=5000 * ms),
        packet((40, [(1, numbered(0, "VDD_GPU"))])),
    )
    assert rows(db, "SELECT ts / 1000000, category, name, value FROM counters") == [
        (4990, "power_rail", "VDD_GPU", 70),
        (4995, "battery", "BAT1.capacity_pct", 37.5),
        (4995, "battery", "BAT1.current_ua", -20),
        (5000, "power_rail", "rail 1", 80),  # its own time is not on this clock
        (5000, "power_rail", "VDD_GPU", 75),
    ]
    assert problems(db) == []


@pytest.mark.parametrize(
    ("bits", "who"), [(64 | 16, "app"), (16, "system"), (8, "system"), (128 | 4, None), (1, None)]
)
def test_who_missed_a_deadline(load, bits, who):
    db = load(packet((76, [(4, numbered(1, 77, 78, 10, "layer", 2, 0, 0, bits))]), ts=5))
    assert rows(db, "SELECT jank_by, display_token FROM frames") == [(who, 78)]


def sample(ts, cpu, total):
    return packet((66, numbered(cpu, 10, 10, None, 2, total)), ts=ts)


CYCLES = (59, [(12, [(1, [(2, 100), (4, 10)])])])


def test_a_period_counts_from_the_cpus_previous_sample_in_time(load):
    db = load(packet(CLEARS, CYCLES), sample(1, 0, 10), sample(4, 0, 70), sample(3, 1, 5), sample(2, 0, 30))
    assert rows(db, "SELECT ts, period FROM samples") == [(1, 10), (2, 20), (3, 5), (4, 40)]


def test_the_first_period_after_a_wrap_is_not_known(load):
    wrapped = packet(FOLLOWS_LOSS, CLEARS, CYCLES)
    db = load(packet(FIRST, sequence=3), wrapped, sample(1, 0, 9000), sample(2, 0, 9010))
    assert rows(db, "SELECT period FROM samples") == [(None,), (10,)]


def instant_on(clock, ts):
    return track_event(ts, INSTANT, (11, 1), envelope=[(58, clock)])


def test_clocks_are_followed_through_a_chain_of_snapshots(load):
    db = load(
        THREAD_TRACK,
        instant_on(64, 12),
        instant_on(200, 8),
        instant_on(200, 9),
        snapshot({64: (10, 0, 1000), 300: 0}, sequence=2),
        snapshot({200: (5, 0, 100), 300: 40}),
        snapshot({300: 100, MONOTONIC: 600}),
        snapshot({MONOTONIC: 0, BOOTTIME: 10_000}),
        snapshot({MONOTONIC: 900, BOOTTIME: 20_900}),
    )
    on_clock_300 = [40 + 300, 40 + 400, 2000]
    expected = [ts + 500 + (10_000 if ts + 500 < 900 else 20_000) for ts in on_clock_300]
    assert [ts for (ts,) in rows(db, "SELECT ts FROM thread_slices")] == expected
    assert problems(db) == []


def test_steps_from_an_unknown_time_are_skipped(load):
    defined = snapshot({64: (100, 1), BOOTTIME: 100}, sequence=2)
    db = load(THREAD_TRACK, instant_on(64, 7), defined, instant_on(64, 5))
    assert rows(db, "SELECT ts FROM thread_slices") == [(105,)]
    assert "writer's clock" in one(db, "SELECT message FROM import_errors")


def test_monotonic_is_refused_after_a_suspend(load, tmp_path):
    second = 10**9
    before, after = ({BOOTTIME: ts, MONOTONIC: mono} for ts, mono in ((0, 0), (9 * second, 2 * second)))
    db = load(snapshot(before), snapshot(after), bundle(0, marker(1, 10, "a"), marker(10 * second, 10, "b")))
    with pytest.raises(sqlite3.Error, match="suspend"):
        rows(db, "SELECT ts FROM events(?, 'parent')", str(tmp_path / "trace0"))


def thread_track(track, pid, tid, name, *more, envelope=(), sequence=2):
    owner = (4, [(1, pid), (2, tid), (5, name)])
    return packet((60, [(1, track), owner, *more]), *envelope, sequence=sequence)


OWNERS = "SELECT name, dur, tid, pid, thread_name FROM thread_slices WHERE NOT unfinished"


def test_a_writers_number_is_used_again(load):
    db = load(
        thread_track(1, 10, 11, "steady", envelope=[FIRST, CLEARS, (12, [(2, numbered(1, "long"))])]),
        thread_track(2, 10, 12, "first", envelope=[FIRST], sequence=3),
        thread_track(3, 10, 13, "second", envelope=[FIRST], sequence=3),
        track_event(1, BEGIN, (10, 1), envelope=[NEEDS_STATE]),
        track_event(2, INSTANT, (23, "brief"), sequence=3),
        track_event(5, END),
    )
    assert rows(db, OWNERS) == [("long", 4, 11, 10, "steady"), ("brief", 0, 13, 10, "second")]


def test_a_separate_track_does_not_nest_with_markers(load):
    db = load(
        thread_track(1, 10, 10, "main", (9, 1)),
        bundle(0, marker(1, 10, "B|10|outer"), marker(3, 10, "E|10"), sequence=3),
        track_event(2, BEGIN, (23, "own")),
        track_event(7, END),
    )
    assert rows(db, "SELECT name, dur, tid, unfinished FROM async_slices") == [("own", 5, 10, 0)]


def test_two_living_threads_may_have_one_tid(load):
    db = load(
        thread_track(1, 10, 2, "left"),
        thread_track(2, 20, 2, "right"),
        *(
            track_event(ts, (9, kind), (11, track), (23, "work"))
            for ts, kind, track in [(1, 1, 1), (2, 1, 2), (4, 2, 1), (9, 2, 2)]
        ),
    )
    assert rows(db, "SELECT pid, thread_name, dur, unfinished FROM thread_slices") == [
        (10, "left", 3, 0),
        (20, "right", 7, 0),
    ]


def test_the_end_of_a_slice_that_a_marker_cut_ends_no_other(load):
    db = load(
        thread_track(1, 10, 10, "main"),
        bundle(0, marker(2, 10, "B|10|marker"), marker(4, 10, "E|10"), sequence=3),
        track_event(1, BEGIN, (23, "outer")),
        track_event(3, BEGIN, (23, "cut")),
        track_event(5, END),
        track_event(9, END),
    )
    assert rows(db, "SELECT name, dur, unfinished FROM thread_slices") == [
        ("outer", 8, 0),
        ("marker", 2, 0),
        ("cut", 1, 1),
    ]


def test_an_instant_on_a_processs_track_has_the_process(load):
    db = load(
        packet((60, [(1, 9), (2, "bell"), (3, [(1, 10)])])), track_event(1, (9, 3), (11, 9), (23, "ring"))
    )
    assert rows(db, "SELECT track, name, pid FROM thread_slices") == [("bell", "ring", 10)]


def test_a_processs_parent_user_and_command_line(load):
    db = load(
        packet(
            (
                2,
                [
                    (1, [(1, 10), (2, 1), (3, "/bin/app"), (3, "--flag"), (5, 0)]),
                    (1, [(1, 1), (2, 0), (3, "init")]),
                ],
            )
        )
    )
    assert rows(
        db,
        "SELECT p.cmdline, p.uid, parent.name FROM processes p LEFT JOIN processes parent ON parent.upid = p.parent_upid",
    ) == [("/bin/app --flag", 0, "init"), ("init", None, None)]


def test_a_frames_cause_is_sought_from_when_it_should_have_begun(load):
    def frame(ms, kind, *values):
        return packet((76, [(kind, numbered(*values))]), ts=ms * 10**6, sequence=3)

    def at(ms, tid, text):
        return marker(ms * 10**6, tid, text)

    switches = [
        (1 * 10**6, 0, 10, 120, "app"),
        (9 * 10**6, 0, 30, 120, "hog"),
        (40 * 10**6, 1, 10, 120, "app"),
    ]
    db = load(
        *(frame(10, 3, 1, 77, 0, 10, "layer"), frame(26, 5, 1)),
        *(frame(41, 4, 2, 77, 0, 10, "layer", 2, 0, 0, 64), frame(60, 5, 2)),
        *(frame(70, 4, 3, 78, 0, 10, "layer", 2, 0, 0, 128), frame(75, 5, 3)),
        bundle(0, compact(switches), at(42, 10, "B|10|Choreographer#doFrame 77"), at(47, 10, "E|10")),
        bundle(1, at(46, 11, "B|10|DrawFrames 77"), at(50, 11, "E|10"), at(80, 11, "I|10|end")),
    )
    assert rows(db, "SELECT janky, ui_dur, render_dur, top_cause FROM frame_breakdown") == [
        (1, 5_000_000, 4_000_000, "cpu"),
        (0, None, None, None),
    ]
    assert rows(db, "SELECT summary, lost_dur, culprit_name FROM findings WHERE kind = 'janky frames'") == [
        (
            "app missed the deadline of 1 of its 2 frames, which took up to 19.0 ms;"
            " for 30.0 ms of their time app was waiting for a CPU.",
            3_000_000,
            "hog",
        )
    ]


def test_a_state_lasts_until_another(load):
    states = enumerate(["on", "on", "off", None, "on"], 1)
    db = load(
        packet((60, [(1, 9), (2, "radio")])), *(track_event(ts, (9, 5), (11, 9), (23, s)) for ts, s in states)
    )
    found = rows(db, "SELECT track, name, ts, dur, unfinished FROM async_slices")
    assert found == [("radio", "on", 1, 2, 0), ("radio", "off", 3, 1, 0), ("radio", "on", 5, 0, 1)]


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        ((9, ' {"a": [1.5e3, "\\u00e9,", null], "b": {}} '), {"a": [1500, "é,", None], "b": {}}),
        *(((9, text), text) for text in ('{"a":1}}', "01", '"\\x"', "[1,]", "", "[" * 200 + "]" * 200)),
        ((8, [(1, 1), (2, "k"), (3, [(1, 2), (4, [(5, -3)]), (4, [(8, "s")])])]), {"k": [-3, "s"]}),
        ((14, b"\x08\x01"), "0801"),
    ],
)
def test_annotations_of_every_form(load, annotation, value):
    db = load(THREAD_TRACK, track_event(1, INSTANT, (11, 1), (4, [(10, "x"), annotation])))
    assert json.loads(one(db, "SELECT args FROM thread_slices")) == {"x": value}


def test_the_ends_annotations_replace_the_beginnings(load):
    db = load(
        THREAD_TRACK,
        track_event(1, BEGIN, (11, 1), (22, "gfx"), (4, [(10, "n"), (4, 1)]), (4, [(10, "m"), (4, 1)])),
        track_event(2, END, (11, 1), (22, "gfx"), (4, [(10, "n"), (4, 2)])),
    )
    members = rows(db, "SELECT key, value FROM thread_slices, json_each(args) ORDER BY key")
    assert members == [("category", "gfx"), ("m", 1), ("n", 2)]
