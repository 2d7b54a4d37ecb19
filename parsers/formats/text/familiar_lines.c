/* The loop in which nearly all lines of a trace are read: those whose every part is in the caches. */
#include "parsers/formats/text/parse.h"

#define IN_SAME_PLACE(member)                                                                                \
    (offsetof(struct event, member) - offsetof(struct event, tid) == offsetof(struct task_columns, member))
_Static_assert(IN_SAME_PLACE(pid) && IN_SAME_PLACE(cpu) && IN_SAME_PLACE(comm_size) && IN_SAME_PLACE(context),
               "the task is copied in one piece");

ALWAYS_INLINE void fill_event(struct event *event, const char *line, const struct task_columns *task,
                              struct time_column time, const struct cached_body *body)
{
    words_copy(event, &body->event, sizeof *event);
    event->ts = time.ts;
    event->payload.at = time.end + body->before_payload;
    event->text_before = (uint16_t)(event->payload.at - line);
    event->comm = line + task->comm_start;
    memcpy((char *)event + offsetof(struct event, tid), task, offsetof(struct task_columns, comm_start));
}

ALWAYS_INLINE void take_lines(struct parse *parse, struct next_line *next, bool avx2)
{
    struct line_cache *cache = &parse->parser->cache;
    const struct body_cache *bodies = parse->bodies;
    struct event *first = next_slot(parse), *event = first;
    const struct event *room_end = parse->batch->events.items + parse->batch->events.capacity - 1;
    const char *line = next->at, *end = parse->end;
    uint64_t to_offset = parse->offset - (uintptr_t)parse->start;
    uint32_t number = parse->facts->lines;
    for (next->task = NULL; line < end && event < room_end; event++) {
        const struct task_columns *task = line_cache_task(cache, line, avx2);
        if (UNLIKELY(!task))
            break;
        struct time_column time = line_cache_time(cache, line, avx2);
        if (UNLIKELY(!time.end))
            break;
        struct body_key key;
        const struct cached_body *body = body_cache_find(bodies, time.end, &key, avx2);
        if (UNLIKELY(!body || task->perf)) {
            *next = (struct next_line){line, task, time.ts, key};
            break;
        }
        fill_event(event, line, task, time, body);
        event->line = ++number;
        event->locator =
            ((uintptr_t)line + to_offset) << LOCATOR_SIZE_BITS | (size_t)(span_end(event->payload) - line);
        line = key.end;
    }
    next->at = line;
    parse->facts->lines = number;
    parse->facts->events += (size_t)(event - first);
    parse->batch->events.count += (size_t)(event - first);
    parse->further = event > first ? FURTHER_BY_NAME : parse->further;
}

WITH_AVX2 static void take_lines_avx2(struct parse *parse, struct next_line *next)
{
    take_lines(parse, next, true);
}

NEVER_INLINE void take_lines_on_any_processor(struct parse *parse, struct next_line *next)
{
    take_lines(parse, next, false);
}

void take_familiar_lines(struct parse *parse, struct next_line *next)
{
    if (parse->grown_to || !parse->parser->cache.task_size)
        next->task = NULL;
    else if (processor_has_avx2())
        take_lines_avx2(parse, next);
    else
        take_lines_on_any_processor(parse, next);
}
