#include "parsers/events/dispatch.h"

#include "parsers/events/data_records.h"
#include "parsers/events/decoder.h"
#include "parsers/events/family.h"
#include "parsers/events/instances.h"
#include "parsers/events/stack_owners.h"

#include <inttypes.h>
#include <stdlib.h>

struct dispatch {
    struct trace *trace;
    uint64_t events_at_last_capture, events_at_last_data;
    struct stack_owners stack_owners;
    struct latest_events latest_events;
    struct cpu unknown_cpu;
    bool warned_of_no_cpu;
    VEC(size_t) marker_watchers; /* the families that have a before_marker */
    bool started;                /* a record with a time has been applied */
    void *states[];              /* by family */
};

struct dispatch *dispatch_create(struct trace *trace)
{
    struct dispatch *dispatch = calloc(1, sizeof *dispatch + event_family_count * sizeof(void *));
    if (!dispatch)
        return NULL;
    dispatch->trace = trace;
    dispatch->unknown_cpu = (struct cpu){.number = NO_CPU, .idle = thread_unknown(trace)};
    for (size_t i = 0; i < event_family_count; i++) {
        size_t size = event_families[i]->state_size;
        if ((size && !(dispatch->states[i] = calloc(1, size))) ||
            (event_families[i]->before_marker && !VEC_PUSH(&dispatch->marker_watchers, i))) {
            dispatch_free(dispatch);
            return NULL;
        }
    }
    return dispatch;
}

void dispatch_free(struct dispatch *dispatch)
{
    if (!dispatch)
        return;
    stack_owners_free(&dispatch->stack_owners);
    latest_events_free(&dispatch->latest_events);
    VEC_FREE(&dispatch->marker_watchers);
    for (size_t i = 0; i < event_family_count; i++) {
        if (dispatch->states[i] && event_families[i]->release)
            event_families[i]->release(dispatch->states[i]);
        free(dispatch->states[i]);
    }
    free(dispatch);
}

void dispatch_expect_stack_entries(struct dispatch *dispatch)
{
    dispatch->stack_owners.expects_entries = true;
}

static struct scope scope_for_family(const struct scope *scope, size_t family)
{
    struct scope theirs = *scope;
    theirs.state = scope->dispatch->states[family];
    return theirs;
}

bool offer_marker(const struct scope *scope, const struct event *event, struct span text)
{
    const char *colon = span_find_char(text, ':');
    for (size_t i = 0; colon && i < event_family_count; i++) {
        for (const struct marker_claim *claim = event_families[i]->markers; claim && claim->word; claim++) {
            if (span_equals(span_between(text.at, colon), span_of(claim->word))) {
                struct scope theirs = scope_for_family(scope, i);
                return claim->handle(&theirs, event, span_trim(span_between(colon + 1, span_end(text))));
            }
        }
    }
    return true;
}

void announce_marker(const struct scope *scope)
{
    const struct dispatch *dispatch = scope->dispatch;
    for (size_t i = 0; i < dispatch->marker_watchers.count; i++) {
        size_t family = dispatch->marker_watchers.items[i];
        struct scope theirs = scope_for_family(scope, family);
        event_families[family]->before_marker(&theirs);
    }
}

static struct thread *find_task(struct trace *trace, struct cpu *cpu, const struct event *event)
{
    /* Perfetto does not tell which task runs before a CPU's first switch. */
    if (event->tid == NO_TASK && !event->line && !cpu->running)
        return thread_unknown(trace);
    /* A few events can still follow a task's last switch, such as that switch's stack trace. */
    struct thread *previous = cpu->previous;
    if (previous && previous->dead && !previous->freed && thread_find(trace, event->tid) == previous)
        return previous;
    return thread_get(trace, event->tid, cpu);
}

