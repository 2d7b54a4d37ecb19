#include "parsers/formats/perfetto/markers.h"

/* The number of the first field that holds the part in this event. 0 if none does. */
static unsigned first_present(const struct event_kind *kind, const struct message *fields,
                              enum marker_part part)
{
    for (uint64_t numbers = kind->parts[part]; numbers; numbers &= numbers - 1) {
        unsigned number = (unsigned)__builtin_ctzll(numbers);
        if (message_has_number(fields, number) || message_bytes(fields, number).size)
            return number;
    }
    return 0;
}

static int letter_of(const struct event_kind *kind, const struct message *fields)
{
    unsigned type = first_present(kind, fields, PART_TYPE);
    struct span text = message_bytes(fields, type);
    int letter = (uint8_t)(text.size ? (uint64_t)*text.at : message_number(fields, type));
    if (letter)
        return letter;
    unsigned begin = first_present(kind, fields, PART_BEGIN);
    if (begin)
        return message_number(fields, begin) ? 'B' : 'E';
    uint64_t flag = message_number(fields, first_present(kind, fields, PART_FLAG));
    return flag & 1 ? 'B' : flag & 2 ? 'E' : flag & 4 ? 'C' : '?';
}

/* A driver's counter belongs to no process, whichever happened to be running. And one display driver's pid is
 * not to be believed. */
static bool has_true_pid(const struct event_kind *kind, int letter)
{
    return letter != 'C' && !span_equals(kind->signature, span_of(typed_event_signatures[DPU_MARKER_EVENT]));
}

struct span marker_text(const struct event_kind *kind, const struct message *fields, struct buffer *spare)
{
    if (kind->role == ROLE_MARKER) {
        struct span text = message_bytes(fields, kind->text_field);
        while (text.size && text.at[text.size - 1] == '\n')
            text.size--;
        return text;
    }
    int letter = letter_of(kind, fields);
    uint64_t pid = message_number(fields, first_present(kind, fields, PART_PID));
    buffer_clear(spare);
    buffer_append(spare, (struct span){(const char[]){(char)letter, '|'}, 2});
    buffer_append_integer(spare, has_true_pid(kind, letter) ? (int32_t)pid : 0);
    struct span name = message_bytes(fields, first_present(kind, fields, PART_NAME));
    if (name.size || letter != 'E') {
        buffer_append_char(spare, '|');
        buffer_append(spare, name);
    }
    unsigned value = first_present(kind, fields, PART_VALUE);
    if (letter == 'C' && value) {
        buffer_append_char(spare, '|');
        buffer_append_integer(spare, (int64_t)message_number(fields, value));
    }
    return buffer_span(spare);
}
