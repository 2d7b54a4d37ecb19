"""One capture gives the same tracepoint tables from every format."""

import re
from functools import cache

import pytest
from support import FIXTURES, connect, rows

TEXT_6_12, TEXT_7_2 = "linux-6.12/tgid.txt", "linux-7.2-families/each-event.txt.zst"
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
    """A record lacks what only the running kernel knows: some constants, its jiffies, binder's names."""
    if isinstance(value, str) and value.startswith("I_"):
        return sum(INODE_STATES[name] for name in value.split("|"))
    if event == "jbd2_run_stats" and column in ("request_delay", "running", "logging"):
        return value // MS_PER_JIFFY
    return int(value.split()[0], 16) if (event, column) == ("binder_command", "cmd") else value


def columns_of(db, event):
    return [name for (name,) in rows(db, "SELECT name FROM pragma_table_info(?)", event)]


def values_of(db, event, expression):
    return [
        value for (value,) in rows(db, f'SELECT {expression} FROM "{event}" ORDER BY common_cpu, event_id')
    ]


def events_of(db):
    return [name for (name,) in rows(db, "SELECT DISTINCT event FROM event_fields")]


def member_printed_as(event, key):
    """This event of the kernel's prints each of these two members under the other's name."""
    swapped = {"code": "flags", "flags": "code"} if event == "binder_txn_latency_free" else {}
    return swapped.get(key, key)


@pytest.mark.parametrize(
    "text_name, other_name, held, least",
    [
        (TEXT_6_12, "linux-6.12/trace.dat", as_printed, 200),
        (TEXT_6_12, "linux-6.12/report.txt.zst", in_report, 200),
        (TEXT_6_12, "linux-6.12/report-raw.txt.zst", in_raw_report, 200),
        (TEXT_7_2, "linux-7.2-families/each-event.dat", in_records_of_7_2, 1000),
    ],
    ids=["dat-6.12", "report", "raw-report", "dat-7.2"],
)
def test_every_column_that_both_hold(text_name, other_name, held, least):
    text, other = connect(FIXTURES / text_name), connect(FIXTURES / other_name)
    compared, differing = 0, []
    for event in sorted(set(events_of(text)) & set(events_of(other))):
        times = zip(values_of(text, event, "common_ts"), values_of(other, event, "common_ts"), strict=True)
        assert all(abs(printed - found) <= 500 for printed, found in times), event
        # The two ids number the rows of one trace, and are not the kernel's.
        for column in sorted(
            set(columns_of(text, event)) & set(columns_of(other, event)) - {"event_id", "utid", "ts"}
        ):
            printed = values_of(text, event, f'"{column}"')
            if (event, column) in BARE_HEXADECIMAL or any(HASHED_POINTER.fullmatch(str(v)) for v in printed):
                continue
            expected = [held(event, column, value) for value in printed]
            found = values_of(other, event, f'"{member_printed_as(event, column)}"')
            compared += 1
            differing += [(event, column, a, b) for a, b in zip(expected, found, strict=True) if a != b][:1]
    assert differing == []
    assert compared >= least


def test_a_record_has_the_columns_of_its_text_and_then_the_members_that_are_not_printed():
    text, binary = connect(FIXTURES / TEXT_6_12), connect(FIXTURES / "linux-6.12/trace.dat")
    unprinted = {"mm_vmscan_kswapd_wake": ["zid"], "tracing_mark_write": ["ip"]}
    events = events_of(text)
    assert len(events) > 30
    for event in events:
        # No family knows this event, so text has only its printed key, which a record offers as well.
        printed = ["work" if name == "struct" else name for name in columns_of(text, event)]
        assert columns_of(binary, event) == printed + unprinted.get(event, []), event
    assert values_of(binary, "workqueue_queue_work", "struct") == values_of(
        binary, "workqueue_queue_work", "work"
    )
