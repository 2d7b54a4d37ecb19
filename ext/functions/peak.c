#include "ext/functions.h"
#include "ext/functions/call.h"
#include "parsers/base/sort.h"

/* Each row makes two changes to the total: its value is added at its start, and taken away at its end. */
struct changes {
    VEC(int64_t) times, amounts;
    VEC(uint32_t) order;
};

static bool add_change(struct changes *changes, int64_t ts, int64_t amount)
{
    return VEC_PUSH(&changes->times, ts) && VEC_PUSH(&changes->amounts, amount) &&
           VEC_PUSH(&changes->order, (uint32_t)changes->amounts.count - 1);
}

static void peak_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    enum { TS, END_TS, VALUE, ARGUMENTS };
    static const char *const names[ARGUMENTS] = {"ts", "end_ts", "value"};
    struct call call = {context, &peak_function};
    int64_t numbers[ARGUMENTS];
    (void)count;
    for (int i = 0; i < ARGUMENTS; i++)
        if (is_sql_null(values[i]) || !call_read_time(call, names[i], values[i], &numbers[i]))
            return;
    struct changes *changes = sqlite3_aggregate_context(context, sizeof *changes);
    if (numbers[END_TS] < numbers[TS])
        call_refuse(call, "end_ts", "is before ts; pass an end, not a duration");
    else if (!changes || !add_change(changes, numbers[TS], numbers[VALUE]) ||
             !add_change(changes, numbers[END_TS], (int64_t) - (uint64_t)numbers[VALUE]))
        call_out_of_memory(call);
}

static void return_peak(struct call call, struct changes *changes)
{
    struct job job;
    call_start_job(call, &job);
    size_t count = changes->order.count;
    sort_in_job(changes->times.items, changes->order.items, count, &job);
    if (!call_check_job(call, &job))
        return;
    int64_t total = 0, peak = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        if (__builtin_add_overflow(total, changes->amounts.items[changes->order.items[i]], &total)) {
            call_refuse(call, "the total", "is too large for an INTEGER");
            return;
        }
        if (total > peak && changes->times.items[i] < changes->times.items[i + 1])
            peak = total;
    }
    sqlite3_result_int64(call.context, peak);
}

static void peak_finish(sqlite3_context *context)
{
    struct changes *changes = sqlite3_aggregate_context(context, 0);
    if (!changes)
        return;
    if (changes->order.count)
        return_peak((struct call){context, &peak_function}, changes);
    VEC_FREE(&changes->times);
    VEC_FREE(&changes->amounts);
    VEC_FREE(&changes->order);
}

const struct sql_function peak_function = {
    .name = "ftrace_peak",
    .arguments = "ts, end_ts, value",
    .description = "Aggregate: the greatest total of an integer over the rows that overlap at one time.",
    .min_arguments = 3,
    .max_arguments = 3,
    .flags = PURE_FUNCTION,
    .step = peak_step,
    .finish = peak_finish,
};
