"""The events of fixtures/families/devices.txt, for writing in the binary formats."""

from support import FIXTURES, connect, rows
from support.dat_writer import HARDIRQ
from support.recording import tables

TEXT = FIXTURES / "families" / "devices.txt"

NAME, GET_NAME = "__data_loc char[] name", "__get_str(name)"

SERVER = {"tid": 71, "cpu": 1}


def power(r):
    def named(event, text="name=%s"):
        return r.event(event, NAME, text, GET_NAME)

    named("regulator_enable")(100, "vdd gpu")
    named("regulator_enable_complete")(300, "vdd gpu")
    r.event("regulator_set_voltage", f"{NAME}; int min; int max", "name=%s (%d-%d)", GET_NAME, "min", "max")(
        400, "vdd gpu", 800000, 900000
    )
    members = "int adapter_nr; u16 msg_nr; u16 addr; u16 flags; u16 len"
    text, fields = "i2c-%d #%u a=%03x f=%04x l=%u", "adapter_nr msg_nr addr flags len".split()
    write = r.event(
        "i2c_write",
        f"{members}; __data_loc u8[] buf",
        f"{text} [%*phD]",
        *fields,
        "len",
        "__get_dynamic_array(buf)",
    )
    read = r.event("i2c_read", members, text, *fields)
    result = r.event(
        "i2c_result",
        "int adapter_nr; u16 nr_msgs; s16 ret",
        "i2c-%d n=%u ret=%d",
        "adapter_nr",
        "nr_msgs",
        "ret",
    )
    write(410, 2, 0, 0x1B, 0, 2, b"\x20\xff")
    read(420, 2, 1, 0x1B, 1, 1)
    result(600, 2, 2, 2)
    r.event(
        "regulator_set_voltage_complete", f"{NAME}; unsigned int val", "name=%s, val=%u", GET_NAME, "val"
    )(700, "vdd gpu", 825000)
    read(800, 0, 0, 0x50, 1, 8)
    result(850, 0, 1, -6)
    named("regulator_disable")(900, "vdd gpu")
    named("regulator_disable_complete")(950, "vdd gpu")
    clock = (f"{NAME}; u64 state; u64 cpu_id", "%s state=%lu cpu_id=%lu", GET_NAME, "state", "cpu_id")
    named("clk_enable", "%s")(1000, "gpu_core")
    r.event("clock_enable", *clock)(1100, "pll0", 1, 0)
    named("clk_disable", "%s")(1200, "gpu_core")
    r.event("clock_disable", *clock)(1300, "pll0", 0, 0)
    members = (
        "__data_loc char[] dev_name; unsigned long freq; unsigned long busy_time; unsigned long total_time"
    )
    load = "REC->total_time == 0 ? 0 : (100 * REC->busy_time) / REC->total_time"
    r.event(
        "devfreq_frequency",
        f"{members}; unsigned long prev_freq",
        "dev_name=%-30s freq=%-12lu prev_freq=%-12lu load=%-2lu",
        *("__get_str(dev_name)", "freq", "prev_freq", load),
    )(2000, "ff9a0000.gpu", 400000000, 3, 4, 200000000)
    r.event(
        "devfreq_monitor",
        f"{members}; unsigned int polling_ms",
        "dev_name=%-30s freq=%-12lu polling_ms=%-3u load=%-2lu",
        *("__get_str(dev_name)", "freq", "polling_ms", load),
    )(2100, "dmc", 800000000, 1, 20, 50)
    source = (f"{NAME}; u64 state", "%s state=0x%lx", GET_NAME, "state")
    activate, deactivate = (
        r.event("wakeup_source_activate", *source),
        r.event("wakeup_source_deactivate", *source),
    )
    activate(3000, "power key", 0x50001, flags=HARDIRQ)
    activate(3100, "eventpoll", 0x50002)
    activate(3200, "eventpoll", 0x50003)
    deactivate(3300, "eventpoll", 0x60002)
    deactivate(3500, "eventpoll", 0x70001)
    deactivate(3900, "power key", 0x80000)


