/* The loop in which nearly all lines of a trace are read: those whose every part is in the caches.
 *
 * Those caches outgrow the processor's own. So a few dozen lines are split first, then what they will need is
 * fetched for all of them at once, and only then are they compared with it. */
#include "parsers/formats/text/parse.h"

#define IN_SAME_PLACE(member)                                                                                \
    (offsetof(struct event, member) - offsetof(struct event, tid) == offsetof(struct task_columns, member))
_Static_assert(IN_SAME_PLACE(pid) && IN_SAME_PLACE(cpu) && IN_SAME_PLACE(comm_size),
               "the task is copied in one piece");

ALWAYS_INLINE void split_lines(const struct parse *parse, struct lines_ahead *ahead, bool avx2)
{
    struct line_cache *cache = &parse->parser->cache;
    const struct body_cache *bodies = parse->bodies;
    struct split_line *line = ahead->lines, *last = line + ahead->reach;
    for (const char *at = ahead->at, *end = parse->end; at < end && line < last; line++) {
        const uint16_t *task_slot = line_cache_task_slot(cache, at);
        struct time_column time = line_cache_time(cache, at, avx2);
        if (UNLIKELY(!time.end))
            break;
        line->at = at;
        line->ts = time.ts;
        line->task_slot = task_slot;
        body_key_set(&line->body, time.end, avx2);
        __builtin_prefetch(task_slot);
        __builtin_prefetch(body_cache_slots(bodies, line->body.hash));
        at = LIKELY(line->body.size) ? time.end + line->body.size : end;
    }
    ahead->next = ahead->lines;
    ahead->end = line;
    ahead->task_size = cache->task_size;
}

ALWAYS_INLINE void fetch_candidates(const struct parse *parse, struct lines_ahead *ahead)
{
    enum { CACHE_LINE = 64 };
    const struct cached_task *tasks = parse->parser->cache.tasks;
    const struct body_cache *bodies = parse->bodies;
    for (struct split_line *line = ahead->next, *end = ahead->end; line < end; line++) {
        line->likely_task = &tasks[*line->task_slot];
        line->likely_body = body_cache_candidate(bodies, &line->body);
        __builtin_prefetch(line->likely_task);
        __builtin_prefetch(&line->likely_task->task);
        const char *body = line->likely_body ? (const char *)line->likely_body : (const char *)bodies;
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            __builtin_prefetch(body + i * CACHE_LINE);
    }
}

ALWAYS_INLINE void fill_event(struct event *event, const struct split_line *line, uint64_t to_offset,
                              uint32_t number)
{
    const struct task_columns *task = &line->likely_task->task;
    const struct cached_body *body = line->likely_body;
    const char *start = line->at, *payload = line->body.at + body->before_payload;
    size_t before = (size_t)(payload - start), size = before + body->event.payload.size;
    words_copy(event, &body->event, sizeof *event);
    memcpy((char *)event + offsetof(struct event, tid), task, offsetof(struct task_columns, comm_start));
    event->ts = line->ts;
    event->locator = ((uintptr_t)start + to_offset) << LOCATOR_SIZE_BITS | size;
    event->payload.at = payload;
    event->text_before = (uint16_t)before;
    event->comm = start + task->comm_start;
    event->line = number;
}

ALWAYS_INLINE void take_split_lines(struct parse *parse, struct lines_ahead *ahead, bool avx2)
{
    struct line_cache *cache = &parse->parser->cache;
    struct event *event = next_slot(parse);
    uint64_t to_offset = parse->offset - (uintptr_t)parse->start;
    uint32_t number = parse->facts->lines;
    struct split_line *line = ahead->next;
    for (const struct split_line *end = ahead->end; line < end; line++) {
        if (UNLIKELY(!line_has_task(cache, line->at, line->likely_task, avx2)) &&
            !(line->likely_task = line_cache_find_task(cache, line->at)))
            break;
        if (UNLIKELY(!line->likely_body) || UNLIKELY(!body_is(line->likely_body, &line->body, avx2)) ||
            UNLIKELY(line->likely_task->task.perf))
            break;
        fill_event(event++, line, to_offset, ++number);
    }
    if (line == ahead->next)
        return;
    size_t count = (size_t)(line - ahead->next);
    ahead->at = line[-1].body.at + line[-1].body.size;
    ahead->next = line;
    parse->facts->lines = number;
    parse->facts->events += count;
    parse->batch->events.count += count;
    parse->further = FURTHER_BY_NAME;
}

ALWAYS_INLINE bool take_lines(struct parse *parse, struct lines_ahead *ahead,
                              const struct split_line **half_known, bool avx2)
{
    do {
        if (!VEC_RESERVE(&parse->batch->events, parse->batch->events.count + LINES_AHEAD + 1))
            return false;
        bool guessed_right = ahead->task_size == parse->parser->cache.task_size &&
                             (ahead->next == ahead->end || ahead->next->at == ahead->at);
        if (ahead->next == ahead->end || !guessed_right) {
            /* Where widths keep changing, lines that are split early are split in vain. */
            ahead->reach = !guessed_right ? 1 : ahead->reach < LINES_AHEAD ? 2 * ahead->reach : LINES_AHEAD;
            split_lines(parse, ahead, avx2);
            fetch_candidates(parse, ahead);
        }
        if (ahead->next == ahead->end)
            return true;
        take_split_lines(parse, ahead, avx2);
    } while (ahead->next == ahead->end);
    const struct split_line *line = ahead->next++;
    *half_known = line->likely_task ? line : NULL;
    return true;
}

WITH_AVX2 static bool take_lines_avx2(struct parse *parse, struct lines_ahead *ahead,
                                      const struct split_line **half_known)
{
    return take_lines(parse, ahead, half_known, true);
}

NEVER_INLINE bool take_lines_on_any_processor(struct parse *parse, struct lines_ahead *ahead,
                                              const struct split_line **half_known)
{
    return take_lines(parse, ahead, half_known, false);
}

bool take_cached_lines(struct parse *parse, struct lines_ahead *ahead, const struct split_line **half_known)
{
    *half_known = NULL;
    if (parse->grown_to || !parse->parser->cache.task_size)
        return VEC_RESERVE(&parse->batch->events, parse->batch->events.count + 1);
    return processor_has_avx2() ? take_lines_avx2(parse, ahead, half_known)
                                : take_lines_on_any_processor(parse, ahead, half_known);
}
