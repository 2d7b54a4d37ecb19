#include "parsers/formats/text/line_cache.h"

#include "parsers/formats/text/body.h"

void line_cache_add_prefix(struct line_cache *cache, struct span line, const struct prefix *prefix)
{
    if (!prefix->task_size || prefix->task_size >= sizeof cache->task_mask ||
        line.at[prefix->task_size] != ' ')
        return;
    if (prefix->task_size != cache->task_size) {
        cache->task_size = prefix->task_size;
        memset(&cache->task_mask, 0, sizeof cache->task_mask);
        memset(&cache->task_mask, 0xFF, cache->task_size + 1);
    }
    if (!cache->second.size) /* so that no time column is taken for it */
        cache->second.text[0] = 1;
    size_t position = cache->tasks_added++ % CACHED_TASKS;
    struct cached_task *cached = &cache->tasks[position];
    cached->task = prefix->task;
    copy_task_text(cache, line.at, &cached->text);
    uint16_t *slot = line_cache_task_slot(cache, line.at);
    slot[1] = slot[0];
    slot[0] = (uint16_t)position;
}

const struct cached_task *line_cache_find_task(struct line_cache *cache, const char *line)
{
    uint16_t *slot = line_cache_task_slot(cache, line), older = slot[1];
    if (line_has_task(cache, line, &cache->tasks[slot[0]], false))
        return &cache->tasks[slot[0]];
    if (!line_has_task(cache, line, &cache->tasks[older], false))
        return NULL;
    slot[1] = slot[0];
    slot[0] = older;
    return &cache->tasks[older];
}

struct time_column line_cache_new_time(struct line_cache *cache, const char *at)
{
    struct span rest = span_trim_left((struct span){at, sizeof(four_words)});
    int64_t ts;
    bool ticks;
    if (!take_timestamp(&rest, &ts, &ticks) || ticks || !ts || !span_take_char(&rest, ':'))
        return (struct time_column){0};
    size_t size = (size_t)(rest.at - at);
    if (ts >= NS_PER_SECOND && size > FRACTION_SIZE && at[size - FRACTION_SIZE - 1] == '.') {
        struct cached_second *second = &cache->second;
        *second = (struct cached_second){
            .mask = *words_front_mask(size), .size = size, .ts = ts - ts % NS_PER_SECOND};
        memset((char *)&second->mask + size - FRACTION_SIZE, 0, FRACTION_SIZE - 1);
        second->text = *words_at(at) & second->mask;
    }
    return (struct time_column){rest.at, ts};
}

void line_cache_add_name(struct line_cache *cache, struct span body, const struct schema *schema)
{
    struct span name = schema->name;
    /* Only where the name alone decides: "print" depends on its payload, and a number may start a tracer's
     * entry. */
    if (name.size >= MAX_CACHED_NAME || (name.size && is_digit(*name.at)) || name.size + 2 > body.size ||
        body.at[name.size + 1] != ':' || !span_starts_with(span_skip(body, 1), name) || is_print_event(name))
        return;
    struct cached_name *cached = &cache->names[name_slot((struct span){body.at + 1, name.size})];
    *cached = (struct cached_name){schema, name.size};
    memcpy(cached->text, name.at, name.size);
}
