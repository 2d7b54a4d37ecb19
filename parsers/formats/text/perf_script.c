#include "parsers/formats/text/perf_script.h"

#include "parsers/base/number.h"
#include "parsers/events/data_records.h"
#include "parsers/events/frames.h"
#include "parsers/events/perf_names.h"

/* perf pads every address to this width with blanks. */
enum { ADDRESS_WIDTH = 16 };

static bool is_hex_digit(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'f');
}

static bool take_address(struct span *text)
{
    struct span rest = span_trim_left(*text);
    size_t size = 0;
    while (size < rest.size && is_hex_digit(rest.at[size]))
        size++;
    if (!size || size > ADDRESS_WIDTH || (size < rest.size && rest.at[size] != ' '))
        return false;
    *text = span_trim_left(span_skip(rest, size));
    return true;
}

/* Takes "(/lib/libc.so.6)" off the end. A C++ name ends in brackets too, but has no blank before them. */
static bool take_file_from_end(struct span *text, struct span *file)
{
    if (!span_ends_with(*text, SPAN(")")))
        return false;
    const char *at = span_end(*text) - 1;
    for (size_t depth = 1; depth; depth += (size_t)(*at == ')') - (*at == '(')) {
        if (at-- == text->at)
            return false;
    }
    if (at > text->at && at[-1] != ' ')
        return false;
    *file = span_between(at + 1, span_end(*text) - 1);
    *text = span_trim_right(span_between(text->at, at));
    return true;
}

/* "ADDRESS name+0x10 (file)", of which -F can leave out all but the address. */
static bool parse_frame(struct span text, struct frame *frame)
{
    text = span_trim_right(text);
    if (!take_address(&text))
        return false;
    *frame = (struct frame){text, SPAN("")};
    take_file_from_end(&frame->name, &frame->file);
    const char *plus = span_find_last(frame->name, '+');
    if (plus && span_starts_with(span_between(plus, span_end(frame->name)), SPAN("+0x")))
        frame->name = span_between(frame->name.at, plus);
    /* simpleperf prints "libc.so[+4f0c]" for what has no name, in a file that may be "unknown". */
    if (span_equals(frame->file, SPAN("unknown")))
        frame->file.size = 0;
    if (span_equals(frame->name, SPAN(UNKNOWN_FRAME)) ||
        (plus && plus > text.at && plus[-1] == '[' && span_ends_with(frame->name, SPAN("]"))))
        frame->name.size = 0;
    return true;
}

static struct span take_last_word(struct span *text)
{
    const char *blank = span_find_last(*text, ' ');
    struct span word = span_between(blank ? blank + 1 : text->at, span_end(*text));
    *text = span_trim_right(span_between(text->at, word.at));
    return word;
}

/* A tracepoint's payload can be followed by where it fired. A payload can look much like that, so it takes a
 * file, or else an address in the kernel and a name. */
static struct span without_frame(struct span payload)
{
    struct span rest = span_trim_right(payload), file;
    bool has_file = take_file_from_end(&rest, &file);
    if (has_file && !span_starts_with(file, SPAN("/")) && !span_starts_with(file, SPAN("[")))
        return payload;
    enum { MOST_WORDS_OF_CPP_NAME = 64 };
    int most_words = has_file && span_find(rest, SPAN("::")) ? MOST_WORDS_OF_CPP_NAME : 1;
    for (int names = 0; names <= most_words && rest.size; names++) {
        struct span word = take_last_word(&rest), after = word;
        bool fills_column = span_end(word) - (rest.size ? span_end(rest) : word.at - 1) > ADDRESS_WIDTH;
        if (take_address(&after) && (fills_column || (has_file && !rest.size)) &&
            (has_file || (names && span_starts_with(word, SPAN("ffff")))))
            return rest;
    }
    return payload;
}

static bool parse_record(struct span text, struct body *parsed)
{
    bool is_loss = span_take(&text, SPAN("LOST lost ")) && take_decimal(&text, &parsed->number);
    parsed->kind = is_loss ? BODY_LOSS : BODY_REMARK;
    if (span_take(&text, SPAN("SWITCH ")) || span_take(&text, SPAN("SWITCH_CPU_WIDE "))) {
        parsed->kind = BODY_SWITCH;
        parsed->number = span_starts_with(text, SPAN("IN"))            ? SWITCH_IN
                         : span_starts_with(text, SPAN("OUT preempt")) ? SWITCH_PREEMPTED
                                                                       : SWITCH_OUT;
    }
    return true;
}

