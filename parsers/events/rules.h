/* Simple events need no handler. A rule in the event's row says what it makes:
 *
 *   {"clk_set_rate", &rate_layout, RULE(.counters = {{"clock_rate", "{name}", "rate"}})},
 *   {"scrub_begin", &begin_layout, RULE(.begins = &scrub)},
 *
 * Rules call fields by their names in the layout. A template is text in which {field} stands for the field's
 * value, and {field?yes:no} for one of two words, by whether the field is not 0. */
#ifndef FTRACE_EVENTS_RULES_H
#define FTRACE_EVENTS_RULES_H

#include "parsers/events/family.h"

struct counter_rule {
    const char *category;
    const char *name;  /* a template */
    const char *value; /* a field; without one, the value is `constant` */
    int64_t constant;
    int64_t scale; /* multiplies the value, unless it is 0 */
    bool may_fail; /* then its value is 0 or an errno, as a C int, and makes no sample */
    /* These are optional fields. */
    const char *plus, *minus; /* a change that the value does not include yet */
    const char *cpu;          /* whose counter it is */
    const char *pid;          /* likewise; 0 means the whole system */
    const char *instance;     /* tells several of one name apart: from 1, it is appended as " #1" */
};

/* A row of async_slices, or an instant in thread_slices. */
struct slice_rule {
    struct slice_kind kind;
    /* Where each of the kind's args comes from. */
    struct arg_source {
        const char *field;
        const char *older_field; /* for an event that lacks the first */
        bool at_end;
        bool is_int; /* it is C's int, which some tools print as unsigned */
    } args[MAX_SLICE_ARGS];

    /* Templates. An instant without a track is its thread's. */
    const char *name, *track;
    const char *final_name; /* the end renames the slice */

    /* An end belongs to the oldest open begin with the same values of these fields. */
    const char *key[2];
    bool per_thread; /* and the same thread; then key[0] has at most 32 bits */

    bool from_interrupts; /* its events can come from an interrupt, and then belong to no thread */
};

struct event_rule {
    struct counter_rule counters[2];
    const struct slice_rule *begins, *ends, *instant;
    /* If the event both begins and ends a slice, this label tells which: it is "begin", or not. */
    const char *direction;
    const char *unless; /* the event makes nothing if this field is not 0 */
};

bool apply_rule(const struct scope *scope, const struct event *event);

#define RULE(...)                                                                                            \
    apply_rule, .rule = &(const struct event_rule)                                                           \
    {                                                                                                        \
        __VA_ARGS__                                                                                          \
    }

#endif
