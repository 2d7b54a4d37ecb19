/* A row for each event, without its payload: enough to look events up, to sort them, and to fetch them again.
 */
#ifndef FTRACE_IMPORT_DIRECTORY_H
#define FTRACE_IMPORT_DIRECTORY_H

#include "parsers/base/strings.h"
#include "parsers/order/fetcher.h"
#include "parsers/order/numbering.h"

struct directory_entry {
    int64_t ts;
    uint64_t locator;
    uint32_t line;
    int32_t tid;
    string_id name; /* in an `event_names` */
    uint16_t cpu;
    uint8_t context;
    bool untimed;
};

/* Numbers the names in the order in which they are asked for. A zeroed one is empty. */
struct event_names {
    struct strings strings;
    VEC(string_id) by_schema;
};

void event_names_free(struct event_names *names);

struct directory {
    VEC(struct directory_entry) entries; /* by id */
    struct event_names names;
    bool out_of_order;
};

static inline struct directory_entry directory_entry_without_name(const struct event *event)
{
    return (struct directory_entry){
        .ts = event->ts,
        .locator = event->locator,
        .line = event->line,
        .tid = event->tid,
        .cpu = event->cpu,
        .context = event->context,
        .untimed = event->untimed,
    };
}

/* False if memory ran out. */
bool directory_entry_of(const struct event *event, struct event_names *names, struct directory_entry *entry);

/* Appends the whole event to `batch`; NULL on failure. */
const struct event *directory_fetch(const struct directory_entry *entry, struct fetcher *fetcher,
                                    struct batch *batch, struct job *job);

size_t directory_bytes(const struct directory *directory);
void directory_free(struct directory *directory);

#endif