/* Takes from the event's prefix what it says about the running task. */
NEVER_INLINE struct thread *meet_task(struct trace *trace, struct cpu *cpu, const struct event *event)
{
    struct thread *thread = cpu->task;
    if (!thread || thread->tid != event->tid || thread->dead)
        thread = cpu->task = find_task(trace, cpu, event);
    if (thread->running_on && thread->running_on != cpu)
        sched_lose_thread(trace, thread);
    thread->last_cpu = event->cpu;
    if (event->tid > 0)
        thread_set_name(trace, thread, event_comm(event), NAME_FROM_PREFIX);
    if (event->pid > 0)
        thread_set_pid(trace, thread, event->pid, PID_FROM_COLUMN);
    return thread;
}

/* Whether meet_task would change nothing. A thread that is running has that CPU as its last. */
ALWAYS_INLINE bool is_well_known(const struct thread *thread, const struct event *event)
{
    return LIKELY(thread) && LIKELY(thread->tid == event->tid) && LIKELY(thread->last_cpu == event->cpu) &&
           LIKELY(!thread->dead) && LIKELY(thread->name_source > NAME_FROM_PREFIX) &&
           (thread->pid_source == PID_FROM_COLUMN || LIKELY(event->pid <= 0));
}

NEVER_INLINE void report_problems(struct trace *trace, const struct event *event, bool handled)
{
    if (!handled)
        problem_add(trace, PROBLEM_MALFORMED_EVENT, site_of(event), "the payload is not in a known form");
    if (trace->exceeded_limit)
        problem_add(trace, PROBLEM_LIMIT_EXCEEDED, site_of(event), "%s", trace->exceeded_limit);
    trace->exceeded_limit = NULL;
}

ALWAYS_INLINE void handle(struct dispatch *dispatch, struct trace *trace, struct scope *scope,
                          const struct event *event)
{
    const struct known_event *known = event->type;
    scope->state = dispatch->states[known->family];
    scope->variant = known->type->variant;
    bool handled = LIKELY(!event->malformed) && known->type->handle(scope, event);
    if (UNLIKELY(!handled || trace->exceeded_limit))
        report_problems(trace, event, handled);
}

static void apply_gap(struct dispatch *dispatch, struct cpu *cpu)
{
    if (!cpu)
        return;
    for (size_t i = 0; i < event_family_count; i++) {
        if (event_families[i]->gap)
            event_families[i]->gap(dispatch->trace, dispatch->states[i], cpu);
    }
    trace_gap(dispatch->trace, cpu);
}

static void apply_loss(struct dispatch *dispatch, const struct event *record)
{
    struct trace *trace = dispatch->trace;
    struct problem_site site = {.line = record->line, .text = event_line(record)};
    uint64_t lost = record->notice->lost;
    trace->lost_events = lost > INT64_MAX - trace->lost_events ? INT64_MAX : trace->lost_events + lost;
    if (record->cpu == NO_CPU) {
        problem_add(trace, PROBLEM_LOST_EVENTS, site, "%" PRIu64 " events were lost on some CPUs", lost);
        return;
    }
    if (lost)
        problem_add(trace, PROBLEM_LOST_EVENTS, site, "CPU %u lost %" PRIu64 " events", record->cpu, lost);
    else
        problem_add(trace, PROBLEM_LOST_EVENTS, site, "CPU %u lost events", record->cpu);
    apply_gap(dispatch, trace_cpu(trace, record->cpu));
}

static void apply_new_capture(struct dispatch *dispatch)
{
    struct trace *trace = dispatch->trace;
    if (dispatch->events_at_last_capture == trace->event_count)
        return;
    dispatch->events_at_last_capture = trace->event_count;
    trace->has_several_captures = true;
    /* The earlier capture is whole up to its end. */
    for (size_t i = 0; i < trace->cpus.count; i++) {
        struct cpu *cpu = trace->cpus.items[i];
        if (!cpu || !(cpu->task || cpu->open_counters.count))
            continue;
        cpu->last_ts = trace->now;
        if (cpu->running)
            cpu->running->last_ts = trace->now;
        apply_gap(dispatch, cpu);
    }
}

