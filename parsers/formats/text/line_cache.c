#include "parsers/formats/text/line_cache.h"

#include "parsers/formats/text/body.h"

void line_cache_add_prefix(struct line_cache *cache, struct span line, const struct prefix *prefix)
{
    if (!prefix->task_size || prefix->task_size > sizeof cache->task_mask)
        return;
    if (prefix->task_size != cache->task_size) {
        cache->task_size = prefix->task_size;
        memset(cache->task_mask, 0, sizeof cache->task_mask);
        memset(cache->task_mask, 0xFF, cache->task_size);
    }
    struct cached_task cached = {.task = prefix->task};
    size_t slot = task_slot(cache, line.at, cached.words);
    cache->tasks[slot] = cached;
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
