/* What an event family is made of, and what its handlers can use. */
#ifndef FTRACE_EVENTS_FAMILY_H
#define FTRACE_EVENTS_FAMILY_H

#include "parsers/events/labels.h"
#include "parsers/model/trace.h"

/* Where an event happened, as the model knows it. */
struct scope {
    struct trace *trace;
    struct cpu *cpu;       /* its number is NO_CPU if the event names none */
    struct thread *thread; /* the running task, even if an interrupt made the event */
    void *state;           /* the family's own, zeroed at the start of the import */
    int variant;           /* from the event's row in the family's table */
    struct dispatch *dispatch;
};

/* A handler returns false to refuse the payload, which gives a malformed_event row. */
struct event_type {
    const char *name;                  /* with a final '*', every event whose name starts so */
    const struct event_layout *layout; /* NULL if no field is needed */
    bool (*handle)(const struct scope *scope, const struct event *event);
    int variant;                   /* tells apart events that share a handler */
    bool needs_cpu;                /* it means nothing without its CPU, which perf does not always record */
    const struct event_rule *rule; /* what apply_rule makes of it; see rules.h */
};

#define NEEDS_CPU .needs_cpu = true

/* Claims markers of the form "word: rest". */
struct marker_claim {
    const char *word;
    bool (*handle)(const struct scope *scope, const struct event *event, struct span rest);
};

struct event_family {
    const struct event_type *events; /* ends with a zeroed row */
    /* All that follow are optional. */
    const struct marker_claim *markers; /* ends with a zeroed row */
    size_t state_size;
    void (*before_marker)(const struct scope *scope);               /* the thread is about to write one */
    void (*gap)(struct trace *trace, void *state, struct cpu *cpu); /* the CPU lost events */
    void (*finish)(struct trace *trace, void *state);               /* after the last event */
    void (*release)(void *state);                                   /* frees what the state points to */
};

extern const struct event_family *const event_families[];
extern const size_t event_family_count;

static inline struct problem_site site_of(const struct event *event)
{
    return (struct problem_site){event->line, event_name(event), event_line(event)};
}

/* Reports an end whose beginning was not seen. Returns true, for `return slice || unmatched_end(...)`. */
bool unmatched_end(const struct scope *scope, const struct event *event);

/* The thread that did what the event says; NULL if that was an interrupt or the idle task. */
static inline struct thread *acting_thread(const struct scope *scope, const struct event *event)
{
    /* Without the flags column, the interrupt events still tell. */
    const struct open_interrupts *open = &scope->cpu->interrupts;
    bool interrupt = event->context == CONTEXT_UNKNOWN ? open->count && open->interrupted == scope->thread
                                                       : event->context != CONTEXT_TASK;
    return interrupt || scope->thread->tid <= 0 ? NULL : scope->thread;
}

/* The thread that a payload's fields give by number and name; NULL if the number is no tid. */
ALWAYS_INLINE struct thread *named_thread(const struct scope *scope, int64_t tid, struct span name)
{
    if (UNLIKELY((uint64_t)tid > INT32_MAX))
        return NULL;
    struct thread *thread = thread_get(scope->trace, (int32_t)tid, scope->cpu);
    thread_set_name(scope->trace, thread, name, NAME_FROM_PAYLOAD);
    return thread;
}

/* Adds a slice of no duration to the acting thread's stack, or else to a track named after its category. */
struct slice *add_instant(const struct scope *scope, const struct event *event, const struct slice_kind *kind,
                          struct span name);
struct slice *add_track_instant(const struct scope *scope, const struct event *event,
                                const struct slice_kind *kind, string_id track, struct span name);

/* A text field; NO_STRING if the event lacks it or it is empty. */
static inline string_id intern_field(const struct scope *scope, const struct event *event, int field)
{
    return event_has(event, field) ? trace_intern_or_none(scope->trace, event_text(event, field)) : NO_STRING;
}

/* For slice_end_of: a hash of two fields, which may be the same one. 0 if the event has neither. */
uint32_t identity_of(const struct event *event, int first, int second);

/* Perfetto keeps no pointers, so there an object is known only by its function. */
static inline uint32_t identity_of_object(const struct event *event, int pointer, int function)
{
    int field = event_has(event, pointer) ? pointer : function;
    return identity_of(event, field, field);
}

/* slice_end, for an event that says what it is about. If no open slice has that identity, the innermost of
 * the kind may have lost its own end, and is not given this one. An identity of 0 fits any other. */
struct slice *slice_end_of(struct trace *trace, struct thread *thread, const struct slice_kind *kind,
                           uint32_t identity, int64_t ts);

/* Sets an arg from a field, if the event has it. */
void copy_field(const struct scope *scope, struct slice *slice, int arg, const struct event *event,
                int field);

/* Likewise the first `count` args, from the fields in the same places. */
void copy_fields(const struct scope *scope, struct slice *slice, const struct event *event, int count);

/* Gives a marker to the family that claims its leading word. False if that family refuses it. */
bool offer_marker(const struct scope *scope, const struct event *event, struct span text);

/* Calls each family's before_marker. */
void announce_marker(const struct scope *scope);

/* A FIELD_DEVICE as text: "254,0". */
string_id device_name(struct trace *trace, int64_t device);

#endif
