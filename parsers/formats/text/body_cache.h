/* Most events repeat word for word: the same two tasks switch, the same softirq runs. This remembers the
 * fields of such bodies, so that they are decoded once. Events share the remembered fields, which also spares
 * the import's serial stage a trip to another core's cache for each. A zeroed cache is empty. */
#ifndef FTRACE_TEXT_BODY_CACHE_H
#define FTRACE_TEXT_BODY_CACHE_H

#include "parsers/base/simd.h"
#include "parsers/events/batch.h"

enum { MAX_CACHED_BODY = 256, BODY_SLOT_BITS = 12, SIGHTING_BITS = 12 };

/* What a body is looked up by: its bytes up to and with the newline, which also settles its size. */
struct body_key {
    const char *at;
    uint32_t size, hash; /* both 0 if the body is too long to be cached */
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
    uint8_t sightings[1 << SIGHTING_BITS]; /* of bodies that were seen once */
    struct shared_arena *storage;
};

/* Finds the end of the body that starts at `at`, and hashes it on the way. */
ALWAYS_INLINE void body_key_set(struct body_key *key, const char *at, bool avx2)
{
    key->at = at;
    four_words sum = {0};
    const char *piece = at;
    uint32_t newlines;
    while (!(newlines = words_scan(piece, '\n', avx2))) {
        words_stir(&sum, words_at(piece));
        if (UNLIKELY((piece += sizeof sum) == at + MAX_CACHED_BODY)) {
            key->size = key->hash = 0;
            return;
        }
    }
    size_t rest = (size_t)(unsigned)__builtin_ctz(newlines) + 1;
    four_words last = *words_at(piece) & *words_front_mask(rest);
    words_stir(&sum, &last);
    key->size = (uint32_t)(piece + rest - at);
    key->hash = words_hash(&sum);
}

ALWAYS_INLINE const struct body_slot *body_cache_slots(const struct body_cache *cache, uint32_t hash)
{
    return cache->slots[hash >> (32 - BODY_SLOT_BITS)];
}

/* The only body in the cache that can be this one; NULL if there is none. */
ALWAYS_INLINE const struct cached_body *body_cache_candidate(const struct body_cache *cache,
                                                             const struct body_key *key)
{
    const struct body_slot *slot = body_cache_slots(cache, key->hash);
    slot += slot->hash != key->hash;
    return slot->size == key->size ? slot->body : NULL;
}

ALWAYS_INLINE bool body_is(const struct cached_body *candidate, const struct body_key *key, bool avx2)
{
    size_t size = key->size, last = (size - 1) & -sizeof(four_words);
    four_words difference =
        (*words_at(key->at + last) & *words_front_mask(size - last)) ^ *words_at(candidate->text + last);
    for (size_t done = 0; done < last; done += sizeof(four_words))
        difference |= *words_at(key->at + done) ^ *words_at(candidate->text + done);
    return words_are_zero(&difference, avx2);
}

/* Call before reading lines into a batch, whose events may then point into the cache. A cache that has grown
 * large starts afresh, so that it follows a trace whose tasks change. False if memory ran out. */
bool body_cache_serve(struct body_cache *cache, struct batch *batch);

/* Offers an event that has been decoded from this body. It is kept only if it was offered shortly before,
 * since many bodies never come again. False if memory ran out. */
bool body_cache_offer(struct body_cache *cache, const struct body_key *key, const struct event *event);

void body_cache_free(struct body_cache *cache);

#endif
