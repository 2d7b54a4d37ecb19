/* Interrupt handlers on each CPU. */
#ifndef FTRACE_MODEL_INTERRUPTS_H
#define FTRACE_MODEL_INTERRUPTS_H

#include "parsers/model/kinds.h"

/* Its kind has at most two args: the number, then the result as text. */
struct irq_slice {
    struct interval time;
    string_id name;
    int32_t number;
    string_id result;
    uint16_t cpu;
    uint8_t kind;
    bool unfinished;
};

enum { MAX_OPEN_INTERRUPTS = 8 };

struct open_interrupts {
    row_id rows[MAX_OPEN_INTERRUPTS];
    unsigned count;
    int64_t settled_ts;               /* the latest entry or exit */
    const struct thread *interrupted; /* by the latest entry */
    struct thread *outermost_task;    /* under the first of `rows` */
};

struct interrupts {
    VEC(struct irq_slice) rows;
};

/* Adds a row that its family must end. 0 if memory ran out. */
row_id interrupt_add_row(struct trace *trace, const struct cpu *cpu, const struct slice_kind *kind,
                         int32_t number, string_id name);

/* An exclusive kind runs inside no other interrupt, though on PREEMPT_RT another thread can preempt it and
 * run its own. Other kinds nest, but not within their own number. */
void interrupt_enter(struct trace *trace, struct cpu *cpu, const struct slice_kind *kind, int32_t number,
                     string_id name);

/* NULL if it was not entered. */
struct irq_slice *interrupt_exit(struct trace *trace, struct cpu *cpu, const struct slice_kind *kind,
                                 int32_t number);

/* Ends all that are open on the CPU, unfinished. */
void interrupts_cut(struct trace *trace, struct cpu *cpu, int64_t ts);

void interrupt_append_args(const struct trace *trace, const struct irq_slice *slice, struct buffer *out);

#endif
