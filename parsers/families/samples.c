/* A profiler's samples. */
#include "parsers/model/samples.h"

#include "parsers/events/data_records.h"
#include "parsers/events/frames.h"
#include "parsers/families/listed_tasks.h"

const struct row_type profile_samples = {sizeof(struct sample)};

static const struct event_layout layout = {
    .fields = {[SAMPLE_NAME] = {"name", FIELD_TEXT, OPTIONAL},
               [SAMPLE_PERIOD] = {"period", FIELD_INTEGER, OPTIONAL}},
};

static const struct thread *sampled_thread(struct trace *trace, const struct event *event)
{
    if (event->tid != 0 || event->cpu == NO_CPU)
        return recorded_thread(trace, event);
    struct cpu *cpu = trace_cpu(trace, event->cpu);
    return cpu ? thread_get(trace, 0, cpu) : NULL;
}

static bool on_sample(const struct scope *scope, const struct event *event)
{
    const struct thread *thread = scope->thread ? scope->thread : sampled_thread(scope->trace, event);
    struct sample *sample = row_set_add(scope->trace, &profile_samples);
    if (sample)
        *sample = (struct sample){
            .time = {scope->trace->now, scope->trace->now},
            .utid = thread ? thread->utid : 0,
            .name = intern_field(scope, event, SAMPLE_NAME),
            .stack = event->stack ? stack_intern(scope->trace, recorded_stack(event->stack)) : NO_STACK,
            .cpu = event->cpu,
            .period = event_has(event, SAMPLE_PERIOD) ? event_number(event, SAMPLE_PERIOD) : -1,
        };
    return true;
}

static const struct event_type events[] = {{SAMPLE_RECORD, &layout, on_sample}, {0}};

const struct event_family samples_family = {events};
