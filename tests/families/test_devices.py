"""Fences, GPU jobs and the families that are rules: from binary records, and from a real recording."""

import re
import shutil

import pytest
from support import FIXTURES, connect, fixture_bytes, rows, run_tool
from support.device_events import TEXT, everything, gpu_counters, jobs, power, writes
from support.recording import Recording

RECORDED = "linux-7.2-families/fences-syncs-vblanks.txt.zst"


@pytest.fixture
def binary(tmp_path):
    recording = Recording(3)
    for part in power, gpu_counters, writes, jobs:
        part(recording)
    return recording.dat.write(tmp_path / "trace.dat")


def test_binary_equals_text(binary):
    assert len(everything(TEXT)[1]) == 3
    assert everything(binary) == everything(TEXT)


@pytest.mark.skipif(not shutil.which("trace-cmd"), reason="needs trace-cmd")
@pytest.mark.parametrize("option", ["-t", "-R"])
def test_trace_cmd_text_equals_text(binary, option, tmp_path):
    report = tmp_path / "report.txt"
    report.write_bytes(run_tool(["trace-cmd", "report", "-l", option, binary]))
    assert everything(report) == everything(TEXT)


def recorded(event, payload):
    """The time of each such line in nanoseconds, and the groups of `payload`."""
    found = re.findall(rf"(\d+)\.(\d{{6}}): {event}: {payload}", fixture_bytes(RECORDED).decode())
    assert found
    return [(int(seconds + micros) * 1000, *rest) for seconds, micros, *rest in found]


def test_recorded_fences_have_their_latencies():
    number = r".* context=(\d+) seqno=(\d+)"
    made = {(context, seqno): ts for ts, context, seqno in recorded("dma_fence_init", number)}
    expected = [
        (int(context), 1, ts - made[context, seqno])
        for ts, context, seqno in recorded("dma_fence_signaled", number)
    ]
    connection = connect(FIXTURES / RECORDED)
    assert rows(connection, "SELECT context, count, max_latency FROM fence_by_context ORDER BY 1") == sorted(
        expected
    )
    assert rows(connection, "SELECT * FROM import_errors") == []


def test_recorded_syncs_and_vblanks():
    connection = connect(FIXTURES / RECORDED)
    exits = recorded("f2fs_sync_file_exit", r".*cp_reason: (.*), datasync = (\d)")
    assert rows(
        connection, "SELECT end_ts, args ->> 'checkpoint', name FROM async_slices WHERE category = 'f2fs'"
    ) == [(ts, reason, "fdatasync" if datasync == "1" else "fsync") for ts, reason, datasync in exits]
    assert rows(
        connection, "SELECT end_ts, args ->> 'inode' FROM async_slices WHERE category = 'ext4' ORDER BY 1"
    ) == [(ts, int(inode)) for ts, inode in recorded("ext4_sync_file_exit", r".* ino (\d+)")]
    assert rows(
        connection, "SELECT end_ts, name FROM async_slices WHERE category = 'suspend' AND NOT unfinished"
    ) == recorded("suspend_resume", r"(\w+)\[\d+\] end")
    assert rows(
        connection, "SELECT ts, track, args ->> 'seq' FROM thread_slices WHERE category = 'vblank'"
    ) == [
        (ts, f"crtc {crtc}", int(seq))
        for ts, crtc, seq in recorded("drm_vblank_event", r"crtc=(\d+), seq=(\d+)")
    ]