static inline void advance_time(struct dispatch *dispatch, const struct event *record)
{
    struct trace *trace = dispatch->trace;
    if (!dispatch->started)
        trace->start_ts = record->ts;
    dispatch->started = true;
    trace->now = record->ts;
    trace->locator = record->locator;
}

/* Events leave this undone until the time moves on without them. */
static void note_last_event(struct dispatch *dispatch)
{
    struct trace *trace = dispatch->trace;
    if (dispatch->events_at_last_data != trace->event_count)
        trace->of_events.end = trace->now;
    dispatch->events_at_last_data = trace->event_count;
}

NEVER_INLINE void handle_with_stack(struct scope *scope, const struct event *event)
{
    struct row_counts before = count_rows(scope->trace);
    if (event->type)
        handle(scope->dispatch, scope->trace, scope, event);
    stack_owners_note(&scope->dispatch->stack_owners, scope->trace, scope->thread, event, before);
}

NEVER_INLINE void apply_other_record(struct dispatch *dispatch, const struct event *record)
{
    struct trace *trace = dispatch->trace;
    if (record->kind == RECORD_LOST) {
        apply_loss(dispatch, record);
    } else if (record->kind == RECORD_NEW_CAPTURE) {
        apply_new_capture(dispatch);
    } else if (record->kind == RECORD_PROBLEM) {
        struct span message = record->notice->message;
        problem_add(trace, record->notice->problem, site_of(record), "%.*s", (int)message.size, message.at);
    } else if (record->kind == RECORD_DATA) {
        note_last_event(dispatch);
        if (!record->untimed)
            advance_time(dispatch, record);
        struct scope scope = {.trace = trace, .dispatch = dispatch};
        if (record->stack)
            handle_with_stack(&scope, record);
        else if (record->type)
            handle(dispatch, trace, &scope, record);
    }
}

/* perf leaves the CPU out when it records one program. */
NEVER_INLINE void apply_without_cpu(struct dispatch *dispatch, const struct event *event)
{
    struct trace *trace = dispatch->trace;
    struct thread *thread = event->tid > 0 ? thread_get(trace, event->tid, NULL) : thread_unknown(trace);
    if (event->tid > 0) {
        thread_set_name(trace, thread, event_comm(event), NAME_FROM_PREFIX);
        if (event->pid > 0)
            thread_set_pid(trace, thread, event->pid, PID_FROM_COLUMN);
    }
    if (!thread->running_on)
        thread->last_cpu = NO_CPU;
    thread->last_ts = event->ts;
    struct event handled = *event;
    if (event->type && event->type->type->needs_cpu) {
        handled.type = NULL;
        if (!dispatch->warned_of_no_cpu)
            problem_add(trace, PROBLEM_UNSUPPORTED_VALUE, site_of(event),
                        "scheduler and interrupt events that do not name their CPU make no rows");
        dispatch->warned_of_no_cpu = true;
    }
    struct scope scope = {trace, &dispatch->unknown_cpu, thread, .dispatch = dispatch};
    if (event->stack)
        handle_with_stack(&scope, &handled);
    else if (handled.type)
        handle(dispatch, trace, &scope, event);
}

static void meet_cpu(struct dispatch *dispatch, struct cpu *cpu, int64_t ts)
{
    cpu->worked_unseen = cpu_missed_work(dispatch->trace, cpu);
    if (cpu->worked_unseen)
        apply_gap(dispatch, cpu);
    cpu->first_ts = cpu->last_ts = ts;
}

ALWAYS_INLINE void note_event(struct cpu *cpu, struct thread *thread, const struct event *event)
{
    cpu->longest_silence = later_of(cpu->longest_silence, event->ts - cpu->last_ts);
    cpu->last_ts = thread->last_ts = event->ts;
    cpu->last_type = event->type;
}

