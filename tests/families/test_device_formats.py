"""The devices' events, written again as a perf.data and as a Perfetto trace, give the rows of their text."""

import re

from support import FIXTURES, connect, perf_writer, rows
from support import perfetto_writer as pw
from support.device_events import TEXT, everything, gpu_counters, jobs, power, writes
from support.recording import Recording

GENERIC_EVENT = 327
TYPED_EVENTS = FIXTURES.parent / "parsers/formats/perfetto/typed_events.c"


def record(*parts):
    """A Dat that has the formats, and the events in time order as (ts, format, values, tid, CPU, flags)."""
    recording, events = Recording(3), []

    def add(event, ts, values, tid, cpu=0, flags=0):
        events.append((ts, event, dict(values), tid, cpu, flags))

    recording.dat.add = add
    for part in parts:
        part(recording)
    return recording.dat, sorted(events, key=lambda event: event[0])


def as_perf_data(dat, events):
    perf = perf_writer.Recording()
    for ts, event, values, tid, cpu, flags in events:
        perf.sample(ts, tid, cpu=cpu, number=11, raw=dat.record(event, values, tid=tid, flags=flags))
    perf.features[1] = b"\x17\x08\x44tracing0.6\0\0\x08" + perf.pack("I", 4096) + b"".join(dat.metadata())
    return perf.as_file()


def typed_event(name):
    """Its number and the names of its fields, or None. Of two with one name, the first."""
    found = re.search(rf'\[(\d+)\] =\s+"{name} ([^"]*(?:"\s+"[^"]*)*)"', TYPED_EVENTS.read_text())
    return found and (int(found[1]), [word.split(":")[0] for word in re.sub(r'"\s+"', "", found[2]).split()])


def perfetto_event(ts, event, values, tid):
    name = re.match(r"name: (\w+)", event.text)[1]
    if "dev" in event.fields and event.fields["dev"].declaration.startswith("dev_t"):
        values = {**values, "dev": values["dev"] >> 20 << 8 | values["dev"] & 0xFF}
    if typed := typed_event(name):
        return pw.event(ts, tid, typed[0], *map(values.get, typed[1]))
    fields = [(2, [(1, key), (5 if isinstance(value, int) else 3, value)]) for key, value in values.items()]
    return 2, [(1, ts), (2, tid), (GENERIC_EVENT, [(1, name), *fields])]


def as_perfetto(_, events):
    return b"".join(
        pw.bundle(cpu, perfetto_event(ts, event, values, tid)) for ts, event, values, tid, cpu, _ in events
    )


def test_perf_data_equals_text(tmp_path):
    (tmp_path / "trace").write_bytes(as_perf_data(*record(power, gpu_counters, writes, jobs)))
    (*found, errors), gpu_jobs = everything(tmp_path / "trace")
    assert ([*found, []], gpu_jobs) == everything(TEXT)
    assert [kind for kind, _ in errors] == ["unsupported_value"]  # it has no kernel symbols


def test_perfetto_equals_text(tmp_path):
    (tmp_path / "trace").write_bytes(as_perfetto(*record(power, gpu_counters, writes, jobs)))
    # Perfetto does not record that an event came from an interrupt.
    (tmp_path / "text").write_text(re.sub(r"\] \S{5} ", "] ..... ", TEXT.read_text()))
    assert everything(tmp_path / "trace") == everything(tmp_path / "text")


def test_lock_waits_nest_without_addresses(tmp_path):
    spin, mutex = 1, 32

    def locks(r):
        begin = r.event("contention_begin", "void * lock_addr; unsigned int flags", "")
        end = r.event("contention_end", "void * lock_addr; int ret", "")
        for us, event, value in (
            (10, begin, spin | mutex),
            (20, begin, spin),
            (25, end, 0),
            (30, begin, mutex),
        ):
            event(us, 1, value)
        end(70, 1, -4)

    (tmp_path / "trace").write_bytes(as_perfetto(*record(locks)))
    connection = connect(tmp_path / "trace")
    assert rows(connection, "SELECT name, dur, args FROM async_slices") == [
        ("MUTEX", 60000, '{"ret":-4}'),
        ("SPIN", 5000, '{"ret":0}'),
    ]
    assert rows(connection, "SELECT * FROM import_errors") == []
