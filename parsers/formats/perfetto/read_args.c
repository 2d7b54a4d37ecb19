#include "parsers/formats/perfetto/read_args.h"

#include "parsers/base/json.h"
#include "parsers/base/utf8.h"
#include "parsers/events/data_records.h"
#include "parsers/formats/perfetto/messages.h"

#include <inttypes.h>
#include <math.h>

/* A number can stand for a long text, so this is what bounds an event's cost. Further args are left out. */
enum { MAX_ARGS_SIZE = 16 << 10, MAX_NESTING = 8 };

/* The shortest digits that read back the same, with a point whatever the locale. */
static void append_real(struct buffer *out, double value, int most_digits)
{
    size_t start = out->size;
    if (!isfinite(value)) {
        buffer_append(out, SPAN("null"));
        return;
    }
    for (int digits = most_digits - 2; digits <= most_digits && !out->failed; digits++) {
        double read_back;
        out->size = start;
        buffer_printf(out, "%.*g", digits, value);
        size_t kept = start;
        for (size_t i = start; i < out->size; i++) {
            char c = out->bytes[i];
            if (is_digit(c) || c == '-' || c == '+' || c == 'e')
                out->bytes[kept++] = c;
            else if (out->bytes[kept - 1] != '.')
                out->bytes[kept++] = '.';
        }
        out->size = kept;
        if (parse_real(span_skip(buffer_span(out), start), &read_back) && read_back == value)
            break;
    }
}

void append_log_args(struct buffer *out, struct span entry)
{
    enum { NAME = 1, INTEGER, FLOAT, TEXT, FLOAT_DIGITS = 7 };
    struct wire wire = wire_of(entry);
    struct message arg;
    for (struct span bytes; wire_take_bytes(&wire, ENTRY_ARG, &bytes) && message_read(&arg, bytes);) {
        if (out->size)
            buffer_append_char(out, ' ');
        buffer_append(out, message_bytes(&arg, NAME));
        buffer_append_char(out, '=');
        if (message_has_number(&arg, INTEGER))
            buffer_append_integer(out, (int64_t)message_number(&arg, INTEGER));
        else if (message_has_number(&arg, FLOAT))
            append_real(out, float_of_bits(message_number(&arg, FLOAT)), FLOAT_DIGITS);
        else
            buffer_append(out, message_bytes(&arg, TEXT));
    }
}

enum { NAME_NUMBER = 1, TRUTH, NATURAL, INTEGER, REAL, TEXT, POINTER, OLD_TREE, JSON, NAME, MEMBER, ELEMENT };
enum { PROTOBUF = 14, TEXT_NUMBER = 17, DOUBLE_DIGITS = 17 };

struct writer {
    struct buffer *out;
    const struct interned *interned;
    uint32_t generation;
};

static struct span look_up(struct writer writer, enum interned_table table, uint64_t number)
{
    return interned_text(writer.interned, writer.generation, table, number);
}

static void append_json(struct buffer *out, struct span text)
{
    struct span rest = text;
    if (json_take_value(&rest) && !rest.size)
        utf8_append_repaired(out, text);
    else
        json_append_string(out, text);
}

static void append_hex(struct buffer *out, struct span bytes)
{
    buffer_append_char(out, '"');
    for (size_t i = 0; i < bytes.size; i++)
        buffer_printf(out, "%02x", (uint8_t)bytes.at[i]);
    buffer_append_char(out, '"');
}

/* How objects and arrays were written until 2021. */
static void append_old_tree(struct buffer *out, struct span bytes, int depth) /* NOLINT(misc-no-recursion) */
{
    enum { TYPE = 1, KEY, VALUE, ITEM, OLD_INTEGER, OLD_REAL, OLD_TRUTH, OLD_TEXT, TYPE_OBJECT = 1 };
    struct message node;
    message_read(&node, bytes);
    bool is_object = message_number(&node, TYPE) == TYPE_OBJECT;
    if (message_number(&node, TYPE) && depth < MAX_NESTING) {
        struct wire keys = wire_of(bytes), values = keys;
        struct span key, value;
        buffer_append_char(out, is_object ? '{' : '[');
        for (size_t start = out->size;
             out->size < MAX_ARGS_SIZE && wire_take_bytes(&values, is_object ? VALUE : ITEM, &value);) {
            if (is_object)
                json_append_key(out, wire_take_bytes(&keys, KEY, &key) ? key : SPAN(""));
            else if (out->size > start)
                buffer_append_char(out, ',');
            append_old_tree(out, value, depth + 1);
        }
        buffer_append_char(out, is_object ? '}' : ']');
    } else if (message_has_number(&node, OLD_INTEGER)) {
        buffer_append_integer(out, (int64_t)message_number(&node, OLD_INTEGER));
    } else if (message_has_number(&node, OLD_REAL)) {
        append_real(out, real_of_bits((int64_t)message_number(&node, OLD_REAL)), DOUBLE_DIGITS);
    } else if (message_has_bytes(&node, OLD_TEXT)) {
        json_append_string(out, message_bytes(&node, OLD_TEXT));
    } else {
        buffer_append(out, span_of(!message_has_number(&node, OLD_TRUTH) ? "null"
                                   : message_number(&node, OLD_TRUTH)    ? "true"
                                                                         : "false"));
    }
}

