"""The overlap, duration, percentile and histogram functions, against exact arithmetic in Python."""

import itertools
import json
import math
import random
import re
import sqlite3
import statistics
from collections import Counter
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

import pytest
from support import one, rows

LEAST, GREATEST = -(2**63), 2**63 - 1
UNIX_NS = 1_766_000_000_123_456_789


def aggregate(db, call, values):
    """The result of `call` over a column x."""
    db.execute("CREATE TABLE IF NOT EXISTS t(x)")
    db.execute("DELETE FROM t")
    db.executemany("INSERT INTO t VALUES (?)", [(value,) for value in values])
    return one(db, f"SELECT {call} FROM t")


def test_overlap_is_the_size_of_the_intersection(db):
    intervals = list(itertools.combinations_with_replacement(range(-2, 4), 2))
    for shift in (0, UNIX_NS, LEAST + 2, GREATEST - 3):
        for a, b in itertools.product(intervals, repeat=2):
            overlap = one(db, "SELECT ftrace_overlap_dur(?, ?, ?, ?)", *(shift + t for t in a + b))
            assert overlap == len(set(range(*a)) & set(range(*b)))


def test_overlap_at_the_extremes(db):
    query = "SELECT ftrace_overlap_dur(?, ?, ?, ?)"
    assert one(db, query, LEAST, GREATEST, 0, GREATEST) == GREATEST
    assert one(db, query, LEAST, LEAST + 1, GREATEST - 1, GREATEST) == 0
    with pytest.raises(sqlite3.OperationalError, match="too long for an INTEGER"):
        one(db, query, LEAST, GREATEST, -1, GREATEST)


def test_whole_reals_are_times(db):
    assert rows(
        db, "SELECT ftrace_overlap_dur(0, 16e6, 1e6, 1e9) AS d, typeof(ftrace_overlap_dur(0, 2., 0, 2.))"
    ) == [(15_000_000, "integer")]


@pytest.mark.parametrize(
    "call",
    [
        "ftrace_overlap_dur(NULL, 2, 1, 2)",
        "ftrace_overlap_dur(1, NULL, 1, 2)",
        "ftrace_overlap_dur(1, 2, NULL, 2)",
        "ftrace_overlap_dur(1, 2, 1, NULL)",
        "ftrace_duration(NULL)",
        "ftrace_percentile(NULL, 50)",
        "ftrace_percentile(1, NULL)",
        "ftrace_percentile(1, 50) WHERE 0",
        "ftrace_histogram(NULL)",
        "ftrace_histogram(1) WHERE 0",
    ],
)
def test_null(db, call):
    assert one(db, f"SELECT {call}") is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("ftrace_overlap_dur('1', 2, 1, 2)", "ts1 must be a number, not text"),
        ("ftrace_overlap_dur(1, 2, 1, x'02')", "end2 must be a number, not a blob"),
        ("ftrace_overlap_dur(1, 2, 1.5, 2)", "ts2 must be a whole number"),
        ("ftrace_overlap_dur(1, 1.7e18, 1, 2)", "end1 must be an INTEGER"),
        ("ftrace_overlap_dur(100, 5, 1, 200)", "end1 is before ts1"),
        ("ftrace_overlap_dur(1, 200, 100, 5)", "end2 is before ts2"),
        ("ftrace_duration('12 ms')", "ns must be a number, not text"),
        ("ftrace_duration(1e999)", "ns must be finite"),
        ("ftrace_duration(9223372036854775808.0)", "ns must be within the range"),
        ("ftrace_percentile('1', 50)", "x must be a number, not text"),
        ("ftrace_percentile(-1e999, 50)", "x must be finite"),
        ("ftrace_percentile(1, '50')", "p must be a number, not text"),
        ("ftrace_percentile(1, 100.01)", "p must be from 0 to 100"),
        ("ftrace_percentile(NULL, -1)", "p must be from 0 to 100"),
        ("ftrace_percentile(1, value) FROM json_each('[50, 51]')", "p must be the same for every row"),
        ("ftrace_histogram(-1)", "ns must not be negative"),
        ("ftrace_histogram(-0.5)", "ns must not be negative"),
        ("ftrace_histogram(value) FROM json_each('[1, \"2\"]')", "ns must be a number, not text"),
    ],
)
def test_refusal(db, call, message):
    with pytest.raises(sqlite3.OperationalError, match=f"^{call.split('(')[0]}: {message}"):
        one(db, f"SELECT {call}")


def test_usable_in_an_untrusted_schema(db):
    db.executescript("""
        PRAGMA trusted_schema = OFF;
        CREATE TABLE t(ts, end_ts, shown AS (ftrace_duration(ftrace_overlap_dur(ts, end_ts, 0, 2000))));
        CREATE VIEW v AS SELECT shown, ftrace_percentile(ts, 50), ftrace_histogram(ts) IS NOT NULL FROM t;
        INSERT INTO t VALUES (500, 9000);
    """)
    assert rows(db, "SELECT * FROM v") == [("1.50 us", 500, 1)]


@pytest.mark.parametrize(
    ("ns", "text"),
    [
        (0, "0 ns"),
        (999, "999 ns"),
        (1000, "1.00 us"),
        (9994, "9.99 us"),
        (9995, "10.0 us"),
        (999_499, "999 us"),
        (999_500, "1.00 ms"),
        (12_345_678, "12.3 ms"),
        (-999_500_000, "-1.00 s"),
        (3_601_000_000_000, "3601 s"),
        (LEAST, "-9223372037 s"),
        (0.4, "0 ns"),
        (-0.4, "0 ns"),
        (999.5, "1.00 us"),
        (1234.6, "1.23 us"),
        (-1234.6, "-1.23 us"),
    ],
)
def test_duration_examples(db, ns, text):
    assert one(db, "SELECT ftrace_duration(?)", ns) == text


