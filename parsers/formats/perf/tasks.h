/* What each task was called, and which files each process had mapped, at any time. Blocks are read in any
 * order, so this is worked out first, from the COMM, FORK and MMAP records. A zeroed one is empty. */
#ifndef FTRACE_PERF_TASKS_H
#define FTRACE_PERF_TASKS_H

#include "parsers/base/job.h"
#include "parsers/base/strings.h"

/* The pid that the kernel and its modules are mapped under. */
#define KERNEL_PID (-1)

enum change_kind { CHANGE_NAME, CHANGE_EXEC, CHANGE_FORK, CHANGE_MAP };

struct task_change {
    int64_t ts;
    uint64_t start, size; /* of a mapping */
    int32_t pid, tid, parent_pid, parent_tid;
    string_id name; /* of the task, or of the mapped file */
    enum change_kind kind;
};

/* From `ts` on, the task or process `number` has `value`. */
struct period {
    int64_t ts;
    int32_t number;
    uint32_t value;
};

struct periods {
    struct period *items; /* by number, then time */
    size_t count, capacity;
};

struct tasks {
    struct strings texts;
    VEC(struct task_change) changes; /* until they are settled */
    struct periods names, spaces_by_pid;
    VEC(struct address_space) spaces;
    VEC(struct mapping) mappings;
};

bool tasks_add(struct tasks *tasks, struct task_change change, struct span name, struct job *job);

/* Call it after the last change, which may have come in any order. */
bool tasks_settle(struct tasks *tasks, struct job *job);

/* These are empty if the answer is not known. */
struct span task_name_at(const struct tasks *tasks, int32_t tid, int64_t ts);
struct span mapped_file_at(const struct tasks *tasks, int32_t pid, uint64_t address, int64_t ts);

size_t tasks_bytes(const struct tasks *tasks);
void tasks_free(struct tasks *tasks);

#endif
