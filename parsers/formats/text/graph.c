#include "parsers/formats/text/graph.h"

#include "parsers/base/number.h"
#include "parsers/formats/text/prefix.h"

static bool take_bar(struct span *s)
{
    *s = span_trim_left(*s);
    bool taken = span_take_char(s, '|');
    *s = span_trim_left(*s);
    return taken;
}

/* "18.304725 |" from funcgraph-abstime, or "250 us |" from the latency tracers. */
static bool take_time(struct span *s, struct event *event, bool *ticks)
{
    struct span rest = *s;
    int64_t ts;
    bool unitless;
    if (!take_timestamp(&rest, &ts, &unitless))
        return false;
    bool microseconds = unitless && ts < TIME_LIMIT / 1000 && span_take(&rest, SPAN(" us"));
    if (!take_bar(&rest))
        return false;
    if (event->untimed) {
        event->ts = microseconds ? ts * 1000 : ts;
        event->untimed = false;
        *ticks = unitless && !microseconds;
    }
    *s = rest;
    return true;
}

static void take_task_and_flags(struct span *s, struct event *event)
{
    struct span rest = *s, column = span_trim(span_take_until(&rest, '|')), comm;
    int32_t tid;
    if (rest.size && split_task(column, &comm, &tid)) {
        event_set_comm(event, comm);
        event->tid = tid;
        *s = rest;
        column = span_trim(span_take_until(&rest, '|'));
    }
    event->context = rest.size ? context_of_flags(column) : CONTEXT_UNKNOWN;
    if (event->context != CONTEXT_UNKNOWN)
        *s = rest;
}

/* Consumes "! 123.456 us |" or a blank column, if it comes next. */
static void take_duration(struct span *s)
{
    struct span rest = *s;
    int64_t duration;
    if (rest.size && span_find_char(SPAN("+!#*@$"), *rest.at))
        rest = span_trim_left(span_skip(rest, 1));
    if (take_scaled(&rest, 3, &duration) && !span_take(&rest, SPAN(" us")))
        return;
    if (take_bar(&rest))
        *s = rest;
}

static bool parse_comment(struct span text, struct event *event, struct body *body)
{
    if (span_ends_with(text, SPAN(" */")))
        text.size -= 3;
    body_parse_comment(text, body);
    event->payload = body->payload;
    return true;
}

static bool parse_switch(struct span text, struct event *event)
{
    const char *arrow = span_find(text, SPAN(" => "));
    event->kind = RECORD_GRAPH_SWITCH;
    struct span comm;
    if (!arrow || !split_task(span_between(text.at, arrow), &event->payload, &event->pid) ||
        !split_task(span_between(arrow + 4, span_end(text)), &comm, &event->tid))
        return false;
    event_set_comm(event, comm);
    return true;
}

bool graph_parse(struct span line, struct event *event, struct body *body, bool *ticks)
{
    struct span rest = span_trim(line);
    *event = (struct event){.kind = RECORD_GRAPH_DECORATION, .untimed = true, .tid = NO_TASK, .pid = NO_TASK};
    if (span_equals(rest, SPAN("------------------------------------------")) ||
        (span_starts_with(rest, SPAN("(Overruns: ")) && span_ends_with(rest, SPAN(")"))))
        return true;
    if (take_time(&rest, event, ticks))
        take_time(&rest, event, ticks);
    uint64_t cpu;
    if (!take_decimal(&rest, &cpu) || cpu >= CPU_LIMIT || !span_take_char(&rest, ')'))
        return false;
    event->cpu = (uint16_t)cpu;
    take_task_and_flags(&rest, event);
    event->payload = rest = span_trim_left(rest);
    if (span_starts_with(rest, SPAN("==========>")) || span_starts_with(rest, SPAN("<==========")))
        return true;
    take_duration(&rest);

    event->kind = RECORD_EVENT;
    if (span_take(&rest, SPAN("/* ")))
        return parse_comment(rest, event, body);
    bool is_exit = span_starts_with(rest, SPAN("}"));
    body->name = is_exit ? SPAN("funcgraph_exit") : SPAN("funcgraph_entry");
    return is_exit || span_find(rest, SPAN(") {")) || span_find(rest, SPAN(");")) ||
           parse_switch(rest, event);
}

struct graph_task {
    bool known;
    int32_t tid;
    char comm[16];
};

static struct graph_task *task_on(struct graph_tasks *tasks, unsigned cpu)
{
    return VEC_EXTEND(&tasks->by_cpu, (size_t)cpu + 1) ? &tasks->by_cpu.items[cpu] : NULL;
}

static void set_task(struct graph_task *task, int32_t tid, struct span comm)
{
    *task = (struct graph_task){.known = true, .tid = tid};
    memcpy(task->comm, comm.at, comm.size < sizeof task->comm ? comm.size : sizeof task->comm - 1);
}

bool graph_assign_tasks(struct graph_tasks *tasks, struct batch *batch)
{
    /* A CPU's first switch also tells who ran before it. */
    for (size_t i = 0; i < batch->events.count; i++) {
        const struct event *record = &batch->events.items[i];
        if (record->kind != RECORD_GRAPH_SWITCH)
            continue;
        struct graph_task *task = task_on(tasks, record->cpu);
        if (!task)
            return false;
        if (!task->known)
            set_task(task, record->pid, record->payload);
    }
    for (size_t i = 0; i < batch->events.count; i++) {
        struct event *record = &batch->events.items[i];
        bool needs_task = record->kind == RECORD_EVENT && record->tid == NO_TASK;
        if ((!needs_task && record->kind != RECORD_GRAPH_SWITCH) || record->cpu >= tasks->by_cpu.count)
            continue;
        struct graph_task *task = &tasks->by_cpu.items[record->cpu];
        if (!needs_task) {
            set_task(task, record->tid, event_comm(record));
        } else if (task->known) {
            record->tid = task->tid;
            event_set_comm(record, arena_copy(&batch->scratch, span_of(task->comm)));
            if (!record->comm)
                return false;
        }
    }
    return true;
}

void graph_tasks_free(struct graph_tasks *tasks)
{
    VEC_FREE(&tasks->by_cpu);
}
