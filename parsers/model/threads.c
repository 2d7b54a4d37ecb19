#include "parsers/base/bisect.h"
#include "parsers/base/sort.h"
#include "parsers/model/trace.h"

#include <stdio.h>
#include <stdlib.h>

static struct map_key number_key(int32_t number)
{
    return (struct map_key){.c = (uint32_t)number};
}

static struct thread *latest_holder(const struct threads *threads, int32_t tid)
{
    row_id utid = map_get(&threads->by_tid, number_key(tid));
    return utid ? *ROW(threads->all, utid) : NULL;
}

struct thread *thread_find(struct trace *trace, int32_t tid)
{
    struct thread **recent = &trace->threads.recent[(uint32_t)tid % RECENT_THREADS];
    if (!*recent || (*recent)->tid != tid)
        *recent = latest_holder(&trace->threads, tid);
    return *recent;
}

struct thread *thread_create_apart(struct trace *trace, int32_t tid)
{
    struct threads *threads = &trace->threads;
    struct thread *thread = arena_alloc(&trace->storage, sizeof *thread);
    bool added = trace_check(trace, thread && VEC_PUSH(&threads->all, thread));
    if (!added)
        thread = &threads->stand_in;
    *thread = (struct thread){
        .utid = added ? (row_id)threads->all.count : 0,
        .tid = tid,
        .pid = NO_TASK,
        .last_cpu = NO_CPU,
        .start_ts = NO_TIME,
        .end_ts = NO_TIME,
        .since_ts = trace->now,
        .since_locator = trace->locator,
    };
    return thread;
}

struct thread *thread_create(struct trace *trace, int32_t tid)
{
    struct thread *predecessor = thread_find(trace, tid);
    if (predecessor)
        sched_thread_gone(trace, predecessor);
    struct thread *thread = thread_create_apart(trace, tid);
    if (thread->utid && trace_check(trace, map_put(&trace->threads.by_tid, number_key(tid), thread->utid))) {
        thread->predecessor = predecessor;
        trace->threads.recent[(uint32_t)tid % RECENT_THREADS] = thread;
    }
    return thread;
}

static struct thread *idle_thread(struct trace *trace, struct cpu *cpu)
{
    if (!cpu->idle) {
        char name[24];
        snprintf(name, sizeof name, "swapper/%u", cpu->number);
        struct thread *idle = cpu->idle = thread_create_apart(trace, 0);
        idle->name = trace_intern(trace, span_of(name));
        /* Nothing can tell more of it. */
        idle->name_source = NAME_FROM_PAYLOAD;
        idle->pid_source = PID_FROM_COLUMN;
    }
    return cpu->idle;
}

/* perf prints no tid for a task that is exiting, and function_graph none by default. */
static struct thread *unnumbered_thread(struct trace *trace, struct cpu *cpu)
{
    if (cpu->running)
        return cpu->running;
    if (!cpu->unnumbered)
        cpu->unnumbered = thread_create_apart(trace, NO_TASK);
    return cpu->unnumbered;
}

struct thread *thread_unknown(struct trace *trace)
{
    struct thread *unknown = &trace->threads.unknown;
    unknown->tid = unknown->pid = NO_TASK;
    return unknown;
}

struct thread *thread_look_up(struct trace *trace, int32_t tid, struct cpu *cpu)
{
    if (tid <= 0)
        return tid ? unnumbered_thread(trace, cpu) : idle_thread(trace, cpu);
    struct thread *thread = thread_find(trace, tid);
    return thread && !thread->dead ? thread : thread_create(trace, tid);
}

static struct span file_name_of(struct span path)
{
    const char *slash = span_find_last(path, '/');
    return slash ? span_between(slash + 1, span_end(path)) : path;
}

bool program_has_comm(struct span program, struct span comm)
{
    enum { LONGEST_COMM = 15 }; /* the kernel keeps a name's start, and Android its end */
    return span_equals(program, comm) || span_equals(file_name_of(program), file_name_of(comm)) ||
           (comm.size >= LONGEST_COMM && span_find(program, comm));
}

void thread_check_process_name(struct trace *trace, const struct thread *thread, struct span comm)
{
    struct process *process = thread->upid ? ROW(trace->threads.processes, thread->upid) : NULL;
    if (process && process->main_thread == thread &&
        !program_has_comm(strings_text(&trace->strings, process->name), comm))
        process->name = process->cmdline = NO_STRING;
}

void thread_rename(struct trace *trace, struct thread *thread, struct span name, enum name_source source)
{
    if (!span_equals(name, thread->name_text)) {
        if (span_equals(name, SPAN("<...>")) || span_equals(name, SPAN("<unknown>")))
            return;
        if (thread->name_source == NAME_FROM_PAYLOAD)
            thread_check_process_name(trace, thread, name);
        thread->name = trace_intern(trace, name);
        thread->name_text = strings_text(&trace->strings, thread->name);
    }
    thread->name_source = source;
}

static row_id add_process(struct trace *trace, int32_t pid)
{
    struct threads *threads = &trace->threads;
    bool added = VEC_PUSH(&threads->processes, (struct process){.pid = pid}) &&
                 map_put(&threads->by_pid, number_key(pid), (row_id)threads->processes.count);
    return trace_check(trace, added) ? (row_id)threads->processes.count : 0;
}

