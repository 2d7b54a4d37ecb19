"""Lines that repeat earlier ones are read from caches, and large compressed text in passing. Neither may show."""

import random

import pytest
from support import connect, one, rows, run_tool
from support.generate import line, switch

SWITCHES = "SELECT ts / 1000, cpu, tid FROM cpu_slices(?)"
EVENTS = "SELECT line, ts / 1000, cpu, tid, irq_context, payload FROM events(?)"
CONTEXTS = {".....": "task", "d.h1.": "hardirq", "..s1.": "softirq"}


def switching(count, threads):
    """Each CPU runs threads of its own, which keep giving way to new ones. A pair switches three times."""
    running, made = [1, 2, 3], []
    for n in range(count):
        cpu, turn = n % 3, n // 3
        following = 1 + cpu + 3 * ((turn // 6 + (turn + 1) % 2) % threads)
        made.append((999_000 + n * 7, cpu, running[cpu], following))
        running[cpu] = following
    return made


def text_of(switches):
    return [line(prev, cpu, ts, switch(prev, "S", following)) for ts, cpu, prev, following in switches]


def slices_of(switches):
    return [(ts, cpu, following) for ts, cpu, _, following in switches]


@pytest.mark.parametrize("threads", [1, 4])
def test_more_repeating_bodies_than_the_cache_holds(tmp_path, threads):
    switches = switching(150_000, threads=9000)
    lines = text_of(switches)
    # Disorder makes the merge hold many blocks, whose events still point into caches that have started afresh.
    lines.insert(200, lines.pop(10))
    (tmp_path / "trace").write_text("".join(lines))
    connection = connect()
    rows(connection, "SELECT ftrace_threads(?)", threads)
    assert rows(connection, SWITCHES, str(tmp_path / "trace")) == slices_of(switches)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("seed", range(3))
def test_lines_that_differ_in_one_place(tmp_path, seed, ending):
    """Bodies of every size about the cache's limit, under columns whose width and time form keep changing."""
    rng, lines, expected, ts = random.Random(seed), [], [], 0
    comm, nanoseconds = "task", False
    for number in range(1, 8001):
        if rng.random() < 0.02:
            comm, nanoseconds = rng.choice(["task", "a name that is too wide"]), rng.random() < 0.3
        size = rng.choice([1, 24, 25, 26, 57, 58, 248, 249, 250, 251, 400])
        place = rng.choice([0, size // 2, size - 1])
        payload = "x" * place + rng.choice("xy") + "x" * (size - place - 1)
        ts, cpu, tid = ts + rng.randrange(900), rng.randrange(2), rng.choice([7, 70])
        flags = rng.choice(list(CONTEXTS))
        text = line(tid, cpu, ts, f"own: {payload}", comm, flags)
        lines.append((text.replace(": own", "000: own") if nanoseconds else text).replace("\n", ending))
        expected.append((number, ts, cpu, tid, CONTEXTS[flags], payload))
    (tmp_path / "trace").write_bytes("".join(lines).encode())
    assert rows(connect(), EVENTS, str(tmp_path / "trace")) == expected


def test_respelled_lines_that_repeat(tmp_path):
    """Perfetto's converter prints a device as one number, and such a line is decoded a second time."""
    header = "# tracer: nop\n#\n# entries-in-buffer/entries-written: 30624/30624   #P:4\n"
    bodies = [
        "block_rq_issue: dev=2049 sector=8 nr_sector=8 bytes=4096 rwbs=WS comm=task cmd=",
        "block_rq_complete: dev=2049 sector=8 nr_sector=8 errors=0 rwbs=WS cmd=",
    ]
    lines = (line(1, 0, 1 + n, bodies[n % 2], flags="....") for n in range(20_000))
    (tmp_path / "trace").write_text(header + "".join(lines))
    found = rows(
        connect(tmp_path / "trace"), "SELECT track, name, dur, count(*) FROM async_slices GROUP BY 1, 2, 3"
    )
    assert found == [("8,1", "write sync", 1000, 10_000)]


@pytest.fixture(scope="module")
def many_switches():
    return switching(60_000, threads=5)


def compressed(folder, program, text):
    (folder / "trace").write_bytes(run_tool([program, "-c"], input=text.encode()))
    return str(folder / "trace")


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("trouble", ["a late line", "a long line", "a stack"])
def test_a_compressed_import_that_has_to_look_back(tmp_path, many_switches, trouble, threads):
    lines = text_of(many_switches)
    if trouble == "a late line":
        lines.append(lines.pop(100))
    elif trouble == "a long line":
        lines.insert(30_000, "x" * (9 << 20) + "\n")
    else:
        ts, cpu, prev, _ = many_switches[50_000]
        lines.insert(50_001, line(prev, cpu, ts, "<stack trace>\n => schedule"))
    connection = connect()
    rows(connection, "SELECT ftrace_threads(?)", threads)
    assert rows(connection, SWITCHES, compressed(tmp_path, "zstd", "".join(lines))) == slices_of(
        many_switches
    )


def test_events_agree_with_an_import_that_met_a_cut(tmp_path, many_switches):
    path = compressed(tmp_path, "zstd", "".join(text_of(many_switches)))
    (tmp_path / "trace").write_bytes((tmp_path / "trace").read_bytes()[:-2000])
    connection = connect(path)
    found = rows(connection, SWITCHES, path)
    assert 50_000 < len(found) < 60_000 and found == slices_of(many_switches)[: len(found)]
    assert rows(connection, "SELECT kind, line FROM import_errors") == [("truncated_input", len(found) + 1)]
    assert one(connection, "SELECT max(id) FROM events WHERE id > 50000") == len(found)
