"""The reports that are sweeps in C, against their definitions in plain SQL, in tests/definitions."""

import random
import re

import pytest
from support import FIXTURES, ROOT, connect, rows
from support.generate import random_trace
from support.shapes import SHAPES, shaped_trace

DEFINITIONS = {path.stem: path.read_text() for path in sorted((ROOT / "tests/definitions").glob("*.sql"))}

MARKERS_AROUND = """
CREATE TEMP TABLE markers_around AS
WITH RECURSIVE around(id, ancestor_id) AS (
  SELECT id, parent_id FROM thread_slices WHERE category IN ('memreclaim', 'fence_wait')
  UNION ALL
  SELECT around.id, s.parent_id FROM around CROSS JOIN thread_slices s ON s.id = ancestor_id
)
SELECT around.id, s.id AS marker_id FROM around CROSS JOIN thread_slices s ON s.id = ancestor_id
WHERE s.category = 'marker';
CREATE INDEX markers_by_slice ON markers_around(id, marker_id);
"""


def coarse(text):
    """With a clock that ticks once in 100 microseconds, so that many events share a time."""
    return re.sub(r"(?<=\.\d{4})\d\d(?=: )", "00", text)


def without_durations(text):
    """A function's printed duration can reach past the thread's next event. Waits then overlap without nesting,
    and the definitions would count that time twice."""
    return text.replace("0.500 us", "0.000 us")


TRACES = {
    **{f"seed {seed}": lambda seed=seed: random_trace(seed, damage=0.02 * (seed % 2)) for seed in range(6)},
    **{f"coarse {seed}": lambda seed=seed: coarse(random_trace(seed, damage=0.01)) for seed in range(3)},
    **{shape: lambda shape=shape: shaped_trace(shape, 30) for shape in SHAPES},
}


@pytest.fixture(scope="module", params=["recorded", *TRACES])
def path(request, tmp_path_factory):
    if request.param == "recorded":
        return FIXTURES / "linux-6.12/tgid.txt"
    path = tmp_path_factory.mktemp("definitions") / "trace"
    path.write_text(without_durations(TRACES[request.param]()))
    return path


@pytest.fixture(scope="module")
def connection(path):
    connection = connect(path)
    connection.executescript(MARKERS_AROUND)
    return connection


@pytest.mark.parametrize("report", DEFINITIONS)
def test_a_report_gives_the_rows_of_its_definition_in_their_order(connection, report):
    defined, found = connection.execute(DEFINITIONS[report]), connection.execute(f"SELECT * FROM {report}")
    assert found.description == defined.description
    assert found.fetchall() == defined.fetchall()


def test_a_slice_measured_alone_is_as_in_the_whole_breakdown(path, connection):
    whole = rows(connection, DEFINITIONS["slice_breakdown"])
    wanted = random.Random(1).sample(whole, min(len(whole), 60))
    assert wanted
    for first in range(0, len(wanted), 6):
        fresh = connect(path)
        for row in wanted[first : first + 6]:
            assert rows(fresh, "SELECT * FROM slice_breakdown WHERE id = ?", row[0]) == [row]


@pytest.mark.parametrize(
    "clause",
    [
        "WHERE running_dur > 5000",
        "WHERE runnable_dur IS NULL",
        "WHERE self_dur = 0",
        "ORDER BY sleeping_dur, id",
    ],
)
def test_a_search_by_a_measured_column_sees_every_row(path, connection, clause):
    defined = DEFINITIONS["slice_breakdown"].rstrip(";\n")
    fresh = connect(path)
    rows(fresh, "SELECT * FROM slice_breakdown WHERE id = 2")
    expected = rows(connection, f"SELECT * FROM ({defined}) {clause}")
    assert rows(fresh, f"SELECT * FROM slice_breakdown {clause}") == expected
