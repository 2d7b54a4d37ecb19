#include "parsers/tracefmt/raw_fields.h"

#include "parsers/base/json.h"
#include "parsers/tracefmt/payload.h"

#include <inttypes.h>

static void append_number(struct buffer *out, const struct event_format *format, const struct member *member,
                          const char *at, bool json)
{
    uint64_t value = member_load(format, member, at);
    if (member->is_signed || value <= INT64_MAX)
        buffer_append_integer(out, (int64_t)value);
    else
        buffer_printf(out, json ? "\"0x%" PRIx64 "\"" : "0x%" PRIx64, value);
}

static void append_value(struct buffer *out, const struct event_format *format, const struct member *member,
                         struct span bytes, bool json)
{
    if (member->shape == SHAPE_NUMBER) {
        append_number(out, format, member, bytes.at, json);
    } else if (member->is_text && format->role != ROLE_RAW_DATA) {
        struct span text = format->role == ROLE_PRINT ? without_terminator(bytes) : until_nul(bytes);
        (json ? json_append_string : buffer_append)(out, text);
    } else {
        buffer_append_char(out, '[');
        for (size_t at = 0; at + member->element_size <= bytes.size; at += member->element_size) {
            if (at)
                buffer_append_char(out, ',');
            append_number(out, format, member, bytes.at + at, json);
        }
        buffer_append_char(out, ']');
    }
}

static void append_members(struct buffer *out, const struct event_format *format, struct span record,
                           bool json)
{
    /* Real members do not overlap. Ones that did could make the output far larger than the record. */
    size_t allowance = 2 * record.size;
    for (size_t i = format->common_count; i < format->member_count; i++) {
        const struct member *member = &format->members[i];
        if (json) {
            json_append_key(out, member->name);
        } else {
            buffer_append(out, i > format->common_count ? SPAN(" ") : SPAN(""));
            buffer_append(out, member->name);
            buffer_append_char(out, '=');
        }
        struct span bytes;
        if (member_bytes(format, member, record, &bytes) && bytes.size <= allowance) {
            allowance -= bytes.size;
            append_value(out, format, member, bytes, json);
        } else if (json) {
            buffer_append(out, SPAN("null"));
        }
    }
}

bool tracepoint_raw_fields(struct tracepoint_reader *reader, struct span record, struct buffer *out,
                           struct job *job)
{
    const struct tracepoint *tracepoint = tracepoints_find_again(reader->tracepoints, record, job);
    if (!tracepoint)
        return false;
    buffer_append_char(out, '{');
    append_members(out, &tracepoint->format, record, true);
    buffer_append_char(out, '}');
    return !out->failed || job_no_memory(job);
}

void raw_fields_append_pairs(struct buffer *out, const struct event_format *format, struct span record)
{
    append_members(out, format, record, false);
}
