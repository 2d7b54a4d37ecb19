"""ftrace_plot, ftrace_cdf and ftrace_flamegraph, read back through their own axes as a person would."""

import itertools
import math
import random
import re
import sqlite3
import xml.etree.ElementTree as ElementTree
from collections import Counter

import pytest
from support import SHORT_JOB, connect, one, outlast_a_poll

SIZES = {
    "": 1,
    "%": 1,
    "ns": 1,
    "us": 1e3,
    "ms": 1e6,
    "s": 1e9,
    "B": 1,
    "KiB": 2**10,
    "MiB": 2**20,
    "GiB": 2**30,
}
COUNT = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT {}) SELECT {} FROM n"


class Chart:
    def __init__(self, text):
        self.text, self.root = text, ElementTree.fromstring(text.replace(' xmlns="', ' data-xmlns="', 1))
        self.notes = [note.text for note in self.of_class("note")]
        self.titles = [title.text for title in self.root.iter("title")]
        self.series = {group[0].text.split("\n")[0]: group for group in self.of_class("series")}

    def of_class(self, name):
        return [element for element in self.root.iter() if name in element.get("class", "").split()]

    def reader(self, labels, coordinate, logarithmic=False):
        """From pixels to values, by the labels of an axis, all of which must agree."""
        marks = []
        for label in self.of_class(labels):
            number, unit = re.fullmatch(r"([-+.e\d]+) ?(.*)", label.text).groups()
            value = float(number) * SIZES[unit]
            marks.append((float(label.get(coordinate)), math.log(value) if logarithmic else value))
        (p0, v0), (p1, v1) = marks[0], marks[-1]
        slope = (v1 - v0) / (p1 - p0)
        assert len(marks) >= 3 and all(abs((v - v0) / slope + p0 - p) < 0.2 for p, v in marks)
        return lambda pixel: (math.exp if logarithmic else float)(v0 + (pixel - p0) * slope)

    def corners(self, name):
        x, y, corners = 0, 0, []
        for command, numbers in re.findall(r"([MHV])([^MHV]+)", self.series[name].find("path").get("d")):
            first, *rest = map(float, numbers.split())
            x, y = {"M": (first, *rest), "H": (first, y), "V": (x, first)}[command]
            corners.append((x, y))
        return corners

    def frames(self):
        """The tooltip's lines for each frame of a flame graph, by the stack that it is drawn upon."""
        found, stack = {}, []
        for rect in self.of_class("slices")[0].iter("rect"):
            x, y, width = (float(rect.get(name)) for name in ("x", "y", "width"))
            stack = [frame for frame in stack if frame[1] > y]
            assert not stack or (stack[-1][1] == y + 20 and stack[-1][0] <= x <= stack[-1][2] + 0.7 - width)
            name, *figures = rect[0].text.split("\n")
            stack.append((x, y, x + width, name))
            found[";".join(frame[3] for frame in stack[1:])] = (width, figures)
        return found


def aggregate(function, table):
    db, columns = connect(), ", ".join(f"c{i}" for i in range(len(table[0])))
    db.execute(f"CREATE TABLE t({columns})")
    db.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(table[0]))})", table)
    return one(db, f"SELECT {function}({columns}) FROM t")


def chart(function, table):
    return Chart(aggregate(function, table))


def counted(count, call):
    return Chart(one(connect(), COUNT.format(count, call)))


def test_a_plot_holds_each_value_until_the_next():
    plot = chart(
        "ftrace_plot", [("a", 0, 10), ("a", 4000, -30), ("a", None, 99), ("a", 1, None), ("a", 10000, 50.5)]
    )
    time, value = plot.reader("tick", "x"), plot.reader("level", "y")
    expected = [(0, 10), (4000, 10), (4000, -30), (10000, -30), (10000, 50.5), (10000, 50.5)]
    for (x, y), (ts, level) in zip(plot.corners("a"), expected, strict=True):
        assert abs(time(x) - ts) < 10 and abs(value(y) - level) < 0.1
    assert "a\n-30 at 0.000004 s" in plot.titles and "a\n50.5 at 0.00001 s" in plot.titles


def test_spikes_survive_thinning():
    plot = counted(
        300_000, "ftrace_plot('a', i, CASE i WHEN 77777 THEN 900 WHEN 200001 THEN -500 ELSE i % 7 END)"
    )
    time, value = plot.reader("tick", "x"), plot.reader("level", "y")
    spikes = {(round(time(x), -3), round(value(y), -1)) for x, y in plot.corners("a") if abs(value(y)) > 10}
    assert spikes == {(78000, 900), (200000, -500)}
    assert "a\n900 at 0.000077777 s" in plot.titles and len(plot.text) < 100_000


