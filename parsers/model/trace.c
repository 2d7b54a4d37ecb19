#include "parsers/model/trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct trace *trace_create(void)
{
    struct trace *trace = calloc(1, sizeof *trace);
    if (!trace)
        return NULL;
    trace->clocks[CLOCK_OF_TRACE].known = true;
    return trace;
}

void trace_free(struct trace *trace)
{
    if (!trace)
        return;
    for (size_t i = 0; i < trace->cpus.count; i++) {
        struct cpu *cpu = trace->cpus.items[i];
        if (cpu) {
            VEC_FREE(&cpu->open_counters);
            VEC_FREE(&cpu->departed_waits);
            VEC_FREE(&cpu->gaps);
        }
    }
    VEC_FREE(&trace->cpus);
    VEC_FREE(&trace->interrupts.rows);
    VEC_FREE(&trace->fences);
    VEC_FREE(&trace->problems.rows);
    VEC_FREE(&trace->gaps);
    row_sets_free(&trace->row_sets);
    stacks_free(&trace->stacks);
    sched_free(&trace->sched);
    slices_free(&trace->slices);
    async_free(&trace->async);
    counters_free(&trace->counters);
    threads_free(&trace->threads);
    strings_free(&trace->strings);
    arena_free(&trace->storage);
    free(trace);
}

string_id trace_intern_format(struct trace *trace, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return trace_intern(trace, span_of(text));
}

struct cpu *trace_add_cpu(struct trace *trace, unsigned number)
{
    struct cpu *cpu = arena_alloc(&trace->storage, sizeof *cpu);
    if (!trace_check(trace, cpu && VEC_EXTEND(&trace->cpus, (size_t)number + 1)))
        return NULL;
    *cpu = (struct cpu){.number = (uint16_t)number, .first_ts = NO_TIME};
    return trace->cpus.items[number] = cpu;
}

void trace_gap(struct trace *trace, struct cpu *cpu)
{
    struct gap gap = {cpu->last_ts, trace->async.rows.count, trace->now, trace->locator};
    trace_check(trace, VEC_PUSH(&cpu->gaps, gap) && VEC_PUSH(&trace->gaps, gap));
    cpu->lost_its_start |= cpu->first_ts == NO_TIME;
    sched_gap(trace, cpu);
    slices_gap(trace, cpu);
    interrupts_cut(trace, cpu, cpu->last_ts);
    counters_gap(trace, cpu);
    cpu->task = cpu->previous = NULL;
}

void trace_finish(struct trace *trace)
{
    for (size_t i = 0; i < trace->cpus.count; i++) {
        if (trace->cpus.items[i])
            interrupts_cut(trace, trace->cpus.items[i], trace->now);
    }
    sched_finish(trace);
    slices_finish(trace);
    async_finish(trace);
    threads_finish(trace);
    counters_finish(trace);
    stacks_finish(trace);
    explain_sleeps(trace);
    find_late_cpus(trace);
    problems_finish(trace);
}

size_t trace_bytes(const struct trace *trace)
{
    return sizeof *trace + trace->storage.bytes + strings_bytes(&trace->strings) +
           VEC_BYTES(&trace->sched.cpu_slices) + VEC_BYTES(&trace->sched.states) +
           VEC_BYTES(&trace->slices.rows) + VEC_BYTES(&trace->slices.arg_values) +
           VEC_BYTES(&trace->async.rows) + VEC_BYTES(&trace->interrupts.rows) +
           VEC_BYTES(&trace->counters.all) + VEC_BYTES(&trace->counters.samples) + VEC_BYTES(&trace->fences) +
           VEC_BYTES(&trace->problems.rows) + 2 * VEC_BYTES(&trace->gaps) + VEC_BYTES(&trace->threads.all) +
           VEC_BYTES(&trace->threads.processes) + map_bytes(&trace->threads.by_tid) +
           map_bytes(&trace->threads.by_pid) + row_sets_bytes(&trace->row_sets) +
           stacks_bytes(&trace->stacks);
}
