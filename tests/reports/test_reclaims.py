"""The reclaims report, against the recorded guest's own counters, the trace's text, and cases worked by hand."""

import re
from collections import Counter

import pytest
from support import FIXTURES, connect, fixture_bytes, one, rows
from support.generate import line, random_trace, switch

RECORDED = "linux-7.2-families/reclaim.txt.zst"


@pytest.fixture(scope="module")
def recorded():
    return connect(FIXTURES / RECORDED)


def growth(prefix):
    """How much the counters of /proc/vmstat with this prefix grew while the trace was recorded."""
    facts = (FIXTURES / "linux-7.2-families/facts.txt").read_text()
    found = re.findall(rf"^(before|after)\.{prefix}\w*=(\d+)$", facts, re.M)
    assert found
    return sum(int(value) * (1 if when == "after" else -1) for when, value in found)


def test_the_guests_own_counters_agree(recorded):
    def total(value, condition):
        return one(recorded, f"SELECT sum({value}) FROM reclaims WHERE {condition}")

    assert total("1", "kind = 'direct'") == growth("allocstall")
    assert total("1", "kind = 'node'") == growth("zone_reclaim")
    assert total("slice_id IS NULL", "kind = 'kcompactd'") == growth("compact_daemon_wake")
    assert total("nr_stolen", "kind = 'kswapd'") == growth("pgsteal_kswapd")
    assert total("nr_stolen", "stall") == growth("pgsteal_direct") + growth("pgsteal_proactive")


def test_each_threads_totals_are_those_of_its_lines(recorded):
    """These are the sums of the kernel's trace-vmscan-postprocess.pl, and the other events that a row adds up."""
    sums = {
        "sum(kind = 'direct')": r"direct_reclaim_begin: ()",
        "sum(nr_examined)": r"lru_isolate: .* nr_scanned=(\d+) .* lru=inactive_",
        "sum(nr_scanned)": r"lru_shrink_inactive: .* nr_scanned=(\d+)",
        "sum(nr_stolen)": r"lru_shrink_inactive: .* nr_reclaimed=(\d+)",
        "sum(nr_reclaimed)": r"(?:reclaim|balance_pgdat)_end: .*?nr_reclaimed=(\d+)",
        "sum(throttled_dur) / 1000": r"throttled: .* usect_delayed=(\d+)",
    }
    text = fixture_bytes(RECORDED).decode()
    for column, pattern in sums.items():
        expected = Counter()
        for tid, amount in re.findall(rf"-(\d+) +\( *[-\d]+\) .*: mm_vmscan_\w*?{pattern}", text):
            expected[int(tid)] += int(amount or 1)
        found = rows(recorded, f"SELECT tid, {column} AS n FROM reclaims GROUP BY utid HAVING n")
        assert +expected and dict(found) == +expected, column


def test_shrinker_time_is_that_of_the_slices_within(recorded):
    expected = rows(
        recorded,
        "SELECT (SELECT total(dur) FROM thread_slices s WHERE category = 'shrinker' AND s.utid = r.utid"
        " AND s.ts >= r.ts AND s.end_ts <= r.end_ts) FROM reclaims r",
    )
    assert max(expected) > (0,) and rows(recorded, "SELECT shrinker_dur FROM reclaims") == expected


@pytest.mark.parametrize("seed", range(3))
def test_direct_rows_are_those_of_reclaim_stalls(seed, tmp_path):
    (tmp_path / "trace").write_text(random_trace(seed, damage=0.01))
    connection = connect(tmp_path / "trace")
    columns = (
        "slice_id, ts, dur, utid, outer_slice, running_dur, runnable_dur, blocked_dur, gfp, nr_reclaimed"
    )
    expected = rows(connection, f"SELECT {columns}, unfinished FROM reclaim_stalls")
    assert expected and rows(connection, f"SELECT {columns}, unfinished FROM reclaims") == expected


def reclaims_of(tmp_path, script, columns):
    names = {50: "kswapd0", 60: "kcompactd0"}
    text = "".join(line(tid, 0, at, event, names.get(tid, "app")) for tid, at, event in script)
    (tmp_path / "trace").write_text(text)
    return rows(connect(tmp_path / "trace"), f"SELECT {columns} FROM reclaims")


def scan(scanned, freed):
    return f"mm_vmscan_lru_shrink_inactive: nid=0 nr_scanned={scanned} nr_reclaimed={freed} priority=12"


