/* Interrupts that one CPU sends to others, and their handlers. */
#include "parsers/events/family.h"

static const struct slice_kind handler = {"ipi"};

static const struct event_layout handler_layout = {
    .fields = {{"reason", FIELD_PHRASE}},
    .spellings = {"({reason})"},
};

static bool on_entry(const struct scope *scope, const struct event *event)
{
    interrupt_enter(scope->trace, scope->cpu, &handler, 0, trace_intern(scope->trace, event_text(event, 0)));
    return true;
}

static bool on_exit_event(const struct scope *scope, const struct event *event)
{
    return interrupt_exit(scope->trace, scope->cpu, &handler, 0) || unmatched_end(scope, event);
}

enum { TARGET, PURPOSE, CALLSITE };

static const struct slice_kind to_one = {"ipi_send", .args = {{"target_cpu"}, {"callsite", ARG_TEXT}}};
static const struct slice_kind to_many = {"ipi_send",
                                          .args = {{"target_mask", ARG_TEXT}, {"callsite", ARG_TEXT}}};

static const struct event_layout raise_layout = {
    .fields = {{"target_mask", FIELD_TEXT, OPTIONAL, .raw = "target_cpus"}, {"reason", FIELD_PHRASE}},
    .spellings = {"target_mask={target_mask} ({reason})"},
};

static const struct event_layout cpu_layout = {
    .fields = {{"cpu", FIELD_INTEGER}, {"callback", FIELD_FUNCTION}, {"callsite", FIELD_FUNCTION}},
    .spellings = {"cpu={cpu} callsite={callsite} callback={callback}"},
};

static const struct event_layout mask_layout = {
    .fields = {{"cpumask", FIELD_TEXT}, {"callback", FIELD_FUNCTION}, {"callsite", FIELD_FUNCTION}},
};

static bool on_send(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    struct span name = event_text(event, PURPOSE);
    if (span_equals(name, SPAN("0x0")) || span_equals(name, SPAN("0")) || span_equals(name, SPAN("(nil)")))
        name = SPAN("reschedule");
    struct slice *slice = add_track_instant(scope, event, scope->variant ? &to_many : &to_one,
                                            trace_intern(trace, SPAN("ipi_send")), name);
    copy_field(scope, slice, 0, event, TARGET);
    copy_field(scope, slice, 1, event, CALLSITE);
    return true;
}

static const struct event_type events[] = {
    {"ipi_entry", &handler_layout, on_entry, NEEDS_CPU},
    {"ipi_exit", &handler_layout, on_exit_event, NEEDS_CPU},
    {"ipi_raise", &raise_layout, on_send, true},
    {"ipi_send_cpu", &cpu_layout, on_send, false},
    {"ipi_send_cpumask", &mask_layout, on_send, true},
    {0},
};

const struct event_family ipi_family = {events};
