"""ftrace_svg and ftrace_chrome_json, read back with Python's XML and JSON parsers."""

import itertools
import json
import random
import re
import sqlite3
import xml.etree.ElementTree as ElementTree
from collections import Counter, defaultdict
from decimal import Decimal

import pytest
from support import ROOT, one

LEAST, GREATEST = -(2**63), 2**63 - 1
UNIX_NS = 1_766_000_000_123_456_789
NS_PER = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}
AWKWARD_NAMES = [
    "<script>alert(1)</script>",
    "]]> <!-- &amp; &#0; <?x",
    '"},{"ph":"X" \\ \' %s %n',
    "日本語 é 🙂",
]


def picture(db, function, slices):
    """Slices are (track, ts, dur, name [, args]). Bytes are passed as text, valid or not."""
    width = len(slices[0]) if slices else 4
    columns = [f"c{i}" for i in range(width)]
    db.execute("DROP TABLE IF EXISTS t")
    db.execute(f"CREATE TABLE t({', '.join(columns)})")
    db.executemany(f"INSERT INTO t VALUES ({', '.join('?' * width)})", slices)
    arguments = ", ".join(f"iif(typeof({c}) = 'blob', CAST({c} AS TEXT), {c})" for c in columns)
    return one(db, f"SELECT {function}({arguments}) FROM t")


def random_slices(seed, count, longest):
    r = random.Random(seed)
    return [
        (r.choice("ab"), r.randint(0, 300), r.choice((0, r.randint(1, longest))), f"slice {i}")
        for i in range(count)
    ]


class Svg:
    def __init__(self, text):
        self.root = ElementTree.fromstring(text)
        for element in self.root.iter():
            element.tag = element.tag.removeprefix("{http://www.w3.org/2000/svg}")
        self.shapes = self.root.findall("g[@class='slices']/*[title]")
        self.labels = ["".join(text.itertext()) for text in self.root.findall("g[@class='slices']/text")]
        self.titles = [shape.findtext("title") for shape in self.shapes]
        self.by_name = {title.split("\n")[0]: shape for title, shape in zip(self.titles, self.shapes)}

    def texts(self, kind):
        return [text.text for text in self.root.iter("text") if kind in text.get("class", "").split()]

    def number(self, name, attribute):
        return float(self.by_name[name].get(attribute))

    def ticks(self):
        """The time that each tick claims, and its x."""
        origin = sum(int(Decimal(text.removesuffix(" s +")) * 10**9) for text in self.texts("origin"))
        times = [origin + int(Decimal(n) * NS_PER[unit]) for n, unit in map(str.split, self.texts("tick"))]
        lines = self.root.findall("g/path[@class='grid']")
        return list(zip(times, (float(line.get("d")[1:].split()[0]) for line in lines)))

    def slices_shown(self):
        merged = (re.search(r"\n(\d+) slices, ", title) for title in self.titles)
        return sum(int(match[1]) if match else 1 for match in merged)


def svg(db, slices):
    return Svg(picture(db, "ftrace_svg", slices))


def chrome(db, slices):
    """The trace's complete events, with times in nanoseconds and the name of their thread."""
    events = json.loads(picture(db, "ftrace_chrome_json", slices), parse_float=Decimal)["traceEvents"]
    threads = {e["tid"]: e["args"]["name"] for e in events if e["ph"] == "M" and e["name"] == "thread_name"}
    return [
        {**e, "thread": threads[e["tid"]], "ts": e["ts"] * 1000, "dur": e["dur"] * 1000}
        for e in events
        if e["ph"] != "M"
    ]


