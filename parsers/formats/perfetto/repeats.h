/* A config may have several ftrace sources, each with its own copy of any event that both asked for. Only the
 * first source's copy is kept. A zeroed one drops nothing. */
#ifndef FTRACE_PERFETTO_REPEATS_H
#define FTRACE_PERFETTO_REPEATS_H

#include "parsers/base/job.h"
#include "parsers/base/map.h"
#include "parsers/events/batch.h"
#include "parsers/formats/perfetto/bundle.h"

/* A set of events, by number. All that Perfetto has no type for count as NAMED_EVENT. */
struct event_numbers {
    uint64_t words[TYPED_EVENT_LIMIT / 64];
};

static inline void event_numbers_add(struct event_numbers *set, uint32_t number)
{
    number = number < TYPED_EVENT_LIMIT ? number : NAMED_EVENT;
    set->words[number / 64] |= UINT64_C(1) << number % 64;
}

/* Adds `more`, and returns whether the set had any of them. */
bool event_numbers_join(struct event_numbers *set, const struct event_numbers *more);

struct repeats {
    VEC(int64_t) times;
    VEC(uint32_t) origins; /* of each time, a position in `all_origins` */
    VEC(struct origin) all_origins;
    struct map origin_numbers;
};

/* Remembers the events in a batch of one sequence's. False if memory ran out. */
bool repeats_add(struct repeats *repeats, uint32_t sequence, const struct batch *batch);
bool repeats_finish(struct repeats *repeats, struct job *job);

/* Removes those from `from` on that an earlier sequence has too. */
void repeats_remove(const struct repeats *repeats, uint32_t sequence, struct batch *batch, size_t from);

void repeats_free(struct repeats *repeats);

#endif
