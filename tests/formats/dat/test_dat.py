"""trace.dat: the container, the pages, time, and how binary fields reach the tables."""

import re
import shutil

import pytest
from support import FIXTURES, connect, one, rows, run_tool
from support.dat_writer import (
    CPU_COUNT,
    CPU_STATISTICS,
    DATE,
    HARDIRQ,
    NMI,
    OFFSET,
    SOFTIRQ,
    TIME_SHIFT,
    TSC_TO_NS,
    Dat,
    Format,
)

RECORDING = FIXTURES / "linux-6.12/trace.dat"
TICK = Format.declare("tick", "int n; __data_loc char[] note", '"n=%d note=%s", REC->n, __get_str(note)')
KINDS = [
    {"version": version, "compression": compression, "big_endian": big_endian, "long_size": long_size}
    for version, compression in [(6, "none"), (7, "none"), (7, "zlib"), (7, "zstd")]
    for big_endian in (False, True)
    for long_size in (4, 8)
]
needs_trace_cmd = pytest.mark.skipif(not shutil.which("trace-cmd"), reason="trace-cmd is not installed")


def name_of(kind):
    return "-".join(map(str, kind.values()))


@pytest.fixture
def load(tmp_path):
    return lambda dat: connect(dat.write(tmp_path / "trace.dat"))


def info(connection, name):
    return one(connection, "SELECT value FROM trace_info WHERE name = ?", name)


def times(connection):
    return [ts for (ts,) in rows(connection, "SELECT ts FROM events")]


def reported(path):
    """What trace-cmd makes of a file, without its plugins."""
    text = run_tool(["trace-cmd", "report", "-t", "-N", path]).decode(errors="replace")
    lines = re.findall(r"^.*?-(\d+) +\[(\d+)\] +(?:\S+ +)?(\d+)\.(\d{9}): (\w+): +(.*)$", text, re.MULTILINE)
    return [(int(s + ns), int(cpu), int(tid), name, payload) for tid, cpu, s, ns, name, payload in lines]


def busy_file(**kind):
    """Many pages on sparse CPUs, with long records, discarded ones, and both kinds of time record."""
    dat, expected, ts = Dat(cpus=8, **kind), [], 5
    for n in range(300):
        ts += [1, 1 << 27, 999, (1 << 27) - 1, 1 << 40][n % 5]
        cpu, note = [0, 2, 7][n % 3], "x" * (n * 7 % 200)
        dat.add(
            TICK, ts, {"n": -n, "note": note}, cpu=cpu, tid=n + 1, absolute=n % 7 == 0, discarded=n % 11 == 3
        )
        if n % 11 != 3:
            expected.append((ts, cpu, n + 1, "tick", f"n={-n} note={note}"))
    return dat, expected


@pytest.mark.parametrize("kind", KINDS, ids=name_of)
def test_every_kind_of_file_gives_its_events(load, kind):
    dat, expected = busy_file(**kind)
    trace = load(dat)
    assert rows(trace, "SELECT ts, cpu, tid, name, payload FROM events") == expected
    assert rows(trace, "SELECT * FROM import_errors") == []
    assert info(trace, "format") == f"trace.dat v{kind['version']}"
    assert info(trace, "cpus") == 8


@needs_trace_cmd
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind["compression"] != "zlib"], ids=name_of)
def test_trace_cmd_agrees_with_the_writer(tmp_path, kind):
    dat, expected = busy_file(**kind)
    assert reported(dat.write(tmp_path / "trace.dat")) == expected


@pytest.mark.parametrize("page_size", [512, 16384, 65536])
def test_page_sizes(load, page_size):
    dat, expected = busy_file(page_size=page_size, compression="zlib")
    assert rows(load(dat), "SELECT ts, cpu, tid, name, payload FROM events") == expected


@needs_trace_cmd
def test_a_recording_reads_as_trace_cmd_reports_it():
    expected = [
        (*where, *payload.split(": ", 1)) if name == "print" else (*where, name, payload)
        for *where, name, payload in reported(RECORDING)
    ]
    # The kernel names a function's module, and trace-cmd does not.
    sql = "SELECT ts, cpu, tid, name, replace(payload, '_work [ext4]', '_work') FROM events"
    assert rows(connect(RECORDING), sql) == expected


