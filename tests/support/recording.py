"""Writes events as a trace.dat, to be compared with their text."""

from support import connect, rows
from support.dat_writer import Dat, Format

SYMBOLS = {
    0x1000: "super_cache_scan",
    0x2000: "wake_queue",
    0x3000: "flush_calls",
    0x4000: "vfs_fsync",
    0x5000: "ext4_sync_file",
    0x6000: "flush_pages",
    0x7000: "tracing_mark_write",
    0x8000: "end_of_text",
}

STRINGS = {0x9000: "dpm_suspend", 0x9100: "timekeeping_freeze", 0x9200: "Function call interrupts"}


class Recording:
    """Declares events, and adds each record at so many microseconds after `second`."""

    def __init__(self, second):
        comms = {7: "app", 9: "tuning", 30: "sched", 40: "kswapd0", 71: "server"}
        self.dat, self.start = Dat(comms=comms, symbols=SYMBOLS, strings=STRINGS), second * 10**9

    def event(self, name, members, text, *arguments, system="test"):
        """An argument that is a bare name stands for that member."""
        arguments = [f"REC->{argument}" if argument.isidentifier() else argument for argument in arguments]
        declared = Format.declare(name, members, ", ".join([f'"{text}"', *arguments]), system)
        names = [name for name in declared.fields if not name.startswith("common_")]

        def add(us, *values, tid=7, **where):
            self.dat.add(declared, self.start + us * 1000, zip(names, values, strict=False), tid=tid, **where)

        return add

    def mark(self, us, text):
        self.dat.mark(self.start + us * 1000, text, tid=7)


def tables(trace, args="args"):
    connection = connect(trace)
    queries = [
        f"SELECT ts, dur, category, name, track, tid, depth, unfinished, {args} FROM thread_slices",
        f"SELECT ts, dur, category, name, track, tid, unfinished, {args} FROM async_slices",
        "SELECT ts, dur, category, name, cpu FROM irq_slices",
        "SELECT ts, dur, category, name, cpu, pid, value FROM counters",
        "SELECT kind, text FROM import_errors",
    ]
    return [rows(connection, query) for query in queries]
