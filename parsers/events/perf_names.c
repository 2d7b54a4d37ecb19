#include "parsers/events/perf_names.h"

static bool are_modifiers(struct span text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!span_find_char(SPAN("ukhpPGHSDIWebR"), text.at[i]))
            return false;
    }
    return true;
}

static bool is_recording_term(struct span term)
{
    static const char *const keys[] = {"freq",    "period",     "call-graph", "stack-size", "max-stack",
                                       "time",    "inherit",    "no-inherit", "overwrite",  "no-overwrite",
                                       "percore", "aux-output", "nr",         "cpu",        "branch_type"};
    struct span key = span_take_until(&term, '=');
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        if (span_equals(key, span_of(keys[i])))
            return true;
    }
    return !key.size;
}

struct span perf_tracepoint_name(struct span full)
{
    struct span parts = span_take_until(&full, '/');
    span_take_until(&parts, ':');
    struct span event = span_take_until(&parts, ':');
    return are_modifiers(event) ? SPAN("") : event;
}

struct span perf_counter_name(struct span full)
{
    struct span rest = full, name = span_take_until(&rest, '/'), terms = span_take_until(&rest, '/');
    while (terms.size) {
        const char *end = span_end(terms);
        if (!is_recording_term(span_take_until(&terms, ',')))
            return span_between(full.at, end < span_end(full) ? end + 1 : end);
    }
    for (const char *colon;
         (colon = span_find_last(name, ':')) && are_modifiers(span_between(colon + 1, span_end(name)));)
        name = span_between(name.at, colon);
    return name;
}