@pytest.mark.parametrize("function", ["ftrace_svg", "ftrace_chrome_json"])
class TestBoth:
    @pytest.mark.parametrize(
        ("arguments", "message"),
        [
            ("'t', '1', 1, 'n'", "ts must be a number, not text"),
            ("'t', 11.25, 1, 'n'", "ts must be a whole number of nanoseconds"),
            ("'t', 1.7e18, 1, 'n'", "ts must be an INTEGER"),
            ("'t', 1, -1, 'n'", "dur must not be negative"),
            (f"'t', {GREATEST}, 1, 'n'", r"ts \+ dur must be within"),
            ("x'00', 1, 1, 'n'", "track must be text or a number"),
            ("'t', 1, 1, x'00'", "name must be text or a number"),
        ],
    )
    def test_refusal(self, db, function, arguments, message):
        with pytest.raises(sqlite3.OperationalError, match=f"^{function}: {message}"):
            one(db, f"SELECT {function}({arguments})")

    def test_row_order_makes_no_difference(self, db, function):
        r = random.Random(1)
        tracks = ["cpu 1", "cpu 01", "cpu 10", *range(70)]
        slices = [
            (
                r.choice(tracks),
                r.randint(0, 3) * 10**6 + r.randint(0, 2),
                r.choice((0, 1, 10**6)),
                r.choice("abc"),
            )
            for _ in range(3000)
        ]
        if function == "ftrace_chrome_json":
            slices = [(*row, r.choice((None, "", "{}", '{"a":1}'))) for row in slices]
        first = picture(db, function, slices)
        r.shuffle(slices)
        assert picture(db, function, slices) == first

    def test_rows_without_times_are_skipped(self, db, function):
        skipped = [("other", None, 1, "x"), ("other", 1, None, "x")]
        assert picture(db, function, skipped) == picture(db, function, [])
        assert picture(db, function, [*skipped, ("t", 1, 2, "n")]) == picture(
            db, function, [("t", 1, 2, "n")]
        )

    @pytest.mark.skipif(not hasattr(sqlite3.Connection, "setlimit"), reason="needs Python 3.11")
    def test_length_limit(self, db, function):
        slices = random_slices(2, 100, 50)
        whole = picture(db, function, slices)
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, len(whole) + 1)
        assert picture(db, function, slices) == whole
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, len(whole) - 1)
        with pytest.raises(sqlite3.DataError, match="length limit; select fewer rows"):
            picture(db, function, slices)


def test_svg_of_no_rows(db):
    empty = svg(db, [])
    assert (empty.root.tag, empty.shapes, empty.texts("note")) == ("svg", [], ["No slices."])


def test_svg_tracks_are_in_natural_order(db):
    drawn = svg(db, [(track, 0, 1, None) for track in ("cpu 10", "cpu 2", None, "cpu", 7, "b")])
    assert drawn.texts("track") == ["(no track)", "7", "b", "cpu", "cpu 2", "cpu 10"]
    assert set(drawn.by_name) == {"(no name)"}


@pytest.mark.parametrize("start", [0, -400, 11_286_144_000, UNIX_NS, -UNIX_NS, LEAST, GREATEST - 7 * 10**15])
@pytest.mark.parametrize("unit", [1, 130, 10**6 + 1, 10**15])
def test_svg_slices_line_up_with_round_ticks(db, start, unit):
    slices = [("t", start + ts * unit, dur * unit, name) for ts, dur, name in [(0, 2, "a"), (3, 4, "b")]]
    drawn = svg(db, slices)
    ticks = drawn.ticks()
    [step] = {later - earlier for (earlier, _), (later, _) in zip(ticks, ticks[1:])}
    assert re.fullmatch("[125]0*", str(step)) and ticks[0][0] % step == 0 and 3 <= len(ticks) <= 11

    (first, left), (last, right) = ticks[0], ticks[-1]
    scale = (right - left) / (last - first)
    for _, ts, dur, name in slices:
        assert drawn.number(name, "x") == pytest.approx(left + (ts - first) * scale, abs=0.3)
        assert drawn.number(name, "width") == pytest.approx(dur * scale, abs=0.8)
        assert Decimal(drawn.by_name[name].findtext("title").split()[-2]) * 10**9 == ts


def test_svg_spans_every_integer(db):
    drawn = svg(db, [("t", LEAST, GREATEST, "a"), ("t", 0, GREATEST, "b"), ("t", GREATEST, 0, "c")])
    assert drawn.number("a", "width") == drawn.number("b", "width") > 400
    assert dict(drawn.ticks())[0] == drawn.number("b", "x")


@pytest.mark.parametrize("ts", [LEAST, 0, UNIX_NS, GREATEST])
def test_svg_of_one_instant(db, ts):
    drawn = svg(db, [("t", ts, 0, "mark")])
    [(time, x)] = drawn.ticks()
    assert time == ts and float(drawn.by_name["mark"].get("d")[1:].split()[0]) == x


def test_svg_nests_like_a_flame_chart(db):
    slices = [(0, 100, "frame"), (0, 40, "layout"), (10, 30, "reclaim"), (40, 60, "wait"), (100, 9, "next")]
    drawn = svg(db, [("t", *row) for row in slices])
    y = {name: drawn.number(name, "y") for _, _, name in slices}
    assert y["frame"] == y["next"] < y["layout"] == y["wait"] < y["reclaim"]


