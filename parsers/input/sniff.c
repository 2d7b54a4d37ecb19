#include "parsers/input/sniff.h"

#include "parsers/base/number.h"
#include "parsers/input/foreign.h"

enum {
    LINE_HEAD = 512, /* a line is judged by this much of it */
    LONGEST_NAME = 16,
    SKIPPABLE_HEADER = 8,
    LONGEST_INSTANCE = 100, /* trace-cmd puts an instance's or file's name before the thread's */
};

#define UTF8_MARK SPAN("\xEF\xBB\xBF")

struct span sniff_take_line(struct span *text)
{
    struct span line = span_take_until(text, '\n');
    while (span_ends_with(line, SPAN("\r")))
        line.size--;
    return line;
}

struct span sniff_skip_space(struct span text)
{
    while (text.size && (is_blank(*text.at) || *text.at == '\r' || *text.at == '\n'))
        text = span_skip(text, 1);
    return text;
}

/* As in "3304.556412:". A log's numbers seldom have so many decimals. */
static bool starts_with_seconds(struct span text)
{
    enum { FEWEST_DECIMALS = 6 };
    uint64_t number;
    if (!take_decimal(&text, &number) || !span_take_char(&text, '.'))
        return false;
    const char *decimals = text.at;
    return take_decimal(&text, &number) && text.at - decimals >= FEWEST_DECIMALS &&
           span_take_char(&text, ':');
}

/* `text` starts at the dash (the kernel, trace-cmd) or blank (perf) after a thread's name. */
static bool is_id_then_cpu_or_time(struct span text)
{
    bool dashed = *text.at == '-';
    uint64_t number;
    text = span_trim_left(span_skip(text, 1));
    if (!take_decimal(&text, &number) || (span_take_char(&text, '/') && !take_decimal(&text, &number)) ||
        !span_take_char(&text, ' '))
        return false;
    text = span_trim_left(text);
    if (!span_find_char(text, ':'))
        return false;
    if (span_take_char(&text, '['))
        return take_decimal(&text, &number) && span_take_char(&text, ']');
    return dashed ? *text.at == '(' || is_digit(*text.at) : starts_with_seconds(text);
}

static bool has_task_within(struct span line, size_t longest_name)
{
    line = span_trim_left(span_front(line, LINE_HEAD));
    for (size_t i = 0; i <= longest_name && i < line.size && (unsigned char)line.at[i] >= ' '; i++)
        if ((line.at[i] == '-' || line.at[i] == ' ') && is_id_then_cpu_or_time(span_skip(line, i)))
            return true;
    return false;
}

bool sniff_starts_with_task(struct span line)
{
    return has_task_within(line, LONGEST_NAME);
}

static bool is_function_graph(struct span line)
{
    uint64_t cpu;
    int64_t time;
    struct span rest = line = span_trim_left(span_front(line, LINE_HEAD));
    if (take_scaled(&rest, 0, &time) && span_take(&rest, SPAN(" | ")))
        line = span_trim_left(rest);
    return take_decimal(&line, &cpu) && span_take(&line, SPAN(") ")) && span_find(line, SPAN(" | "));
}

bool sniff_is_trace_line(struct span line)
{
    return span_starts_with(line, SPAN("# tracer: ")) ||
           has_task_within(line, LONGEST_INSTANCE + LONGEST_NAME) || is_function_graph(line);
}

/* A word of seconds or ticks that ends in a colon, or of microseconds. A log's time of day is none. */
static bool has_timestamp(struct span line)
{
    line = span_front(line, LINE_HEAD);
    for (bool after_cpu = false; line.size;) {
        struct span word = span_take_until(&line, ' ');
        if (span_starts_with(word, SPAN("[")) && span_find_char(word, ']')) {
            span_take_until(&word, ']');
            after_cpu = true;
        }
        uint64_t number;
        if (!take_decimal(&word, &number))
            continue;
        bool seconds = span_take_char(&word, '.') && take_decimal(&word, &number);
        if (span_starts_with(word, SPAN("us")) || ((seconds || after_cpu) && span_equals(word, SPAN(":"))))
            return true;
    }
    return false;
}

