#include "parsers/formats/perfetto/repeats.h"

#include "parsers/base/bisect.h"
#include "parsers/base/sort.h"

/* No real trace has more events in one nanosecond. */
enum { MAX_SIMULTANEOUS = 256 };

struct origin {
    const struct schema *schema;
    uint32_t sequence;
    uint16_t cpu;
};

bool event_numbers_join(struct event_numbers *set, const struct event_numbers *more)
{
    uint64_t shared = 0;
    for (size_t i = 0; i < COUNT_OF(set->words); i++) {
        shared |= set->words[i] & more->words[i];
        set->words[i] |= more->words[i];
    }
    return shared;
}

bool repeats_add(struct repeats *repeats, uint32_t sequence, const struct batch *batch)
{
    for (size_t i = 0; i < batch->events.count; i++) {
        const struct event *event = &batch->events.items[i];
        if (event->kind != RECORD_EVENT)
            continue;
        struct map_key key = {event->schema->id, sequence, event->cpu};
        uint32_t number = map_get(&repeats->origin_numbers, key);
        if (!number) {
            number = (uint32_t)repeats->all_origins.count + 1;
            if (!VEC_PUSH(&repeats->all_origins, (struct origin){event->schema, sequence, event->cpu}) ||
                !map_put(&repeats->origin_numbers, key, number))
                return false;
        }
        if (!VEC_PUSH(&repeats->times, event->ts) || !VEC_PUSH(&repeats->origins, number - 1))
            return false;
    }
    return true;
}

bool repeats_finish(struct repeats *repeats, struct job *job)
{
    map_free(&repeats->origin_numbers);
    return sort_in_job(repeats->times.items, repeats->origins.items, repeats->times.count, job);
}

static bool is_repeat(const struct repeats *repeats, uint32_t sequence, const struct event *event)
{
    size_t count = repeats->times.count, low = BISECT(i, 0, count, repeats->times.items[i] < event->ts);
    for (size_t i = low; i < count && i < low + MAX_SIMULTANEOUS && repeats->times.items[i] == event->ts;
         i++) {
        const struct origin *origin = &repeats->all_origins.items[repeats->origins.items[i]];
        if (origin->sequence < sequence && origin->cpu == event->cpu && origin->schema == event->schema)
            return true;
    }
    return false;
}

void repeats_remove(const struct repeats *repeats, uint32_t sequence, struct batch *batch, size_t from)
{
    struct event *events = batch->events.items;
    size_t kept = from;
    for (size_t i = from; i < batch->events.count; i++) {
        if (events[i].kind != RECORD_EVENT || !is_repeat(repeats, sequence, &events[i]))
            events[kept++] = events[i];
    }
    batch->events.count = kept;
}

void repeats_free(struct repeats *repeats)
{
    VEC_FREE(&repeats->times);
    VEC_FREE(&repeats->origins);
    VEC_FREE(&repeats->all_origins);
    map_free(&repeats->origin_numbers);
}