row_id process_get(struct trace *trace, int64_t pid)
{
    if (pid <= 0 || pid > INT32_MAX)
        return 0;
    row_id upid = map_get(&trace->threads.by_pid, number_key((int32_t)pid));
    return upid ? upid : add_process(trace, (int32_t)pid);
}

void process_set_name(struct trace *trace, int64_t pid, struct span name)
{
    row_id upid = process_get(trace, pid);
    if (upid && name.size)
        ROW(trace->threads.processes, upid)->name = trace_intern(trace, name);
}

static void join_process(struct trace *trace, struct thread *thread, row_id upid, enum pid_source source)
{
    if (!upid)
        return;
    struct process *process = ROW(trace->threads.processes, upid);
    thread->upid = upid;
    thread->pid = process->pid;
    thread->pid_source = source;
    if (thread->tid == process->pid)
        process->main_thread = thread;
}

void thread_start_process(struct trace *trace, struct thread *thread)
{
    join_process(trace, thread, add_process(trace, thread->tid), PID_FROM_CLONE);
}

void thread_set_pid(struct trace *trace, struct thread *thread, int64_t pid, enum pid_source source)
{
    if (source <= thread->pid_source || thread->tid == 0 || pid <= 0)
        return;
    if (pid == thread->pid) {
        thread->pid_source = source;
        return;
    }
    /* The number is another process's once it has another main thread, or its own has been freed. */
    row_id upid = process_get(trace, pid);
    const struct thread *main_thread = upid ? ROW(trace->threads.processes, upid)->main_thread : NULL;
    if (main_thread && (pid == thread->tid || (main_thread->freed && !thread->dead)))
        upid = add_process(trace, (int32_t)pid);
    join_process(trace, thread, upid, source);
}

/* A clone is younger than its origin, so one sweep each way spreads a pid through a whole family. */
static void share_pids_among_clones(struct trace *trace)
{
    struct threads *threads = &trace->threads;
    for (size_t i = threads->all.count; i--;) {
        const struct thread *clone = threads->all.items[i];
        if (clone->cloned_from && clone->pid_source > clone->cloned_from->pid_source)
            join_process(trace, clone->cloned_from, clone->upid, clone->pid_source);
    }
    for (size_t i = 0; i < threads->all.count; i++) {
        struct thread *clone = threads->all.items[i];
        if (clone->cloned_from && clone->pid_source < PID_FROM_COLUMN)
            join_process(trace, clone, clone->cloned_from->upid, PID_FROM_CLONE);
    }
}

static void name_processes(struct trace *trace)
{
    struct threads *threads = &trace->threads;
    for (size_t i = 0; i < threads->processes.count; i++) {
        struct process *process = &threads->processes.items[i];
        struct thread *namesake = process->main_thread ? NULL : latest_holder(threads, process->pid);
        if (namesake && !namesake->upid)
            join_process(trace, namesake, (row_id)i + 1, PID_FROM_MARKER);
        if (!process->name && process->main_thread)
            process->name = process->main_thread->name;
    }
}

static bool list_replaced_threads(struct threads *threads)
{
    VEC(int64_t) tids = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < threads->all.count; i++) {
        const struct thread *replaced = threads->all.items[i]->predecessor;
        ok = !replaced || (VEC_PUSH(&tids, replaced->tid) && VEC_PUSH(&threads->replaced, replaced->utid));
    }
    ok = ok && sort_by_key(tids.items, threads->replaced.items, tids.count);
    VEC_FREE(&tids);
    return ok;
}

void threads_finish(struct trace *trace)
{
    share_pids_among_clones(trace);
    name_processes(trace);
    trace_check(trace, list_replaced_threads(&trace->threads));
}

void threads_free(struct threads *threads)
{
    VEC_FREE(&threads->all);
    VEC_FREE(&threads->processes);
    VEC_FREE(&threads->replaced);
    map_free(&threads->by_tid);
    map_free(&threads->by_pid);
}

static bool known_by(const struct thread *thread, int64_t ts, uint64_t locator)
{
    return thread->since_ts < ts || (thread->since_ts == ts && thread->since_locator <= locator);
}

static const struct thread *replaced_at(const struct threads *threads, size_t position)
{
    return *ROW(threads->all, threads->replaced.items[position]);
}

static bool precedes(const struct thread *thread, int32_t tid, int64_t ts, uint64_t locator)
{
    return thread->tid == tid ? !thread->predecessor || known_by(thread, ts, locator) : thread->tid < tid;
}

const struct thread *thread_at(const struct trace *trace, int32_t tid, unsigned cpu, int64_t ts,
                               uint64_t locator)
{
    const struct threads *threads = &trace->threads;
    if (tid <= 0)
        return tid == 0 && cpu < trace->cpus.count && trace->cpus.items[cpu] ? trace->cpus.items[cpu]->idle
                                                                             : NULL;
    const struct thread *found = latest_holder(threads, tid);
    if (!found || !found->predecessor || known_by(found, ts, locator))
        return found;
    size_t after = BISECT(i, 0, threads->replaced.count, precedes(replaced_at(threads, i), tid, ts, locator));
    return after && replaced_at(threads, after - 1)->tid == tid ? replaced_at(threads, after - 1) : found;
}
