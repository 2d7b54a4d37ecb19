#include "parsers/tracefmt/raw_fields.h"

#include "parsers/events/printed_args.h"
#include "parsers/tracefmt/payload.h"

bool member_text(const struct event_format *format, const struct member *member, struct span *bytes)
{
    if (!member->is_text || format->role == ROLE_RAW_DATA)
        return false;
    *bytes = format->role == ROLE_PRINT ? without_terminator(*bytes) : until_nul(*bytes);
    return true;
}

static bool fits_integer(const struct member *member, uint64_t value)
{
    return member->is_signed || value <= INT64_MAX;
}

static void append_number(struct buffer *out, const struct member *member, uint64_t value, struct span quote)
{
    if (fits_integer(member, value)) {
        buffer_append_integer(out, (int64_t)value);
        return;
    }
    buffer_append(out, quote);
    append_address(out, value);
    buffer_append(out, quote);
}

void member_append_array(struct buffer *out, const struct event_format *format, const struct member *member,
                         struct span bytes, bool json)
{
    buffer_append_char(out, '[');
    for (size_t at = 0; at + member->element_size <= bytes.size; at += member->element_size) {
        if (at)
            buffer_append_char(out, ',');
        append_number(out, member, member_load(format, member, bytes.at + at), json ? SPAN("\"") : SPAN(""));
    }
    buffer_append_char(out, ']');
}

void members_append_pairs(struct buffer *out, const struct event_format *format, struct span record)
{
    struct member_walk walk = member_walk_of(format, record);
    for (size_t i = format->common_count; i < format->member_count; i++) {
        const struct member *member = &format->members[i];
        buffer_append(out, i > format->common_count ? SPAN(" ") : SPAN(""));
        buffer_append(out, member->name);
        buffer_append_char(out, '=');
        struct span bytes;
        if (!member_walk_take(&walk, member, &bytes))
            continue;
        if (member->shape == SHAPE_NUMBER)
            append_number(out, member, member_load(format, member, bytes.at), SPAN(""));
        else if (member_text(format, member, &bytes))
            buffer_append(out, bytes);
        else
            member_append_array(out, format, member, bytes, false);
    }
}

static struct value raw_value(struct member_walk *walk, const struct member *member, struct buffer *scratch,
                              struct values *out)
{
    struct span bytes;
    if (!member_walk_take(walk, member, &bytes))
        return (struct value){VALUE_NULL};
    if (member_text(walk->format, member, &bytes))
        return text_value(bytes);
    buffer_clear(scratch);
    if (member->shape == SHAPE_NUMBER) {
        uint64_t value = member_load(walk->format, member, bytes.at);
        if (fits_integer(member, value))
            return integer_value((int64_t)value);
        append_address(scratch, value);
    } else {
        member_append_array(scratch, walk->format, member, bytes, true);
    }
    out->failed |= scratch->failed;
    return (struct value){member->shape == SHAPE_NUMBER ? VALUE_TEXT : VALUE_JSON,
                          .text = values_keep(out, buffer_span(scratch))};
}

/* A marker's own `key=value` pairs follow the members, as they would in text. */
static void add_marker_pairs(struct tracepoint_reader *reader, const struct tracepoint *tracepoint,
                             struct span record, struct values *out, struct job *job)
{
    buffer_clear(&reader->printed);
    if (!payload_append(reader, tracepoint, record, &reader->printed, job))
        return;
    size_t kept = out->all.count;
    values_add_pairs(out, values_keep(out, buffer_span(&reader->printed)));
    for (size_t i = kept; i < out->all.count; i++)
        if (!format_member(&tracepoint->format, out->all.items[i].name))
            out->all.items[kept++] = out->all.items[i];
    out->all.count = kept;
}

bool tracepoint_raw_fields(struct tracepoint_reader *reader, struct span record, struct values *out,
                           struct job *job)
{
    const struct tracepoint *tracepoint = tracepoints_find_again(reader->tracepoints, record, job);
    if (!tracepoint)
        return false;
    const struct event_format *format = &tracepoint->format;
    struct member_walk walk = member_walk_of(format, record);
    for (size_t i = format->common_count; i < format->member_count; i++) {
        const struct member *member = &format->members[i];
        if (values_want(out, member->name))
            values_add(out, member->name, raw_value(&walk, member, &reader->printed, out));
    }
    if (payload_names_writer(format))
        add_marker_pairs(reader, tracepoint, record, out, job);
    return job->status == JOB_OK && (!out->failed || job_no_memory(job));
}
