/* A record's fields, as the tracepoint tables show them. */
#include "parsers/events/layout_values.h"
#include "parsers/tracefmt/payload.h"
#include "parsers/tracefmt/raw_fields.h"

struct typing {
    struct evaluation evaluation;
    struct member_walk members;
    const struct binding *binding;
    struct buffer *printed;
    struct values *out;
};

static struct value printed_value(struct typing *typing)
{
    typing->out->failed |= typing->printed->failed;
    return text_value(values_keep(typing->out, span_trim(without_terminator(buffer_span(typing->printed)))));
}

/* ftrace's own events have no `print fmt` to say which members are functions. */
static bool is_function(const struct event_format *format, const struct member *member)
{
    return format->role != ROLE_ORDINARY && is_one_of(member->name, "ip parent_ip func retaddr");
}

static struct value value_of_member(struct typing *typing, const struct member *member)
{
    const struct event_format *format = typing->evaluation.format;
    struct span bytes;
    if (!member_walk_take(&typing->members, member, &bytes))
        return (struct value){VALUE_NULL};
    if (member_text(format, member, &bytes))
        return text_value(bytes);
    if (member->shape != SHAPE_NUMBER)
        member_append_array(typing->printed, format, member, bytes, false);
    else if (is_function(format, member))
        append_symbol(typing->printed, typing->evaluation.names, member_load(format, member, bytes.at),
                      SYMBOL_BARE, typing->evaluation.job);
    else
        return integer_value((int64_t)member_load(format, member, bytes.at));
    return printed_value(typing);
}

static struct value named_by_family(struct typing *typing, const struct bound_field *bound, int64_t number)
{
    union field_value fields[EVENT_MAX_FIELDS];
    struct event event = {
        .type = typing->binding->type, .fields = fields, .present = typing->binding->present};
    typing->out->failed |=
        !event_set_label(&event, bound->field, number, UNKNOWN_RELEASE, &typing->out->scratch);
    return text_value(event_text(&event, bound->field));
}

/* False unless the family knows better than the format how the member is shown. */
static bool value_by_family(struct typing *typing, const struct bound_field *bound, struct value *value)
{
    bool is_device = typing->binding->type->layout->fields[bound->field].type == FIELD_DEVICE;
    if (!is_device && bound->transfer != TRANSFER_NAMED)
        return false;
    *value = value_of_member(typing, &bound->member);
    if (value->type == VALUE_INTEGER)
        *value = is_device ? device_value(typing->out, value->integer)
                           : named_by_family(typing, bound, value->integer);
    return true;
}

static int64_t octal_digits(uint32_t number)
{
    return number ? octal_digits(number / 8) * 10 + number % 8 : 0;
}

static bool is_plain_text(const struct typed_field *field)
{
    const struct piece *piece = field->pieces;
    return field->member && field->member->is_text && piece->conversion.kind == CONVERT_STRING &&
           piece->argument->kind == NODE_MEMBER && !piece->precision;
}

static struct value value_of(struct typing *typing, const struct typed_field *field)
{
    struct evaluation *evaluation = &typing->evaluation;
    buffer_clear(typing->printed);
    evaluation->failed = false;
    struct value value;
    if (field->bound && value_by_family(typing, field->bound, &value))
        return value;
    if (!field->pieces || is_plain_text(field))
        return value_of_member(typing, field->member);
    if (field->piece_count == 1 && !piece_is_text(field->pieces)) {
        value = integer_value((int64_t)evaluate_number(evaluation, field->pieces));
        /* Text cannot tell that a file's mode is octal, so its digits stand for it. */
        if (field->pieces->conversion.letter == 'o' && !field->bound)
            value.integer = octal_digits((uint32_t)value.integer);
    } else {
        buffer_append(typing->printed, field->opening);
        evaluate_pieces(evaluation, field->pieces, field->piece_count, typing->printed);
        buffer_append(typing->printed, span_starts_with(field->opening, SPAN("(")) ? SPAN(")") : SPAN(""));
        value = printed_value(typing);
        if (span_ends_with(field->key.size ? field->key : field->name, SPAN("dev")))
            value = device_or_text(typing->out, value.text);
    }
    return evaluation->failed ? (struct value){VALUE_NULL} : value;
}

bool tracepoint_typed_fields(struct tracepoint_reader *reader, struct span record, struct values *out,
                             struct job *job)
{
    const struct tracepoint *tracepoint = tracepoints_find_again(reader->tracepoints, record, job);
    if (!tracepoint)
        return false;
    const struct event_format *format = &tracepoint->format;
    struct typing typing = {{format, record, &reader->names, job, .bare_symbols = true},
                            member_walk_of(format, record),
                            &tracepoint->binding,
                            &reader->printed,
                            out};
    for (size_t i = 0; i < tracepoint->typed.count; i++) {
        const struct typed_field *field = &tracepoint->typed.fields[i];
        if (values_want(out, field->name) || (field->key.size && values_want(out, field->key)))
            values_add_with_key(out, field->name, field->key, value_of(&typing, field));
    }
    return job->status == JOB_OK && (!out->failed || job_no_memory(job));
}