bool sniff_shows_trace(struct span head)
{
    enum { EVENTS_BEYOND_DOUBT = 32, LINES_ABOVE_HEADER = 8 };
    size_t events = 0, others = 0;
    while (head.size && events < EVENTS_BEYOND_DOUBT) {
        struct span line = sniff_take_line(&head), text = span_trim_left(line);
        if (span_starts_with(line, SPAN("# tracer: ")) && others <= LINES_ABOVE_HEADER)
            return true;
        if (is_function_graph(line) || (sniff_is_trace_line(line) && has_timestamp(line)))
            events++;
        else if (text.size && *text.at != '#' && *line.at != '\t' && !span_starts_with(text, SPAN("=> ")))
            others++; /* neither a comment nor a frame of a stack */
    }
    return events == EVENTS_BEYOND_DOUBT || events > others;
}

static bool is_skippable_frame(struct span head)
{
    return head.size && (*head.at & 0xF0) == 0x50 && span_starts_with(span_skip(head, 1), SPAN("*M\x18"));
}

bool sniff_is_zstd(struct span head)
{
    return is_skippable_frame(head) || span_starts_with(head, SPAN("\x28\xB5\x2F\xFD"));
}

/* The four headers that zlib writes with its usual window, one for each range of levels. */
static bool is_zlib(struct span head)
{
    return head.size >= 2 && head.at[0] == 0x78 && span_find_char(SPAN("\x01\x5E\x9C\xDA"), head.at[1]);
}

static bool starts_with_tag(struct span text)
{
    static const char *const TAGS[] = {"<!doctype html", "<!--",  "<html",  "<head",
                                       "<body",          "<meta", "<script"};
    for (size_t i = 0; i < COUNT_OF(TAGS); i++) {
        const char *tag = TAGS[i];
        size_t size = 0;
        while (tag[size] && size < text.size && (text.at[size] | 0x20) == tag[size])
            size++;
        if (!tag[size])
            return true;
    }
    return false;
}

static struct sniffed verdict(enum sniffed_kind kind)
{
    return (struct sniffed){.kind = kind};
}

static struct sniffed wrapper(const struct unwrapper *unwrapper, size_t skip)
{
    return (struct sniffed){.kind = SNIFFED_WRAPPER, .unwrapper = unwrapper, .skip = skip};
}

static struct sniffed text_unless(const char *refusal)
{
    return (struct sniffed){.kind = refusal ? SNIFFED_FOREIGN : SNIFFED_TEXT, .refusal = refusal};
}

static bool find_packing(struct span head, enum packing *packing)
{
    const struct {
        size_t offset;
        struct span bytes;
        enum packing packing;
    } signatures[] = {
        {0, SPAN("\3757zXZ\0"), PACKING_XZ},        {0, SPAN("\x04\x22\x4D\x18"), PACKING_LZ4},
        {0, SPAN("\x02\x21\x4C\x18"), PACKING_LZ4}, {4, SPAN("1AY&SY"), PACKING_BZIP2},
        {0, SPAN("PK\3\4"), PACKING_ZIP},           {257, SPAN("ustar\0"), PACKING_TAR},
        {257, SPAN("ustar  \0"), PACKING_TAR},
    };
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        *packing = signatures[i].packing;
        if (head.size >= signatures[i].offset &&
            span_starts_with(span_skip(head, signatures[i].offset), signatures[i].bytes))
            return true;
    }
    return false;
}

static bool shows_a_line(struct span text, bool ended)
{
    return ended || text.size >= LINE_HEAD || span_find_char(text, '\n');
}

