#include "ext/query/row_sources.h"

enum { MAX_BUCKETS = 10 * 1000 * 1000 };

static bool list_buckets(struct request *request, struct result *result)
{
    const struct trace *trace = request->contents.trace;
    int64_t width;
    if (!request_integer(request, 0, &width) || width <= 0)
        return request_refuse(request, "the width must be a whole number of nanoseconds, above 0");
    int64_t length = trace->now - trace->start_ts,
            count = length || trace->event_count ? length / width + 1 : 0;
    if (count > MAX_BUCKETS)
        return request_refuse(request,
                              "this width gives %lld buckets, and the limit is %d; it is in nanoseconds",
                              (long long)count, MAX_BUCKETS);
    for (int64_t i = 0; i < count; i++) {
        result_add(result, trace->start_ts + i * width);
        result_add(result, i + 1 < count ? trace->start_ts + (i + 1) * width : trace->now + 1);
    }
    return true;
}

static const struct column columns[] = {
    RESULT_TIME(0, "ts", "When it begins, in nanoseconds.", SPREAD_BROAD),
    RESULT_TIME(1, "end_ts", "When the next begins; the last ends 1 ns after the trace.", SPREAD_BROAD),
};

const struct table time_buckets_table = {
    .name = "time_buckets",
    .description = "Intervals of one width that cover the trace, to join other tables to by overlap.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.01,
    .list_rows = list_buckets,
    .source = &kept_rows,
    .arguments = {{"width", "INTEGER"}},
    .example = "1000000",
};