@pytest.mark.parametrize(
    "query",
    [
        # trace-cmd's short form drops the + of R+, and swaps X and Z.
        "SELECT ts, dur, cpu, utid, comm, priority, unfinished, replace(rtrim(end_state, '+'), 'X', 'Z')"
        " FROM cpu_slices",
        "SELECT ts, dur, tid, state, cpu, runnable_reason, waker_tid, waker_context FROM thread_states"
        " WHERE state NOT IN ('Dead', 'Zombie')",
        "SELECT * FROM thread_slices",
        "SELECT * FROM irq_slices",
        "SELECT * FROM async_slices",
        "SELECT * FROM counters",
        "SELECT * FROM fences",
        "SELECT * FROM threads",
        "SELECT * FROM processes",
        "SELECT id, ts, cpu, utid, tid, thread_name, name, irq_context FROM events",
    ],
)
def test_a_recording_gives_the_tables_of_its_text(query):
    expected = rows(connect(FIXTURES / "linux-6.12/report-ns-latency.txt.zst"), query)
    assert expected and rows(connect(RECORDING), query) == expected


def test_a_recording_gives_the_kernels_own_task_states():
    query = "SELECT cpu, tid, end_state FROM cpu_slices ORDER BY cpu, id"
    assert rows(connect(RECORDING), query) == rows(connect(FIXTURES / "linux-6.12/tgid.txt"), query)


@pytest.mark.parametrize("version", [6, 7])
def test_equal_times_go_by_instance_then_cpu(load, version):
    dat = Dat(version=version)
    for n, (instance, cpu) in enumerate([("gpu", 1), ("gpu", 0), ("audio", 0), ("", 1), ("", 0), ("", 0)]):
        dat.add(TICK, 100, {"n": n}, cpu=cpu, instance=instance)
    dat.add(TICK, 50, {"n": 6}, cpu=2, instance="audio")
    assert [n for (n,) in rows(load(dat), "SELECT args ->> 'n' FROM events")] == [6, 4, 5, 3, 1, 0, 2]


def test_many_cpus_are_merged(load):
    dat = Dat(page_size=128)
    stamps = [n * 7919 % 10007 for n in range(3000)]
    for ts in sorted(stamps):
        dat.add(TICK, ts, cpu=ts * 31 % 600)
    assert times(load(dat)) == sorted(stamps)


@pytest.mark.parametrize("version", [6, 7])
def test_a_file_without_events_is_an_empty_trace(load, version):
    trace = load(Dat(version=version))
    assert times(trace) == [] and rows(trace, "SELECT * FROM import_errors") == []


def test_context_and_names(load):
    dat = Dat(comms={7: "net io", 8: "<...>"})
    flags = [0x01 | 0x04 | 0x20 | 0x80, SOFTIRQ, HARDIRQ, HARDIRQ | SOFTIRQ, NMI | HARDIRQ]
    for ts, (flag, tid) in enumerate(zip(flags, [7, 8, 9, 0, 7])):
        dat.add(TICK, ts, flags=flag, tid=tid)
    assert rows(load(dat), "SELECT irq_context, thread_name, line FROM events") == [
        ("task", "net io", None),
        ("softirq", None, None),
        ("hardirq", None, None),
        ("hardirq", "swapper/0", None),
        ("nmi", "net io", None),
    ]


def guest_shift(dat, samples, interpolate, fractions=()):
    columns = [value for column in zip(*samples) for value in column] + list(fractions)
    head = dat.number(1, 8) + dat.number(interpolate, 4) + dat.number(1, 4) + dat.number(len(samples), 4)
    return TIME_SHIFT, head + b"".join(dat.number(value, 8) for value in columns)


def tsc_scale(dat, multiplier, shift):
    return TSC_TO_NS, dat.number(multiplier, 4) + dat.number(shift, 4) + dat.number(77, 8)


