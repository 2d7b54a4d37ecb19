/* Values over time. */
#ifndef FTRACE_MODEL_COUNTERS_H
#define FTRACE_MODEL_COUNTERS_H

#include "parsers/base/map.h"
#include "parsers/model/rows.h"

struct counter {
    string_id category, name;
    row_id upid;  /* 0 unless it is a process's */
    uint16_t cpu; /* NO_CPU unless it is a CPU's */
    row_id open_sample;
    row_id utid; /* until the trace is finished: a thread of its process, if that is not known yet */
};

struct counter_sample {
    struct interval time;
    union {
        int64_t integer;
        double real;
    };
    row_id counter;
    bool is_real, unfinished;
};

struct counters {
    VEC(struct counter) all;
    VEC(struct counter_sample) samples;
    struct map by_identity;
    bool some_lack_process;
};

/* The counter with this identity, made if need be. `cpu` is NO_CPU or below CPU_LIMIT. */
row_id counter_get(struct trace *trace, const char *category, struct span name, unsigned cpu, row_id upid);

/* The counter of the thread's process. If that never becomes known, it is named like "name of tid 7". */
row_id counter_of_process(struct trace *trace, const char *category, struct span name,
                          const struct thread *thread);

void counter_set(struct trace *trace, row_id counter, int64_t value);
void counter_set_real(struct trace *trace, row_id counter, double value);

void counters_gap(struct trace *trace, struct cpu *cpu);
void counters_finish(struct trace *trace);
void counters_free(struct counters *counters);

#endif