def test_each_unit_has_a_panel():
    table = [
        ("free", 0, 3 << 30, "bytes"),
        ("frame", 5, 16e6, "ns"),
        ("cpu", 9, 1800000, "kHz"),
        ("n", 9, 5, "pages"),
    ]
    plot = chart("ftrace_plot", table)
    assert {"3 GiB", "10 ms", "1.5 GHz"} <= {label.text for label in plot.of_class("level")}
    assert ">pages<" in plot.text and "free\n3221225472 bytes (3 GiB) at 0 s" in plot.titles
    heights = sorted(plot.corners(name)[0][1] for name, *_ in table)
    assert all(b - a > 100 for a, b in itertools.pairwise(heights))
    assert chart("ftrace_plot", [*table, ("x", 0, 1, "z")]).notes == ["Left out: 1 series in further units."]


@pytest.mark.parametrize(("logarithmic", "unit"), [(False, "ns"), (True, "ns"), (True, "bytes"), (False, "")])
def test_a_cdf_rises_by_the_share_of_values(logarithmic, unit):
    r = random.Random(1)
    values = [int(r.lognormvariate(13, 2)) if logarithmic else r.randint(2000, 9000) for _ in range(3000)]
    cdf = chart("ftrace_cdf", [("a", value, unit) for value in values])
    assert ("log scale" in cdf.text) == logarithmic
    value, share = cdf.reader("tick", "x", logarithmic), cdf.reader("level", "y")
    corners = cdf.corners("a")
    assert (round(share(corners[0][1])), round(share(corners[-1][1]))) == (0, 100)
    for x, y in corners[2::20]:
        least, most = (sum(v <= bound for v in values) / 30 for bound in (value(x), value(x + 1)))
        assert least - 0.05 <= share(y) <= most + 0.05
    tips = re.findall(r"a\n(\d+).* or less: (\d+) of 3000", cdf.text)
    assert len(tips) > 50 and all(sum(v <= int(bound) for v in values) == int(n) for bound, n in tips)


def test_a_cdf_lists_percentiles_and_gives_zero_a_place():
    cdf = chart("ftrace_cdf", [("a", i * 1000) for i in range(101)])
    assert [text.text for text in cdf.of_class("track")] == [
        "a",
        "101",
        "50.0 us",
        "90.0 us",
        "99.0 us",
        "100 us",
    ]
    zero = cdf.of_class("tick")[0]
    assert (zero.text, float(zero.get("x"))) == ("0", cdf.corners("a")[0][0])


@pytest.mark.parametrize(
    "call",
    [
        "ftrace_plot('s' || (i % 3000), i, i % 3000)",
        "ftrace_cdf('s' || min(i % 3012, 5976 - i % 3012 + 11), i)",
    ],
)
def test_the_main_series_are_kept_and_differ_without_colour(call):
    drawn = counted(30120, call)
    assert len(drawn.series) == 12 and all(int(name[1:]) >= 2976 for name in drawn.series)
    assert re.fullmatch(r"Left out: 29\d\d series .*", drawn.notes[0])
    looks = [(key.get("color"), re.sub(r"^M[^m]*", "", key[2].get("d"))) for key in drawn.of_class("legend")]
    assert len(set(looks)) == 12 and len({shape for _, shape in looks[:5]}) == 5


def test_frames_add_up_their_stacks():
    r, totals, selves = random.Random(2), Counter(), Counter()
    table = [
        (";".join(r.choices(["a", "a b", "ab", "a:"], k=r.randint(1, 3))), r.randint(50, 99))
        for _ in range(900)
    ]
    for stack, weight in table:
        selves[stack] += weight
        for depth in range(stack.count(";") + 2):
            totals[";".join(stack.split(";")[:depth])] += weight
    frames = chart("ftrace_flamegraph", [*table, (None, 5), ("z", None), ("z", 0)]).frames()
    assert frames.keys() == totals.keys()
    for stack, (width, figures) in frames.items():
        assert abs(width - totals[stack] / totals[""] * frames[""][0]) < 0.6
        assert figures[0].startswith(f"{totals[stack]}, ")
        assert [figure.split(",")[0] for figure in figures[1:]] == [f"self: {selves[stack]}"] * (
            stack in selves
        )


