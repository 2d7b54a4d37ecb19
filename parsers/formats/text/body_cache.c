#include "parsers/formats/text/body_cache.h"

#include "parsers/events/decoder.h"

enum { MAX_STORAGE = 2 << 20 };

bool body_cache_serve(struct body_cache *cache, struct batch *batch)
{
    if (cache->storage && cache->storage->arena.bytes > MAX_STORAGE) {
        body_cache_free(cache);
        memset(cache, 0, sizeof *cache);
    }
    return (cache->storage || (cache->storage = shared_arena_create())) && batch_lease(batch, cache->storage);
}

static bool copy_fields_to(struct cached_body *cached, struct span body, struct arena *storage)
{
    struct event *event = &cached->event;
    const union field_value *fields = event->fields;
    if (!(event->fields = arena_alloc(storage, event->type->field_count * sizeof *fields)))
        return false;
    for (int i = 0; i < event->type->field_count; i++) {
        if (!event_has(event, i))
            continue;
        event->fields[i] = fields[i];
        struct span *text = &event->fields[i].text;
        if (field_is_number(event->type->layout->fields[i].type))
            continue;
        uintptr_t offset = (uintptr_t)text->at - (uintptr_t)body.at;
        if (offset <= body.size)
            text->at = cached->text + offset;
        else if (!(*text = arena_copy(storage, *text)).at)
            return false;
    }
    return true;
}

bool body_cache_offer(struct body_cache *cache, const struct body_key *key, const struct event *event)
{
    uint32_t hash = key->hash;
    uint8_t mark = (uint8_t)(hash >> (32 - SIGHTING_BITS - 8)),
            *sighting = &cache->sightings[hash >> (32 - SIGHTING_BITS)];
    bool is_repeat = *sighting == mark;
    *sighting = mark;
    struct body_slot *slots = cache->slots[hash >> (32 - BODY_SLOT_BITS)];
    if (!is_repeat || slots[0].hash == hash || event->malformed)
        return true;
    struct span body = {key->at, key->size};
    size_t padding = -body.size % sizeof(four_words);
    struct cached_body *cached = arena_alloc(&cache->storage->arena, sizeof *cached + body.size + padding);
    if (!cached)
        return false;
    cached->event = *event;
    cached->before_payload = (uint16_t)(event->payload.at - body.at);
    memset(platform_copy(cached->text, body.at, body.size), 0, padding);
    if (event->type && !copy_fields_to(cached, body, &cache->storage->arena))
        return false;
    slots[1] = slots[0];
    slots[0] = (struct body_slot){hash, (uint32_t)body.size, cached};
    return true;
}

void body_cache_free(struct body_cache *cache)
{
    shared_arena_release(cache->storage);
}
