#include "parsers/base/strings.h"

#include "parsers/base/hash.h"
#include "parsers/base/utf8.h"

#include <stdlib.h>

/* Open addressing with linear probing, at most half full. */
struct string_slot {
    uint32_t hash;
    string_id id;
};

ALWAYS_INLINE struct string_slot *slot_of(const struct strings *strings, struct span text, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct string_slot *slot = &strings->slots[i & (strings->slot_count - 1)];
        if (!slot->id || (slot->hash == hash && span_equals(strings_text(strings, slot->id), text)))
            return slot;
    }
}

static bool grow(struct strings *strings)
{
    size_t count = strings->slot_count ? strings->slot_count * 2 : 256;
    struct string_slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t old = 0; old < strings->slot_count; old++) {
        if (!strings->slots[old].id)
            continue;
        size_t i = strings->slots[old].hash;
        while (slots[i & (count - 1)].id)
            i++;
        slots[i & (count - 1)] = strings->slots[old];
    }
    free(strings->slots);
    strings->slots = slots;
    strings->slot_count = count;
    return true;
}

string_id strings_intern_bytes(struct strings *strings, struct span text)
{
    if (strings->texts.count >= strings->slot_count / 2 && !grow(strings))
        return NO_STRING;
    uint32_t hash = (uint32_t)hash_span(text);
    struct string_slot *slot = slot_of(strings, text, hash);
    if (!slot->id) {
        struct span copy = arena_copy(&strings->storage, text);
        if (!copy.at || !VEC_PUSH(&strings->texts, copy))
            return NO_STRING;
        *slot = (struct string_slot){hash, (string_id)strings->texts.count};
    }
    return slot->id;
}

string_id strings_find(const struct strings *strings, struct span text)
{
    return strings->slot_count ? slot_of(strings, text, (uint32_t)hash_span(text))->id : NO_STRING;
}

NEVER_INLINE string_id intern_any(struct strings *strings, struct span text)
{
    string_id id = strings_find(strings, text);
    if (id)
        return id;
    if (utf8_valid_prefix(text) == text.size)
        return strings_intern_bytes(strings, text);
    struct buffer repaired = {0};
    utf8_append_repaired(&repaired, text);
    id = repaired.failed ? NO_STRING : strings_intern_bytes(strings, buffer_span(&repaired));
    buffer_free(&repaired);
    return id;
}

string_id strings_intern(struct strings *strings, struct span text)
{
    /* Most texts are short and known. This much compiles to code that makes no call. */
    if (LIKELY(text.size <= SHORT_TEXT && strings->slot_count)) {
        uint32_t hash = (uint32_t)hash_span(text);
        const struct string_slot *slot = &strings->slots[hash & (strings->slot_count - 1)];
        if (LIKELY(slot->hash == hash && slot->id && span_equals(text, strings_text(strings, slot->id))))
            return slot->id;
    }
    return intern_any(strings, text);
}

uint64_t hash_alike(struct span text)
{
    uint64_t hash = 0;
    while (span_ends_with(text, SPAN(" ")))
        text.size--;
    for (const char *at = text.at; at < span_end(text); at++)
        hash = hash_mix(hash, (uint8_t)(*at >= 'A' && *at <= 'Z' ? *at | ' ' : *at));
    return hash;
}

bool strings_group_alike(struct strings *strings)
{
    if (!VEC_RESERVE(&strings->earlier_alike, strings->texts.count + 1))
        return false;
    for (size_t *done = &strings->earlier_alike.count; *done < strings->texts.count; ++*done) {
        struct map_key key = {hash_alike(strings->texts.items[*done])};
        strings->earlier_alike.items[*done] = map_get(&strings->latest_alike, key);
        if (!map_put(&strings->latest_alike, key, (string_id)*done + 1))
            return false;
    }
    return true;
}

size_t strings_bytes(const struct strings *strings)
{
    return VEC_BYTES(&strings->texts) + strings->slot_count * sizeof *strings->slots + strings->storage.bytes;
}

void strings_free(struct strings *strings)
{
    VEC_FREE(&strings->texts);
    VEC_FREE(&strings->earlier_alike);
    map_free(&strings->latest_alike);
    free(strings->slots);
    arena_free(&strings->storage);
    *strings = (struct strings){0};
}
