/* What is worked out once for each format, when its first record is met, and does not change after that. */
#ifndef FTRACE_TRACEFMT_TRACEPOINT_H
#define FTRACE_TRACEFMT_TRACEPOINT_H

#include "parsers/base/strings.h"
#include "parsers/tracefmt/binary_records.h"
#include "parsers/tracefmt/binding.h"
#include "parsers/tracefmt/evaluate.h"
#include "parsers/tracefmt/typed_layout.h"

struct tracepoint {
    struct event_format format;
    struct print_fmt print;
    const struct member *ip; /* of the function that wrote the record, if it says */
    const struct schema *schema;
    const struct schema *as_marker; /* NULL unless its records may be markers */
    bool regular;                   /* as in `struct event` */
    struct binding binding;
    struct typed_layout typed;
};

struct format_slot {
    struct span text; /* emptied once it has been parsed */
    bool of_ftrace, shares_name;
    _Atomic(const struct tracepoint *) parsed;
};

struct tracepoints {
    struct abi abi;
    bool whole;
    struct schemas *schemas;
    struct kernel_names names;
    VEC(struct format_slot) by_id;

    pthread_mutex_t lock; /* for what follows, and the slots' texts */
    struct arena storage;
    struct strings labels;
};

const struct tracepoint *tracepoints_parse(struct tracepoints *tracepoints, size_t id, struct job *job);

/* NULL if no format fits the record, or if the job failed. */
static inline const struct tracepoint *tracepoints_find(struct tracepoints *tracepoints, struct span record,
                                                        struct job *job)
{
    size_t id = record.size >= 2 ? (size_t)load_number(record.at, 2, tracepoints->abi.big_endian) : SIZE_MAX;
    if (id >= tracepoints->by_id.count)
        return NULL;
    const struct tracepoint *found =
        atomic_load_explicit(&tracepoints->by_id.items[id].parsed, memory_order_acquire);
    if (!found)
        found = tracepoints_parse(tracepoints, id, job);
    return found && record.size >= found->format.common_size ? found : NULL;
}

/* Likewise, for a record that had a format before: the job fails if it has none. */
const struct tracepoint *tracepoints_find_again(struct tracepoints *tracepoints, struct span record,
                                                struct job *job);

/* A copy that lasts as long as the file. Its `at` is NULL if there is no room for more. */
struct span tracepoints_keep_label(struct tracepoints *tracepoints, struct span text, struct job *job);

#endif
