"""Which traces ftrace_symbols reaches."""

import shutil

from support import FIXTURES, connect, one, rows

FOLDER = FIXTURES / "linux-7.2-perf-data"
NAMED = "SELECT count(*) FROM reclaim_stalls WHERE stack LIKE '%;try_to_free_pages'"


def test_symbols_reach_an_open_trace_whose_file_is_gone(tmp_path):
    path, symbols = tmp_path / "perf.data.zst", tmp_path / "kallsyms.txt.zst"
    for file in (path, symbols):
        shutil.copy(FOLDER / file.name, file)
    connection, other = connect(), connect()
    for each in (connection, other):
        # Confined, it does not look for symbols on this machine, which may have the recording's kernel.
        rows(each, "SELECT ftrace_confine(?)", str(tmp_path))
        rows(each, "SELECT ftrace_open(?)", str(path))
    assert one(connection, NAMED) == 0
    path.unlink()
    rows(connection, "SELECT ftrace_symbols(?)", str(symbols))
    assert one(connection, NAMED) == one(connection, "SELECT count(*) FROM reclaim_stalls") > 0
    assert one(other, NAMED) == 0
