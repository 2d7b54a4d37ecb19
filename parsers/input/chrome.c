/* Chrome's JSON: the text of the top-level string "systemTraceEvents". The rest, which can be gigabytes, is
 * only followed far enough to know strings and depth. */
#include "parsers/base/number.h"
#include "parsers/base/utf8.h"
#include "parsers/input/unwrapper.h"

enum { LONGEST_ESCAPE = sizeof "\\uD83D\\uDE00" - 1 };

enum string_role { OTHER_STRING, KEY_STRING, TRACE_STRING, PROCESS_DUMP_STRING };

struct document {
    uint64_t depth;
    bool in_string;
    enum string_role role; /* of the current string, or of the next one at the top level */
    char key[24];
    size_t key_size; /* sizeof key if it did not fit */
    bool has_trace, inside_line;
};

static enum string_role role_of_value(const struct document *document)
{
    struct span key = {document->key, document->key_size};
    if (span_equals(key, SPAN("systemTraceEvents")))
        return TRACE_STRING;
    return span_equals(key, SPAN("androidProcessDump")) ? PROCESS_DUMP_STRING : OTHER_STRING;
}

static void read_punctuation(struct document *document, struct flow *flow)
{
    if (!document->depth) {
        flow_skip_padding(flow);
        if (!flow->in.size)
            return;
        if (*flow->in.at != '{') {
            flow_ignore_rest(flow, "data after the end of the JSON object was ignored");
            return;
        }
    }
    char c = *flow->in.at;
    flow->in = span_skip(flow->in, 1);
    if (c == '"') {
        document->in_string = true;
    } else if (c == '{' || c == '[') {
        document->role = ++document->depth == 1 ? KEY_STRING : OTHER_STRING;
        document->key_size = 0;
    } else if (c == '}' || c == ']') {
        document->depth--;
    } else if (c == ',' && document->depth == 1) {
        document->role = KEY_STRING;
        document->key_size = 0;
    } else if (c == ':' && document->depth == 1) {
        document->role = role_of_value(document);
    }
}

static bool put_text(struct document *document, struct flow *flow, struct span text, struct job *job)
{
    if (document->role == PROCESS_DUMP_STRING)
        return flow_add_to_process_dump(flow, text, job);
    if (document->role == KEY_STRING) {
        for (size_t i = 0; i < text.size && document->key_size < sizeof document->key; i++)
            document->key[document->key_size++] = text.at[i];
    } else if (document->role == TRACE_STRING) {
        flow_put(flow, text);
        document->has_trace = true;
        document->inside_line = !span_ends_with(text, SPAN("\n"));
    }
    return true;
}

static bool take_code_unit(struct span *in, uint64_t *unit)
{
    struct span rest = *in;
    if (!span_take(&rest, SPAN("\\u")) || rest.size < 4)
        return false;
    struct span digits = {rest.at, 4};
    if ((digits.at[1] | 0x20) == 'x' || !take_hex(&digits, unit) || digits.size)
        return false;
    *in = span_skip(rest, 4);
    return true;
}

static struct span encode_utf8(uint64_t code, char room[4])
{
    static const unsigned char LEADS[] = {0, 0x00, 0xC0, 0xE0, 0xF0};
    if (code >= 0xD800 && code < 0xE000)
        return SPAN(UTF8_REPLACEMENT);
    size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        room[i] = (char)(0x80 | (code & 0x3F));
    room[0] = (char)(LEADS[size] | code);
    return (struct span){room, size};
}

/* The text that the escape at the front of `in` stands for; nothing if it is not a valid one. */
static struct span take_escape(struct span *in, char room[4])
{
    static const char LETTERS[] = "ntrbf\"\\/", MEANINGS[] = "\n\t\r\b\f\"\\/";
    const char *letter = in->size > 1 ? memchr(LETTERS, in->at[1], sizeof LETTERS - 1) : NULL;
    if (letter) {
        *in = span_skip(*in, 2);
        return (struct span){&MEANINGS[letter - LETTERS], 1};
    }
    uint64_t code, low;
    if (!take_code_unit(in, &code))
        return SPAN("");
    struct span rest = *in;
    if (code >> 10 == 0xD800 >> 10 && take_code_unit(&rest, &low) && low >> 10 == 0xDC00 >> 10) {
        code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
        *in = rest;
    }
    return encode_utf8(code, room);
}

static bool read_string(struct document *document, struct flow *flow, struct job *job)
{
    size_t size = 0, most = flow->in.size < flow_room(flow) ? flow->in.size : flow_room(flow);
    while (size < most && flow->in.at[size] != '"' && flow->in.at[size] != '\\')
        size++;
    struct span text = {flow->in.at, size};
    char room[4];
    if (size) {
        flow->in = span_skip(flow->in, size);
    } else if (span_take_char(&flow->in, '"')) {
        document->in_string = false;
        if (document->role != TRACE_STRING || !document->inside_line)
            return true;
        text = SPAN("\n");
    } else if (!(text = take_escape(&flow->in, room)).size) {
        bool cut = flow->in.size < sizeof "\\u0000" - 1;
        return flow_truncate(flow, cut ? "the JSON is cut short"
                                       : "the JSON is corrupt: a string has an invalid escape");
    }
    return put_text(document, flow, text, job);
}

static bool step(void *state, struct flow *flow, struct job *job)
{
    struct document *document = state;
    while (!flow->done && flow->in.size >= (flow->in_ended ? 1 : LONGEST_ESCAPE) && flow_room(flow) >= 4) {
        if (!document->in_string)
            read_punctuation(document, flow);
        else if (!read_string(document, flow, job))
            return false;
    }
    if (flow->in_ended && !flow->in.size) {
        flow->done = true;
        if (document->depth)
            flow_truncate(flow, "the JSON is cut short");
    }
    if (!flow->done || document->has_trace)
        return true;
    if (document->depth)
        return job_fail(job, "JSON that is cut short or corrupt before any ftrace text in systemTraceEvents");
    return job_fail(
        job, "JSON that holds no ftrace text in systemTraceEvents; Chrome's own traceEvents are not read");
}

const struct unwrapper chrome_unwrapper = {
    .name = "json",
    .state_size = sizeof(struct document),
    .gives_text = true,
    .step = step,
};
