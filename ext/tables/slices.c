/* thread_slices and async_slices, whose rows are alike. */
#include "ext/tables/common.h"

GETTER(get_category, const struct slice *row, contents->trace->kinds.categories[row->kind])
GETTER(get_name, const struct slice *row, id_key(row->name))
GETTER(get_track, const struct slice *row, id_key(row->track))
GETTER(get_start_cpu, const struct slice *row, row->cpu == NO_CPU ? NULL_KEY : row->cpu)
GETTER(get_depth, const struct slice *row, row->depth)
GETTER(get_parent_id, const struct slice *row, id_key(row->parent))
GETTER(get_end_utid, const struct slice *row, id_key(row->end_utid))
GETTER(get_unfinished, const struct slice *row, row->unfinished)
GETTER(get_nested_stack, const struct slice *row,
       STACK_KEY(contents->trace->stacks.of_slices, contents->trace->slices.rows, row))
GETTER(get_async_stack, const struct slice *row,
       STACK_KEY(contents->trace->stacks.of_async, contents->trace->async.rows, row))

static bool compute_args(const struct cell *cell)
{
    slice_append_args(cell->contents->trace, cell->row, cell->text);
    return cell_give_text(cell);
}

static const struct column nested_columns[] = {
    INTERVAL_COLUMNS,
    {"category", "The kind of work, as marker or memreclaim.", COLUMN_STRING, get_category},
    {"name", "What the work was.", COLUMN_STRING, get_name, SPREAD_MEDIUM},
    {"track", "Set on slices that belong to no thread.", COLUMN_STRING, get_track, SPREAD_MEDIUM},
    {"start_cpu", "The CPU that it began on.", COLUMN_INTEGER, get_start_cpu},
    THREAD_COLUMNS,
    {"depth", "How many slices it lies within.", COLUMN_INTEGER, get_depth},
    {"parent_id", "The slice that it lies directly within.", COLUMN_INTEGER, get_parent_id, SPREAD_NARROW},
    UNFINISHED_COLUMN(get_unfinished),
    {"args", "Its details, as a JSON object.", COLUMN_COMPUTED_TEXT, .compute = compute_args},
    STACK_COLUMN("The call stack where it began.", get_nested_stack),
};

static void select_thread_slices(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->slices.rows, true);
}

const struct table thread_slices_table = {
    .name = "thread_slices",
    .description = "Work that nests on a thread: markers, reclaim, fence waits.",
    .columns = nested_columns,
    .column_count = COUNT_OF(nested_columns),
    .relative_size = 0.3,
    .select_rows = select_thread_slices,
};

static const struct column async_columns[] = {
    INTERVAL_COLUMNS,
    {"category", "The kind of work, as block or ext4.", COLUMN_STRING, get_category},
    {"name", "What the work was.", COLUMN_STRING, get_name, SPREAD_MEDIUM},
    {"track", "The device or named track that it ran on.", COLUMN_STRING, get_track, SPREAD_MEDIUM},
    THREAD_COLUMNS,
    {"end_utid", "The thread that ended it, if one did.", COLUMN_INTEGER, get_end_utid, SPREAD_NARROW},
    UNFINISHED_COLUMN(get_unfinished),
    {"args", "Its details, as a JSON object.", COLUMN_COMPUTED_TEXT, .compute = compute_args},
    STACK_COLUMN("The call stack where it began.", get_async_stack),
};

static void select_async_slices(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->async.rows, true);
}

const struct table async_slices_table = {
    .name = "async_slices",
    .description = "Work that overlaps: block requests, syncs, async markers.",
    .columns = async_columns,
    .column_count = COUNT_OF(async_columns),
    .relative_size = 0.2,
    .select_rows = select_async_slices,
};
