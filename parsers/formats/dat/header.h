/* What the readers of the two versions of the header share. */
#ifndef FTRACE_DAT_HEADER_H
#define FTRACE_DAT_HEADER_H

#include "parsers/formats/dat/container.h"

enum option_id {
    OPTION_DONE = 0,
    OPTION_DATE = 1,
    OPTION_CPU_STATISTICS = 2,
    OPTION_BUFFER = 3,
    OPTION_TRACE_CLOCK = 4,
    OPTION_UNAME = 5,
    OPTION_HOOK = 6,
    OPTION_OFFSET = 7,
    OPTION_CPU_COUNT = 8,
    OPTION_PROCESS_MAPS = 10,
    OPTION_TIME_SHIFT = 12,
    OPTION_GUEST = 13,
    OPTION_TSC_TO_NS = 14,
    OPTION_FIRST_PART = 16,
    OPTION_BUFFER_TEXT = 22,
    OPTION_BTF = 23,
    OPTION_LAST_BOOT = 24,
    OPTION_MODULES = 25,
};

/* These continue at `offset`, after the page size. */
bool header_read_v6(struct container *container, uint64_t offset, struct job *job);
bool header_read_v7(struct container *container, uint64_t offset, struct job *job);

/* Reads an option that means the same in both versions, and skips any other. */
bool header_read_option(struct container *container, uint64_t id, struct span data, struct job *job);

/* The number after a label such as "\noverrun:" in a CPU's statistics; 0 if there is none. */
uint64_t cpu_statistic(struct span text, struct span label);

bool header_name_instance(struct container *container, uint32_t instance, struct span name, struct job *job);
void header_extend_to(struct container *container, uint64_t end);
bool header_add_stream(struct container *container, struct stream_place place, uint64_t cpu, struct job *job);

/* These fail the job, unless it has failed already. */
bool header_damaged(struct job *job);
bool header_holds_text(struct job *job);

#endif
