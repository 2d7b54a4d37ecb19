#include "parsers/events/stack_owners.h"

#include "parsers/events/frames.h"

#include <stdlib.h>

static void give_to_rows(struct trace *trace, const struct stack_owner *owner, stack_id stack)
{
    struct call_stacks *stacks = &trace->stacks;
    for (size_t i = owner->before.slices; i < owner->after.slices; i++)
        stack_set(trace, &stacks->of_slices, i, stack);
    for (size_t i = owner->before.async; i < owner->after.async; i++)
        stack_set(trace, &stacks->of_async, i, stack);
    /* Only a state that began by leaving a CPU has letters. The others are not the running thread's doing. */
    for (size_t i = owner->before.states; i < owner->after.states; i++) {
        if (trace->sched.states.items[i].letters)
            stack_set(trace, &stacks->of_states, i, stack);
    }
}

static size_t give(struct trace *trace, const struct stack_owner *owner, stack_id stack)
{
    give_to_rows(trace, owner, stack);
    return stack_add_event(trace, owner->locator, stack);
}

static struct span first_word(struct span name)
{
    return span_take_until(&name, '_');
}

/* Most classes begin with the first word of their events. These do not: exceptions has page_fault_user. */
static bool names_its_events(struct span event_class)
{
    static const char *const others[] = {"alarm_class",
                                         "context_tracking_user",
                                         "cpu_latency_qos_request",
                                         "exceptions",
                                         "filelock_",
                                         "iommu_",
                                         "kcompactd_wake_template",
                                         "kmem_alloc",
                                         "kmem_free",
                                         "migration_p",
                                         "msr_trace_class",
                                         "net_dev_rx_",
                                         "net_dev_template",
                                         "preemptirq_template",
                                         "writeback_folio_template",
                                         "writeback_inode_template",
                                         "x86_irq_vector",
                                         NULL};
    return event_class.size && !span_take_any(&event_class, others);
}

/* The latest event of the entry's thread and context that came after `since`, and whose name starts with
 * `word` unless that is empty. Its number is 0 if there is none. */
static struct stack_owner find_owner(const struct cpu_owners *cpu, const struct thread *thread,
                                     const struct event *entry, uint64_t since, struct span word)
{
    const struct stack_owner *found = NULL;
    const struct stack_owner *slots = cpu->latest[entry->context % CONTEXT_SLOTS];
    for (const struct stack_owner *owner = slots; owner < slots + OWNER_SLOTS; owner++) {
        if (owner->number > since && owner->utid == thread->utid &&
            (!word.size || span_equals(first_word(owner->schema->name), word)))
            since = (found = owner)->number;
    }
    return found ? *found : (struct stack_owner){0};
}

static void put_user_frames_first(struct stack_owners *owners, struct trace *trace,
                                  const struct latest_entry *of_kernel, struct span frames)
{
    stack_id *stack = &trace->stacks.of_events.items[of_kernel->position];
    buffer_clear(&owners->joined);
    buffer_append(&owners->joined, frames);
    if (*stack)
        buffer_append_char(&owners->joined, ';');
    buffer_append(&owners->joined, strings_text(&trace->stacks.recorded, *stack));
    if (!trace_check(trace, !owners->joined.failed))
        return;
    *stack = stack_intern(trace, buffer_span(&owners->joined));
    give_to_rows(trace, &of_kernel->owner, *stack);
}

static void take_entry(struct stack_owners *owners, struct trace *trace, struct cpu_owners *cpu,
                       const struct thread *thread, const struct event *entry)
{
    struct latest_entry *latest = &cpu->entries[entry->context % CONTEXT_SLOTS];
    struct span frames = span_of(entry->stack), event_class = {0};
    bool of_user = span_equals(event_name(entry), SPAN(USER_STACK_EVENT));
    if (!of_user)
        frames = without_tracer(frames, true, &event_class);
    struct stack_owner owner = find_owner(cpu, thread, entry, latest->number,
                                          names_its_events(event_class) ? first_word(event_class) : SPAN(""));
    if (owner.number)
        latest->position = give(trace, &owner, stack_intern(trace, frames));
    else if (of_user && frames.size && latest->is_of_kernel && latest->owner.number &&
             latest->owner.utid == thread->utid)
        put_user_frames_first(owners, trace, latest, frames);
    *latest = (struct latest_entry){trace->event_count, owner, latest->position, !of_user};
}

bool may_have_stack_entries(struct schemas *schemas)
{
    return schemas_find(schemas, SPAN(KERNEL_STACK_EVENT)) || schemas_find(schemas, SPAN(USER_STACK_EVENT));
}

void stack_owners_note(struct stack_owners *owners, struct trace *trace, const struct thread *thread,
                       const struct event *record, struct row_counts before)
{
    if (record->stack && !is_stack_event(event_name(record))) {
        struct stack_owner owner = {record->locator, .before = before, .after = count_rows(trace)};
        stack_id stack = stack_intern(trace, recorded_stack(record->stack));
        if (record->kind == RECORD_EVENT)
            give(trace, &owner, stack);
        else
            give_to_rows(trace, &owner, stack);
        return;
    }
    if (record->cpu == NO_CPU || !owners->expects_entries ||
        !trace_check(trace, VEC_EXTEND(&owners->by_cpu, record->cpu + 1U)))
        return;
    struct cpu_owners **cpu = &owners->by_cpu.items[record->cpu];
    if (!trace_check(trace, *cpu || (*cpu = calloc(1, sizeof **cpu))) || trace->out_of_memory)
        return;
    if (!record->stack)
        stack_owners_remember(*cpu, trace, thread, record, before);
    else if (!is_unnamed_stack(recorded_stack(record->stack)))
        take_entry(owners, trace, *cpu, thread, record);
}

void stack_owners_free(struct stack_owners *owners)
{
    for (size_t i = 0; i < owners->by_cpu.count; i++)
        free(owners->by_cpu.items[i]);
    VEC_FREE(&owners->by_cpu);
    buffer_free(&owners->joined);
}
