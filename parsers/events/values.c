#include "parsers/events/values.h"

#include "parsers/base/json.h"

struct span values_keep(struct values *values, struct span text)
{
    struct span copy = arena_copy(&values->scratch, text);
    values->failed |= !copy.at;
    return copy.at ? copy : SPAN("");
}

void values_clear(struct values *values)
{
    values->all.count = 0;
    values->failed = false;
    arena_clear(&values->scratch);
}

void values_free(struct values *values)
{
    VEC_FREE(&values->all);
    arena_free(&values->scratch);
}

void values_append_json(const struct values *values, struct buffer *out)
{
    buffer_append_char(out, '{');
    for (size_t i = 0; i < values->all.count; i++) {
        const struct value *value = &values->all.items[i].value;
        json_append_key(out, values->all.items[i].name);
        if (value->type == VALUE_INTEGER)
            buffer_append_integer(out, value->integer);
        else if (value->type == VALUE_TEXT)
            json_append_string(out, value->text);
        else
            buffer_append(out, value->type == VALUE_JSON ? value->text : SPAN("null"));
    }
    buffer_append_char(out, '}');
    out->failed |= values->failed;
}
