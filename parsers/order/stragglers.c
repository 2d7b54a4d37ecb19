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

bool stragglers_sort(struct stragglers *stragglers, struct job *job)
{
    size_t count = stragglers->all.count;
    VEC(int64_t) keys = {0};
    bool ok = (VEC_RESERVE(&keys, count) && VEC_RESERVE(&stragglers->by_time, count)) || job_no_memory(job);
    uint32_t *order = stragglers->by_time.items;
    for (size_t i = 0; ok && i < count; i++) {
        keys.items[i] = (int64_t)stragglers->all.items[i].key.locator;
        order[i] = (uint32_t)i;
    }
    ok = ok && sort_in_job(keys.items, order, count, job);
    for (size_t i = 0; ok && i < count; i++)
        keys.items[i] = stragglers->all.items[order[i]].key.ts;
    ok = ok && sort_in_job(keys.items, order, count, job);
    stragglers->by_time.count = ok ? count : 0;
    VEC_FREE(&keys);
    return ok;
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
    const uint32_t *next = stragglers->by_time.items + stragglers->taken;
    VEC(int64_t) locators = {0};
    VEC(uint32_t) order = {0};
    batch_clear(&stragglers->fetched);
    bool ok =
        VEC_RESERVE(&locators, count) && VEC_RESERVE(&order, count) && VEC_RESERVE(&stragglers->ready, count);
    for (size_t i = 0; ok && i < count; i++) {
        locators.items[i] = (int64_t)stragglers->all.items[next[i]].key.locator;
        order.items[i] = (uint32_t)i;
    }
    if (!ok)
        job_no_memory(job);
    ok = ok && sort_in_job(locators.items, order.items, count, job);
    for (size_t i = 0; ok && i < count; i++)
        ok = fetch(stragglers, &stragglers->all.items[next[order.items[i]]], job);
    /* Only now have the events stopped moving. */
    const struct event *event = stragglers->fetched.events.items;
    for (size_t i = 0; ok && i < count; i++) {
        uint32_t copy = stragglers->all.items[next[order.items[i]]].copy;
        stragglers->ready.items[count - 1 - order.items[i]] =
            copy ? &stragglers->copies.events.items[copy - 1] : event++;
    }
    stragglers->ready.count = ok ? count : 0;
    VEC_FREE(&locators);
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
