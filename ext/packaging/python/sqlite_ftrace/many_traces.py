"""One query over many traces."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing
from typing import Any, Union

from .connection import connect
from .progress import draw_bar, draw_line

Parameters = Union[Sequence[Any], Mapping[str, Any]]
Row = dict[str, Any]


def query_traces(
    sql: str,
    traces: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    parameters: Parameters = (),
    *,
    clock: str = "trace",
    executor: Executor | None = None,
    progress: bool = False,
) -> list[Row]:
    """Runs `sql` with each of `traces`, which are paths or one shell pattern, as the current trace.

    Every row has the keys `trace`, the query's columns and `trace_error`. A trace that fails gives one row,
    with the reason in `trace_error`. Without an `executor`, a thread for each core does the work.
    """
    paths = matching(traces) if isinstance(traces, (str, os.PathLike)) else [os.fspath(t) for t in traces]
    with ExitStack() as cleanup:
        executor = executor or cleanup.enter_context(ThreadPoolExecutor(os.cpu_count()))
        futures = [executor.submit(query_trace, sql, locate(path), parameters, clock) for path in paths]
        for future in futures:
            cleanup.callback(future.cancel)  # after Ctrl-C, start no more
        for done, _ in enumerate(as_completed(futures), 1):
            if progress:
                draw_bar(done, len(paths), f"{done} of {len(paths)} traces")
    if progress:
        draw_line("")

    rows: list[Row] = []
    columns: Row = {"trace": None}
    for path, future in zip(paths, futures):
        if error := future.exception():
            rows.append({"trace": path, "trace_error": str(error) or repr(error)})
        else:
            names, values = future.result()
            columns |= dict.fromkeys(names)
            rows += [{"trace": path, **dict(zip(names, row))} for row in values]
    return [{**columns, "trace_error": None, **row} for row in rows]


def matching(pattern: str | os.PathLike[str]) -> list[str]:
    """As in the shell, a pattern that matches nothing stands for itself, so that it gets an error."""
    path = os.fspath(pattern)
    return [path] if os.path.lexists(path) else sorted(glob.glob(path, recursive=True)) or [path]


def locate(path: str) -> str:
    """A worker may have another working directory. Under FTRACE_ROOT, paths are relative to that."""
    return path if os.environ.get("FTRACE_ROOT") else os.path.join(os.getcwd(), path)


def query_trace(sql: str, path: str, parameters: Parameters, clock: str) -> tuple[list[str], list[Any]]:
    with closing(connect()) as conn:
        conn.execute("SELECT ftrace_threads(1)")  # the executor already uses every core
        conn.execute("SELECT ftrace_open(?, ?)", (os.fsencode(path), clock))
        cursor = conn.execute(sql, parameters)
        names: list[str] = []
        for name, *_ in cursor.description or ():
            while name in ("trace", "trace_error", *names):
                name += "_"
            names.append(name)
        return names, cursor.fetchall()
