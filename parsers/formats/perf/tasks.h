/* What each task was called, and what each process had mapped, at any time. Blocks are read in any order, so
 * this is worked out first, from the COMM, FORK and MMAP records. A zeroed one is empty. */
#ifndef FTRACE_PERF_TASKS_H
#define FTRACE_PERF_TASKS_H

#include "parsers/formats/perf/mappings.h"

/* The pid that the kernel and its modules are mapped under. */
#define KERNEL_PID (-1)

enum change_kind {
    CHANGE_NAME,      /* the value is a string of `names` */
    CHANGE_FORK,      /* it has none */
    CHANGE_MAP,       /* a position among the mappings */
    CHANGE_KERNEL_TID /* the kernel's own number for a task in a pid namespace */
};

struct task_change {
    int64_t ts;
    int32_t pid, tid, parent_pid, parent_tid;
    enum change_kind kind;
    uint32_t value;
};

/* A value for each task or process, which changes with time. */
struct history {
    VEC(struct period) periods; /* by number, then time */
    struct map latest;          /* until it is settled: each number's last period, as a position plus one */
};

struct tasks {
    struct strings names;
    struct mappings mappings;
    VEC(struct task_change) changes; /* until they are settled */
    struct history names_by_tid, kernel_tids, spaces_by_pid;
    bool in_namespace; /* so perf's numbers are not those in the tracepoints' fields */
};

/* Call it after the last change, which may have come in any order. */
bool tasks_settle(struct tasks *tasks, struct job *job);

/* 0 if it is not known. */
uint32_t history_at(const struct history *history, int32_t number, int64_t ts);

size_t tasks_bytes(const struct tasks *tasks);
void tasks_free(struct tasks *tasks);

#endif
