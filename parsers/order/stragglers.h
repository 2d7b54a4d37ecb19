/* Records that came too late for the merge. Once all are known they make one more sorted stream, for a second
 * pass. Events are remembered by their locators and fetched again. Zero all but `fetcher`. */
#ifndef FTRACE_ORDER_STRAGGLERS_H
#define FTRACE_ORDER_STRAGGLERS_H

#include "parsers/order/fetcher.h"

struct straggler {
    struct record_key key;
    uint32_t line;
    int32_t tid;
    uint32_t copy; /* its place in `copies` plus one, if it is no event */
};

struct stragglers {
    struct fetcher fetcher;

    VEC(struct straggler) all; /* as they were added */
    struct batch copies;
    VEC(uint32_t) by_time;
    size_t taken;
    struct batch fetched;
    VEC(const struct event *) ready; /* the next few, the earliest last */
};

/* False if memory ran out. */
bool stragglers_add(struct stragglers *stragglers, const struct event *record);

/* Call it after the last has been added. */
bool stragglers_sort(struct stragglers *stragglers, struct job *job);

/* Whether one is left that precedes `key`. */
static inline bool stragglers_precede(const struct stragglers *stragglers, struct record_key key)
{
    return stragglers->taken < stragglers->by_time.count &&
           key_precedes(stragglers->all.items[stragglers->by_time.items[stragglers->taken]].key, key);
}

/* The earliest that is left, which lasts until the next call; NULL on failure. */
const struct event *stragglers_take(struct stragglers *stragglers, struct job *job);

void stragglers_free(struct stragglers *stragglers);

#endif