def gpu_counters(r):
    frequency = r.event("gpu_frequency", "u32 state; u32 gpu_id", "state=%u gpu_id=%u", "state", "gpu_id")
    frequency(4000, 585000, 0)
    frequency(4100, 300000, 1)
    r.event("intel_gpu_freq_change", "u32 freq", "new_freq=%u", "freq")(4200, 1100)
    r.event("msm_gpu_freq_change", "u32 freq", "new_freq=%u", "freq")(4300, 267)
    memory = r.event(
        "gpu_mem_total",
        "u32 gpu_id; u32 pid; u64 size",
        "gpu_id=%u pid=%u size=%llu",
        "gpu_id",
        "pid",
        "size",
    )
    memory(4400, 0, 0, 8 << 30)
    memory(4500, 0, 7, 4096)
    members, text = "long len; unsigned long total_allocated", "len=%ldB total_allocated=%luB"
    r.event(
        "ion_stat", f"u32 buffer_id; {members}", f"buffer_id=%u {text}", "buffer_id", "len", "total_allocated"
    )(4600, 77, -4096, 12288)
    r.event("dma_heap_stat", f"u64 inode; {members}", f"inode=%lu {text}", "inode", "len", "total_allocated")(
        4700, 9, 8192, 16384
    )
    heap = (
        "__data_loc char[] heap_name; size_t len; long total_allocated",
        "heap_name=%s, len=%zu, total_allocated=%ld",
        *("__get_str(heap_name)", "len", "total_allocated"),
    )
    r.event("ion_heap_grow", *heap)(4800, "system", 8192, 4096)
    r.event("ion_heap_shrink", *heap)(4900, "system", 4096, 12288)


def writes(r):
    members = "dev_t dev; ino_t ino; loff_t pos; unsigned int len"
    fields = ("REC->dev >> 20", "REC->dev & 0xfffff", "ino", "pos", "len")

    def pair(stem, text, copied):
        begin = r.event(f"{stem}_begin", members, text, *fields)
        return begin, r.event(
            f"{stem}_end", f"{members}; unsigned int copied", text + copied, *fields, "copied"
        )

    ext4, disk = ("dev %d,%d ino %lu pos %lld len %u", " copied %u"), 254 << 20
    begin, end = pair("ext4_da_write", *ext4)
    begin(5000, disk, 12, 4096, 100)
    end(5100, disk, 12, 4096, 100, 60)
    begin, end = pair("ext4_write", *ext4)
    begin(5010, disk, 12, 0, 50, **SERVER)
    end(5030, disk, 12, 0, 50, 50, **SERVER)
    begin, end = pair("f2fs_write", "dev = (%d,%d), ino = %lu, pos = %llu, len = %u", ", copied = %u")
    begin(5200, disk + 1, 5, 0, 4096)
    end(5500, disk + 1, 5, 0, 4096, 4096)


def jobs(r):
    amdgpu = (
        "__data_loc char[] timeline; u64 context; u64 seqno; __data_loc char[] ring; u32 num_ibs",
        "timeline=%s, fence=%llu:%llu, ring_name=%s, num_ibs=%u",
        *("__get_str(timeline)", "context", "seqno", "__get_str(ring)", "num_ibs"),
    )
    r.event("amdgpu_cs_ioctl", *amdgpu)(6000, "gfx", 9, 41, "gfx", 1)
    r.event("amdgpu_sched_run_job", *amdgpu)(6100, "gfx", 9, 41, "gfx", 1, **SERVER)

    def numbers(event, names, text):
        return r.event(event, "; ".join(f"u32 {name}" for name in names.split()), text, *names.split())

    numbers(
        "drm_sched_job_unschedulable",
        "fence_context fence_seqno ctx seqno",
        "fence=%u:%u depends on unsignalled fence=%u:%u",
    )(6050, 9, 41, 7, 2)
    names, text, request = (
        "dev class instance ctx seqno",
        "dev=%u, engine=%u:%u, ctx=%u, seqno=%u",
        (0, 2, 1, 7, 2),
    )
    numbers("i915_request_add", f"{names} tail", f"{text}, tail=%u")(7000, *request, 128)
    numbers("i915_request_in", f"{names} prio port", f"{text}, prio=%d, port=%u")(
        7200, *request, 0, 0, **SERVER
    )
    numbers("i915_request_wait_begin", f"{names} flags", f"{text}, flags=0x%x")(7300, *request, 1)
    numbers("i915_request_wait_end", f"{names} tail", f"{text}, tail=%u")(7400, *request, 128)
    names, text = "id pid ringid", "id=%d pid=%d ring=%d"
    numbers("msm_gpu_submit", f"{names} nr_bos nr_cmds", f"{text} bos=%d cmds=%d")(8000, 500, 7, 1, 3, 1)
    numbers("msm_gpu_submit_flush", f"{names} seqno ticks", f"{text}:%d ticks=%d")(
        8300, 500, 7, 1, 77, 1000, **SERVER
    )
    numbers(
        "msm_gpu_submit_retired",
        f"{names} seqno elapsed clock start_ticks end_ticks",
        f"{text}:%d elapsed=%d ns mhz=%d start=%d end=%d",
    )(9000, 500, 7, 1, 77, 600000, 500, 1010, 12530, **SERVER)


def everything(trace):
    columns = "ring, device, context, seqno, tid, submit_ts, run_ts, done_ts, fence_id, waited_for_job_id"
    return tables(trace), rows(connect(trace), f"SELECT {columns} FROM gpu_jobs")
