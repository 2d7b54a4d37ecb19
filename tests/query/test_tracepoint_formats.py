"""One capture gives the same tracepoint tables from every format."""

import re
from functools import cache

import pytest
from support import FIXTURES, columns_of, connect, rows

TEXT_6_12, TEXT_7_2 = "linux-6.12/tgid.txt", "linux-7.2-families/each-event.txt.zst"
TEXT_OF_PERFETTO = "linux-7.2-perfetto/tgid.txt.zst"
HASHED_POINTER = re.compile(r"(0x)?0{8}[0-9a-f]{8}|\(_*ptrval_*\)")
BARE_HEXADECIMAL = {("jbd2_write_superblock", "write_flags")}
# The values of these in Linux 7.2. Its formats name them, and do not give them.
INODE_STATES = {
    "I_NEW": 1,
    "I_SYNC": 1 << 1,
    "I_CREATING": 1 << 15,
    "I_DIRTY_SYNC": 1 << 4,
    "I_DIRTY_DATASYNC": 1 << 5,
    "I_DIRTY_PAGES": 1 << 6,
    "I_SYNC_QUEUED": 1 << 17,
}
MS_PER_JIFFY = 4


def as_printed(event, column, value):
    return value


def in_report(event, column, value):
    """trace-cmd drops the + of R+, swaps X and Z, and cannot name the class of an I/O priority."""
    if column == "prev_state":
        return {"R+": "R", "X": "Z", "Z": "X"}.get(value, value)
    return value.replace("be,", "0x2,").replace("none,", "0x0,") if column == "ioprio" else value


@cache
def stored_gfp_flags():
    """The number behind each text, from the records of the same capture."""
    query = "SELECT payload, args ->> 'gfp_flags' FROM events WHERE payload LIKE '%gfp_flags%'"
    found = rows(connect(FIXTURES / "linux-6.12/trace.dat"), query)
    return {re.search(r"gfp_flags.(\S+)", payload)[1]: number for payload, number in found}


def in_raw_report(event, column, value):
    """The bits of gfp flags differ between kernels, and trace-cmd -R does not say which one it was."""
    return stored_gfp_flags()[value] if column == "gfp_flags" else value


def in_records_of_7_2(event, column, value):
    """A record lacks what only the running kernel knows: some constants, and how long a jiffy is."""
    if isinstance(value, str) and value.startswith("I_"):
        return sum(INODE_STATES[name] for name in value.split("|"))
    if event == "jbd2_run_stats" and column in ("request_delay", "running", "logging"):
        return value // MS_PER_JIFFY
    # The kernel prints the mode only if a file may be created.
    return 0 if (event, column, value) == ("sys_enter_openat", "mode", None) else value


def in_perfetto(event, column, value):
    """The recorder wrote no value for this field."""
    return None if (event, column) == ("mm_vmscan_direct_reclaim_begin", "gfp_flags") else value


def selectable_columns_of(db, event):
    return {name for (name,) in rows(db, "SELECT name FROM pragma_table_xinfo(?)", event)}


def values_of(db, event, expression, times):
    query = (
        f'SELECT {expression} FROM "{event}" WHERE common_ts BETWEEN ? AND ? ORDER BY common_cpu, event_id'
    )
    return [value for (value,) in rows(db, query, *times)]


def events_of(db):
    return [name for (name,) in rows(db, "SELECT DISTINCT event FROM event_fields")]


def member_printed_as(event, key):
    """This event of the kernel's prints each of these two members under the other's name."""
    swapped = {"code": "flags", "flags": "code"} if event == "binder_txn_latency_free" else {}
    return swapped.get(key, key)


def printed_columns(text, event):
    """The two ids number the rows of one trace, and are not the kernel's. Times are compared apart."""
    return set(columns_of(text, event)) - {"event_id", "utid", "ts"}


@pytest.mark.parametrize(
    "text_name, other_name, held, least",
    [
        (TEXT_6_12, "linux-6.12/trace.dat", as_printed, 200),
        (TEXT_6_12, "linux-6.12/report.txt.zst", in_report, 200),
        (TEXT_6_12, "linux-6.12/report-raw.txt.zst", in_raw_report, 200),
        (TEXT_7_2, "linux-7.2-families/each-event.dat", in_records_of_7_2, 1000),
        (TEXT_OF_PERFETTO, "linux-7.2-perfetto/compact.pftrace.zst", in_perfetto, 150),
    ],
    ids=["dat-6.12", "report", "raw-report", "dat-7.2", "perfetto"],
)
def test_every_column_that_both_hold(text_name, other_name, held, least):
    text, other = connect(FIXTURES / text_name), connect(FIXTURES / other_name)
    # Perfetto recorded for longer, into a buffer of its own that stamps the same event a little apart.
    same_buffer = text_name != TEXT_OF_PERFETTO
    markers = "SELECT min(ts), max(ts) FROM tracing_mark_write"
    in_text, in_other = [(0, 1 << 62) if same_buffer else rows(db, markers)[0] for db in (text, other)]
    compared, differing = 0, []
    for event in sorted(set(events_of(text)) & set(events_of(other))):
        times = zip(
            values_of(text, event, "common_ts", in_text),
            values_of(other, event, "common_ts", in_other),
            strict=True,
        )
        assert not same_buffer or all(abs(printed - found) <= 500 for printed, found in times), event
        for column in sorted(printed_columns(text, event) & selectable_columns_of(other, event)):
            printed = values_of(text, event, f'"{column}"', in_text)
            if (event, column) in BARE_HEXADECIMAL or any(HASHED_POINTER.fullmatch(str(v)) for v in printed):
                continue
            expected = [held(event, column, value) for value in printed]
            found = values_of(other, event, f'"{member_printed_as(event, column)}"', in_other)
            compared += bool(printed)
            differing += [(event, column, a, b) for a, b in zip(expected, found, strict=True) if a != b][:1]
    assert differing == []
    assert compared >= least


def test_records_have_every_column_of_the_text_but_those_that_need_the_running_kernel():
    text, binary = connect(FIXTURES / TEXT_7_2), connect(FIXTURES / "linux-7.2-families/each-event.dat")
    lacking = {
        (event, column)
        for event in events_of(text)
        for column in printed_columns(text, event) - selectable_columns_of(binary, event)
    }
    # One is looked up in an array of the kernel's, and the others count from the jiffies at printing.
    assert lacking == {
        ("binder_return", "name"),
        ("writeback_single_inode", "age"),
        ("writeback_single_inode_start", "age"),
    }


def test_a_record_has_the_columns_of_its_text_and_then_the_members_that_are_not_printed():
    text, binary = connect(FIXTURES / TEXT_6_12), connect(FIXTURES / "linux-6.12/trace.dat")
    unprinted = {"mm_vmscan_kswapd_wake": ["zid"], "tracing_mark_write": ["ip"]}
    events = events_of(text)
    assert len(events) > 30
    for event in events:
        assert columns_of(binary, event) == columns_of(text, event) + unprinted.get(event, []), event
