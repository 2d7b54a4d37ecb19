#include "ext/functions.h"
#include "ext/functions/call.h"

static void overlap_dur(sqlite3_context *context, int count, sqlite3_value **values)
{
    enum { TS1, END1, TS2, END2, ARGUMENTS };
    static const char *const names[ARGUMENTS] = {"ts1", "end1", "ts2", "end2"};
    struct call call = {context, &overlap_dur_function};
    int64_t times[ARGUMENTS];
    (void)count;
    for (int i = 0; i < ARGUMENTS; i++)
        if (is_sql_null(values[i]) || !call_read_time(call, names[i], values[i], &times[i]))
            return;

    int64_t start = times[TS1] > times[TS2] ? times[TS1] : times[TS2];
    int64_t end = times[END1] < times[END2] ? times[END1] : times[END2];
    int64_t shared = 0;
    if (times[END1] < times[TS1])
        call_refuse(call, "end1", "is before ts1; pass an end, not a duration");
    else if (times[END2] < times[TS2])
        call_refuse(call, "end2", "is before ts2; pass an end, not a duration");
    else if (end > start && __builtin_sub_overflow(end, start, &shared))
        call_refuse(call, "the overlap", "is too long for an INTEGER");
    else
        sqlite3_result_int64(context, shared);
}

const struct sql_function overlap_dur_function = {
    .name = "ftrace_overlap_dur",
    .arguments = "ts1, end1, ts2, end2",
    .description = "The nanoseconds that two intervals share; 0 if they are disjoint.",
    .min_arguments = 4,
    .max_arguments = 4,
    .flags = PURE_FUNCTION,
    .call = overlap_dur,
};
