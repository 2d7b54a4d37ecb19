/* Stretches in which a CPU has interrupts or preemption turned off. They overlap each other and interrupt
 * handlers freely, so they are not on the CPU's stack of open interrupts. */
#include "parsers/events/family.h"

enum { IRQS_OFF, PREEMPT_OFF, SECTION_KIND_COUNT };

static const struct slice_kind kinds[SECTION_KIND_COUNT] = {{"irqs_off"}, {"preempt_off"}};

struct open_sections {
    row_id rows[SECTION_KIND_COUNT];
};

struct sections {
    VEC(struct open_sections) by_cpu;
};

/* The struct holds each function as an offset into the kernel's text. */
static const struct event_layout layout = {
    .fields = {{"caller", FIELD_FUNCTION, OPTIONAL, .raw = "caller_offs"},
               {"parent", FIELD_FUNCTION, OPTIONAL, .raw = "parent_offs"}},
    .spellings = {"caller={caller} parent={parent}"},
};

/* An open section that gets no row. */
#define WHILE_IDLE UINT32_MAX

/* Preemption stays off while a CPU is idle, which holds nobody up. */
static void leave_out_idle_time(const struct trace *trace, struct irq_slice *slice)
{
    const struct cpu *cpu = trace->cpus.items[slice->cpu];
    struct span caller = strings_text(&trace->strings, slice->name);
    if (cpu->idle_ts >= slice->time.ts && cpu->idle_ts < slice->time.end) {
        slice->time.end = cpu->idle_ts;
    } else if (!cpu->previous && span_find(caller, SPAN("schedule"))) {
        slice->time.end = slice->time.ts; /* without switches, we cannot tell */
        slice->unfinished = true;
    }
}

static void end_section(struct trace *trace, row_id *row, int64_t ts, bool unfinished)
{
    struct irq_slice *slice = *row && *row != WHILE_IDLE ? ROW(trace->interrupts.rows, *row) : NULL;
    *row = 0;
    if (!slice)
        return;
    slice->time.end = later_of(ts, slice->time.ts);
    slice->unfinished = unfinished;
    if (trace->kinds.kinds[slice->kind] == &kinds[PREEMPT_OFF])
        leave_out_idle_time(trace, slice);
}

/* The idle loop turns both off before it halts the CPU. */
static bool begins_idling(const struct scope *scope, const struct event *event)
{
    if (scope->thread->tid || event->context > CONTEXT_TASK || !event_has(event, 0))
        return false;
    struct span caller = event_text(event, 0);
    return span_find(caller, SPAN("idle")) || span_starts_with(caller, SPAN("cpu_startup_entry")) ||
           (scope->variant == PREEMPT_OFF && span_find(caller, SPAN("schedule")));
}

/* NULL if memory ran out. */
static row_id *open_row(const struct scope *scope)
{
    struct sections *sections = scope->state;
    return trace_check(scope->trace, VEC_EXTEND(&sections->by_cpu, (size_t)scope->cpu->number + 1))
               ? &sections->by_cpu.items[scope->cpu->number].rows[scope->variant]
               : NULL;
}

static bool on_disable(const struct scope *scope, const struct event *event)
{
    row_id *row = open_row(scope);
    if (row) {
        end_section(scope->trace, row, 0, true);
        *row = begins_idling(scope, event)
                   ? WHILE_IDLE
                   : interrupt_add_row(scope->trace, scope->cpu, &kinds[scope->variant], 0,
                                       intern_field(scope, event, 0));
    }
    return true;
}

static bool on_enable(const struct scope *scope, const struct event *event)
{
    row_id *row = open_row(scope);
    if (!row || !*row)
        return unmatched_end(scope, event);
    end_section(scope->trace, row, event->ts, false);
    return true;
}

static void cut_sections(struct trace *trace, struct sections *sections, size_t cpu, int64_t ts)
{
    for (size_t kind = 0; cpu < sections->by_cpu.count && kind < SECTION_KIND_COUNT; kind++)
        end_section(trace, &sections->by_cpu.items[cpu].rows[kind], ts, true);
}

static void gap(struct trace *trace, void *state, struct cpu *cpu)
{
    cut_sections(trace, state, cpu->number, cpu->last_ts);
}

static void finish(struct trace *trace, void *state)
{
    for (size_t cpu = 0; cpu < ((struct sections *)state)->by_cpu.count; cpu++)
        cut_sections(trace, state, cpu, trace->now);
}

static void release(void *state)
{
    VEC_FREE(&((struct sections *)state)->by_cpu);
}

static const struct event_type events[] = {
    {"irq_disable", &layout, on_disable, IRQS_OFF, NEEDS_CPU},
    {"irq_enable", &layout, on_enable, IRQS_OFF, NEEDS_CPU},
    {"preempt_disable", &layout, on_disable, PREEMPT_OFF, NEEDS_CPU},
    {"preempt_enable", &layout, on_enable, PREEMPT_OFF, NEEDS_CPU},
    {0},
};

const struct event_family critical_section_family = {events, .state_size = sizeof(struct sections),
                                                     .gap = gap, .finish = finish, .release = release};