static void append_value(struct writer writer, const struct message *arg)
{
    if (message_has_number(arg, TRUTH))
        buffer_append(writer.out, message_number(arg, TRUTH) ? SPAN("true") : SPAN("false"));
    else if (message_has_number(arg, NATURAL))
        buffer_printf(writer.out, "%" PRIu64, message_number(arg, NATURAL));
    else if (message_has_number(arg, INTEGER))
        buffer_append_integer(writer.out, (int64_t)message_number(arg, INTEGER));
    else if (message_has_number(arg, REAL))
        append_real(writer.out, real_of_bits((int64_t)message_number(arg, REAL)), DOUBLE_DIGITS);
    else if (message_has_number(arg, POINTER))
        buffer_printf(writer.out, "\"0x%" PRIx64 "\"", message_number(arg, POINTER));
    else if (message_has_bytes(arg, TEXT))
        json_append_string(writer.out, message_bytes(arg, TEXT));
    else if (message_has_number(arg, TEXT_NUMBER))
        json_append_string(writer.out, look_up(writer, INTERNED_ARG_VALUE, message_number(arg, TEXT_NUMBER)));
    else if (message_has_bytes(arg, JSON))
        append_json(writer.out, message_bytes(arg, JSON));
    else if (message_has_bytes(arg, OLD_TREE))
        append_old_tree(writer.out, message_bytes(arg, OLD_TREE), 0);
    else if (message_has_bytes(arg, PROTOBUF))
        append_hex(writer.out, message_bytes(arg, PROTOBUF));
    else
        buffer_append(writer.out, SPAN("null"));
}

/* The annotations in one field of a message, as members of an object, or for ELEMENT of an array. */
static void append_annotations(struct writer writer, struct span holder,
                               unsigned field, /* NOLINT(misc-no-recursion) */
                               int depth)
{
    struct wire wire = wire_of(holder);
    struct message arg;
    struct span bytes;
    for (bool first = true; writer.out->size < MAX_ARGS_SIZE && wire_take_bytes(&wire, field, &bytes) &&
                            message_read(&arg, bytes);
         first = false) {
        if (field != ELEMENT)
            json_append_key(writer.out,
                            message_has_bytes(&arg, NAME)
                                ? message_bytes(&arg, NAME)
                                : look_up(writer, INTERNED_ARG_NAME, message_number(&arg, NAME_NUMBER)));
        else if (!first)
            buffer_append_char(writer.out, ',');
        bool is_object = message_has_bytes(&arg, MEMBER);
        if (depth == MAX_NESTING || (!is_object && !message_has_bytes(&arg, ELEMENT))) {
            append_value(writer, &arg);
            continue;
        }
        buffer_append_char(writer.out, is_object ? '{' : '[');
        append_annotations(writer, bytes, is_object ? MEMBER : ELEMENT, depth + 1);
        buffer_append_char(writer.out, is_object ? '}' : ']');
    }
}

/* Nearly every event has one. Several are joined by commas, as in the program's source. */
static void append_categories(struct writer writer, struct span event)
{
    char joined[256];
    size_t size = 0;
    struct wire_numbers numbers = wire_numbers_of(event, EVENT_CATEGORY_NUMBER);
    struct wire names = wire_of(event);
    for (;;) {
        struct span name;
        uint64_t number;
        if (wire_take_number(&numbers, &number))
            name = look_up(writer, INTERNED_CATEGORY, number);
        else if (!wire_take_bytes(&names, EVENT_CATEGORY, &name))
            break;
        if (size + name.size + 1 > sizeof joined)
            break;
        if (size)
            joined[size++] = ',';
        size = (size_t)(platform_copy(joined + size, name.at, name.size) - joined);
    }
    if (size) {
        json_append_key(writer.out, SPAN("category"));
        json_append_string(writer.out, (struct span){joined, size});
    }
}

void append_track_args(struct buffer *out, const struct interned *interned, uint32_t generation,
                       struct span event)
{
    struct writer writer = {out, interned, generation};
    buffer_append_char(out, '{');
    append_annotations(writer, event, EVENT_ARG, 0);
    append_categories(writer, event);
    buffer_append_char(out, '}');
}
