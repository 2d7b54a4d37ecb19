#include "parsers/events/stack_owners.h"

#include "parsers/events/frames.h"

/* The latest event of a stream whose name has a certain first word. */
struct stack_owner {
    uint64_t locator;
    uint64_t number; /* among the trace's events, from 1 */
    struct row_counts before, after;
};

/* The events of one thread in one interrupt context. */
struct event_stream {
    uint32_t latest;       /* an owner's position plus one */
    uint64_t entry_number; /* of its latest stack entry */
    /* That entry was the kernel's stack, and went to this owner, if any. The user's stack may follow. */
    bool awaits_user_stack;
    uint32_t given_to;
    size_t given_position; /* in `of_events` */
};

/* Consumes the first of some prefixes that `text` has. They end with NULL. */
static bool take_any(struct span *text, const char *const *prefixes)
{
    while (*prefixes && !span_take(text, span_of(*prefixes)))
        prefixes++;
    return *prefixes;
}

/* Drops the tracer's innermost frames. One of them may name the class of the event that it wrote. */
static struct span without_tracer(struct span stack, bool is_entry, struct span *event_class)
{
    static const char *const writers[] = {"trace_event_raw_event_", "do_trace_event_raw_event_", NULL};
    static const char *const callers[] = {"perf_trace_", "do_perf_trace_", "__traceiter_", NULL};
    /* The kernel means to skip these, but guesses how many of them the compiler has inlined. */
    static const char *const committers[] = {"trace_event_buffer_commit", "trace_buffer_unlock_commit",
                                             "__ftrace_trace_stack", "event_triggers_post_call", NULL};
    while (stack.size) {
        const char *separator = span_find_last(stack, ';');
        struct span frame = separator ? span_between(separator + 1, span_end(stack)) : stack;
        if (take_any(&frame, writers))
            *event_class = frame;
        else if (!take_any(&frame, callers) && !(is_entry && take_any(&frame, committers)))
            break;
        stack.size = separator ? (size_t)(separator - stack.at) : 0;
    }
    return stack;
}

string_id intern_stack(struct trace *trace, const struct event *record)
{
    struct span event_class;
    return record->stack
               ? trace_intern_or_none(trace, without_tracer(span_of(record->stack), false, &event_class))
               : NO_STRING;
}

static void give_to_rows(struct trace *trace, const struct stack_owner *owner, string_id stack)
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

static size_t give(struct trace *trace, const struct stack_owner *owner, string_id stack)
{
    give_to_rows(trace, owner, stack);
    return stack_add_event(trace, owner->locator, stack);
}

static struct span first_word(struct span name)
{
    return span_take_until(&name, '_');
}

/* NO_STRING if memory ran out. */
static string_id word_of(struct stack_owners *owners, const struct schema *schema)
{
    if (!VEC_EXTEND(&owners->word_by_schema, (size_t)schema->id + 1))
        return NO_STRING;
    string_id *word = &owners->word_by_schema.items[schema->id];
    if (!*word)
        *word = strings_intern(&owners->words, first_word(schema->name));
    return *word;
}

/* Its position plus one; 0 if memory ran out. */
static uint32_t stream_of(struct stack_owners *owners, const struct thread *thread, const struct event *event)
{
    struct map_key key = {thread->utid, event->context};
    uint32_t number = map_get(&owners->stream_numbers, key);
    if (!number && VEC_PUSH(&owners->streams, (struct event_stream){0}) &&
        map_put(&owners->stream_numbers, key, (uint32_t)owners->streams.count))
        number = (uint32_t)owners->streams.count;
    return number;
}

