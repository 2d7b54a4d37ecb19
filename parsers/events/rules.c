#include "parsers/events/rules.h"

#include "parsers/events/decoder.h"

#include <inttypes.h>

enum { NO_FIELD = -1 };

/* NO_FIELD if this event lacks it. */
static int find_field(const struct event *event, struct span name)
{
    const struct field *fields = event->type->layout->fields;
    for (int i = 0; name.size && i < EVENT_MAX_FIELDS && fields[i].name; i++) {
        if (*fields[i].name == *name.at && span_equals(span_of(fields[i].name), name))
            return event_has(event, i) ? i : NO_FIELD;
    }
    return NO_FIELD;
}

static int field_named(const struct event *event, const char *name)
{
    return name ? find_field(event, span_of(name)) : NO_FIELD;
}

static enum field_type type_of(const struct event *event, int field)
{
    return event->type->layout->fields[field].type;
}

/* A text gives its string_id, and a missing field 0. */
static int64_t value_of(struct trace *trace, const struct event *event, const char *name)
{
    int field = field_named(event, name);
    if (field == NO_FIELD)
        return 0;
    return field_is_number(type_of(event, field)) ? event_number(event, field)
                                                  : trace_intern(trace, event_text(event, field));
}

/* `inside` is what stands between a template's braces. */
static void append_placeholder(struct buffer *out, const struct event *event, struct span inside)
{
    int field = find_field(event, span_take_until(&inside, '?'));
    if (field == NO_FIELD)
        return;
    if (inside.size) {
        struct span yes = span_take_until(&inside, ':');
        buffer_append(out, event_number(event, field) ? yes : inside);
    } else if (field_is_number(type_of(event, field))) {
        buffer_append_integer(out, event_number(event, field));
    } else {
        buffer_append(out, event_text(event, field));
    }
}

static string_id fill_template(struct trace *trace, const struct event *event, const char *template)
{
    if (!template)
        return NO_STRING;
    struct span rest = span_of(template);
    if (!span_find_char(rest, '{'))
        return trace_intern(trace, rest);
    struct buffer text = {0};
    while (rest.size) {
        buffer_append(&text, span_take_until(&rest, '{'));
        append_placeholder(&text, event, span_take_until(&rest, '}'));
    }
    string_id id = trace_check(trace, !text.failed) ? trace_intern(trace, buffer_span(&text)) : NO_STRING;
    buffer_free(&text);
    return id;
}

static bool sample_counter(struct trace *trace, const struct event *event, const struct counter_rule *rule)
{
    int64_t value = rule->value ? value_of(trace, event, rule->value) : rule->constant;
    if (rule->may_fail && (int32_t)value <= 0)
        return true;
    int64_t cpu = value_of(trace, event, rule->cpu), pid = value_of(trace, event, rule->pid);
    if (cpu < 0 || cpu >= CPU_LIMIT || pid < 0 || pid > INT32_MAX ||
        __builtin_add_overflow(value, value_of(trace, event, rule->plus), &value) ||
        __builtin_sub_overflow(value, value_of(trace, event, rule->minus), &value) ||
        (rule->scale && __builtin_mul_overflow(value, rule->scale, &value)))
        return false;
    struct span name = strings_text(&trace->strings, fill_template(trace, event, rule->name));
    int64_t instance = value_of(trace, event, rule->instance);
    if (instance)
        name = strings_text(&trace->strings, trace_intern_format(trace, "%s #%" PRId64, name.at, instance));
    row_id upid = pid ? process_get(trace, pid) : 0;
    counter_set(trace, counter_get(trace, rule->category, name, rule->cpu ? (unsigned)cpu : NO_CPU, upid),
                value);
    return true;
}

static void set_args(const struct scope *scope, const struct event *event, const struct slice_rule *rule,
                     struct slice *slice, bool at_end)
{
    struct trace *trace = scope->trace;
    for (int arg = 0; arg < MAX_SLICE_ARGS && rule->args[arg].field; arg++) {
        const struct arg_source *source = &rule->args[arg];
        if (source->at_end != at_end)
            continue;
        int field = field_named(event, source->field);
        if (field == NO_FIELD)
            field = field_named(event, source->older_field);
        if (field == NO_FIELD)
            continue;
        if (type_of(event, field) == FIELD_DEVICE)
            slice_set_number(trace, slice, arg, device_name(trace, event_number(event, field)));
        else if (source->is_int)
            slice_set_number(trace, slice, arg, (int32_t)event_number(event, field));
        else
            copy_field(scope, slice, arg, event, field);
    }
}

static struct async_key key_of(const struct scope *scope, const struct event *event,
                               const struct slice_rule *rule)
{
    uint64_t thread = rule->per_thread ? (uint64_t)scope->thread->utid << 32 : 0;
    return (struct async_key){&rule->kind, thread ^ (uint64_t)value_of(scope->trace, event, rule->key[0]),
                              (uint64_t)value_of(scope->trace, event, rule->key[1]),
                              .ambiguous = !rule->kind.exclusive};
}

static const struct thread *thread_of(const struct scope *scope, const struct event *event,
                                      const struct slice_rule *rule)
{
    return rule->from_interrupts ? acting_thread(scope, event) : scope->thread;
}

static void begin_slice(const struct scope *scope, const struct event *event, const struct slice_rule *rule)
{
    struct trace *trace = scope->trace;
    string_id name = fill_template(trace, event, rule->name),
              track = fill_template(trace, event, rule->track);
    struct async_key key = key_of(scope, event, rule);
    set_args(scope, event, rule,
             async_begin(trace, key, thread_of(scope, event, rule), scope->cpu, name, track), false);
}

static void end_slice(const struct scope *scope, const struct event *event, const struct slice_rule *rule)
{
    struct slice *slice =
        async_end(scope->trace, key_of(scope, event, rule), thread_of(scope, event, rule), scope->cpu);
    if (!slice) {
        unmatched_end(scope, event);
        return;
    }
    if (rule->final_name)
        slice->name = fill_template(scope->trace, event, rule->final_name);
    set_args(scope, event, rule, slice, true);
}

static void mark_instant(const struct scope *scope, const struct event *event, const struct slice_rule *rule)
{
    struct trace *trace = scope->trace;
    string_id track = fill_template(trace, event, rule->track);
    struct span name = strings_text(&trace->strings, fill_template(trace, event, rule->name));
    struct slice *slice = rule->track ? add_track_instant(scope, event, &rule->kind, track, name)
                                      : add_instant(scope, event, &rule->kind, name);
    set_args(scope, event, rule, slice, false);
}

bool apply_rule(const struct scope *scope, const struct event *event)
{
    const struct event_rule *rule = event->type->type->rule;
    if (value_of(scope->trace, event, rule->unless))
        return true;
    for (size_t i = 0; i < COUNT_OF(rule->counters) && rule->counters[i].category; i++) {
        if (!sample_counter(scope->trace, event, &rule->counters[i]))
            return false;
    }
    int direction = field_named(event, rule->direction);
    if (direction == NO_FIELD ? rule->begins != NULL
                              : span_equals(event_text(event, direction), SPAN("begin")))
        begin_slice(scope, event, rule->begins);
    else if (rule->ends)
        end_slice(scope, event, rule->ends);
    if (rule->instant)
        mark_instant(scope, event, rule->instant);
    return true;
}
