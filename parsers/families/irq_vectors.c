/* x86's interrupts that have no driver's handler: the timer, and those that CPUs send each other. */
#include "parsers/events/family.h"

enum { LOCAL, SENT };

static const struct slice_kind kinds[] = {{"irq", .args = {{"vector"}}}, {"ipi", .args = {{"vector"}}}};

static const struct event_layout layout = {.fields = {{"vector", FIELD_INTEGER}},
                                           .spellings = {"vector={vector}"}};

static bool on_entry(const struct scope *scope, const struct event *event)
{
    struct span name = span_front(event_name(event), event_name(event).size - strlen("_entry"));
    interrupt_enter(scope->trace, scope->cpu, &kinds[scope->variant], (int32_t)event_number(event, 0),
                    trace_intern(scope->trace, name));
    return true;
}

static bool on_exit_event(const struct scope *scope, const struct event *event)
{
    return interrupt_exit(scope->trace, scope->cpu, &kinds[scope->variant],
                          (int32_t)event_number(event, 0)) ||
           unmatched_end(scope, event);
}

/* clang-format off */
#define VECTOR(name, kind) \
    {name "_entry", &layout, on_entry, kind, NEEDS_CPU}, {name "_exit", &layout, on_exit_event, kind, NEEDS_CPU}
/* clang-format on */

static const struct event_type events[] = {
    VECTOR("local_timer", LOCAL),         VECTOR("irq_work", LOCAL),        VECTOR("spurious_apic", LOCAL),
    VECTOR("error_apic", LOCAL),          VECTOR("thermal_apic", LOCAL),    VECTOR("threshold_apic", LOCAL),
    VECTOR("deferred_error_apic", LOCAL), VECTOR("reschedule", SENT),       VECTOR("call_function", SENT),
    VECTOR("call_function_single", SENT), VECTOR("x86_platform_ipi", SENT), {0},
};

const struct event_family irq_vectors_family = {events};