def test_svg_keeps_a_child_under_its_parent_when_a_lane_above_is_free(db):
    drawn = svg(db, [("t", 0, 10, "early"), ("t", 5, 50, "parent"), ("t", 20, 5, "child")])
    assert drawn.number("early", "y") < drawn.number("parent", "y") < drawn.number("child", "y")


def test_svg_overlapping_slices_never_share_a_lane(db):
    slices = [row for row in random_slices(3, 200, 60) if row[2]]
    drawn = svg(db, slices)
    assert len(drawn.shapes) == len(slices)
    for a, b in itertools.combinations(slices, 2):
        if a[0] != b[0] or max(a[1], b[1]) < min(a[1] + a[2], b[1] + b[2]):
            assert drawn.number(a[3], "y") != drawn.number(b[3], "y")


def test_svg_colour_depends_on_the_name_alone(db):
    many = svg(db, [("t", i, 1, f"name {i}") for i in range(40)])
    alone = svg(db, [("other", 5, 9, "name 17")])
    assert many.by_name["name 17"].get("fill") == alone.by_name["name 17"].get("fill")
    assert len({shape.get("fill") for shape in many.shapes}) > 10


def test_svg_labels_what_is_wide_enough(db):
    drawn = svg(
        db, [("t", 0, 900, "wide"), ("t", 900, 90, "a name that is cut short"), ("t", 990, 10, "thin")]
    )
    whole, cut = drawn.labels
    assert whole == "wide 900 ns" and re.fullmatch("a na.*….*hort", cut)
    assert len(cut) * 0.6 * float(drawn.root.get("font-size")) < drawn.number(
        "a name that is cut short", "width"
    )


def legend(drawn):
    return {
        key.findtext("text"): key.find("rect").get("fill") for key in drawn.root.findall("g[@class='legend']")
    }


def test_svg_has_a_legend_of_the_names_that_do_not_fit(db):
    assert legend(svg(db, [("t", 0, 900, "wide")])) == {}
    drawn = svg(db, [("t", 0, 900, "wide"), ("t", 900, 0, "mark"), ("t", 990, 10, "thin")])
    assert list(legend(drawn).items()) == [
        (name, drawn.by_name[name].get("fill")) for name in ("thin", "mark")
    ]


def test_svg_legend_keeps_the_names_with_most_time(db):
    drawn = svg(db, [("t", 1000 * i, i, f"name {i}") for i in range(20)])
    assert list(legend(drawn)) == [f"name {i}" for i in range(19, 3, -1)]
    assert drawn.texts("note") == ["Left out of the legend: 4 names with less time."]
    assert max(float(text.get("y")) for text in drawn.root.iter("text")) < float(drawn.root.get("height"))


@pytest.mark.parametrize(
    "drawing", ["svg('t', 0, 1, 'n')", "plot('s', 0, 1)", "cdf('s', 1)", "flamegraph('f', 1)"]
)
@pytest.mark.parametrize("title", AWKWARD_NAMES)
def test_a_title_goes_above_the_same_picture(db, drawing, title):
    plain = Svg(one(db, f"SELECT ftrace_title(ftrace_{drawing}, NULL)"))
    titled = Svg(one(db, f"SELECT ftrace_title(ftrace_{drawing}, ?)", title))
    assert titled.texts("title") == [title]
    *_, moved = titled.root
    added = int(titled.root.get("height")) - int(plain.root.get("height"))
    assert added > 15 and moved.get("transform") == f"translate(0 {added})"
    assert [ElementTree.tostring(e) for e in moved] == [ElementTree.tostring(e) for e in plain.root[2:]]


def test_a_title_needs_one_of_our_pictures(db):
    assert one(db, "SELECT ftrace_title(NULL, 'title')") is None
    whole = one(db, "SELECT ftrace_svg('t', 0, 1, 'n')")
    for text in "<svg/>", *(whole[:size] for size in range(0, len(whole), 7)):
        with pytest.raises(sqlite3.OperationalError, match="ftrace_title: svg must be one of our pictures"):
            one(db, "SELECT ftrace_title(?, 'title')", text)