/* Passes over chatter, up to the first line of a trace or atrace's heading. */
static struct sniffed sniff_lines(struct span head, bool ended)
{
    for (struct span rest = head; rest.size;) {
        if (!shows_a_line(rest, ended))
            return verdict(SNIFFED_TOO_LITTLE);
        struct span line = sniff_take_line(&rest);
        if (sniff_is_trace_line(line))
            return text_unless(foreign_binary(span_between(head.at, line.at)));
        if (!span_equals(line, SPAN("TRACE:")))
            continue;
        if (rest.size < 2 && !ended)
            return verdict(SNIFFED_TOO_LITTLE);
        size_t ending = (size_t)(rest.at - span_end(line));
        if (!ending || ending > COUNT_OF(atrace_unwrappers) || rest.at[-1] != '\n')
            continue;
        if (is_zlib(rest))
            return wrapper(&atrace_unwrappers[ending - 1], (size_t)(rest.at - head.at));
        if (ending == COUNT_OF(atrace_unwrappers)) /* the line parser copes with one carriage return */
            return wrapper(&atrace_unwrappers[ending - 1], 0);
    }
    return ended ? text_unless(foreign_binary(head)) : verdict(SNIFFED_TOO_LITTLE);
}

/* A thread may be named like the start of any of these formats, so an event is looked for first. */
static struct sniffed sniff_printable(struct span head, bool ended)
{
    struct span start = sniff_skip_space(head), rest = start;
    if (!shows_a_line(start, ended))
        return verdict(SNIFFED_TOO_LITTLE);
    bool has_task = sniff_starts_with_task(sniff_take_line(&rest));
    enum packing packing;
    bool is_packed = find_packing(span_between(head.at, rest.at), &packing);
    /* A tar starts with a file's name, which may look like anything, but no text holds its signature. */
    if (has_task && !(is_packed && packing == PACKING_TAR))
        return verdict(SNIFFED_TEXT);
    if (is_packed)
        return (struct sniffed){.kind = SNIFFED_PACKED, .packing = packing};
    if (is_zlib(head))
        return wrapper(&zlib_unwrapper, 0);
    const char *refusal = foreign_signature(head);
    if (refusal)
        return text_unless(refusal);
    if (starts_with_tag(start))
        return wrapper(&html_unwrapper, 0);
    bool object = span_take_char(&start, '{');
    if (object || span_take_char(&start, '[')) {
        start = sniff_skip_space(start);
        if (!start.size && !ended)
            return verdict(SNIFFED_TOO_LITTLE);
        if (object && (span_starts_with(start, SPAN("\"")) || span_starts_with(start, SPAN("}"))))
            return wrapper(&chrome_unwrapper, 0);
        if (!object && span_starts_with(start, SPAN("{")))
            return text_unless(
                "a JSON array, which holds no ftrace text; Chrome's own traceEvents are not read");
    }
    return sniff_lines(head, ended);
}

struct sniffed sniff(struct span head, bool ended, binary_trace_test is_binary_trace)
{
    ended = ended || head.size >= SNIFF_LIMIT;
    head = span_front(head, SNIFF_LIMIT);
    enum recognition binary = is_binary_trace(head, ended);
    if (binary != NOT_RECOGNISED)
        return verdict(binary == RECOGNISED ? SNIFFED_BINARY : SNIFFED_TOO_LITTLE);
    if (span_starts_with(head, SPAN("\x1F\x8B")))
        return wrapper(&gzip_unwrapper, 0);
    if (is_skippable_frame(head) && head.size >= SKIPPABLE_HEADER)
        return (struct sniffed){SNIFFED_SKIPPABLE, SKIPPABLE_HEADER + load_little_endian(head.at + 4, 4)};
    if (is_skippable_frame(head) && !ended)
        return verdict(SNIFFED_TOO_LITTLE);
    if (sniff_is_zstd(head))
        return wrapper(&zstd_unwrapper, 0);
    if (span_starts_with(head, SPAN("\xFF\xFE")))
        return wrapper(&utf16le_unwrapper, 2);
    if (span_starts_with(head, SPAN("\xFE\xFF")))
        return wrapper(&utf16be_unwrapper, 2);
    size_t mark = span_take(&head, UTF8_MARK) ? UTF8_MARK.size : 0;
    struct sniffed sniffed = sniff_printable(head, ended);
    if (mark && sniffed.kind == SNIFFED_PACKED)
        return text_unless("compressed data after a byte-order mark: it was saved as text, which damaged it");
    sniffed.skip += sniffed.kind == SNIFFED_TOO_LITTLE ? 0 : mark;
    return sniffed;
}
