#include "parsers/model/trace.h"

static void cut_down_to(struct trace *trace, struct open_interrupts *open, unsigned count, int64_t ts)
{
    while (open->count > count) {
        struct irq_slice *slice = ROW(trace->interrupts.rows, open->rows[--open->count]);
        slice->time.end = ts;
        slice->unfinished = true;
    }
}

/* How many are open up to and including this one; 0 if it is not open. */
static unsigned level_of(const struct trace *trace, const struct open_interrupts *open, uint8_t kind,
                         int32_t number)
{
    unsigned level = open->count;
    for (; level; level--) {
        const struct irq_slice *slice = ROW(trace->interrupts.rows, open->rows[level - 1]);
        if (slice->kind == kind && slice->number == number)
            break;
    }
    return level;
}

ALWAYS_INLINE row_id add_row(struct trace *trace, const struct cpu *cpu, const struct slice_kind *kind,
                             int32_t number, string_id name)
{
    struct irq_slice *row = VEC_ADD(&trace->interrupts.rows);
    if (!trace_check(trace, row))
        return 0;
    *row = (struct irq_slice){{trace->now, STILL_OPEN}, name, number, NO_STRING, cpu->number,
                              kind_number(trace, kind), false};
    return (row_id)trace->interrupts.rows.count;
}

row_id interrupt_add_row(struct trace *trace, const struct cpu *cpu, const struct slice_kind *kind,
                         int32_t number, string_id name)
{
    return add_row(trace, cpu, kind, number, name);
}

/* The outermost row is about to be cut, but its own thread may yet come back to end it. */
static void note_preemption(struct trace *trace, const struct cpu *cpu, const struct slice_kind *kind)
{
    const struct open_interrupts *open = &cpu->interrupts;
    struct thread *owner = open->outermost_task;
    if (owner != cpu->task && trace->kinds.kinds[ROW(trace->interrupts.rows, open->rows[0])->kind] == kind) {
        owner->preempted_softirq = open->rows[0];
        owner->gaps_at_preemption = (uint32_t)trace->gaps.count;
    }
}

void interrupt_enter(struct trace *trace, struct cpu *cpu, const struct slice_kind *kind, int32_t number,
                     string_id name)
{
    struct open_interrupts *open = &cpu->interrupts;
    if (kind->exclusive)
        cpu->task->preempted_softirq = 0;
    if (UNLIKELY(open->count)) {
        if (kind->exclusive)
            note_preemption(trace, cpu, kind);
        bool all_are_over = kind->exclusive || open->count == MAX_OPEN_INTERRUPTS;
        unsigned level = all_are_over ? 1 : level_of(trace, open, kind_number(trace, kind), number);
        if (level)
            cut_down_to(trace, open, level - 1, open->settled_ts);
    }
    if (!open->count)
        open->outermost_task = cpu->task;
    row_id row = add_row(trace, cpu, kind, number, name);
    if (row)
        open->rows[open->count++] = row;
    open->settled_ts = trace->now;
    open->interrupted = cpu->task;
}

static struct irq_slice *exit_preempted(struct trace *trace, const struct cpu *cpu)
{
    struct irq_slice *slice = ROW(trace->interrupts.rows, cpu->task->preempted_softirq);
    cpu->task->preempted_softirq = 0;
    if (cpu->task->gaps_at_preemption != trace->gaps.count)
        return NULL;
    slice->time.end = trace->now;
    slice->unfinished = false;
    return slice;
}

struct irq_slice *interrupt_exit(struct trace *trace, struct cpu *cpu, const struct slice_kind *kind,
                                 int32_t number)
{
    if (kind->exclusive && cpu->task->preempted_softirq) {
        const struct irq_slice *preempted = ROW(trace->interrupts.rows, cpu->task->preempted_softirq);
        if (preempted->number == number && preempted->cpu == cpu->number)
            return exit_preempted(trace, cpu);
    }
    struct open_interrupts *open = &cpu->interrupts;
    unsigned level = level_of(trace, open, kind_number(trace, kind), number);
    if (!level)
        return NULL;
    cut_down_to(trace, open, level, trace->now);
    struct irq_slice *slice = ROW(trace->interrupts.rows, open->rows[--open->count]);
    slice->time.end = open->settled_ts = trace->now;
    return slice;
}

void interrupts_cut(struct trace *trace, struct cpu *cpu, int64_t ts)
{
    cut_down_to(trace, &cpu->interrupts, 0, ts);
}

void interrupt_append_args(const struct trace *trace, const struct irq_slice *slice, struct buffer *out)
{
    int64_t values[] = {slice->number, slice->result};
    uint64_t present = slice->result ? 3 : 1;
    uint64_t declared = (UINT64_C(1) << kind_arg_count(trace->kinds.kinds[slice->kind])) - 1;
    kind_append_args(trace, slice->kind, present & declared, values, out);
}