def reclaiming(tid, kind, begin, end, freed):
    return [
        (tid, begin, f"mm_vmscan_{kind}_reclaim_begin: order=0 gfp_flags=GFP_KERNEL"),
        (tid, end, f"mm_vmscan_{kind}_reclaim_end: nr_reclaimed={freed}"),
    ]


def compacting(tid, begin, end):
    zone = "zone_start=0x1 migrate_pfn=0x1 free_pfn=0x200 zone_end=0x400, mode=sync"
    return [
        (tid, begin, f"mm_compaction_begin: {zone}"),
        (tid, end, f"mm_compaction_end: {zone} status=complete"),
    ]


def test_what_the_trace_does_not_tell_is_null(tmp_path):
    columns = (
        "running_dur, shrinker_dur, throttled_dur, memcg_id, nr_scanned, nr_written, nr_stolen, nr_examined"
    )
    assert reclaims_of(tmp_path, reclaiming(7, "direct", 1, 2, 3), columns) == [(None,) * 8]


def test_work_within_an_inner_row_counts_in_both(tmp_path):
    outer, inner = reclaiming(7, "direct", 10, 90, 8), reclaiming(7, "memcg_softlimit", 20, 40, 2)
    write = "mm_vmscan_write_folio: page=00000000c0ffee00 pfn=0x12 flags=RECLAIM_WB_ANON|RECLAIM_WB_ASYNC"
    script = [(7, 5, scan(1000, 1000)), outer[0], inner[0], (7, 30, scan(5, 2)), (7, 31, write), inner[1]]
    script += [(8, 45, scan(100, 100)), (7, 50, scan(20, 6)), (7, 51, write), outer[1], (7, 95, write)]
    assert reclaims_of(tmp_path, script, "kind, nr_scanned, nr_stolen, nr_written, nr_reclaimed") == [
        ("direct", 25, 8, 2, 8),
        ("memcg", 5, 2, 1, 2),
    ]


def test_a_scan_at_the_edge_of_two_rows_counts_once(tmp_path):
    first, second, third = (reclaiming(7, "memcg", *times, 0) for times in [(10, 20), (20, 30), (40, 40)])
    script = [first[0], (7, 20, scan(1, 0)), first[1], *second, third[0], (7, 40, scan(2, 0)), third[1]]
    assert reclaims_of(tmp_path, script, "nr_scanned") == [(1,), (0,), (2,)]


def test_kswapd_without_balances_freed_what_its_scans_did(tmp_path):
    script = [
        (0, 1, switch(0, "R", 50, next_name="kswapd0")),
        *reclaiming(50, "memcg_softlimit", 2, 4, 1),
        (50, 10, "mm_vmscan_kswapd_wake: nid=0 order=2"),
        *reclaiming(50, "memcg_softlimit", 12, 14, 1),
        (50, 20, scan(30, 11)),
        (50, 25, switch(50, "S", 0, prev_name="kswapd0")),
        (0, 75, switch(0, "R", 50, next_name="kswapd0")),
        (50, 80, "mm_vmscan_kswapd_sleep: nid=0"),
    ]
    columns = "kind, stall, dur / 1000, running_dur / 1000, blocked_dur / 1000, alloc_order, nr_reclaimed"
    assert reclaims_of(tmp_path, script, columns) == [
        ("kswapd", 0, 2, 2, 0, 0, 0),
        ("kswapd", 0, 70, 20, 50, 2, 11),
    ]


def test_kcompactd_has_one_row_for_a_wake_and_one_for_each_compaction_outside(tmp_path):
    script = [
        *compacting(60, 1, 4),
        (60, 10, "mm_compaction_kcompactd_wake: nid=0 order=3 classzone_idx=Normal"),
        *compacting(60, 10, 15),
        *compacting(7, 16, 18),
        *compacting(60, 19, 30),
        (60, 30, "mm_compaction_kcompactd_sleep: nid=0"),
        *compacting(60, 30, 35),
    ]
    assert reclaims_of(tmp_path, script, "kind, stall, ts / 1000, dur / 1000, slice_id, alloc_order") == [
        ("kcompactd", 0, 1, 3, 1, None),
        ("kcompactd", 0, 10, 20, None, 3),
        ("compaction", 1, 16, 2, 3, None),
        ("kcompactd", 0, 30, 5, 5, None),
    ]
