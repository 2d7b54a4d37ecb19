"""Which traces ftrace_symbols reaches."""

import shutil

from support import FIXTURES, connect, one, rows

FOLDER = FIXTURES / "linux-7.2-perf-data"
NAMED = "SELECT count(*) FROM reclaim_stalls WHERE stack LIKE '%;try_to_free_pages'"


def test_symbols_reach_an_open_trace_whose_file_is_gone(tmp_path):
    path = tmp_path / "perf.data.zst"
    shutil.copy(FOLDER / path.name, path)
    connection, other = connect(path), connect(path)
    assert one(connection, NAMED) == 0
    path.unlink()
    rows(connection, "SELECT ftrace_symbols(?)", str(FOLDER / "kallsyms.txt.zst"))
    assert one(connection, NAMED) == one(connection, "SELECT count(*) FROM reclaim_stalls") > 0
    assert one(other, NAMED) == 0
