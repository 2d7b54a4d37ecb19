#include "parsers/events/instances.h"

#include "parsers/base/hash.h"
#include "parsers/events/decoder.h"

/* The kernel writes the copies one after the other, though an interrupt can come between them. */
enum { LONGEST_COPY_DELAY = 1000000, USUAL_COPY_DELAY = 20000 };

struct latest_event {
    int64_t ts;
    uint64_t content, instance;
};

static uint64_t instance_of(const struct event *event)
{
    if (!event->instance || !event->line)
        return event->instance;
    return hash_span(span_trim(span_between(event_line(event).at, event->comm)));
}

static uint64_t content_of(const struct event *event)
{
    uint64_t hash = (uint32_t)event->tid;
    for (int i = 0; !event->malformed && i < event->type->field_count; i++) {
        bool is_number = field_is_number(event->type->layout->fields[i].type);
        if (event_has(event, i))
            hash = hash_mix(hash,
                            is_number ? (uint64_t)event_number(event, i) : hash_span(event_text(event, i)));
    }
    return hash;
}

bool is_copy(struct latest_events *latest, struct trace *trace, const struct cpu *cpu,
             const struct event *event)
{
    if (!event->type)
        return false;
    struct latest_event now = {event->ts, content_of(event), instance_of(event)};
    struct map_key key = {(uintptr_t)event->type, event->context, cpu->number};
    row_id number = map_get(&latest->numbers, key);
    if (!number) {
        trace_check(trace,
                    VEC_PUSH(&latest->all, now) && map_put(&latest->numbers, key, (row_id)latest->all.count));
        /* Of what came before any instance was named, only the last event's type and time are known. */
        return !cpu->has_instances && cpu->last_type == event->type &&
               now.ts - cpu->last_ts <= USUAL_COPY_DELAY;
    }
    struct latest_event *original = ROW(latest->all, number);
    if (now.content == original->content && now.instance != original->instance &&
        now.ts - original->ts <= LONGEST_COPY_DELAY)
        return true;
    *original = now;
    return false;
}

void latest_events_free(struct latest_events *latest)
{
    VEC_FREE(&latest->all);
    map_free(&latest->numbers);
}
