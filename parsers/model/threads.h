/* Threads and processes: who they are, although the kernel renames them and reuses their numbers. */
#ifndef FTRACE_MODEL_THREADS_H
#define FTRACE_MODEL_THREADS_H

#include "parsers/base/map.h"
#include "parsers/model/kinds.h"
#include "parsers/model/sched.h"

/* Sources of a thread's name and of its process, weakest first. */
enum name_source { NAME_NONE, NAME_FROM_PREFIX, NAME_FROM_DUMP, NAME_FROM_PAYLOAD };
enum pid_source {
    PID_NONE,
    PID_FROM_ASYNC_MARKER, /* which may be written on behalf of another process */
    PID_FROM_MARKER,
    PID_FROM_DUMP,
    PID_FROM_CLONE,
    PID_FROM_COLUMN,
};

#define NO_TIME (-1)

struct thread {
    row_id utid, upid;
    int32_t tid;
    string_id name;
    struct span name_text;
    uint8_t name_source, pid_source;
    bool dead;  /* it was switched out for the last time */
    bool freed; /* so its number can only mean another thread */
    int32_t pid;

    /* Scheduling. */
    uint8_t state; /* enum thread_state, of `state_row` */
    uint16_t last_cpu;
    uint16_t queue_cpu;     /* while it is Runnable; NO_CPU if that is not known */
    int64_t queued_ts;      /* since when it has been in that queue */
    int64_t last_ts;        /* of its last event */
    struct cpu *running_on; /* by the switches seen */
    row_id state_row, blocked_row;
    struct wakeup waking; /* one that began since it last came onto a CPU, and is not known to be done */
    int64_t waking_ts;

    /* A softirq of its own that another thread's displaced from the CPU, and how many gaps there had been. */
    row_id preempted_softirq;
    uint32_t gaps_at_preemption;

    /* Its stack of open slices. */
    row_id innermost;
    uint32_t refused_begins;
    uint64_t open_kinds[MAX_SLICE_KINDS / 64]; /* a bit for each kind of slice on the stack */
    int64_t settled_ts;                        /* the latest begin or end of a slice */
    bool listed_as_open;

    /* Its life. */
    bool fork_expected; /* task_newtask announced it, and sched_process_fork has not yet */
    int64_t start_ts, end_ts;
    int64_t since_ts; /* the event at which its number came to mean this thread */
    uint64_t since_locator;
    struct thread *predecessor; /* the previous holder of its number */
    struct thread *cloned_from; /* a thread of the same process */

    /* The cgroup that it was last moved to, or born in; see thread_cgroup. */
    string_id cgroup;
    bool cgroup_is_of_process;
    int64_t cgroup_ts;
};

struct process {
    int32_t pid;
    string_id name, cmdline;
    row_id parent;
    bool has_uid;
    uint32_t uid;
    struct thread *main_thread;
};

enum { RECENT_THREADS = 1024 };

struct threads {
    VEC(struct thread *) all; /* by utid */
    VEC(struct process) processes;
    struct map by_tid, by_pid;
    struct thread *recent[RECENT_THREADS]; /* a cache in front of `by_tid` */
    VEC(uint32_t) replaced;                /* utids whose number was reused, by tid, then age */
    struct thread unknown;
    struct thread stand_in; /* handed out once memory has run out */
};

/* The latest holder of `tid`, or NULL. */
struct thread *thread_find(struct trace *trace, int32_t tid);

/* Use thread_get, which mostly has the answer at hand. */
struct thread *thread_look_up(struct trace *trace, int32_t tid, struct cpu *cpu);

/* Stands for a task that the file does not tell at all. It is no row of `threads`. */
struct thread *thread_unknown(struct trace *trace);

/* A new thread that takes over `tid`. Never NULL. */
struct thread *thread_create(struct trace *trace, int32_t tid);

/* A new thread that is never found by its number, which may be another's. Never NULL. */
struct thread *thread_create_apart(struct trace *trace, int32_t tid);

/* Use thread_set_name, which mostly finds nothing to do. */
void thread_rename(struct trace *trace, struct thread *thread, struct span name, enum name_source source);

ALWAYS_INLINE void thread_set_name(struct trace *trace, struct thread *thread, struct span name,
                                   enum name_source source)
{
    if (thread->tid > 0 && name.size && source >= thread->name_source &&
        UNLIKELY(source > thread->name_source || !span_equals(name, thread->name_text)))
        thread_rename(trace, thread, name, source);
}

void thread_set_pid(struct trace *trace, struct thread *thread, int64_t pid, enum pid_source source);

/* Makes `thread` the main thread of a new process. */
void thread_start_process(struct trace *trace, struct thread *thread);

/* The latest process with this pid, made if need be. 0 if it is no valid pid. */
row_id process_get(struct trace *trace, int64_t pid);
void process_set_name(struct trace *trace, int64_t pid, struct span name);

/* Whether the kernel would call the program by this name of at most 15 bytes. */
bool program_has_comm(struct span program, struct span comm);

/* The thread now runs as `comm`. If it is a main thread, a listed name of another program is out of date. */
void thread_check_process_name(struct trace *trace, const struct thread *thread, struct span comm);

void threads_finish(struct trace *trace);
void threads_free(struct threads *threads);

/* In a finished trace, the thread that `tid` meant at an event. NULL if none. */
const struct thread *thread_at(const struct trace *trace, int32_t tid, unsigned cpu, int64_t ts,
                               uint64_t locator);

#endif