def expected_duration(ns):
    if abs(ns) >= 10**12:
        return f"{Decimal(ns).scaleb(-9).quantize(1, ROUND_HALF_UP)} s"
    rounded = Context(prec=3, rounding=ROUND_HALF_UP).create_decimal(ns)
    unit = min(rounded.adjusted() // 3, 3)
    return f"{rounded.scaleb(-3 * unit):f} {['ns', 'us', 'ms', 's'][unit]}"


def test_duration_rounds_like_decimal(db):
    generator = random.Random(1)
    values = [generator.getrandbits(generator.randint(1, 63)) for _ in range(2000)] + [GREATEST]
    for digits, power, nudge in itertools.product((1000, 1005, 9985, 9995), range(15), (-1, 0, 1)):
        values.append(digits * 10**power + nudge)
    for ns in values + [-value for value in values]:
        assert one(db, "SELECT ftrace_duration(?)", ns) == expected_duration(ns)


def exact_percentile(values, p):
    """The definition in SQLite's percentile extension, in fractions."""
    ordered = sorted(map(Fraction, values))
    place = Fraction(p) * (len(ordered) - 1) / 100
    low, high = ordered[math.floor(place)], ordered[math.ceil(place)]
    return low + (high - low) * (place % 1)


INTEGER_SHAPES = {
    "few distinct": lambda r: r.randint(-2, 2),
    "durations": lambda r: int(r.lognormvariate(12, 3)),
    "every size": lambda r: r.choice((-1, 1)) * r.getrandbits(r.randint(1, 63)),
    "unix times": lambda r: UNIX_NS + r.randint(0, 1000),
    "extremes": lambda r: r.choice((LEAST, LEAST + 1, GREATEST - 1, GREATEST)),
}


@pytest.mark.parametrize("shape", INTEGER_SHAPES)
def test_percentile_of_integers_is_exact(db, shape):
    generator = random.Random(shape)
    for count in (1, 2, 3, 10, 11, 101, 1001):
        values = [INTEGER_SHAPES[shape](generator) for _ in range(count)]
        for p in ("0", "0.1", "7", "12.5", "33.3333333", "50", "90", "99", "99.9", "100"):
            found = aggregate(db, f"ftrace_percentile(x, {p})", [None, *values])
            exact = exact_percentile(values, p)
            if exact.denominator == 1 or abs(exact) >= 2**53:
                assert isinstance(found, int) and abs(found - exact) <= Fraction(1, 2)
            else:
                assert isinstance(found, float) and found == pytest.approx(float(exact), rel=1e-15, abs=1e-15)


def test_percentile_of_reals_and_mixed_values(db):
    generator = random.Random(2)
    values = [generator.randint(-50, 50) for _ in range(100)] + [generator.gauss(0, 30) for _ in range(100)]
    for p, expected in enumerate(statistics.quantiles(values, n=100, method="inclusive"), 1):
        assert aggregate(db, f"ftrace_percentile(x, {p})", values) == pytest.approx(expected)
    assert aggregate(db, "ftrace_percentile(x, 50)", [-1.7e308, 1.7e308]) == 0
    assert aggregate(db, "ftrace_percentile(x, 30)", [0.1] * 5) == 0.1


def test_percentile_with_a_computed_p(db):
    assert aggregate(db, "ftrace_percentile(x, 100.0 / 3)", [30, 0, 20, 10]) == 10
    assert aggregate(db, "ftrace_percentile(x, 100.0 / 7)", [0, 10**12]) == pytest.approx(
        10**12 / 7, rel=1e-14
    )
    assert aggregate(db, "ftrace_percentile(x, 100 - 2e-14)", [LEAST, GREATEST]) > GREATEST - 10**4


def test_percentile_keeps_groups_apart(db):
    query = "SELECT ftrace_percentile(value, 50) FROM json_each(?) GROUP BY value % 2 ORDER BY 1"
    assert rows(db, query, json.dumps([1, 100, 3, 200, 11])) == [(3,), (150,)]


def test_histogram_layout(db):
    assert aggregate(db, "ftrace_histogram(x)", [600] * 10 + [None, 1023.9, 1024, *[4096] * 5]).split(
        "\n"
    ) == [
        "[ 512 ns, 1.02 us) 11 " + "#" * 30,
        "[1.02 us, 2.05 us)  1 ###",
        "[2.05 us, 4.10 us)  0",
        "[4.10 us, 8.19 us)  5 " + "#" * 14,
    ]


def test_histogram_counts_by_power_of_two(db):
    generator = random.Random(3)
    values = [generator.getrandbits(generator.randint(1, 63)) for _ in range(500)] + [0] * 999 + [GREATEST]
    counts = Counter(value.bit_length() for value in values)
    lines = aggregate(db, "ftrace_histogram(x)", values).split("\n")
    assert len(lines) == 64
    for bits, line in enumerate(lines):
        low, high, count, bar = re.fullmatch(r"\[ *(.+), +(.+)\) +(\d+) ?(#*)", line).groups()
        assert (low, high) == (expected_duration(2**bits // 2), expected_duration(2**bits))
        assert (int(count), bool(bar)) == (counts[bits], bits in counts)