def test_a_flame_graph_has_units_and_fractions():
    assert "a\n1500000 ns (1.50 ms), 100%" in aggregate("ftrace_flamegraph", [("a", 1500000, "ns")])
    assert "a\n1.2, 100%" in aggregate("ftrace_flamegraph", [("a", 0.6)] * 2)


def test_a_diff_has_the_later_widths_and_shows_what_is_gone():
    table = [
        ("a;more", 10, 30),
        ("a;less", 40, None),
        ("a;less", 0, 10),
        ("a;same", 20, 20),
        ("a;old", 15, 0),
    ]
    drawn = chart("ftrace_flamegraph_diff", table)
    bars = [(*rect[0].text.split("\n"), rect) for rect in drawn.of_class("slices")[0].iter("rect")]
    assert [(name, before, after) for name, before, after, _ in bars] == [
        (name, f"before: {before}", f"after: {after}")
        for name, before, after in [
            *[("all", 85, 60), ("a", 85, 60), ("less", 40, 10), ("more", 10, 30), ("same", 20, 20)],
            *[("gone", 15, 0), ("a", 15, 0), ("old", 15, 0)],
        ]
    ]
    rects = {name: rect for name, _, _, rect in bars}
    for name, weight, trend in ("more", 30, 1), ("less", 10, -1), ("same", 20, 0), ("old", 15, -1):
        assert abs(float(rects[name].get("width")) - weight / 60 * float(rects["all"].get("width"))) < 0.6
        red, _, blue = bytes.fromhex(rects[name].get("fill")[1:])
        assert (red > blue + 50) - (blue > red + 50) == trend


def test_narrow_and_deep_frames_are_accounted_for():
    assert set(counted(50_000, "ftrace_flamegraph('main;' || i, 1)").frames()) == {
        "",
        "main",
        "main;(50000 narrow frames)",
    }
    deep = chart("ftrace_flamegraph", [(f"{i}" + ";f" * 2000, 1) for i in range(25)] + [(";" * 10**6, 1)])
    assert deep.notes == ["Left out: the frames of 26 stacks that are more than 160 deep."]
    crowded = chart("ftrace_flamegraph", [(f"{i}" + ";f" * 100, 1 + i % 50) for i in range(1000)])
    assert len(crowded.text) < 1_200_000 and "merged" in crowded.notes[0]


def test_a_rare_deep_stack_does_not_stretch_a_flame_graph():
    def with_rare_weight(weight):
        return chart("ftrace_flamegraph", [("a" + ";f" * 29, 10000), ("b" + ";f" * 119, weight)])

    hair, visible = with_rare_weight(5), with_rare_weight(20)
    assert max(stack.count(";") + 1 for stack in hair.frames()) == 30
    assert hair.notes == ["Left out: the frames that are more than 30 deep, all narrower than a pixel."]
    assert max(stack.count(";") + 1 for stack in visible.frames()) == 120 and not visible.notes


def test_a_flame_graph_shortens_plain_numbers_except_on_hover():
    drawn = aggregate("ftrace_flamegraph", [("a", 2105326108)])
    assert "a\n2105326108, 100%" in drawn and "2.11 G<" in drawn and ">1.5 G<" in drawn


def test_the_fullest_plot_is_small():
    plot = counted(300_000, "ftrace_plot(i % 60, i, i * i % 9973, i % 60 % 5)")
    assert len(plot.series) == 48 and len(plot.text) < 1_500_000


ROWS = {
    "ftrace_plot": lambda name, ts, value, unit: (name, ts, value, unit),
    "ftrace_cdf": lambda name, ts, value, unit: (name, value, unit),
    "ftrace_flamegraph": lambda name, ts, value, unit: (name, abs(value), unit),
}


@pytest.mark.parametrize("function", ROWS)
def test_the_order_of_rows_makes_no_difference(function):
    r = random.Random(3)
    values = [0.0, -0.0, 0.1, 0.7, 1, 1.0, 1e9 / 3]
    table = [
        ROWS[function](f"{r.randrange(9)};{r.randrange(3)}", r.randrange(30), r.choice(values), "ns")
        for _ in range(900)
    ]
    assert len({aggregate(function, r.sample(table, len(table))) for _ in range(4)}) == 1


@pytest.mark.parametrize("function", ROWS)
def test_trace_text_stays_text(function):
    for text in "<script>", "]]>&\"'%s%n", "日本語🙂":
        drawn = chart(function, [ROWS[function](text, 1, 2, text)])
        assert any(title.startswith(f"{text}\n2 {text}") for title in drawn.titles)
        assert not list(drawn.root.iter("script"))
    assert len(chart(function, [ROWS[function]("\1\uffff<" * 10**5, 1, 2, "\n\0" * 10**5)]).text) < 20_000


