"""How the benchmark times things, and shows what it found."""

import os
import subprocess
import time

from support import EXTENSION, quoted


def measure(command, threads=0):
    """The wall time and peak memory of a whole process."""
    start = time.perf_counter()
    ran = subprocess.run(
        ["/usr/bin/time", "--format=%M", *command],
        env={**os.environ, "FTRACE_THREADS": str(threads)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        check=True,
    )
    return time.perf_counter() - start, int(ran.stderr.split()[-1]) * 1024


def best_of(tries, *jobs):
    """The jobs take turns, so that a slow spell of the machine hits them all."""
    return [min(results) for results in zip(*[[job() for job in jobs] for _ in range(tries)])]


def running(*command):
    return lambda: measure(command)


def in_shell(sql, threads=0):
    return lambda: measure(["sqlite3", ":memory:", f".load '{EXTENSION}'", sql], threads)


def importing(path, threads=0):
    return in_shell(f"SELECT ftrace_open({quoted(path)})", threads)


def querying(connection, sql, parameters):
    def job():
        start = time.perf_counter()
        connection.execute(sql, parameters).fetchall()
        return time.perf_counter() - start

    return job


def show(label, seconds, remark=""):
    print(f"  {label:38} {seconds * 1000:9.1f} ms  {remark}", flush=True)
