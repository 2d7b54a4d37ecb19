#include "parsers/formats/text/line_cache.h"

#include "parsers/formats/text/body.h"

void line_cache_add_prefix(struct line_cache *cache, struct span line, const struct prefix *prefix)
{
    if (!prefix->task_size || prefix->task_size > sizeof cache->task_mask)
        return;
    if (prefix->task_size != cache->task_size) {
        cache->task_size = prefix->task_size;
        memset(&cache->task_mask, 0, sizeof cache->task_mask);
        memset(&cache->task_mask, 0xFF, cache->task_size);
    }
    struct cached_task cached = {.task = prefix->task};
    uint32_t hash = hash_task(cache, line.at, &cached.text), slot = hash >> (32 - TASK_SLOT_BITS);
    if (cache->newer_hashes[slot] != hash)
        cache->tasks[slot][1] = cache->tasks[slot][0];
    cache->tasks[slot][0] = cached;
    cache->newer_hashes[slot] = hash;
}

bool line_cache_take_time(struct line_cache *cache, struct span *rest, int64_t *ts)
{
    const char *start = rest->at;
    bool ticks;
    *rest = span_trim_left(*rest);
    if (!take_timestamp(rest, ts, &ticks) || ticks || !span_take_char(rest, ':'))
        return false;
    struct cached_second *second = &cache->second;
    const char *point = span_find_char(span_between(start, rest->at), '.');
    if (point && rest->at - point == sizeof ".000250:" - 1 && (size_t)(point - start) < sizeof second->mask) {
        *second =
            (struct cached_second){.size = (size_t)(point + 1 - start), .ts = *ts - *ts % NS_PER_SECOND};
        memset(&second->mask, 0xFF, second->size);
        second->text = load_two_words(start) & second->mask;
    }
    return true;
}

void line_cache_add_name(struct line_cache *cache, struct span body, const struct schema *schema)
{
    struct span name = schema->name;
    /* Only where the name alone decides: "print" depends on its payload. */
    if (name.size >= MAX_CACHED_NAME || name.size + 2 > body.size || body.at[name.size + 1] != ':' ||
        !span_starts_with(span_skip(body, 1), name) || is_print_event(name))
        return;
    struct cached_name *cached = &cache->names[name_slot((struct span){body.at + 1, name.size})];
    *cached = (struct cached_name){schema, name.size};
    memcpy(cached->text, name.at, name.size);
}
