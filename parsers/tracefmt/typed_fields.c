/* A record's fields, as the tracepoint tables show them. */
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

/* False unless the member is a label that only its family can name. */
static bool name_by_family(struct typing *typing, const struct member *member, struct value *value)
{
    const struct binding *binding = typing->binding;
    const struct bound_field *bound = binding->fields, *end = bound + binding->count;
    while (bound < end && bound->member.offset != member->offset)
        bound++;
    struct span bytes;
    if (bound == end || bound->transfer != TRANSFER_NAMED ||
        !member_walk_take(&typing->members, &bound->member, &bytes))
        return false;
    union field_value fields[EVENT_MAX_FIELDS];
    struct event event = {.type = binding->type, .fields = fields, .present = binding->present};
    int64_t number = (int64_t)member_load(typing->evaluation.format, &bound->member, bytes.at);
    typing->out->failed |=
        !event_set_label(&event, bound->field, number, UNKNOWN_RELEASE, &typing->out->scratch);
    *value = text_value(event_text(&event, bound->field));
    return true;
}

static struct value value_of(struct typing *typing, const struct typed_field *field)
{
    struct evaluation *evaluation = &typing->evaluation;
    buffer_clear(typing->printed);
    evaluation->failed = false;
    struct value value;
    if (field->member && name_by_family(typing, field->member, &value))
        return value;
    if (!field->pieces ||
        (field->member && field->member->is_text && field->pieces->conversion.kind == CONVERT_STRING &&
         field->pieces->argument->kind == NODE_MEMBER && !field->pieces->precision))
        return value_of_member(typing, field->member);
    if (field->piece_count == 1 && !piece_is_text(field->pieces)) {
        value = integer_value((int64_t)evaluate_number(evaluation, field->pieces));
    } else {
        evaluate_pieces(evaluation, field->pieces, field->piece_count, typing->printed);
        value = printed_value(typing);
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
