/* Android's binder: a caller's wait for its reply, the server's work on it, and one-way messages.
 * These are async slices, because a server may reply from inside a marker slice that it began later. */
#include "parsers/events/family.h"

enum { TRANSACTION, NODE, TARGET_PID, CODE, FLAGS, IS_REPLY, ARG_ERROR = IS_REPLY };
enum { FLAG_ONE_WAY = 1 };

/* clang-format off */
#define ARGS {{"transaction"}, {"dest_node"}, {"dest_pid"}, {"code"}, {"flags"}, {"error", ARG_TEXT}}
/* clang-format on */

static const struct slice_kind call = {"binder", .exclusive = true, .args = ARGS};
static const struct slice_kind serving = {"binder", .exclusive = true, .args = ARGS};
static const struct slice_kind one_way = {"binder", .exclusive = true, .args = ARGS};

/* Rows of async slices, by one of these and a number. */
enum fact {
    CALL_IN_FLIGHT,  /* by transaction: the call */
    REPLY_IN_FLIGHT, /* by transaction: any value */
    SENDING_ONE_WAY, /* by utid: a transaction that the driver has not yet accepted */
    SERVING,         /* by utid: the innermost call that it serves, since calls nest through callbacks */
    SERVING_OUTER,   /* by such a row: the one around it */
};

static uint32_t recall(const struct scope *scope, enum fact fact, uint64_t number)
{
    return map_get(scope->state, (struct map_key){number, 0, fact});
}

static void remember(const struct scope *scope, enum fact fact, uint64_t number, uint32_t value)
{
    struct map_key key = {number, 0, fact};
    if (value)
        trace_check(scope->trace, map_put(scope->state, key, value));
    else
        map_remove(scope->state, key);
}

static uint32_t take(const struct scope *scope, enum fact fact, uint64_t number)
{
    uint32_t value = recall(scope, fact, number);
    remember(scope, fact, number, 0);
    return value;
}

/* A thread has one call out at each level of serving, so a second means that the first failed. */
static struct async_key key_at_level(const struct scope *scope, const struct slice_kind *kind)
{
    return (struct async_key){kind, scope->thread->utid, recall(scope, SERVING, scope->thread->utid)};
}

static struct slice *begin(const struct scope *scope, struct async_key key, struct span name)
{
    return async_begin(scope->trace, key, scope->thread, scope->cpu, trace_intern(scope->trace, name),
                       NO_STRING);
}

static bool end(const struct scope *scope, const struct event *event, struct async_key key)
{
    return async_end(scope->trace, key, scope->thread, scope->cpu) || unmatched_end(scope, event);
}

static const struct event_layout send_layout = {
    .fields = {{"transaction", FIELD_INTEGER, .raw = "debug_id"},
               {"dest_node", FIELD_INTEGER, .raw = "target_node"},
               {"dest_proc", FIELD_INTEGER, .raw = "to_proc"},
               {"code", FIELD_INTEGER},
               {"flags", FIELD_INTEGER},
               {"reply", FIELD_INTEGER},
               {"dest_thread", FIELD_INTEGER, OPTIONAL, .raw = "to_thread"}},
    .spellings = {"transaction={transaction} dest_node={dest_node} dest_proc={dest_proc} "
                  "dest_thread={dest_thread} reply={reply} flags={flags} code={code}"},
};

static bool on_send(const struct scope *scope, const struct event *event)
{
    uint64_t transaction = (uint64_t)event_number(event, TRANSACTION), utid = scope->thread->utid;
    if (event_number(event, IS_REPLY)) {
        remember(scope, REPLY_IN_FLIGHT, transaction, 1);
        remember(scope, SERVING, utid, take(scope, SERVING_OUTER, recall(scope, SERVING, utid)));
        return end(scope, event, key_at_level(scope, &serving));
    }
    bool waits = !(event_number(event, FLAGS) & FLAG_ONE_WAY);
    struct slice *slice = waits ? begin(scope, key_at_level(scope, &call), SPAN("call"))
                                : begin(scope, (struct async_key){&one_way, transaction}, SPAN("one-way"));
    copy_fields(scope, slice, event, FLAGS + 1);
    if (waits)
        remember(scope, CALL_IN_FLIGHT, transaction, (row_id)scope->trace->async.rows.count);
    remember(scope, SENDING_ONE_WAY, utid, waits ? 0 : (uint32_t)transaction);
    return true;
}

static const struct event_layout receive_layout = {
    .fields = {{"transaction", FIELD_INTEGER, .raw = "debug_id"}},
    .spellings = {"transaction={transaction}"},
};

static bool on_receive(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    uint64_t transaction = (uint64_t)event_number(event, TRANSACTION), utid = scope->thread->utid;
    if (take(scope, REPLY_IN_FLIGHT, transaction))
        return end(scope, event, key_at_level(scope, &call));
    row_id request = take(scope, CALL_IN_FLIGHT, transaction);
    if (!request)
        return end(scope, event, (struct async_key){&one_way, transaction});
    struct slice *slice = begin(scope, key_at_level(scope, &serving), SPAN("serve"));
    slice->args = ROW(trace->async.rows, request)->args;
    row_id id = (row_id)trace->async.rows.count;
    remember(scope, SERVING_OUTER, id, recall(scope, SERVING, utid));
    remember(scope, SERVING, utid, id);
    return true;
}

static const struct event_layout return_layout = {
    .fields = {{"cmd", FIELD_INTEGER}, {"name", FIELD_WORD, OPTIONAL, .raw = NO_MEMBER}},
    .spellings = {"cmd={cmd} {name}"},
};

static bool is_acceptance(int64_t command)
{
    enum { BR_TRANSACTION_COMPLETE = 0x7206, BR_ONEWAY_SPAM_SUSPECT = 0x7213, BR_TRANSACTION_PENDING_FROZEN };
    return command == BR_TRANSACTION_COMPLETE || command == BR_ONEWAY_SPAM_SUSPECT ||
           command == BR_TRANSACTION_PENDING_FROZEN;
}

static const char *failure_name(int64_t command)
{
    return command == 0x7205   ? "BR_DEAD_REPLY"
           : command == 0x7211 ? "BR_FAILED_REPLY"
           : command == 0x7212 ? "BR_FROZEN_REPLY"
                               : NULL;
}

/* A transaction that fails gets no reply. One that fails early was never traced. */
static bool on_return(const struct scope *scope, const struct event *event)
{
    const char *failure = failure_name(event_number(event, 0));
    if (!failure && !is_acceptance(event_number(event, 0)))
        return true;
    uint32_t unaccepted = take(scope, SENDING_ONE_WAY, scope->thread->utid);
    struct async_key key = unaccepted ? (struct async_key){&one_way, unaccepted} : key_at_level(scope, &call);
    struct slice *slice = failure ? async_end(scope->trace, key, scope->thread, scope->cpu) : NULL;
    if (slice)
        slice_set_text(scope->trace, slice, ARG_ERROR, span_of(failure));
    return true;
}

static void forget(void *state)
{
    map_free(state);
}

static void gap(struct trace *trace, void *state, struct cpu *cpu)
{
    (void)trace;
    (void)cpu;
    forget(state);
}

static const struct event_type events[] = {
    {"binder_transaction", &send_layout, on_send},
    {"binder_transaction_received", &receive_layout, on_receive},
    {"binder_return", &return_layout, on_return},
    {0},
};

const struct event_family binder_family = {events, .state_size = sizeof(struct map), .gap = gap,
                                           .release = forget};
