/* Most events repeat word for word: the same two tasks switch, the same softirq runs. This remembers the
 * fields of such bodies, so that they are decoded once. Events share the remembered fields, which also spares
 * the import's serial stage a trip to another core's cache for each. A zeroed cache is empty. */
#ifndef FTRACE_TEXT_BODY_CACHE_H
#define FTRACE_TEXT_BODY_CACHE_H

#include "parsers/base/arena.h"
#include "parsers/base/words.h"
#include "parsers/events/event.h"

enum { MAX_CACHED_BODY = 255, BODY_SLOT_BITS = 11, SIGHTING_BITS = 13 };

struct cached_body {
    struct event event; /* only what the body decides counts; its fields point into `text` */
    char text[];
};

struct body_slot {
    uint32_t hash, size;
    const struct cached_body *body;
};

struct body_cache {
    struct body_slot slots[1 << BODY_SLOT_BITS][2];
    uint16_t sightings[1 << SIGHTING_BITS]; /* of bodies that were seen once */
    struct arena storage;                   /* never reused, since events point into it */
};

static inline bool body_can_be_cached(struct span body)
{
    return body.size >= sizeof(two_words) && body.size <= MAX_CACHED_BODY;
}

static inline uint32_t body_hash(struct span body)
{
    const char *last = span_end(body) - sizeof(two_words);
    two_words sum = load_two_words(last) + body.size;
    for (const char *at = body.at; at < last; at += sizeof(two_words))
        sum = stir_two_words(sum, load_two_words(at));
    return hash_two_words(sum);
}

static inline bool body_is(const struct cached_body *cached, struct span body)
{
    size_t last = body.size - sizeof(two_words);
    two_words difference = load_two_words(body.at + last) ^ load_two_words(cached->text + last);
    for (size_t at = 0; at < last; at += sizeof(two_words))
        difference |= load_two_words(body.at + at) ^ load_two_words(cached->text + at);
    return two_words_are_zero(difference);
}

/* NULL if it is not there. */
static inline const struct cached_body *body_cache_find(const struct body_cache *cache, struct span body,
                                                        uint32_t hash)
{
    const struct body_slot *slot = cache->slots[hash >> (32 - BODY_SLOT_BITS)];
    slot += slot->hash != hash;
    return slot->hash == hash && slot->size == body.size && body_is(slot->body, body) ? slot->body : NULL;
}

/* Offers an event that has been decoded from this body. It is kept only if it was offered shortly before,
 * since many bodies never come again. False if memory ran out. */
bool body_cache_offer(struct body_cache *cache, struct span body, uint32_t hash, const struct event *event);

void body_cache_free(struct body_cache *cache);

#endif
