/* An attr describes one recorded event, and so says which parts its records have. */
#ifndef FTRACE_PERF_ATTRS_H
#define FTRACE_PERF_ATTRS_H

#include "parsers/base/job.h"
#include "parsers/base/map.h"
#include "parsers/base/vec.h"
#include "parsers/events/schema.h"
#include "parsers/tracefmt/bytes.h"

enum record_type {
    PERF_MMAP = 1,
    PERF_LOST = 2,
    PERF_COMM = 3,
    PERF_THROTTLE = 5,
    PERF_FORK = 7,
    PERF_SAMPLE = 9,
    PERF_MMAP2 = 10,
    PERF_LOST_SAMPLES = 13,
    PERF_SWITCH = 14,
    PERF_SWITCH_CPU_WIDE = 15,
    PERF_KSYMBOL = 17,
    PERF_DEFERRED_CHAIN = 22,
    PERF_ATTR = 64,
    PERF_TRACING_DATA = 66,
    PERF_BUILD_ID = 67,
    PERF_AUXTRACE = 71,
    PERF_THREAD_MAP = 73,
    PERF_FEATURE = 80,
    PERF_COMPRESSED = 81,
    PERF_COMPRESSED2 = 83,
    PERF_TYPE_LIMIT = 128, /* leaves room for the types of later versions */

    SIMPLEPERF_FIRST = 32768,
    SIMPLEPERF_KALLSYMS = 32769,
    SIMPLEPERF_SPLIT = 32772,
    SIMPLEPERF_SPLIT_END = 32773,
    SIMPLEPERF_EVENT_IDS = 32774,
    SIMPLEPERF_TRACING_DATA = 32777,
    SIMPLEPERF_TYPE_LIMIT = 32832,
};

/* In a record's `misc`. The meaning of the high bits depends on its type. */
enum {
    MISC_MODE = 7,
    MODE_KERNEL = 1,
    MODE_USER = 2,
    MISC_SWITCH_OUT = 0x2000,
    MISC_NOT_A_BIRTH = 0x2000,
    MISC_NOT_CODE = 0x2000,
    MISC_PREEMPTED = 0x4000,
    MISC_HAS_BUILD_ID = 0x4000,
    MISC_HAS_BUILD_ID_SIZE = 0x8000,
    MISC_FILTERED = 0x8000,
};

enum { RECORD_HEADER_SIZE = 8, LARGEST_RECORD = UINT16_MAX, BRANCH_SIZE = 24 };

struct record {
    uint32_t type, size;
    uint16_t misc;
    struct span body;
};

/* Reads the header at `at`, and leaves `body` to the caller. False if no record can start so. */
static inline bool record_read_header(const char *at, bool big_endian, struct record *record)
{
    record->type = (uint32_t)load_number(at, 4, big_endian);
    record->misc = (uint16_t)load_number(at + 4, 2, big_endian);
    record->size = (uint32_t)load_number(at + 6, 2, big_endian);
    bool of_simpleperf = record->type > SIMPLEPERF_FIRST && record->type < SIMPLEPERF_TYPE_LIMIT;
    if (of_simpleperf)
        record->size |= (uint32_t)record->misc << 16;
    return record->size >= RECORD_HEADER_SIZE &&
           (of_simpleperf || (record->type && record->type < PERF_TYPE_LIMIT));
}

enum { ATTR_HARDWARE, ATTR_SOFTWARE, ATTR_TRACEPOINT };

struct attr {
    uint32_t type;
    uint64_t config, sample_type, read_format, branch_type, user_registers;
    uint64_t period; /* 0 if a frequency was asked for */
    bool has_trailers;
    bool is_monotonic; /* its times are CLOCK_MONOTONIC's */
    bool is_thinned;   /* a tracepoint of which only some events were kept */
    bool is_off_cpu;   /* from --off-cpu: the period of a sample is a time off the CPU */
    struct span name;
    const struct schema *schema; /* of its profile samples, once the file is open */
};

struct attrs {
    bool big_endian;
    VEC(struct attr) all;
    struct map by_id; /* positions plus one */
};

/* False only if the job failed; `bytes` may be of any size. */
bool attrs_add(struct attrs *attrs, struct span bytes, struct job *job);
bool attrs_add_id(struct attrs *attrs, size_t position, uint64_t id, struct job *job);
bool attrs_add_ids(struct attrs *attrs, struct span ids, struct job *job); /* to the last attr */
void attrs_free(struct attrs *attrs);

/* Whether its samples hold the tracepoint's record. */
bool attr_has_records(const struct attr *attr);

/* Whether its samples may hold a copy of the user's stack. */
bool attr_copies_stacks(const struct attr *attr);

/* The parts of its samples that we pass over, as trace_info lists them. NULL after the last. */
const char *attr_unread_part(const struct attr *attr, size_t number);

/* Where and when a record was written. Its task's numbers are those of perf's pid namespace. */
struct origin {
    int64_t ts;       /* 0 if it has none */
    int32_t pid, tid; /* negative if unknown */
    uint16_t cpu;     /* NO_CPU if unknown */
    bool untimed;
};

struct perf_sample {
    const struct attr *attr;
    struct origin origin;
    uint64_t ip, period; /* 0 if unknown */
    struct span chain, raw;
    struct span calls; /* the branch stack, if that holds the calls which have not returned */
    struct span registers, user_stack;
    uint8_t word_size; /* of the program, if there are registers */
    bool is_total;     /* of times off the CPU, which perf adds at the end with no time of its own */
};

/* False if the record is damaged. */
bool sample_read(const struct attrs *attrs, struct span body, struct perf_sample *sample);

/* Whether the kernel left out events of a tracepoint before this one. */
bool sample_follows_omissions(const struct perf_sample *sample);

/* For the kernel's other records: takes the trailer off `body`. False if the record is damaged. */
bool trailer_take(const struct attrs *attrs, struct span *body, struct origin *origin);

#endif
