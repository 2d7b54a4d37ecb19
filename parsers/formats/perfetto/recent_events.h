/* Most events of a bundle have the very bytes of one shortly before, apart from their time: the same CPU goes
 * idle, the same softirq runs. Such an event is a copy of that one, and shares its fields. */
#ifndef FTRACE_PERFETTO_RECENT_EVENTS_H
#define FTRACE_PERFETTO_RECENT_EVENTS_H

#include "parsers/base/simd.h"
#include "parsers/events/event.h"

enum { RECENT_EVENT_BITS = 8, LONGEST_RECENT_EVENT = sizeof(four_words) };

struct recent_event {
    four_words bytes; /* that follow its time, and then zeros */
    struct event event;
};

struct recent_events {
    uint8_t sizes[1 << RECENT_EVENT_BITS]; /* of the bytes; 0 where there is no event */
    struct recent_event slots[1 << RECENT_EVENT_BITS];
};

/* The events point into their batch, and may name functions by one generation's numbers. */
static inline void recent_events_forget(struct recent_events *recent)
{
    memset(recent->sizes, 0, sizeof recent->sizes);
}

/* The next two read LONGEST_RECENT_EVENT bytes, and take from 1 to that many. */

/* Where an event of these bytes belongs. */
ALWAYS_INLINE size_t recent_events_slot(struct span bytes)
{
    four_words own = *words_at(bytes.at) & *words_front_mask(bytes.size);
    return words_hash(&own) >> (32 - RECENT_EVENT_BITS);
}

/* Tells whether it is there. If not, the slot is emptied for recent_events_keep. */
ALWAYS_INLINE bool recent_events_find(struct recent_events *recent, struct span bytes, size_t slot)
{
    four_words own = *words_at(bytes.at) & *words_front_mask(bytes.size);
    four_words difference = own ^ recent->slots[slot].bytes;
    if (recent->sizes[slot] == bytes.size && words_are_zero(&difference, false))
        return true;
    recent->sizes[slot] = 0;
    recent->slots[slot].bytes = own;
    return false;
}

static inline void recent_events_keep(struct recent_events *recent, size_t slot, size_t size,
                                      const struct event *event)
{
    recent->sizes[slot] = (uint8_t)size;
    recent->slots[slot].event = *event;
}

#endif
