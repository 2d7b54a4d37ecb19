#include "parsers/order/stragglers.h"

#include "parsers/base/sort.h"

/* So many are fetched together, in the order of the file, so that no part of it is read for each. */
enum { FETCHED_AT_ONCE = 1 << 15 };

bool stragglers_add(struct stragglers *stragglers, const struct event *record)
{
    struct straggler straggler = {key_of(record), record->line, record->tid};
    if (record->kind != RECORD_EVENT) {
        if (!batch_add_copy(&stragglers->copies, record))
            return false;
        straggler.copy = (uint32_t)stragglers->copies.events.count;
    }
    return VEC_PUSH(&stragglers->all, straggler);
}

static int64_t locator_at(const void *all, size_t position)
{
    return (int64_t)((const struct straggler *)all)[position].key.locator;
}

static int64_t ts_at(const void *all, size_t position)
{
    return ((const struct straggler *)all)[position].key.ts;
}

bool stragglers_sort(struct stragglers *stragglers, struct job *job)
{
    size_t count = stragglers->all.count;
    return (VEC_EXTEND(&stragglers->by_time, count) || job_no_memory(job)) &&
           sort_positions(stragglers->by_time.items, count, locator_at, stragglers->all.items, job) &&
           sort_positions_again(stragglers->by_time.items, count, ts_at, stragglers->all.items, job);
}

static const struct straggler *upcoming(const struct stragglers *stragglers, size_t place)
{
    return &stragglers->all.items[stragglers->by_time.items[stragglers->taken + place]];
}

static int64_t upcoming_locator(const void *stragglers, size_t place)
{
    return (int64_t)upcoming(stragglers, place)->key.locator;
}

static bool fetch(struct stragglers *stragglers, const struct straggler *straggler, struct job *job)
{
    if (straggler->copy)
        return true;
    struct event *event =
        fetch_event(&stragglers->fetcher, straggler->key.locator, &stragglers->fetched, job);
    if (!event)
        return false;
    event->ts = straggler->key.ts;
    event->line = straggler->line;
    event->tid = straggler->tid;
    return true;
}

static bool fetch_more(struct stragglers *stragglers, struct job *job)
{
    size_t left = stragglers->by_time.count - stragglers->taken;
    size_t count = left < FETCHED_AT_ONCE ? left : FETCHED_AT_ONCE;
    VEC(uint32_t) order = {0};
    batch_clear(&stragglers->fetched);
    bool ok = VEC_RESERVE(&order, count) && VEC_RESERVE(&stragglers->ready, count);
    if (!ok)
        job_no_memory(job);
    ok = ok && sort_positions(order.items, count, upcoming_locator, stragglers, job);
    for (size_t i = 0; ok && i < count; i++)
        ok = fetch(stragglers, upcoming(stragglers, order.items[i]), job);
    /* Only now have the events stopped moving. */
    const struct event *event = stragglers->fetched.events.items;
    for (size_t i = 0; ok && i < count; i++) {
        uint32_t copy = upcoming(stragglers, order.items[i])->copy;
        stragglers->ready.items[count - 1 - order.items[i]] =
            copy ? &stragglers->copies.events.items[copy - 1] : event++;
    }
    stragglers->ready.count = ok ? count : 0;
    VEC_FREE(&order);
    return ok;
}

const struct event *stragglers_take(struct stragglers *stragglers, struct job *job)
{
    if (!stragglers->ready.count && !(job_continues(job) && fetch_more(stragglers, job)))
        return NULL;
    stragglers->taken++;
    return stragglers->ready.items[--stragglers->ready.count];
}

void stragglers_free(struct stragglers *stragglers)
{
    fetcher_free(&stragglers->fetcher);
    VEC_FREE(&stragglers->all);
    batch_free(&stragglers->copies);
    VEC_FREE(&stragglers->by_time);
    batch_free(&stragglers->fetched);
    VEC_FREE(&stragglers->ready);
}
