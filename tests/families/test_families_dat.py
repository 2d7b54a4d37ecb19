"""Each trace of fixtures/families, written again as a trace.dat, gives the same rows; so does trace-cmd's text of it."""

import shutil

import pytest
from support import FIXTURES, connect, rows, run_tool
from support.dat_writer import HARDIRQ, SOFTIRQ, Dat
from support.recording import SYMBOLS, Recording, tables

KERNEL, ATOMIC = 1, 2
GFP = '__print_flags(REC->gfp_flags, "|", {1, "GFP_KERNEL"}, {2, "GFP_ATOMIC"})'


def memory(r):
    members = "int nid; int order; unsigned long gfp_flags"
    by_node = (members, "nid=%d order=%d gfp_flags=%s", "nid", "order", GFP)
    begin = ("int order; unsigned long gfp_flags", "order=%d gfp_flags=%s", "order", GFP)
    end = ("unsigned long nr_reclaimed", "nr_reclaimed=%lu", "nr_reclaimed")
    wakeup = r.event("mm_vmscan_wakeup_kswapd", *by_node)
    wakeup(100, 0, 2, KERNEL)
    wakeup(200, 1, 0, ATOMIC, flags=SOFTIRQ)
    r.event("mm_vmscan_memcg_reclaim_begin", *begin)(1000, 0, KERNEL)
    r.event(
        "mm_shrink_slab_start",
        "void * shrink; int nid; unsigned long cache_items; unsigned long total_scan; int priority",
        "%pS 0xa1: nid: %d objects to shrink 5 gfp_flags none cache items %ld delta 2 total_scan %ld priority %d",
        *"shrink nid cache_items total_scan priority".split(),
    )(1100, 0x1000, 0, 80, 7, 12)
    r.event(
        "mm_shrink_slab_end",
        "int nid; int retval",
        "f 0xa1: nid: %d unused scan count 5 new scan count 1 total_scan 0 last shrinker return val %d",
        *("nid", "retval"),
    )(1400, 0, 6)
    r.event("mm_vmscan_memcg_reclaim_end", *end)(2000, 32)
    r.event("mm_vmscan_memcg_softlimit_reclaim_begin", *begin)(3000, 0, KERNEL)
    r.event("mm_vmscan_memcg_softlimit_reclaim_end", *end)(3500, 3)
    r.event("mm_vmscan_node_reclaim_begin", *by_node)(4000, 1, 3, KERNEL)
    r.event("mm_vmscan_node_reclaim_end", *end)(4700, 8)
    mode, status = 'REC->sync ? "sync" : "async"', '__print_symbolic(REC->status, {8, "success"})'
    r.event("mm_compaction_begin", "bool sync", "zone_end=0xa, mode=%s", mode)(5000, 1)
    r.event("mm_compaction_end", "bool sync; int status", "mode=%s status=%s", mode, status)(7000, 1, 8)
    r.mark(7500, "I|7|allocate")
    rss = r.event(
        "rss_stat",
        "unsigned int mm_id; unsigned int curr; int member; long size",
        "mm_id=%u curr=%d type=%s size=%ldB",
        *("mm_id", "curr", '__print_symbolic(REC->member, {0, "MM_FILEPAGES"}, {1, "MM_ANONPAGES"})', "size"),
    )
    rss(8000, 55, 1, 1, 8192)
    rss(8500, 55, 1, 0, 4096)
    rss(9000, 55, 0, 1, 4096, tid=40, cpu=1)
    rss(9500, 66, 0, 1, 12288, tid=40, cpu=1)
    sizes = "total_vm anon_rss file_rss shmem_rss".split()
    r.event(
        "mark_victim",
        f"int pid; __data_loc char[] comm; unsigned long {'; unsigned long '.join(sizes)}; uid_t uid; short oom_score_adj",
        "pid=%d comm=%s total-vm=%lukB anon-rss=%lukB file-rss:%lukB shmem-rss:%lukB uid=%u pgtables=12kB oom_score_adj=%hd",
        *("pid", "__get_str(comm)", *sizes, "uid", "oom_score_adj"),
    )(10000, 77, "web view", 900, 400, 100, 0, 1000, -17)
    r.event(
        "lowmemory_kill",
        "char comm[16]; pid_t pid; long pagecache_size; long pagecache_limit; long free",
        "%s (%d), page cache %ldkB (limit %ldkB), free %ldKb",
        *"comm pid pagecache_size pagecache_limit free".split(),
    )(11000, "game (2)", 78, 900, 1000, -12, tid=40, cpu=1)