/* Any record, by all the rules. */
NEVER_INLINE void apply_record(struct dispatch *dispatch, const struct event *record)
{
    struct trace *trace = dispatch->trace;
    if (record->kind != RECORD_EVENT) {
        apply_other_record(dispatch, record);
        return;
    }
    if (!trace->event_count++)
        trace->of_events.ts = record->ts;
    advance_time(dispatch, record);
    if (record->cpu == NO_CPU) {
        apply_without_cpu(dispatch, record);
        return;
    }
    struct scope scope = {trace, trace_cpu(trace, record->cpu), .dispatch = dispatch};
    if (!scope.cpu)
        return;
    if (scope.cpu->first_ts == NO_TIME)
        meet_cpu(dispatch, scope.cpu, record->ts);
    if (record->instance || scope.cpu->has_instances) {
        bool skip = is_copy(&dispatch->latest_events, trace, scope.cpu, record);
        scope.cpu->has_instances = true;
        if (skip)
            return;
    }
    scope.thread = meet_task(trace, scope.cpu, record);
    note_event(scope.cpu, scope.thread, record);
    if (record->stack || dispatch->stack_owners.expects_entries)
        handle_with_stack(&scope, record);
    else if (record->type)
        handle(dispatch, trace, &scope, record);
}

/* The same for most records: an event without a stack, of a well-known task. */
ALWAYS_INLINE bool apply_usual_event(struct dispatch *dispatch, struct trace *trace, struct scope *scope,
                                     const struct event *event)
{
    if (UNLIKELY(event->kind != RECORD_EVENT) || UNLIKELY(event->stack) ||
        UNLIKELY(event->cpu >= trace->cpus.count))
        return false;
    struct cpu *cpu = trace->cpus.items[event->cpu];
    if (UNLIKELY(!cpu) || UNLIKELY(event->instance | cpu->has_instances) || !is_well_known(cpu->task, event))
        return false;
    scope->cpu = cpu;
    scope->thread = cpu->task;
    trace->event_count++;
    trace->locator = event->locator;
    trace->now = event->ts;
    note_event(cpu, scope->thread, event);
    if (event->type)
        handle(dispatch, trace, scope, event);
    return true;
}

/* The same where a stack entry may follow. */
ALWAYS_INLINE bool apply_usual_owner(struct dispatch *dispatch, struct trace *trace, struct scope *scope,
                                     const struct event *event)
{
    const struct stack_owners *owners = &dispatch->stack_owners;
    struct cpu_owners *cpu =
        LIKELY(event->cpu < owners->by_cpu.count) ? owners->by_cpu.items[event->cpu] : NULL;
    struct row_counts before = count_rows(trace);
    if (UNLIKELY(!cpu) || !apply_usual_event(dispatch, trace, scope, event))
        return false;
    stack_owners_remember(cpu, trace, scope->thread, event, before);
    return true;
}

/* Another core may have written the records. */
enum { RECORDS_AHEAD = 8 };

void dispatch_records(struct dispatch *dispatch, const struct event *const *records, size_t count)
{
    struct trace *trace = dispatch->trace;
    struct scope scope = {.trace = trace, .dispatch = dispatch};
    const struct event *const *end = records + count;
    bool expects_entries = dispatch->stack_owners.expects_entries;
    for (; records < end && LIKELY(!trace->out_of_memory); records++) {
        if (LIKELY(end - records > RECORDS_AHEAD)) {
            __builtin_prefetch(records[RECORDS_AHEAD]);
            __builtin_prefetch(&records[RECORDS_AHEAD]->kind);
        }
        if (expects_entries ? !apply_usual_owner(dispatch, trace, &scope, *records)
                            : !apply_usual_event(dispatch, trace, &scope, *records))
            apply_record(dispatch, *records);
    }
}

void dispatch_finish(struct dispatch *dispatch)
{
    note_last_event(dispatch);
    for (size_t i = 0; i < event_family_count; i++) {
        if (event_families[i]->finish)
            event_families[i]->finish(dispatch->trace, dispatch->states[i]);
    }
}
