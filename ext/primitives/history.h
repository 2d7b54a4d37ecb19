/* A trace's rows, sorted out by thread, CPU and disk, so that what each was doing at any time is at hand. */
#ifndef FTRACE_EXT_PRIMITIVES_HISTORY_H
#define FTRACE_EXT_PRIMITIVES_HISTORY_H

#include "ext/primitives/lane.h"
#include "ext/query/request.h"

enum cause {
    CAUSE_UNKNOWN,
    CAUSE_RUNNING,
    CAUSE_SLEEP,
    CAUSE_BLOCKED,
    CAUSE_STOPPED,
    CAUSE_CPU,
    CAUSE_THROTTLED,
    CAUSE_INTERRUPT,
    CAUSE_RECLAIM,
    CAUSE_COMPACTION,
    CAUSE_DISK,
    CAUSE_FENCE,
    CAUSE_COUNT,
};

extern const char *const cause_labels[];

/* What a thread may sleep in. They can lie inside each other, and then the first here is the innermost. */
enum call {
    CALL_KERNEL_LOCK,
    CALL_MONITOR,
    CALL_MUTEX, /* a futex that is a lock */
    CALL_FUTEX, /* any other: a condition variable, a semaphore, a thread's end */
    CALL_SYNC,
    CALL_BINDER,
    CALL_COUNT,
};

/* A slice of reclaim, of compaction or of a wait for a fence. */
struct stall {
    struct interval time;
    const struct slice *slice;
    const char *detail;
    enum cause cause;
};

struct move {
    struct interval time; /* an instant */
    uint16_t orig_cpu, dest_cpu;
};

/* The time up to a request's completion since the disk's last one, or since its issue if that is later. */
struct disk_turn {
    struct interval time;
    row_id utid; /* which queued it */
    string_id device;
    uint32_t disk; /* its place in `disks` */
};

struct thread_history {
    struct lane states, stalls, moves, calls[CALL_COUNT];
    struct lane rests; /* the states in which a worker of the kernel had no work */
    bool rests_asleep; /* its name says that it is such a worker, so a plain sleep is a rest too */
    bool is_journal;   /* it commits a file system's journal */
};

struct cpu_history {
    struct lane stays;      /* its cpu_slices */
    struct lane interrupts; /* the outermost of its irq_slices */
};

struct history {
    const struct trace *trace;
    VEC(struct thread_history) threads; /* by utid */
    VEC(struct cpu_history) cpus;
    VEC(struct lane) disks;  /* of turns */
    struct lane completions; /* the turns of all disks, in the order of their ends; they may overlap */
    bool *throttled;         /* by the position of a Runnable state */
    bool has_futexes;
    struct arena rows; /* those that the trace does not have */
};

/* Made once for each trace. NULL on failure. */
struct history *history_of(struct request *request);

/* The CPU in whose queue a Runnable state waits at `ts`, or NO_CPU; `place` is the state's in its lane. It
 * brings `*end` forward to the thread's next migration. */
uint16_t queue_at(struct thread_history *thread, size_t place, int64_t ts, int64_t *end);

/* A stay of a thread on a CPU, or the time between two. */
struct cpu_turn {
    struct interval time;
    const struct cpu_slice *stay;
    bool is_idle; /* without a stay, the CPU was either idle or not seen */
};

struct cpu_turn cpu_turn_at(struct history *history, uint16_t cpu, int64_t ts);

/* Real-time threads have lower numbers, and a lower number is stronger. */
enum { FIRST_FAIR_PRIORITY = 100 };

/* The priority with which the thread ran right after the state at `place`, or else right before it. */
int priority_near(struct history *history, const struct thread_history *thread, size_t place);

static inline bool is_throttled(const struct history *history, const struct state_row *state)
{
    return history->throttled[state - history->trace->sched.states.items];
}

/* Steps in making a history. They return false once the job has failed. */
bool find_futex_waits(struct history *history, struct job *job);
bool find_throttling(struct history *history, struct job *job);

/* Adds a row, unless it lies inside the last. */
static inline bool lane_add(struct lane *lane, const struct interval *row, struct job *job)
{
    return !lane_is_free(lane, row->ts) || VEC_PUSH(&lane->rows, row) || job_no_memory(job);
}

#endif
