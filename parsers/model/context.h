/* Where an event happened: on which CPU, in which task, in which kind of interrupt. */
#ifndef FTRACE_MODEL_CONTEXT_H
#define FTRACE_MODEL_CONTEXT_H

#include <stdint.h>

/* CPU numbers are below this. The kernel's own largest NR_CPUS is 8192. */
#define CPU_LIMIT 16384
#define NO_CPU 0xFFFF

/* An unknown tid or pid. */
#define NO_TASK (-1)

enum irq_context {
    CONTEXT_UNKNOWN,
    CONTEXT_TASK,
    CONTEXT_SOFTIRQ,
    CONTEXT_HARDIRQ,
    CONTEXT_NMI,
};

/* From a record's common_flags, whose bits are the kernel's enum trace_flag_type. */
static inline enum irq_context context_of_bits(uint64_t bits)
{
    enum { FLAG_HARDIRQ = 0x08, FLAG_SOFTIRQ = 0x10, FLAG_NMI = 0x40 };
    if (bits & FLAG_NMI)
        return CONTEXT_NMI;
    return bits & FLAG_HARDIRQ ? CONTEXT_HARDIRQ : bits & FLAG_SOFTIRQ ? CONTEXT_SOFTIRQ : CONTEXT_TASK;
}

#endif
