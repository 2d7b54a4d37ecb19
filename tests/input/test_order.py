"""Blocks are read on their own, merged into time order, and skipped by later scans. None of it may show."""

import functools
import random
import re

import pytest
from support import FIXTURES, columns_of, connect, one, rows
from support.generate import line, random_trace

BLOCK = 128 << 10
MODEL_TABLES = (
    "cpu_slices thread_slices irq_slices async_slices thread_states counters fences threads processes"
)
PREFIX = re.compile(r"(.*-(\d+) +\[(\d+)\] \S{5}) +\d+\.\d{6}: (.*)\n")


@functools.cache
def entries(count):
    """(cpu, lost, text) of each event, at a time of its own, with its further lines and any notice before it."""
    rng, result = random.Random(count), []
    for number, text in enumerate(random_trace(count, events=count).splitlines(keepends=True)[1:]):
        task, _, cpu, event = PREFIX.fullmatch(text).groups()
        if event.startswith("tracing_mark_write: B"):
            event += "\nsecond line\n\nfourth"
        elif event.startswith(("own_event", "cpu_")):
            event = f"<stack trace>\n => inner{number % 5}\n => outer"
        notice = f"CPU:{int(cpu)} [LOST 3 EVENTS]\n" if rng.random() < 0.1 else ""
        result.append((int(cpu), bool(notice), f"{notice}{task} 1.{3 * number:06}: {event}\n"))
    return result


def displaced(items, rng, share, distance):
    places = [at + rng.uniform(-distance, distance) * (rng.random() < share) for at in range(len(items))]
    return [item for _, item in sorted(zip(places, items, strict=True))]


SHAPES = {
    "a little": lambda items, rng: displaced(items, rng, 0.5, 20),
    "by a block or two": lambda items, rng: displaced(items, rng, 0.2, 5000),
    "a few, far": lambda items, rng: displaced(items, rng, 0.001, len(items)),
    "shuffled": lambda items, rng: rng.sample(items, len(items)),
    "reversed": lambda items, rng: items[::-1],
    "by CPU": lambda items, rng: sorted(items, key=lambda item: item[0]),
    "rotated": lambda items, rng: items[1000:] + items[:1000],
}


def opened(path, threads):
    connection = connect()
    one(connection, "SELECT ftrace_threads(?)", threads)
    one(connection, "SELECT ftrace_open(?)", str(path))
    return connection


def written(path, items):
    path.write_text("# tracer: nop\n" + "".join(text for *_, text in items))
    return path


def contents(connection):
    """All but an event's id and line, which are its place in the file."""
    tables = {table: rows(connection, f"SELECT * FROM {table}") for table in MODEL_TABLES.split()}
    columns = [name for name in columns_of(connection, "events") if name not in ("id", "line")]
    tables["events"] = sorted(rows(connection, f"SELECT {', '.join(columns)}, stack FROM events"))
    for table in ("thread_slices", "thread_states"):
        tables[f"{table}.stack"] = rows(connection, f"SELECT stack FROM {table}")
    return tables


@pytest.fixture(scope="module")
def in_order(tmp_path_factory):
    path = tmp_path_factory.mktemp("order") / "sorted"
    return functools.cache(lambda count: contents(opened(written(path, entries(count)), 1)))


@pytest.mark.parametrize(
    ("shape", "count", "threads"),
    [(shape, 16_000, 1 + 2 * (at % 2)) for at, shape in enumerate(SHAPES)]
    + [("a little", 16_000, 4), ("shuffled", 16_000, 1)],
)
def test_lines_in_any_order_give_the_tables_of_the_sorted_file(tmp_path, in_order, shape, count, threads):
    items = SHAPES[shape](entries(count), random.Random(shape))
    connection = opened(written(tmp_path / "trace", items), threads)
    expected = in_order(count)
    for table, found in contents(connection).items():
        assert found, table
        assert found == expected[table], table

    places, number = [], 2
    for _, lost, text in items:
        places.append((len(places) + 1, number + lost, int(re.search(r" 1\.(\d{6}): ", text)[1])))
        number += text.count("\n")
    assert rows(connection, "SELECT id, line, ts / 1000 - 1000000 FROM events") == places
    lost = one(connection, "SELECT value FROM trace_info WHERE name = 'lost_events'")
    assert lost == 3 * sum(lost for _, lost, _ in items)
    assert one(connection, "SELECT value FROM trace_info WHERE name = 'errors'") == 0


def test_the_files_of_single_cpus_may_each_have_a_header(tmp_path, in_order):
    files = ["".join(text for cpu, _, text in entries(16_000) if cpu == own) for own in (2, 0, 1)]
    (tmp_path / "trace").write_text("".join("# tracer: nop\n" + text for text in files))
    connection = opened(tmp_path / "trace", 2)
    assert contents(connection) == in_order(16_000)
    assert one(connection, "SELECT value FROM trace_info WHERE name = 'errors'") == 0


def test_captures_may_be_joined_in_any_order(tmp_path):
    parts = [entries(16_000)[at : at + 5000] for at in (0, 5000, 10_000)]
    results = []
    for order in ((0, 1, 2), (2, 0, 1), (1, 2, 0)):
        texts = ["# tracer: nop\n" + "".join(text for *_, text in parts[at]) for at in order]
        (tmp_path / "trace").write_text("".join(texts))
        results.append(contents(opened(tmp_path / "trace", 2)))
    assert results[0] == results[1] == results[2]
    assert results[0] != contents(opened(written(tmp_path / "trace", entries(16_000)[:15_000]), 1))