static bool remember(struct stack_owners *owners, uint32_t stream_number, const struct event *event,
                     struct stack_owner owner)
{
    struct map_key key = {stream_number, word_of(owners, event->schema)};
    uint32_t number = map_get(&owners->owner_numbers, key);
    if (!number) {
        number = (uint32_t)owners->owners.count + 1;
        if (!key.b || !VEC_PUSH(&owners->owners, owner) || !map_put(&owners->owner_numbers, key, number))
            return false;
    }
    *ROW(owners->owners, number) = owner;
    struct event_stream *stream = ROW(owners->streams, stream_number);
    stream->latest = number;
    stream->awaits_user_stack = false;
    return true;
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
    return event_class.size && !take_any(&event_class, others);
}

/* Its position plus one; 0 if the entry's event was not recorded. */
static uint32_t find_owner(const struct stack_owners *owners, uint32_t stream_number, struct span event_class)
{
    const struct event_stream *stream = ROW(owners->streams, stream_number);
    uint32_t number = stream->latest;
    if (names_its_events(event_class))
        number =
            map_get(&owners->owner_numbers,
                    (struct map_key){stream_number, strings_find(&owners->words, first_word(event_class))});
    return number && ROW(owners->owners, number)->number > stream->entry_number ? number : 0;
}

static void put_user_frames_first(struct stack_owners *owners, struct trace *trace,
                                  const struct event_stream *stream, struct span frames)
{
    string_id *stack = &trace->stacks.of_events.items[stream->given_position];
    buffer_clear(&owners->joined);
    buffer_append(&owners->joined, frames);
    if (*stack)
        buffer_append_char(&owners->joined, ';');
    buffer_append(&owners->joined, strings_text(&trace->strings, *stack));
    if (!trace_check(trace, !owners->joined.failed))
        return;
    *stack = trace_intern(trace, buffer_span(&owners->joined));
    give_to_rows(trace, ROW(owners->owners, stream->given_to), *stack);
}

static void take_entry(struct stack_owners *owners, struct trace *trace, uint32_t stream_number,
                       const struct event *entry, bool of_user)
{
    struct event_stream *stream = ROW(owners->streams, stream_number);
    struct span frames = span_of(entry->stack ? entry->stack : ""), event_class = {0};
    if (of_user && stream->awaits_user_stack) {
        if (stream->given_to && frames.size)
            put_user_frames_first(owners, trace, stream, frames);
    } else {
        frames = without_tracer(frames, true, &event_class);
        stream->given_to = find_owner(owners, stream_number, event_class);
        if (stream->given_to)
            stream->given_position =
                give(trace, ROW(owners->owners, stream->given_to), trace_intern_or_none(trace, frames));
    }
    stream->entry_number = trace->event_count;
    stream->awaits_user_stack = !of_user;
}

bool may_have_stack_entries(struct schemas *schemas)
{
    return schemas_find(schemas, SPAN(KERNEL_STACK_EVENT)) || schemas_find(schemas, SPAN(USER_STACK_EVENT));
}

void stack_owners_note(struct stack_owners *owners, struct trace *trace, const struct thread *thread,
                       const struct event *event, struct row_counts before)
{
    struct stack_owner owner = {event->locator, trace->event_count, before, count_rows(trace)};
    bool of_user = span_equals(event_name(event), SPAN(USER_STACK_EVENT));
    bool is_entry = of_user || span_equals(event_name(event), SPAN(KERNEL_STACK_EVENT));
    if (is_entry && !owners->expects_entries)
        return;
    if (event->stack && !is_entry) {
        give(trace, &owner, intern_stack(trace, event));
        return;
    }
    uint32_t stream = stream_of(owners, thread, event);
    if (!trace_check(trace, stream) || trace->out_of_memory)
        return;
    if (is_entry)
        take_entry(owners, trace, stream, event, of_user);
    else
        trace_check(trace, remember(owners, stream, event, owner));
}

void stack_owners_free(struct stack_owners *owners)
{
    VEC_FREE(&owners->owners);
    VEC_FREE(&owners->streams);
    map_free(&owners->owner_numbers);
    map_free(&owners->stream_numbers);
    strings_free(&owners->words);
    VEC_FREE(&owners->word_by_schema);
    buffer_free(&owners->joined);
}