STAMPS = [1000, 3000, 1 << 50]
SAMPLES = [(2000, 300, 1), (0, 100, 1), (4000, 300, 1)]
TIME_OPTIONS = {
    "date": (lambda dat: [(DATE, "0x10\0")], [ts + 16000 for ts in STAMPS]),
    "offset": (lambda dat: [(OFFSET, "-600\0"), (DATE, "1\0")], [ts + 400 for ts in STAMPS]),
    "tsc": (lambda dat: [tsc_scale(dat, 2_000_000_001, 31)], [ts * 2_000_000_001 >> 31 for ts in STAMPS]),
    "tsc, then offset": (lambda dat: [(OFFSET, "5\0"), tsc_scale(dat, 4, 1)], [ts * 2 + 5 for ts in STAMPS]),
    "guest, one sample": (lambda dat: [guest_shift(dat, [(0, -10, 1)], 0)], [ts - 10 for ts in STAMPS]),
    "guest, steps": (lambda dat: [guest_shift(dat, SAMPLES, 0)], [1100, 3300, (1 << 50) + 300]),
    "guest, interpolated": (lambda dat: [guest_shift(dat, SAMPLES, 1)], [1200, 3300, (1 << 50) + 300]),
    "guest, scaled": (
        lambda dat: [guest_shift(dat, [(0, 1, 6), (9, 1, 6)], 0, [2, 2])],
        [ts * 6 // 4 + 1 for ts in STAMPS],
    ),
}


def shifted(options, **kind):
    dat = Dat(**kind)
    dat.options = options(dat)
    for ts in STAMPS:
        dat.add(TICK, ts)
    return dat


@pytest.mark.parametrize("kind", [{"version": 6}, {"big_endian": True}], ids=name_of)
@pytest.mark.parametrize("case", TIME_OPTIONS)
def test_options_that_change_time(load, case, kind):
    options, expected = TIME_OPTIONS[case]
    assert times(load(shifted(options, **kind))) == expected


@needs_trace_cmd
@pytest.mark.parametrize("case", TIME_OPTIONS)
def test_trace_cmd_changes_time_likewise(tmp_path, case):
    options, expected = TIME_OPTIONS[case]
    assert [event[0] for event in reported(shifted(options).write(tmp_path / "trace.dat"))] == expected


@pytest.mark.parametrize("version", [6, 7])
def test_options_that_are_unknown_or_of_another_size_are_skipped(load, version):
    odd = [(999, b"new"), (CPU_COUNT, b"\xff" * 1047), (TSC_TO_NS, b"\x02" * 9), (TIME_SHIFT, b"\x01" * 30)]
    trace = load(shifted(lambda dat: [*odd, (DATE, "soon\0"), (19, b"")], version=version))
    assert times(trace) == STAMPS and rows(trace, "SELECT * FROM import_errors") == []


def test_an_absolute_stamp_takes_its_top_bits_from_the_page(load):
    dat, stamps = Dat(), [(3 << 59) - 9, (3 << 59) - 5, (3 << 59) + 5]
    for ts in stamps:
        dat.add(TICK, ts, absolute=True)
    assert times(load(dat)) == stamps


@pytest.mark.parametrize("version", [6, 7])
@pytest.mark.parametrize(
    "clock, scaled, unit",
    [
        ("boot", False, "ns"),
        ("counter", False, "ticks"),
        ("uptime", False, "ticks"),
        ("x86-tsc", False, "ticks"),
        ("x86-tsc", True, "ns"),
    ],
)
def test_time_unit(load, version, clock, scaled, unit):
    dat = shifted(lambda dat: [tsc_scale(dat, 1, 0)] if scaled else [], version=version, clock=clock)
    assert info(load(dat), "time_unit") == unit


def test_instances_with_unlike_clocks_are_a_warning(load):
    dat = shifted(lambda dat: [])
    dat.instance_clocks["other"] = "counter"
    dat.add(TICK, 1, instance="other")
    assert rows(load(dat), "SELECT kind FROM import_errors") == [("unsupported_value",)]


@pytest.mark.parametrize("kind", KINDS[:4], ids=name_of)
def test_lost_events_cut_what_was_open_on_that_cpu(load, kind):
    dat = Dat(**kind)
    for cpu in (0, 1):
        dat.mark(100, "B|1|work", cpu=cpu, tid=10 + cpu)
        dat.add(TICK, 150, cpu=cpu, tid=10 + cpu)
    dat.add(TICK, 300, cpu=1, tid=11, lost=57)
    dat.mark(400, "E", cpu=0, tid=10)
    trace = load(dat)
    assert rows(trace, "SELECT tid, dur, unfinished FROM thread_slices") == [(10, 300, 0), (11, 50, 1)]
    assert info(trace, "lost_events") == 57


@pytest.mark.parametrize(
    "pages, overrun, dropped, total",
    [([57], 57, 0, 57), ([57, 0], 100, 0, 100), ([0], 0, 0, 0), ([5], 5, 3, 8)],
)
def test_lost_events_are_counted_once(load, pages, overrun, dropped, total):
    dat = Dat()
    dat.options = [
        (CPU_STATISTICS, f"CPU: 0\noverrun: {overrun}\ncommit overrun: 0\ndropped events: {dropped}\n\0")
    ]
    for ts, lost in enumerate(pages):
        dat.add(TICK, ts, lost=lost)
    trace = load(dat)
    assert info(trace, "lost_events") == total
    assert rows(trace, "SELECT DISTINCT kind FROM import_errors") == [("lost_events",)]


def switch_format(state, long_size=8):
    members = (
        "char prev_comm[16]; pid_t prev_pid; long prev_state;"
        "char next_comm[16]; pid_t next_pid; int next_prio"
    )
    printing = (
        '"prev_comm=%s prev_pid=%d prev_prio=120 prev_state=%s%s ==> next_comm=%s next_pid=%d next_prio=%d", '
        f"REC->prev_comm, REC->prev_pid, {state}, REC->next_comm, REC->next_pid, REC->next_prio"
    )
    return Format.declare("sched_switch", members, printing, long_size=long_size)


def end_states(load, switch, states, **kind):
    dat = Dat(**kind)
    for n, state in enumerate([0, *states]):
        tasks = {"prev_comm": "a", "prev_pid": n, "next_comm": "sixteen-letters!", "next_pid": n + 1}
        dat.add(switch, 100 * n, {**tasks, "prev_state": state, "next_prio": -1}, tid=n)
    return rows(load(dat), "SELECT end_state, comm, priority FROM cpu_slices WHERE NOT unfinished")


@pytest.mark.parametrize("kind", KINDS[:4], ids=name_of)
def test_task_states_come_from_the_files_own_format(load, kind):
    flags = '{ 1, "S" }, { 2, "D" }, { 128, "K" }, { 256, "W" }'
    state = f'REC->prev_state & (1024-1) ? __print_flags(REC->prev_state & (1024-1), "|", {flags}) : "R"'
    switch = switch_format(state + ', REC->prev_state & 1024 ? "+" : ""', kind["long_size"])
    assert end_states(load, switch, [0, 1, 130, 1024, 1, 256], **kind) == [
        (letters, "sixteen-letters!", -1) for letters in ["R", "S", "D|K", "R+", "S", "W"]
    ]


def test_a_format_that_cannot_be_printed_leaves_numeric_states(load):
    switch = switch_format('vendor_state(REC->prev_state), ""')
    assert [state for state, *_ in end_states(load, switch, [1, 2])] == ["S", "D"]


@pytest.mark.parametrize("printing", ['"work struct %p: function %ps", REC->work, REC->function', "?"])
def test_functions_are_named_from_kallsyms(load, printing):
    start = Format.declare("workqueue_execute_start", "void * work; void * function", printing)
    dat = Dat(symbols={0x9000: "late", 0x5000: "flush_cache\t[disk]", 0x1000: "early", 0x7000: "between"})
    for tid, function in enumerate([0x5000, 0x1000, 0x7010, 0x9000], 1):
        dat.add(start, tid, {"function": function}, tid=tid)
    assert rows(load(dat), "SELECT name FROM thread_slices") == [
        ("flush_cache",),
        ("early",),
        ("between",),
        ("late",),
    ]


def test_symbols_at_any_address(load):
    addresses = [0x0123456789ABCDEF, 0xFEDCBA9876543210, 0xFFFFFFFF81000000, 0xA0]
    call = Format.declare("call", "void * f", '"%ps", REC->f')
    dat = Dat(symbols={address: f"at_{address}" for address in addresses})
    for address in [*addresses, 0x9F, 0x7000000000000000]:
        dat.add(call, 1, {"f": address})
    names = [name for (name,) in rows(load(dat), "SELECT payload FROM events")]
    assert names == [*dat.symbols.values(), "0x9f", "0x7000000000000000"]


def test_members_that_do_not_fit_the_family_are_read_from_the_printed_text(load):
    members = "u32 khz; u32 core"
    frequency = Format.declare("cpu_frequency", members, '"state=%u cpu_id=%u", REC->khz, REC->core')
    entry = Format.declare(
        "irq_handler_entry", "int irq; const char * name", '"irq=%d name=%s", REC->irq, REC->name'
    )
    dat = Dat(strings={0x40: "eth0 rx"})
    dat.add(frequency, 1, {"khz": 1800000, "core": 3})
    dat.add(entry, 2, {"irq": 30, "name": 0x40})
    trace = load(dat)
    assert rows(trace, "SELECT cpu, value FROM counters") == [(3, 1800000)]
    assert rows(trace, "SELECT name FROM irq_slices") == [("eth0 rx",)]


@pytest.mark.parametrize("symbols", [{}, {0x1000: "tracing_mark_write"}])
def test_markers(load, symbols):
    dat = Dat(symbols=symbols)
    dat.mark(10, "B|1|two\nlines")
    dat.mark(30, "E|1")
    trace = load(dat)
    assert rows(trace, "SELECT name, dur FROM thread_slices") == [("two\nlines", 20)]
    assert rows(trace, "SELECT name, payload FROM events WHERE ts = 30") == [("tracing_mark_write", "E|1")]


def test_text_from_kernel_code_is_no_marker(load):
    dat = Dat(symbols={0x1000: "tracing_mark_write", 0x2000: "my_driver"})
    dat.mark(5, "hello")
    dat.add(dat.marker_format, 10, {"ip": 0x2010, "buf": "B|1|no\n"})
    trace = load(dat)
    assert rows(trace, "SELECT name, payload FROM events WHERE ts = 10") == [("print", "my_driver: B|1|no")]
    assert rows(trace, "SELECT * FROM thread_slices") == []


@pytest.mark.parametrize("name", ["tracing_mark_write", "0"])
def test_a_vendors_own_marker_event(load, name):
    printing = '"%c|%d|%s", REC->type, REC->pid, __get_str(name)'
    marker = Format.declare(name, "char type; int pid; __data_loc char[] name", printing)
    dat = Dat()
    dat.add(marker, 10, {"type": ord("B"), "pid": 1, "name": "commit"})
    dat.add(marker, 25, {"type": ord("E"), "pid": 1})
    trace = load(dat)
    assert rows(trace, "SELECT name, dur FROM thread_slices") == [("commit", 15)]
    assert rows(trace, "SELECT DISTINCT name FROM events") == [("tracing_mark_write",)]


def test_a_vendors_marker_from_trace_printk(load):
    bprint = Format.declare("bprint", "unsigned long ip; const char * fmt; u32 buf[]", system="ftrace")
    bputs = Format.declare("bputs", "unsigned long ip; const char * str", system="ftrace")
    dat = Dat(symbols={0x1000: "tracing_mark_write.isra.0"}, strings={1: "B|%d|%s\n", 2: "E\n"})
    dat.add(bprint, 10, {"ip": 0x1008, "fmt": 1, "buf": dat.number(1, 4) + b"commit\0"})
    dat.add(bputs, 20, {"ip": 8, "str": 2})
    dat.add(bputs, 25, {"ip": 0x1020, "str": 2})
    trace = load(dat)
    assert rows(trace, "SELECT name, dur FROM thread_slices") == [("commit", 15)]
    assert rows(trace, "SELECT name, payload FROM events WHERE ts = 20") == [("bputs", "0x8: E")]