def test_svg_merged_shape_is_named_after_most_of_its_time(db):
    short = [("t", 0, 30, "once"), ("t", 40, 20, "twice"), ("t", 70, 20, "twice")]
    drawn = svg(db, [*short, ("t", 10**9, 1, "alone")])
    assert drawn.titles == ["twice and others\n3 slices, 70 ns at 0 s", "alone\n1 ns at 1 s"]
    assert drawn.number("alone", "width") >= 1
    assert "are merged" in drawn.texts("note")[0]


@pytest.mark.parametrize(("tracks", "dur"), [(1, 7), (8, 0), (64, 1500)])
def test_svg_of_many_rows_is_small_and_accounts_for_all(db, tracks, dur):
    count = 200_000
    text = one(
        db,
        """WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT ?)
           SELECT ftrace_svg(i % ?, i * 10, ?, 'name ' || (i % 101)) FROM n""",
        *(count, tracks, dur),
    )
    assert len(text) < 1_000_000
    assert Svg(text).slices_shown() == count


def test_svg_says_what_it_left_out(db):
    deep = [("deep", i, 1000 - 2 * i, f"level {i}") for i in range(30)]
    flat = [(f"track {i}", ts, 10 + i, "x") for i in range(70) for ts in (0, 500)]
    drawn = svg(db, deep + flat)
    assert drawn.texts("track") == ["deep"] + [f"track {i}" for i in range(7, 70)]
    assert drawn.texts("note") == [
        "Left out: 7 less busy tracks with 14 slices.",
        "Left out: 6 slices stacked more than 24 deep.",
    ]
    assert drawn.slices_shown() == len(deep + flat) - 14 - 6


@pytest.mark.parametrize(
    ("name", "shown"),
    [(name, name) for name in AWKWARD_NAMES]
    + [
        ("a\x01\x1b\t\nb", "a␁␛␉␊b"),
        ("a\0\ufffe\uffffb", "a���b"),
        (b"a\xff\xed\xa0\x80b\xe6\x97", "a����b�"),
    ],
)
def test_svg_names_stay_text(db, name, shown):
    drawn = svg(db, [(name, 0, 5, name)])
    assert (drawn.texts("track"), list(drawn.by_name), drawn.labels) == ([shown], [shown], [f"{shown} 5 ns"])
    assert {e.tag for e in drawn.root.iter()} == {
        "svg",
        "style",
        "g",
        "rect",
        "path",
        "text",
        "tspan",
        "title",
    }


def test_svg_is_well_formed_for_random_bytes_cut_anywhere(db):
    r = random.Random(4)
    pieces = [bytes([byte]) for byte in range(256)] + [c.encode() for c in "é語🙂\uffff&<"] * 40
    names = [b"".join(r.choices(pieces, k=r.randint(0, 200))) for _ in range(60)]
    assert len(svg(db, [(name, 0, r.randint(1, 1000), name) for name in names]).shapes) == len(names)


def test_svg_size_does_not_grow_with_names(db):
    assert len(picture(db, "ftrace_svg", [("t" * 10**5, 0, 1, "n" * 10**5)])) < 3000


def test_chrome_of_no_rows(db):
    assert chrome(db, []) == []


def test_chrome_times_are_exact(db):
    times = [(LEAST, GREATEST), (-1001, 1), (-1, 0), (0, 1000), (1010, 120), (UNIX_NS, 1), (GREATEST, 0)]
    events = chrome(db, [(i, ts, dur, "n") for i, (ts, dur) in enumerate(times)])
    assert [(e["ts"], e["dur"]) for e in events] == times


def test_chrome_nested_slices_share_a_thread(db):
    slices = [("t", 0, 10, "parent"), ("t", 0, 4, "child"), ("t", 4, 6, "twin"), ("t", 5, 9, "astride")]
    assert {e["name"]: e["thread"] for e in chrome(db, [*slices, (None, 5, 0, None)])} == {
        "parent": "t",
        "child": "t",
        "twin": "t",
        "astride": "t (2)",
        "(no name)": "(no track)",
    }


@pytest.mark.parametrize("longest", [3, 30, 300])
def test_chrome_keeps_every_slice_and_every_thread_nests(db, longest):
    slices = random_slices(longest, 600, longest)
    events = chrome(db, slices)
    assert Counter((e["thread"][0], e["ts"], e["dur"], e["name"]) for e in events) == Counter(slices)
    threads = defaultdict(list)
    for event in events:
        threads[event["tid"]].append((event["ts"], event["ts"] + event["dur"]))
    for intervals in threads.values():
        for (start, end), (later_start, later_end) in itertools.combinations(intervals, 2):
            assert start <= later_start and (later_start >= end or later_end <= end)