def graphics(r):
    interrupt, scheduler = {"tid": 0, "flags": HARDIRQ}, {"tid": 30, "cpu": 1}
    r.event(
        "drm_vblank_event",
        "int crtc; unsigned int seq; ktime_t time",
        "crtc=%d, seq=%u, time=%lld",
        "crtc",
        "seq",
        "time",
    )(0, 1, 88, 1999990000, **interrupt)
    old = (
        "struct dma_fence * fence; __data_loc char[] name; u64 id",
        "entity=0xaa, id=%llu, fence=%p, ring=%s, job count:1, hw job count:0",
        *("id", "fence", "__get_str(name)"),
    )
    job = (0xFFFF9000BB00, "gfx_0.0.0", 5)
    r.event("drm_sched_job", *old)(1000, *job)
    r.event("drm_run_job", *old)(1500, *job, **scheduler)
    r.event("drm_sched_process_job", "struct dma_fence * fence", "fence=%p signaled", "fence")(
        4500, job[0], **interrupt
    )
    fence = "u64 fence_context; u64 fence_seqno"
    new = (
        f"{fence}; __data_loc char[] name; __data_loc char[] dev; u64 client_id",
        "dev=%s, fence=%llu:%llu, ring=%s, job count:1, hw job count:0, client_id:%llu",
        *("__get_str(dev)", "fence_context", "fence_seqno", "__get_str(name)", "client_id"),
    )
    job = (9, 41, "sdma0", "0000:01:00.0", 3)
    r.event("drm_sched_job_queue", *new)(5000, *job)
    r.event("drm_sched_job_run", *new)(5200, *job, **scheduler)
    r.event("drm_sched_job_done", fence, "fence=%llu:%llu signaled", "fence_context", "fence_seqno")(
        6000, 9, 41, **interrupt
    )
    timeline = r.event(
        "sync_timeline", "__data_loc char[] name; u32 value", "name=%s value=%d", "__get_str(name)", "value"
    )
    wait = r.event(
        "sync_wait",
        "__data_loc char[] name; s32 status; u32 begin",
        "%s name=%s state=%d",
        *('REC->begin ? "begin" : "end"', "__get_str(name)", "status"),
    )
    point = r.event(
        "sync_pt",
        "__data_loc char[] timeline; char value[32]",
        "name=%s value=%s",
        "__get_str(timeline)",
        "value",
    )
    timeline(7000, "main display", 12, **scheduler)
    wait(8000, "layer:3", 0, 1)
    point(8010, "main display", "13")
    timeline(10000, "main display", 13, **scheduler)
    wait(10500, "layer:3", -62, 0)


