#include "ext/compare/duration_groups.h"
#include "ext/compare/mann_whitney.h"
#include "ext/functions/quantile.h"
#include "ext/query/row_sources.h"
#include "ext/reports/connection.h"
#include "parsers/base/number.h"

#include <math.h>

static const struct column columns[] = {
    RESULT_TEXT(0, "kind", "A slice's category, or fence, gpu_job, wakeup, frame, startup or binder_call.",
                SPREAD_BROAD),
    RESULT_TEXT(1, "name",
                "The slice's name, the timeline, the ring, the woken thread's name, the app or the method.",
                SPREAD_NARROW),
    RESULT_INTEGER(2, "before_count", "How many finished in the first trace.", SPREAD_BROAD),
    RESULT_INTEGER(3, "after_count", "How many finished in the second.", SPREAD_BROAD),
    {"before_per_s", "before_count for each second of the first trace.", COLUMN_REAL, .slot = 4},
    {"after_per_s", "after_count for each second of the second trace.", COLUMN_REAL, .slot = 5},
    {"before_p50", "The median duration in the first trace, in nanoseconds.", COLUMN_REAL, .slot = 6},
    {"after_p50", "The median duration in the second.", COLUMN_REAL, .slot = 7},
    {"before_p99", "The 99th percentile in the first trace.", COLUMN_REAL, .slot = 8},
    {"after_p99", "The 99th percentile in the second.", COLUMN_REAL, .slot = 9},
    {"p50_change_pct", "How much the median grew, as a percentage of before_p50.", COLUMN_REAL, .slot = 10},
    {"p_value", "Of the two-sided Mann-Whitney test; NULL with fewer than 8 on a side.", COLUMN_REAL,
     .slot = 11},
};

struct two_runs {
    struct duration_groups groups;
    double seconds[SIDES]; /* NaN, like every figure here that is not known */
    bool ticks[SIDES];
};

static struct span text_in(sqlite3_stmt *select, int column)
{
    const char *text = (const char *)sqlite3_column_text(select, column);
    return (struct span){text, (size_t)sqlite3_column_bytes(select, column)};
}

static bool add_reports(struct duration_groups *groups, struct request *request, enum side side,
                        struct loaded_trace *loaded)
{
    enum { KIND, NAME, DUR };
    struct named_trace trace = {(const char *)sqlite3_value_text(request->arguments[side]), CLOCK_OF_TRACE,
                                loaded};
    sqlite3 *db;
    sqlite3_stmt *select = NULL;
    int code = report_connection_open(request->session, &trace, &request->job, &db);
    if (code == SQLITE_OK)
        code = sqlite3_prepare_v2(db, "SELECT kind, name, dur FROM android_durations", -1, &select, NULL);
    while (code == SQLITE_OK && (code = sqlite3_step(select)) == SQLITE_ROW)
        code = duration_groups_add_one(groups, side, text_in(select, KIND), text_in(select, NAME),
                                       sqlite3_column_int64(select, DUR))
                   ? SQLITE_OK
                   : SQLITE_NOMEM;
    if (code != SQLITE_DONE)
        request_fail(request, code, code == SQLITE_ERROR ? sqlite3_mprintf("%s", sqlite3_errmsg(db)) : NULL);
    sqlite3_finalize(select);
    sqlite3_close(db);
    return code == SQLITE_DONE;
}

/* One trace is held at a time. */
static bool add_trace(struct two_runs *runs, struct request *request, enum side side)
{
    struct contents contents;
    bool added = request_open_trace(request, (int)side, &contents) &&
                 duration_groups_add(&runs->groups, side, &contents, &request->job) &&
                 add_reports(&runs->groups, request, side, contents.loaded);
    if (added) {
        const struct trace *trace = contents.trace;
        int64_t length =
            trace->event_count ? trace->of_events.end - trace->of_events.ts : trace->now - trace->start_ts;
        runs->ticks[side] = contents.loaded->file->content->facts.ticks;
        runs->seconds[side] = length > 0 && !runs->ticks[side] ? (double)length / NS_PER_SECOND : NAN;
    }
    loaded_trace_release(contents.loaded);
    return added;
}

static double percentile_of(struct sorted_values values, double p)
{
    if (!values.count)
        return NAN;
    struct position at = position_of(p, values.count);
    struct quantile found = between_integers(values.at[at.rank], values.at[at.rank + (at.fraction > 0)], at);
    return (double)found.whole + found.rest;
}

static double percent_change(double before, double after)
{
    return before == after ? 0 : before == 0 ? NAN : (after - before) / before * 100;
}

static void add_row(struct result *result, const struct duration_group *group, const double *seconds,
                    struct job *job)
{
    struct sorted_values before = {group->durations[BEFORE].items, group->durations[BEFORE].count};
    struct sorted_values after = {group->durations[AFTER].items, group->durations[AFTER].count};
    double before_p50 = percentile_of(before, 50), after_p50 = percentile_of(after, 50);
    const double figures[] = {
        (double)before.count / seconds[BEFORE],
        (double)after.count / seconds[AFTER],
        before_p50,
        after_p50,
        percentile_of(before, 99),
        percentile_of(after, 99),
        percent_change(before_p50, after_p50),
        mann_whitney_p(before, after, job),
    };
    result_add_text(result, group->kind);
    result_add_text(result, group->name);
    result_add(result, (int64_t)before.count);
    result_add(result, (int64_t)after.count);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        result_add(result, real_key(figures[i]));
}

static bool list_changes(struct request *request, struct result *result)
{
    struct two_runs runs = {0};
    struct duration_groups *groups = &runs.groups;
    struct job *job = &request->job;
    if (add_trace(&runs, request, BEFORE) && add_trace(&runs, request, AFTER)) {
        if (runs.ticks[BEFORE] != runs.ticks[AFTER])
            request_refuse(request, "one trace's clock counts ticks and the other's nanoseconds; record both "
                                    "with the same trace_clock");
        else if (duration_groups_sort(groups, job))
            for (size_t i = 0; i < groups->all.count && job_continues(job); i++)
                add_row(result, &groups->all.items[i], runs.seconds, job);
    }
    duration_groups_free(groups);
    return job->status == JOB_OK;
}

const struct table compare_traces_table = {
    .name = "compare_traces",
    .description =
        "What changed between two traces: the rate and percentiles of each kind and name of duration.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 1e-7,
    .list_rows = list_changes,
    .source = &fresh_rows,
    .arguments = {{"before", "TEXT"}, {"after", "TEXT"}},
    .example = "'before.dat', 'after.dat'",
    .needs_no_trace = true,
};
