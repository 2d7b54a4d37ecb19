/* Interrupt handlers and softirqs. */
#include "parsers/events/family.h"

static const struct slice_kind hardirq = {"irq", .args = {{"irq"}, {"ret", ARG_TEXT}}};
static const struct slice_kind softirq = {"softirq", .exclusive = true, .args = {{"vec"}}};

enum { NUMBER, WORD };

static const struct event_layout entry_layout = {
    .fields = {{"irq", FIELD_INTEGER}, {"name", FIELD_TEXT, OPTIONAL}, {"handler", FIELD_FUNCTION, OPTIONAL}},
    /* The last is Qualcomm's. */
    .spellings = {"irq={irq} name={name}", "irq={irq} handler={name}",
                  "irq={irq} name={name} handler={handler}"},
};

static const struct label_names result_names = {NAMES_OF_TRUTH("unhandled", "handled")};

static const struct event_layout exit_layout = {
    .fields = {{"irq", FIELD_INTEGER}, {"ret", FIELD_LABEL, OPTIONAL, .names = &result_names}},
    .spellings = {"irq={irq} ret={ret}", "irq={irq} return={ret}"},
};

static const struct label_names action_names = {NAMES_BY_NUMBER(
    "HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED", "HRTIMER", "RCU")};

static const struct event_layout softirq_layout = {
    .fields = {{"vec", FIELD_INTEGER}, {"action", FIELD_LABEL, .raw = "vec", &action_names}},
    .spellings = {"vec={vec} [action={action}]", "softirq={vec} action={action}"},
};

static bool has_valid_number(const struct event *event)
{
    return event_has(event, NUMBER) && event_number(event, NUMBER) == (int32_t)event_number(event, NUMBER);
}

static bool on_irq_entry(const struct scope *scope, const struct event *event)
{
    if (!has_valid_number(event))
        return false;
    interrupt_enter(scope->trace, scope->cpu, &hardirq, (int32_t)event_number(event, NUMBER),
                    intern_field(scope, event, WORD));
    return true;
}

static bool on_irq_exit(const struct scope *scope, const struct event *event)
{
    if (!has_valid_number(event))
        return false;
    struct irq_slice *slice =
        interrupt_exit(scope->trace, scope->cpu, &hardirq, (int32_t)event_number(event, NUMBER));
    if (!slice)
        return unmatched_end(scope, event);
    slice->result = intern_field(scope, event, WORD);
    return true;
}

static bool on_softirq_entry(const struct scope *scope, const struct event *event)
{
    if (!has_valid_number(event))
        return false;
    interrupt_enter(scope->trace, scope->cpu, &softirq, (int32_t)event_number(event, NUMBER),
                    intern_field(scope, event, WORD));
    return true;
}

static bool on_softirq_exit(const struct scope *scope, const struct event *event)
{
    return has_valid_number(event) &&
           (interrupt_exit(scope->trace, scope->cpu, &softirq, (int32_t)event_number(event, NUMBER)) ||
            unmatched_end(scope, event));
}

static const struct event_type events[] = {
    {"irq_handler_entry", &entry_layout, on_irq_entry, NEEDS_CPU},
    {"irq_handler_exit", &exit_layout, on_irq_exit, NEEDS_CPU},
    {"softirq_entry", &softirq_layout, on_softirq_entry, NEEDS_CPU},
    {"softirq_exit", &softirq_layout, on_softirq_exit, NEEDS_CPU},
    {0},
};

const struct event_family irq_family = {events};
