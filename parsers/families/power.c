/* CPU frequency and idle states. */
#include "parsers/events/family.h"

enum power_counter { CPU_FREQUENCY, POWER_FREQUENCY, CPU_IDLE, POWER_COUNTER_COUNT };

enum { NOT_IDLE = -1, POWER_TYPE_IDLE = 1 };

struct cpu_counters {
    row_id ids[POWER_COUNTER_COUNT];
};

struct power_state {
    VEC(struct cpu_counters) by_cpu;
};

enum { CPU_ID, STATE, TYPE };

NEVER_INLINE bool sample_first(const struct scope *scope, unsigned cpu, enum power_counter which,
                               int64_t value)
{
    static const char *const names[] = {"cpu_frequency", "power_frequency", "cpu_idle"};
    struct power_state *state = scope->state;
    if (trace_check(scope->trace, VEC_EXTEND(&state->by_cpu, (size_t)cpu + 1))) {
        row_id counter = counter_get(scope->trace, "power", span_of(names[which]), cpu, 0);
        counter_set(scope->trace, state->by_cpu.items[cpu].ids[which] = counter, value);
    }
    return true;
}

ALWAYS_INLINE bool sample(const struct scope *scope, const struct event *event, enum power_counter which,
                          int64_t value)
{
    const struct power_state *state = scope->state;
    uint64_t cpu = LIKELY(event_has(event, CPU_ID)) ? (uint64_t)event_number(event, CPU_ID) : event->cpu;
    if (UNLIKELY(cpu >= state->by_cpu.count || !state->by_cpu.items[cpu].ids[which]))
        return cpu < CPU_LIMIT && sample_first(scope, (unsigned)cpu, which, value);
    counter_set(scope->trace, state->by_cpu.items[cpu].ids[which], value);
    return true;
}

static const struct event_layout cpu_layout = {
    .fields = {{"cpu_id", FIELD_INTEGER}, {"state", FIELD_INTEGER}},
    .spellings = {"state={state} cpu_id={cpu_id}"},
};

static const struct event_layout old_layout = {
    .fields = {{"cpu_id", FIELD_INTEGER, OPTIONAL}, {"state", FIELD_INTEGER}, {"type", FIELD_INTEGER}},
    .spellings = {"type={type} state={state} cpu_id={cpu_id}", "type={type} state={state}"},
};

static const struct event_layout end_layout = {.fields = {{"cpu_id", FIELD_INTEGER, OPTIONAL}}};

static bool on_frequency(const struct scope *scope, const struct event *event)
{
    return event_number(event, STATE) >= 0 &&
           sample(scope, event, scope->variant, event_number(event, STATE));
}

static bool on_idle(const struct scope *scope, const struct event *event)
{
    int64_t state = event_number(event, STATE);
    return event_has(event, STATE) && sample(scope, event, CPU_IDLE, state == UINT32_MAX ? NOT_IDLE : state);
}

static bool on_power_start(const struct scope *scope, const struct event *event)
{
    if (event_number(event, TYPE) == POWER_TYPE_IDLE)
        return on_idle(scope, event);
    problem_add(scope->trace, PROBLEM_UNSUPPORTED_VALUE, site_of(event),
                "only type 1, an idle state, is read");
    return true;
}

static bool on_power_end(const struct scope *scope, const struct event *event)
{
    return sample(scope, event, CPU_IDLE, NOT_IDLE);
}

static void release(void *state)
{
    VEC_FREE(&((struct power_state *)state)->by_cpu);
}

static const struct event_type events[] = {
    {"cpu_frequency", &cpu_layout, on_frequency, CPU_FREQUENCY},
    {"cpu_idle", &cpu_layout, on_idle},
    {"power_frequency", &old_layout, on_frequency, POWER_FREQUENCY},
    {"power_start", &old_layout, on_power_start},
    {"power_end", &end_layout, on_power_end, NEEDS_CPU},
    {0},
};

const struct event_family power_family = {events, .state_size = sizeof(struct power_state),
                                          .release = release};
