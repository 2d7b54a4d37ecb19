#include "parsers/events/frames.h"

/* What a frame needs beyond its own text, at most: brackets or UNKNOWN_FRAME, and a separator. */
enum { FRAME_OVERHEAD = sizeof UNKNOWN_FRAME };

/* A stack is written from its end, since the innermost frame comes first. */
struct folder {
    char *at, *end;
};

static bool start_folding(struct folder *folder, size_t most, struct arena *arena)
{
    char *room = arena_alloc(arena, most + 1);
    if (!room)
        return false;
    *folder = (struct folder){room + most, room + most};
    *folder->end = '\0';
    return true;
}

/* A semicolon would split the frame, and a NUL would end the stack. */
static void prepend_text(struct folder *folder, struct span text)
{
    char *to = memcpy(folder->at -= text.size, text.at, text.size);
    if (LIKELY(!span_find_char(text, ';') && !span_find_char(text, '\0')))
        return;
    for (size_t i = 0; i < text.size; i++) {
        if (to[i] == ';' || !to[i])
            to[i] = ':';
    }
}

static void prepend_frame(struct folder *folder, struct frame frame)
{
    if (folder->at < folder->end)
        *--folder->at = ';';
    if (frame.name.size) {
        prepend_text(folder, frame.name);
        return;
    }
    struct span file = span_base_name(frame.file);
    if (!file.size || *file.at == '[') {
        prepend_text(folder, file.size ? file : SPAN(UNKNOWN_FRAME));
        return;
    }
    *--folder->at = ']';
    prepend_text(folder, file);
    *--folder->at = '[';
}

bool fold_frames(const struct frame *frames, size_t count, struct arena *arena, const char **folded)
{
    size_t most = 0;
    for (size_t i = 0; i < count; i++)
        most += frames[i].name.size ? frames[i].name.size + 1 : frames[i].file.size + FRAME_OVERHEAD;
    struct folder folder;
    if (!start_folding(&folder, most, arena))
        return false;
    for (size_t i = 0; i < count; i++)
        prepend_frame(&folder, frames[i]);
    *folded = count ? folder.at : NULL;
    return true;
}

/* "=> name+0x1c/0x3a0 [module] <address>" with all but the name optional, or "=> /path[+0x1c]". What has no
 * name is an address, "??", or a remark in brackets. */
static struct frame read_printed_frame(struct span line)
{
    span_take(&line, SPAN("=>"));
    line = span_trim_left(line);
    if (span_starts_with(line, SPAN("/"))) {
        const char *offset = span_find(line, SPAN("[+0x"));
        return (struct frame){.file = offset ? span_between(line.at, offset) : line};
    }
    struct span word = span_take_until(&line, ' '), name = span_take_until(&word, '+');
    bool is_address = name.size && (is_digit(*name.at) || span_starts_with(name, SPAN("ffffff")));
    return name.size && is_word_char(*name.at) && !is_address ? (struct frame){name} : (struct frame){0};
}

bool fold_printed_stack(struct span payload, struct arena *arena, const char **folded)
{
    /* trace-cmd starts with a line of its own. */
    const char *first = span_find(payload, SPAN("=>"));
    struct span lines = first ? span_between(first, span_end(payload)) : SPAN("");
    size_t most = 0;
    for (struct span rest = lines; rest.size;)
        most += span_take_until(&rest, '\n').size + FRAME_OVERHEAD;
    struct folder folder;
    if (!start_folding(&folder, most, arena))
        return false;
    while (lines.size) {
        struct span line = span_take_until(&lines, '\n');
        while (line.size && line.at[line.size - 1] == '\r')
            line.size--;
        line = span_trim(line);
        if (line.size)
            prepend_frame(&folder, read_printed_frame(line));
    }
    *folded = folder.at;
    return true;
}

/* Its mark, and the size of its content. */
enum { UNNAMED_HEAD_SIZE = 1 + sizeof(uint32_t) };

const char *keep_unnamed_stack(struct span content, struct arena *arena)
{
    uint32_t size = (uint32_t)content.size;
    char *stack = arena_alloc(arena, UNNAMED_HEAD_SIZE + content.size);
    if (stack) {
        *stack = UNNAMED_STACK_MARK;
        memcpy(platform_copy(stack + 1, (const char *)&size, sizeof size), content.at, size);
    }
    return stack;
}

struct span recorded_stack(const char *stack)
{
    return *stack == UNNAMED_STACK_MARK
               ? (struct span){stack, UNNAMED_HEAD_SIZE + (size_t)load_u32(stack + 1)}
               : span_of(stack);
}

struct span unnamed_stack_content(struct span recorded)
{
    return span_skip(recorded, UNNAMED_HEAD_SIZE);
}

struct span without_tracer(struct span folded, bool is_entry, struct span *event_class)
{
    static const char *const writers[] = {"trace_event_raw_event_", "do_trace_event_raw_event_", NULL};
    static const char *const callers[] = {"perf_trace_", "do_perf_trace_", "__traceiter_", NULL};
    /* The kernel means to skip these, but guesses how many of them the compiler has inlined. */
    static const char *const committers[] = {"trace_event_buffer_commit", "trace_buffer_unlock_commit",
                                             "__ftrace_trace_stack", "event_triggers_post_call", NULL};
    for (struct span rest = folded; folded.size; folded = rest) {
        struct span frame = take_innermost_frame(&rest);
        if (span_take_any(&frame, writers))
            *event_class = frame;
        else if (!span_take_any(&frame, callers) && !(is_entry && span_take_any(&frame, committers)))
            break;
    }
    return folded;
}
