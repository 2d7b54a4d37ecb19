/* Everything that is known about one trace. Events are applied to it in time order; then it is finished, and
 * only read.
 *
 * No function of the model fails. When memory runs out it sets `out_of_memory` and carries on harmlessly,
 * and the import stops after that event. */
#ifndef FTRACE_MODEL_TRACE_H
#define FTRACE_MODEL_TRACE_H

#include "parsers/model/async.h"
#include "parsers/model/counters.h"
#include "parsers/model/fences.h"
#include "parsers/model/interrupts.h"
#include "parsers/model/problems.h"
#include "parsers/model/row_sets.h"
#include "parsers/model/sched.h"
#include "parsers/model/stacks.h"
#include "parsers/model/threads.h"

/* A CPU lost events after `ts`. */
struct gap {
    int64_t ts;
    size_t async_rows;  /* how many async slices had begun when that was noticed */
    int64_t noticed_ts; /* the last event before that */
    uint64_t noticed_locator;
};

struct gaps {
    struct gap *items;
    size_t count, capacity;
};

struct cpu {
    uint16_t number;
    row_id slice;            /* the open row of cpu_slices */
    int64_t first_ts;        /* of its first event; NO_TIME if it has none */
    int64_t last_ts;         /* of its last event */
    int64_t longest_silence; /* between two of its events */
    int64_t idle_ts;         /* of its last switch to the idle task */
    const void *last_type;   /* of its last event */
    bool has_instances;      /* one of its events has named an instance of tracefs */
    bool worked_unseen;      /* it ran a thread long before its first event */
    bool lost_its_start;     /* it has a gap before its first event */
    struct thread *task;     /* of its last event, or switched in since */
    struct thread *running;  /* by the switches seen; NULL if idle or unknown */
    struct thread *previous; /* switched out last */
    struct thread *idle, *unnumbered;
    struct open_interrupts interrupts;
    VEC(row_id) open_counters;
    VEC(row_id) departed_waits; /* Runnable rows whose thread left its queue for another, since: */
    int64_t departed_since_ts;
    struct gaps gaps;
};

enum trace_clock { CLOCK_OF_TRACE, CLOCK_OF_PARENT, CLOCK_OF_WALL, TRACE_CLOCK_COUNT };

struct trace {
    int64_t now;      /* the current event's time; in a finished trace, the last one's */
    uint64_t locator; /* the current event's */
    bool out_of_memory;
    const char *exceeded_limit; /* by the current event, which then gets an import_errors row */

    VEC(struct cpu *) cpus; /* by number; NULL where nothing is known */
    struct strings strings;
    struct arena storage;
    struct kinds kinds;
    struct sched sched;
    struct slices slices;
    struct async async;
    struct interrupts interrupts;
    struct counters counters;
    VEC(struct fence) fences;
    struct row_sets row_sets;
    struct call_stacks stacks;
    struct problems problems;
    struct gaps gaps; /* of all CPUs */
    struct threads threads;

    int64_t start_ts;
    int64_t complete_ts; /* before this, some CPU's events are missing, or probably so */
    bool has_several_captures;
    struct interval of_events; /* other data, such as polled counters, may start earlier and end later */
    uint64_t event_count, lost_events;
    struct {
        bool known;
        int64_t shift;
    } clocks[TRACE_CLOCK_COUNT];
};

/* NULL if memory ran out. */
struct trace *trace_create(void);
void trace_free(struct trace *trace);

/* Notes whether an allocation succeeded, and returns that. */
static inline bool trace_check(struct trace *trace, bool allocated)
{
    if (UNLIKELY(!allocated))
        trace->out_of_memory = true;
    return allocated;
}

static inline string_id trace_intern(struct trace *trace, struct span text)
{
    string_id id = strings_intern(&trace->strings, text);
    trace_check(trace, id != NO_STRING);
    return id;
}

/* NO_STRING, which is NULL in SQL, for an empty text. */
static inline string_id trace_intern_or_none(struct trace *trace, struct span text)
{
    return text.size ? trace_intern(trace, text) : NO_STRING;
}

string_id trace_intern_format(struct trace *trace, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

struct cpu *trace_add_cpu(struct trace *trace, unsigned number);

/* `number` is below CPU_LIMIT. NULL if memory ran out. */
static inline struct cpu *trace_cpu(struct trace *trace, unsigned number)
{
    struct cpu *cpu = number < trace->cpus.count ? trace->cpus.items[number] : NULL;
    return cpu ? cpu : trace_add_cpu(trace, number);
}

/* The living thread that `tid` means on `cpu`, made if need be. Never NULL. */
ALWAYS_INLINE struct thread *thread_get(struct trace *trace, int32_t tid, struct cpu *cpu)
{
    struct thread *known = tid ? trace->threads.recent[(uint32_t)tid % RECENT_THREADS] : cpu->idle;
    return LIKELY(known && known->tid == tid && !known->dead) ? known : thread_look_up(trace, tid, cpu);
}

ALWAYS_INLINE uint8_t kind_number(struct trace *trace, const struct slice_kind *kind)
{
    enum { SPACING = 128 }; /* a power of two, which is quick to divide by */
    _Static_assert(sizeof *kind >= SPACING / 2, "at most two neighbours share a place");
    struct kinds *kinds = &trace->kinds;
    uint8_t *recent = &kinds->recent[(uintptr_t)kind / SPACING % COUNT_OF(kinds->recent)];
    return LIKELY(kinds->kinds[*recent] == kind) ? *recent : (*recent = kind_look_up(trace, kind));
}

/* The CPU lost events since its last one. Cuts whatever may have ended among them. */
void trace_gap(struct trace *trace, struct cpu *cpu);

/* At a CPU's first event: whether other CPUs have shown that it lost earlier ones. */
bool cpu_missed_work(const struct trace *trace, const struct cpu *cpu);

/* Warns of CPUs that probably lost their oldest events, and sets `complete_ts`. */
void find_late_cpus(struct trace *trace);

/* Ends what is still open, and puts every table in order. */
void trace_finish(struct trace *trace);

/* Roughly the memory that it holds. */
size_t trace_bytes(const struct trace *trace);

#endif