/* A counter's name may have colons too, as L2_RQSTS:MISS and mem:0x601040:w have. */
static bool is_named_like_tracepoint(struct span name)
{
    const char *colon = span_find_char(name, ':');
    return colon && *name.at >= 'a' && !span_starts_with(name, SPAN("mem:0x")) &&
           perf_tracepoint_name(name).size;
}

bool perf_parse_body(struct span text, struct body *parsed)
{
    if (span_take(&text, SPAN("PERF_RECORD_")))
        return parse_record(text, parsed);
    struct span rest = text;
    bool has_period = take_decimal(&rest, &parsed->number) && span_take_char(&rest, ' ');
    if (has_period)
        text = span_trim_left(rest);
    else
        parsed->number = 0;

    struct span full_name = span_take_until(&text, ' ');
    if (!span_ends_with(full_name, SPAN(":")) || !is_word_char(*full_name.at))
        return false;
    full_name.size--;
    parsed->payload = span_trim_left(text);
    struct frame frame;
    struct span tracepoint = perf_tracepoint_name(full_name);
    bool has_no_fields = !parsed->payload.size || parse_frame(parsed->payload, &frame);
    /* A tracepoint's fields may be empty, or look like a frame, but then its period is 1. */
    bool is_sample = !tracepoint.size
                         ? has_period || has_no_fields
                         : has_no_fields && (parsed->number > 1 || !is_named_like_tracepoint(full_name)) &&
                               (!parsed->payload.size || !without_frame(parsed->payload).size);
    parsed->has_system = tracepoint.size && !is_sample;
    /* simpleperf prints no fields, and gives the scheduler's events a time as their period. */
    bool is_counter = !tracepoint.size || (is_sample && !span_starts_with(full_name, SPAN("sched:")));
    parsed->name = is_counter ? perf_counter_name(full_name) : tracepoint;
    if (is_sample)
        parsed->kind = BODY_SAMPLE;
    else if (parsed->has_system)
        parsed->payload = without_frame(parsed->payload);
    return parsed->name.size;
}

bool perf_is_plain_frame(struct span line)
{
    enum { NAME_START = 1 + ADDRESS_WIDTH + 1 };
    struct span rest = line;
    return line.size > NAME_START && *line.at == '\t' && take_address(&rest) &&
           rest.at == line.at + NAME_START && !is_digit(*rest.at);
}

/* "  core.c:120" or "  libc.so.6[7fc47]", from -F+srcline. */
static bool is_source_line(struct span line)
{
    if (!span_take(&line, SPAN("  ")) || !line.size || is_blank(*line.at))
        return false;
    struct span file;
    take_file_from_end(&line, &file); /* "(inlined)" */
    const char *colon = span_find_last(line, ':');
    int64_t number;
    if (span_find(line, SPAN(": ")) || span_find(line, SPAN(" [")))
        return false;
    return span_ends_with(line, SPAN("]")) ||
           (colon && parse_integer(span_between(colon + 1, span_end(line)), &number));
}

/* Where the tab has become blanks, only the file tells a frame from a damaged event. */
static bool parse_chain_frame(struct span line, struct frame *frame)
{
    return parse_frame(line, frame) && (*line.at == '\t' || frame->file.size);
}

bool perf_is_chain_line(struct span line)
{
    struct frame frame;
    return parse_chain_frame(line, &frame) || is_source_line(line);
}

bool perf_fold_chain(struct span lines, struct arena *arena, const char **folded)
{
    enum { USUAL_DEPTH = 128 };
    struct frame usual[USUAL_DEPTH], *frames = usual;
    size_t count = 0;
    for (struct span rest = lines; rest.size; count++)
        span_take_until(&rest, '\n');
    if (count > USUAL_DEPTH && !(frames = arena_alloc(arena, count * sizeof *frames)))
        return false;
    for (count = 0; lines.size;) {
        struct span line = without_line_ending(span_take_until(&lines, '\n'));
        count += parse_chain_frame(line, &frames[count]);
    }
    return fold_frames(frames, count, arena, folded);
}

bool perf_fold_address(struct span payload, struct arena *arena, const char **folded)
{
    struct frame frame;
    return fold_frames(&frame, parse_frame(payload, &frame), arena, folded);
}