@pytest.mark.parametrize("function", ROWS)
def test_extreme_values_stay_on_the_page(function):
    values = [0, 5e-324, 1e-90, 0.001, 1, -1, 1000, 2**53, 2**53 + 2, 2**63 - 1, -(2**63) + 1]
    for a, b, unit in itertools.product(values, values, ["ns", "bytes"]):
        drawn = chart(
            function, [ROWS[function]("a", -(2**63), a, unit), ROWS[function]("b", 2**63 - 1, b, unit)]
        )
        assert not re.search(r"\b(nan|inf)\b", drawn.text, re.I)
        assert drawn.notes == ["No stacks."] or len(drawn.of_class("tick")) >= 2
        for name in drawn.series:
            assert all(0 < x < 1000 and 0 < y < int(drawn.root.get("height")) for x, y in drawn.corners(name))


@pytest.mark.parametrize("call", ["ftrace_plot(1, 1, 1)", "ftrace_cdf(1, 1)", "ftrace_flamegraph(1, 1)"])
def test_no_rows_make_a_picture_that_says_so(call):
    assert Chart(one(connect(), f"SELECT {call} WHERE 0")).notes in (["No values."], ["No stacks."])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("ftrace_plot('a', 1.5, 1)", "ts must be a whole number"),
        ("ftrace_plot('a', 1, '1')", "value must be a number, not text"),
        ("ftrace_plot('a', 1, 1e300)", "value must be within the range"),
        ("ftrace_plot(x'00', 1, 1)", "series must be text or a number"),
        ("ftrace_cdf('a', 1e999)", "x must be finite"),
        ("ftrace_cdf('a', 1, i)", "unit must be the same"),
        ("ftrace_flamegraph('a', -0.5)", "weight must not be negative"),
        ("ftrace_flamegraph('a', 1, i)", "unit must be the same"),
        ("ftrace_flamegraph('a', 1 << 62)", "weight must add up"),
        ("ftrace_histogram(1, 'ms')", "unit must be 'ns', 'bytes' or ''"),
        ("ftrace_histogram(1, iif(i, 'ns', ''))", "unit must be the same"),
        ("ftrace_histogram(-1, 'bytes')", "x must not be negative"),
    ],
)
def test_refusal(call, message):
    with pytest.raises(sqlite3.OperationalError, match=f"^{call.split('(')[0]}: {message}"):
        counted(2, call)


def test_a_histogram_of_bytes():
    assert aggregate("ftrace_histogram", [(size, "bytes") for size in (512, 1023, 1024)]).split("\n") == [
        "[512 B, 1 KiB) 2 " + "#" * 30,
        "[1 KiB, 2 KiB) 1 " + "#" * 15,
    ]


def test_a_histogram_of_plain_numbers_counts_each_within_its_bounds():
    r = random.Random(4)
    values = [r.choice((-1, 1)) * r.getrandbits(r.randint(1, 63)) for _ in range(500)]
    values += [-(2**63), 2**63 - 1, -0.5, 0.5, -2.5, -2, -1, 0]
    lines = re.findall(
        r"\[ *(\S+), +(\S+)\) +(\d+)", aggregate("ftrace_histogram", [(v, "") for v in values])
    )
    assert all(sum(int(low) <= v < int(high) for v in values) == int(count) for low, high, count in lines)
    assert sum(int(count) for *_, count in lines) == len(values)


@pytest.mark.parametrize(
    "call",
    [
        "ftrace_svg(i % 5, {}, 5, 'a')",
        "ftrace_chrome_json(i % 5, {}, 5, 'a')",
        "ftrace_plot('a', {}, i)",
        "ftrace_cdf('a', {})",
        "ftrace_flamegraph({}, 1)",
    ],
)
def test_a_host_can_stop_the_drawing(call):
    """Only our own work calls ftrace_poll, and it is true only after the last row."""
    db, waits = connect(), []
    db.create_function("wait", 1, lambda _: waits.append(outlast_a_poll()) or 0)
    db.create_function("ftrace_poll", 0, lambda: len(waits))
    value = f"iif(i < 99999, i * 7919 % 100003, wait({SHORT_JOB}))"
    with pytest.raises(sqlite3.OperationalError, match="interrupted"):
        one(db, COUNT.format(100_000, call.format(value)))
