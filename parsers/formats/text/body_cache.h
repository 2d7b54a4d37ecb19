/* Most events repeat word for word: the same two tasks switch, the same softirq runs. This remembers the
 * fields of such bodies, so that they are decoded once. Events share the remembered fields, which also spares
 * the import's serial stage a trip to another core's cache for each. A zeroed cache is empty. */
#ifndef FTRACE_TEXT_BODY_CACHE_H
#define FTRACE_TEXT_BODY_CACHE_H

#include "parsers/base/arena.h"
#include "parsers/base/words.h"
#include "parsers/events/event.h"

enum { MAX_CACHED_BODY = 256, BODY_SLOT_BITS = 11, SIGHTING_BITS = 13 };

/* What a body is looked up by: its bytes up to and with the newline, which also settles its size. */
struct body_key {
    const char *at, *end; /* `end` is NULL if the body is too long to be cached */
    uint32_t hash;
};

struct cached_body {
    struct event event; /* only what the body decides counts; its fields point into `text` */
    uint16_t before_payload;
    char text[]; /* the key's, then zeros to the end of its last four words */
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

/* Finds the end of the body at `at`, and sets `key`. NULL if the body is not in the cache. */
ALWAYS_INLINE const struct cached_body *body_cache_find(const struct body_cache *cache, const char *at,
                                                        struct body_key *key, bool avx2)
{
    four_words sum = {0};
    size_t whole = 0;
    uint32_t newlines;
    *key = (struct body_key){at};
    while (!(newlines = words_scan(at + whole, '\n', avx2))) {
        words_stir(&sum, words_at(at + whole));
        if (UNLIKELY((whole += sizeof sum) == MAX_CACHED_BODY))
            return NULL;
    }
    size_t rest = (size_t)(unsigned)__builtin_ctz(newlines) + 1;
    four_words last = *words_at(at + whole) & *words_front_mask(rest);
    words_stir(&sum, &last);
    *key = (struct body_key){at, at + whole + rest, words_hash(&sum)};

    const struct body_slot *slot = cache->slots[key->hash >> (32 - BODY_SLOT_BITS)];
    slot += slot->hash != key->hash;
    if (UNLIKELY(slot->size != whole + rest))
        return NULL;
    const char *text = slot->body->text;
    four_words difference = last ^ *words_at(text + whole);
    for (; whole; whole -= sizeof sum)
        difference |= *words_at(at + whole - sizeof sum) ^ *words_at(text + whole - sizeof sum);
    return LIKELY(words_are_zero(&difference, avx2)) ? slot->body : NULL;
}

/* Offers an event that has been decoded from this body. It is kept only if it was offered shortly before,
 * since many bodies never come again. False if memory ran out. */
bool body_cache_offer(struct body_cache *cache, const struct body_key *key, const struct event *event);

void body_cache_free(struct body_cache *cache);

#endif
