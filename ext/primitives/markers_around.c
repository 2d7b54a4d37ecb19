/* The markers that a slice lies within. Climbing from parent to parent would take a step for each, and a
 * program that forgets to end its markers nests them ever deeper. */
#include "ext/query/row_sources.h"
#include "ext/tables/common.h"

#include <stdlib.h>

struct markers {
    row_id inner, outer;
};

static bool is_marker(const struct trace *trace, const struct slice *slice)
{
    return is_marker_category(span_of(trace->kinds.kinds[slice->kind]->category));
}

/* Makes an array by slice id. A parent comes before its children. */
static bool find_markers(struct request *request, void *made, size_t *bytes)
{
    const struct trace *trace = request->contents.trace;
    size_t count = trace->slices.rows.count;
    struct markers *around = *(struct markers **)made = calloc(count + 1, sizeof *around);
    if (!around)
        return job_no_memory(&request->job);
    for (size_t id = 1; id <= count && job_continues_at(&request->job, id); id++) {
        row_id parent = ROW(trace->slices.rows, id)->parent;
        around[id] = around[parent];
        if (parent && is_marker(trace, ROW(trace->slices.rows, parent)))
            around[id] = (struct markers){parent, around[id].outer ? around[id].outer : parent};
    }
    *bytes = count * sizeof *around;
    return request->job.status == JOB_OK;
}

static void free_markers(void *made)
{
    free(*(struct markers **)made);
}

static void add_marker(struct result *result, const struct trace *trace, row_id id)
{
    result_add(result, id);
    result_add(result, id_key(ROW(trace->slices.rows, id)->name));
}

static bool list_markers(struct request *request, struct result *result)
{
    static const struct recipe recipe = {sizeof(struct markers *), find_markers, free_markers};
    const struct trace *trace = request->contents.trace;
    struct markers **around = made_from_trace(request, &recipe);
    int64_t id;
    if (around && request_integer(request, 0, &id) && (uint64_t)id <= trace->slices.rows.count &&
        (*around)[id].inner) {
        add_marker(result, trace, (*around)[id].inner);
        add_marker(result, trace, (*around)[id].outer);
    }
    return around;
}

static const struct column columns[] = {
    RESULT_INTEGER(0, "inner_id", "The innermost marker, as in thread_slices.id.", SPREAD_BROAD),
    {"inner_name", "Its name.", COLUMN_STRING, .slot = 1},
    RESULT_INTEGER(2, "outer_id", "The outermost, such as the frame. It may be the same.", SPREAD_BROAD),
    {"outer_name", "Its name.", COLUMN_STRING, .slot = 3},
};

const struct table markers_around_table = {
    .name = "markers_around",
    .description =
        "One row with the markers or track events that a row of thread_slices lies within, if any.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 1e-9,
    .list_rows = list_markers,
    .source = &fresh_rows,
    .arguments = {{"of_slice_id", "INTEGER"}},
    .example = "42",
};