def power(r):
    limits = r.event(
        "cpu_frequency_limits",
        "u32 min_freq; u32 max_freq; u32 cpu_id",
        "min=%lu max=%lu cpu_id=%lu",
        *("min_freq", "max_freq", "cpu_id"),
    )
    name = "__get_str(name)"
    limits(0, 300000, 1800000, 2, tid=9)
    r.event(
        "clock_set_rate",
        "__data_loc char[] name; u64 state; u64 cpu_id",
        "%s state=%lu cpu_id=%lu",
        name,
        "state",
        "cpu_id",
    )(1000, "pll0", 19200000, tid=9)
    r.event("clk_set_rate", "__data_loc char[] name; unsigned long rate", "%s %lu", name, "rate")(
        2000, "pll0", 5 * 10**9, tid=9
    )
    zone = r.event(
        "thermal_temperature",
        "__data_loc char[] thermal_zone; int id; int temp_prev; int temp",
        "thermal_zone=%s id=%d temp_prev=%d temp=%d",
        *("__get_str(thermal_zone)", "id", "temp_prev", "temp"),
    )
    zone(3000, "acpitz", 0, 41000, 42000, tid=9)
    zone(3500, "acpitz", 1, 0, -500, tid=9)
    r.event(
        "cdev_update",
        "__data_loc char[] type; unsigned long target",
        "type=%s target=%lu",
        "__get_str(type)",
        "target",
    )(4000, "Fan 1", 2, tid=9)
    limits(5000, 300000, 1200000, 2, tid=9)
    phase = r.event(
        "suspend_resume",
        "const char * action; int val; bool start",
        "%s[%u] %s",
        "action",
        "val",
        'REC->start ? "begin" : "end"',
    )
    phase(6000, 0x9000, 2, 1, tid=9)
    phase(8000, 0x9000, 2, 0, tid=9)
    phase(9000, 0x9100, 1, 1, tid=0, cpu=1)
    phase(10000, 0x9100, 0, 0, tid=0)


def f2fs(r):
    file, device = "dev = (%d,%d), ino = %lu, ", 254 << 20 | 5
    numbers = ("REC->dev >> 20", "REC->dev & 0xfffff", "ino")
    enter = r.event("f2fs_sync_file_enter", "dev_t dev; ino_t ino", file + "pino = 3", *numbers)
    enter(0, device, 50)
    r.event(
        "f2fs_sync_file_exit",
        "dev_t dev; ino_t ino; int cp_reason; int datasync; int ret",
        file + "cp_reason: %s, datasync = %d, ret = %d",
        *(*numbers, '__print_symbolic(REC->cp_reason, {4, "wrong pino"})', "datasync", "ret"),
    )(3000, device, 50, 4, 1, -5, cpu=1)
    enter(4000, device, 51, cpu=1)


def binder(r):
    send = r.event(
        "binder_transaction",
        "int debug_id; int target_node; int to_proc; int to_thread; int reply; unsigned int flags; unsigned int code",
        "transaction=%d dest_node=%d dest_proc=%d dest_thread=%d reply=%d flags=0x%x code=0x%x",
        *"debug_id target_node to_proc to_thread reply flags code".split(),
    )
    receive = r.event("binder_transaction_received", "int debug_id", "transaction=%d", "debug_id")
    server = {"tid": 71, "cpu": 1}
    send(0, 10, 4, 70, 0, 0, 0x10, 3)
    receive(1000, 10, **server)
    send(2000, 11, 5, 7, 7, 0, 0x10, 1, **server)
    receive(2500, 11)
    send(3000, 12, 0, 70, 71, 1)
    receive(3200, 12, **server)
    send(5000, 13, 0, 7, 7, 1, **server)
    receive(6000, 13)
    send(7000, 14, 4, 70, 0, 0, 0x11, 9)
    receive(7300, 14, **server)


def ipi(r):
    r.event(
        "ipi_raise",
        "__data_loc unsigned long[] target_cpus; const char * reason",
        "target_mask=%s (%s)",
        *("__get_bitmask(target_cpus)", "reason"),
    )(0, b"\4\0\0\0", 0x9200)
    for name, us in ("ipi_entry", 10), ("ipi_exit", 30):
        r.event(name, "const char * reason", "(%s)", "reason")(us, 0x9200, tid=0, cpu=2, flags=HARDIRQ)
    send = r.event(
        "ipi_send_cpu",
        "unsigned int cpu; void * callsite; void * callback",
        "cpu=%u callsite=%pS callback=%pS",
        *("cpu", "callsite", "callback"),
    )
    send(1000, 2, 0x2010, 0x3000)
    send(2000, 1, 0x2010, 0)


