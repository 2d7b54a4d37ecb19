#include "parsers/base/json.h"
#include "parsers/model/trace.h"

uint8_t kind_look_up(struct trace *trace, const struct slice_kind *kind)
{
    struct kinds *kinds = &trace->kinds;
    for (size_t i = 0; i < kinds->count; i++) {
        if (kinds->kinds[i] == kind)
            return (uint8_t)i;
    }
    if (!trace_check(trace, kinds->count < MAX_SLICE_KINDS))
        return 0;
    kinds->kinds[kinds->count] = kind;
    kinds->categories[kinds->count] = trace_intern(trace, span_of(kind->category));
    return (uint8_t)kinds->count++;
}

size_t kind_arg_count(const struct slice_kind *kind)
{
    size_t count = 0;
    while (count < MAX_SLICE_ARGS && kind->args[count].name)
        count++;
    return count;
}

void kind_append_args(const struct trace *trace, uint8_t number, uint64_t present, const int64_t *values,
                      struct buffer *out)
{
    const struct slice_kind *kind = trace->kinds.kinds[number];
    struct buffer members = {0};
    buffer_append_char(out, '{');
    for (size_t i = 0; present >> i; i++) {
        if (!(present >> i & 1))
            continue;
        if (kind->args[i].type == ARG_MEMBERS) {
            buffer_append_char(&members, ',');
            buffer_append(&members, strings_text(&trace->strings, (string_id)values[i]));
            continue;
        }
        json_append_key(out, span_of(kind->args[i].name));
        if (kind->args[i].type == ARG_TEXT)
            json_append_string(out, strings_text(&trace->strings, (string_id)values[i]));
        else
            buffer_append_integer(out, values[i]);
    }
    if (members.size)
        json_append_members(out, buffer_span(&members));
    buffer_append_char(out, '}');
    out->failed |= members.failed;
    buffer_free(&members);
}