def test_chrome_groups_tracks_by_process(db):
    owners = [("b", "main"), ("a", "main"), ("a", "worker"), (None, "main"), ("b", "main")]
    slices = [(track, ts, 1, "n", None, process) for ts, (process, track) in enumerate(owners)]
    events = json.loads(picture(db, "ftrace_chrome_json", slices))["traceEvents"]
    names = {(e["pid"], e.get("tid")): e["args"]["name"] for e in events if e["name"].endswith("_name")}
    in_order = sorted((e for e in events if e["ph"] == "X"), key=lambda e: e["ts"])
    assert [(names[e["pid"], None], names[e["pid"], e["tid"]]) for e in in_order] == [
        (process or "(no process)", track) for process, track in owners
    ]
    assert len({tid or pid for pid, tid in names}) == len(names) == 3 + 4


def test_chrome_uses_lanes_again(db):
    events = chrome(db, [("t", ts, 7, "n") for ts in range(500)])
    assert len({e["tid"] for e in events}) == 7


@pytest.mark.parametrize("dur", [0, 5])
def test_chrome_stays_within_perfettos_depth(db, dur):
    depths = Counter(e["tid"] for e in chrome(db, [("t", 0, dur, "n")] * 600))
    assert (max(depths.values()), sum(depths.values())) == (512, 600)


@pytest.mark.parametrize(
    ("name", "shown"),
    [(name, name) for name in [*AWKWARD_NAMES, "", "a\x01\n\x7f\uffff"]] + [(b"a\0\xffb\xe6", "a��b�")],
)
def test_chrome_names_stay_text(db, name, shown):
    [event] = chrome(db, [(name, 0, 1, name)])
    assert (event["thread"], event["name"]) == (shown, shown)


@pytest.mark.parametrize("args", ["{}", ' {"a": [1, {"b": null}], "c": "\\u00e9}"}\n'])
def test_chrome_embeds_an_object(db, args):
    with_args, without = chrome(db, [("t", 0, 1, "n", args), ("t", 1, 1, "n", None)])
    assert with_args["args"] == json.loads(args) and "args" not in without


@pytest.mark.parametrize(
    "args",
    [
        "",
        "note",
        12,
        "[1]",
        '"text"',
        "{",
        "{a: 1}",
        '{"a": 1,}',
        '{"a": "\n"}',
        '{}},{"ph":"X"',
        '{}\0,"ts":9',
    ],
)
def test_chrome_keeps_other_args_as_text(db, args):
    [event] = chrome(db, [("t", 0, 1, "n", args)])
    assert event["args"] == {"text": str(args).replace("\0", "�")}


def test_chrome_reports_that_it_could_not_check_args(db):
    def deny_json(_action, _first, function, *_):
        return sqlite3.SQLITE_DENY if function == "json_valid" else sqlite3.SQLITE_OK

    db.set_authorizer(deny_json)
    with pytest.raises(sqlite3.DatabaseError, match="cannot check args: not authorized"):
        one(db, "SELECT ftrace_chrome_json('t', 0, 1, 'n', '{}')")


@pytest.mark.skipif(not hasattr(sqlite3.Connection, "setlimit"), reason="needs Python 3.11")
def test_chrome_stops_reading_rows_that_cannot_fit(db):
    seen = []
    db.create_function("seen", 1, lambda i: seen.append(i) or i)
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 10_000)
    with pytest.raises(sqlite3.DataError, match="length limit"):
        one(
            db,
            """WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 10000)
               SELECT ftrace_chrome_json('t', seen(i), 1, 'n') FROM n""",
        )
    assert len(seen) < 300


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("timeline.svg", {"frame", "direct reclaim", "kswapd0", "fence wait", "fence"}),
        ("memory.svg", {"free memory", "frame time", "stalled in reclaim"}),
        ("cdf.svg", {"before", "after"}),
        ("flamegraph.svg", {"all", "frame", "wait for gpu", "direct reclaim"}),
    ],
)
def test_a_picture_in_the_docs_has_what_its_page_speaks_of(file, names):
    """test_docs.py checks that these are what their queries draw."""
    assert names <= set(re.findall(r"<title>(.*)\n", (ROOT / "docs" / file).read_text("utf-8")))