def check_filters(connection, seed):
    """Each query is a statement's first scan, and so skips blocks and builds no directory."""
    rng = random.Random(seed)
    select = "SELECT id, ts, name, cpu, tid, line FROM events"
    everything = rows(connection, select)
    names = sorted({row[2] for row in everything})
    for _ in range(5):
        at = rng.randrange(len(everything))
        (first, ts, name, *_), width = everything[at], rng.choice([0, 1, 40, 3000])
        later, other = everything[min(at + width, len(everything) - 1)][1], rng.choice(names)
        filters = {
            f"id BETWEEN {first} AND {first + width}": everything[at : at + width + 1],
            f"ts BETWEEN {ts} AND {later}": [row for row in everything if ts <= row[1] <= later],
            f"name = '{other}'": [row for row in everything if row[2] == other],
            f"name IN ('{name}', '{other}') AND ts > {ts} AND id < {first + 3000}": [
                row for row in everything[: first + 2999] if row[2] in (name, other) and row[1] > ts
            ],
        }
        for condition, expected in filters.items():
            assert rows(connection, f"{select} WHERE {condition}") == expected, condition


@pytest.mark.parametrize("shape", ["a little", "a few, far", "reversed", "by CPU"])
def test_filters_of_text_skip_no_wanted_block(tmp_path, shape):
    items = SHAPES[shape](entries(16_000), random.Random(shape))
    check_filters(opened(written(tmp_path / "trace", items), 2), shape)


@pytest.mark.parametrize(
    "fixture",
    [
        "linux-6.12/trace.dat",
        "linux-7.2-perfetto/compact.pftrace.zst",
        "linux-7.2-perfetto/lossy-part.pftrace.zst",
    ],
)
def test_filters_of_merged_blocks_skip_none_that_is_wanted(fixture):
    check_filters(opened(FIXTURES / fixture, 2), fixture)


def filler(size):
    """Exactly so many bytes of events and a comment."""
    event = line(1, 0, 1, "own: n=1")
    count = (size - 2) // len(event)
    return event * count + "#" * (size - count * len(event) - 1) + "\n", count


LAST = line(1, 0, 9, "own: n=last")
MARKER = line(1, 0, 5, "tracing_mark_write: I|1|long")


@pytest.mark.parametrize("before", [100, BLOCK - 70, BLOCK + 70])
@pytest.mark.parametrize("size", [(1 << 20) + 2, (1 << 20) + BLOCK, (5 << 20) + 5])
@pytest.mark.parametrize(
    "further_line", [None, "more " * 20 + "\n", "x" * 300_000 + "\n"], ids=["one", "short", "long"]
)
def test_an_event_past_the_size_limit_is_one_row(tmp_path, before, size, further_line):
    start, count = filler(before)
    if further_line:
        event = (MARKER + further_line * (size // len(further_line) + 1))[: size - 1] + "x\n"
    else:
        event = MARKER.rstrip().ljust(size, "x") + "\n"
    (tmp_path / "trace").write_text(start + event + LAST + "junk\n")
    connection = opened(tmp_path / "trace", 2)
    last = count + 2 + event.count("\n")
    assert rows(connection, "SELECT line, kind FROM import_errors") == [
        (count + 2, "line_too_long"),
        (last + 1, "unrecognized_line"),
    ]
    assert rows(connection, "SELECT id, line FROM events WHERE ts > 1000") == [(count + 1, last)]
    assert one(connection, "SELECT count(*) FROM thread_slices") == 0


@pytest.mark.parametrize("before", [100, BLOCK - 70, BLOCK + 70])
def test_the_longest_event_of_several_lines(tmp_path, before):
    event = (MARKER + "more\n" * (1 << 18))[: (1 << 20) - 1] + "x"
    (tmp_path / "trace").write_text(f"{filler(before)[0]}{event}\n{LAST}")
    connection = opened(tmp_path / "trace", 2)
    assert one(connection, "SELECT name FROM thread_slices") == event[event.index("long") :]
    assert one(connection, "SELECT count(*) FROM import_errors") == 0


@pytest.mark.parametrize("junk", ["j" * 99 + "\n", "j" * 700_000 + "\n"], ids=["short", "long"])
def test_a_loss_before_megabytes_of_junk_still_cuts_what_ran(tmp_path, junk):
    begin, end = line(1, 0, 1, "irq_handler_entry: irq=1 name=a"), line(1, 0, 9, "own: n=1")
    count = (3 << 20) // len(junk)
    text = f"{begin}CPU:0 [LOST 1 EVENTS]\n{junk * count}{line(1, 0, 8, 'irq_handler_exit: irq=1 ret=handled')}{end}"
    (tmp_path / "trace").write_text(text)
    connection = opened(tmp_path / "trace", 2)
    assert rows(connection, "SELECT dur, unfinished FROM irq_slices") == [(0, 1)]
    assert one(connection, "SELECT value FROM trace_info WHERE name = 'errors'") == count
    assert rows(connection, "SELECT line FROM events WHERE ts > 1000") == [(count + 3,), (count + 4,)]