def syscalls(r):
    enter = r.event("sys_enter", "long id; unsigned long args[6]", "NR %ld (%lx)", "id", "REC->args[0]")
    leave = r.event("sys_exit", "long id; long ret", "NR %ld = %ld", "id", "ret")
    enter(0, 1)
    r.mark(10, "B|7|load")
    leave(20, 1, 8)
    r.event("sys_enter_openat", "int __syscall_nr; long dfd", "dfd: 0x%08lx", "dfd")(1000, 257, -100)
    enter(1005, 257)
    r.event("sys_exit_openat", "int __syscall_nr; long ret", "0x%lx", "ret")(1400, 257, -2)
    leave(1405, 257, -2)
    enter(2000, 1)
    leave(2600, 1, 64)
    enter(3000, 1)
    r.mark(3010, "E|7")
    leave(3020, 1, 3)


def function_graph(r):
    call = "unsigned long func; int depth"
    enter = r.event("funcgraph_entry", call, "--> %ps (%d)", "(void *)REC->func", "depth", system="ftrace")
    leave = r.event(
        "funcgraph_exit",
        f"{call}; unsigned long long calltime; unsigned long long rettime",
        "<-- %ps (%d) (start: %llx  end: %llx)",
        *("(void *)REC->func", "depth", "calltime", "rettime"),
        system="ftrace",
    )
    calls = [(0x4000, 0, 200), (0x5000, 10, 100), (0x6000, 20, 50)]
    for depth, (function, start, _) in enumerate(calls):
        enter(start, function, depth)
    for depth, (function, start, end) in reversed(list(enumerate(calls))):
        leave(end, function, depth, start * 1000, end * 1000)


FAMILIES = [memory, graphics, power, f2fs, binder, ipi, syscalls, function_graph]


@pytest.fixture(params=FAMILIES, ids=lambda family: family.__name__)
def pair(request, tmp_path):
    recording = Recording(FAMILIES.index(request.param) + 1)
    request.param(recording)
    text = FIXTURES / "families" / f"{request.param.__name__.replace('_', '-')}.txt"
    return text, recording.dat.write(tmp_path / "trace.dat")


def test_binary_equals_text(pair):
    text, binary = pair
    assert any(tables(text)) and tables(binary) == tables(text)


@pytest.mark.skipif(not shutil.which("trace-cmd"), reason="needs trace-cmd")
@pytest.mark.parametrize("option", ["-t", "-N", "-R"])
def test_trace_cmd_text_equals_text(pair, option, tmp_path):
    text, binary = pair
    report = tmp_path / "report.txt"
    report.write_bytes(run_tool(["trace-cmd", "report", "-l", option, binary]))
    # -R leaves numbers where the kernel prints words.
    args = "json_remove(args, '$.gfp', '$.checkpoint', '$.target_mask')" if option == "-R" else "args"
    assert tables(report, args) == tables(text, args)


def test_a_section_with_interrupts_off_is_named_by_an_offset_into_the_kernel(tmp_path):
    recording = Recording(1)
    recording.dat = Dat(comms={7: "app"}, symbols={0x800: "_stext", **SYMBOLS})
    functions = [f"(void *)((unsigned long)(_stext) + REC->{name}_offs)" for name in ("caller", "parent")]
    for name, us in (("irq_disable", 10), ("irq_enable", 50)):
        event = recording.event(name, "s32 caller_offs; s32 parent_offs", "caller=%pS parent=%pS", *functions)
        event(us, 0x2010 - 0x800, 0x3000 - 0x800)
    connection = connect(recording.dat.write(tmp_path / "trace.dat"))
    assert rows(connection, "SELECT category, name, dur FROM irq_slices") == [
        ("irqs_off", "wake_queue", 40000)
    ]
