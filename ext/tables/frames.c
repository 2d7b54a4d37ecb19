/* frames and display_frames. */
#include "parsers/model/frames.h"

#include "ext/tables/common.h"

GETTER(get_frame_upid, const struct timeline_frame *row, id_key(row->upid))
GETTER(get_frame_pid, const struct timeline_frame *row, pid_key(contents, row->upid))
GETTER(get_app_name, const struct timeline_frame *row, process_name_key(contents, row->upid))
GETTER(get_layer, const struct timeline_frame *row, id_key(row->layer))
GETTER(get_token, const struct timeline_frame *row, natural_key(row->token))
GETTER(get_expected_dur, const struct timeline_frame *row, natural_key(row->expected_dur))
GETTER(get_present, const struct timeline_frame *row, id_key(row->present))
GETTER(get_jank, const struct timeline_frame *row, id_key(row->jank))
GETTER(get_slice_id, const struct timeline_frame *row, id_key(frame_drawing_slice(contents->trace, row)))
GETTER(get_unfinished, const struct timeline_frame *row, row->unfinished)
GETTER(get_jank_by, const struct timeline_frame *row,
       row->jank_by == JANK_BY_NOBODY ? NULL_KEY : row->jank_by)
GETTER(get_expected_ts, const struct timeline_frame *row, natural_key(row->expected_ts))
GETTER(get_display_token, const struct timeline_frame *row, natural_key(row->display_token))
GETTER(get_on_time, const struct timeline_frame *row, row->on_time)
GETTER(get_gpu_composition, const struct timeline_frame *row, row->gpu_composition)

static const char *const jank_by_labels[] = {[JANK_BY_APP] = "app", [JANK_BY_SYSTEM] = "system", NULL};

static const struct column columns[] = {
    INTERVAL_COLUMNS,
    {"upid", "Who drew it, as in processes.upid.", COLUMN_INTEGER, get_frame_upid, SPREAD_MEDIUM},
    {"pid", "That process's number.", COLUMN_INTEGER, get_frame_pid, SPREAD_MEDIUM},
    {"process_name", "That process's name.", COLUMN_STRING, get_app_name, SPREAD_MEDIUM},
    {"layer", "The surface that it was drawn on.", COLUMN_STRING, get_layer, SPREAD_MEDIUM},
    {"token", "The number of the vsync that began it.", COLUMN_INTEGER, get_token, SPREAD_NARROW},
    {"expected_dur", "How long it was allowed to take, in nanoseconds.", COLUMN_INTEGER, get_expected_dur},
    {"present", "When it was shown: on time, late, early, dropped or unknown.", COLUMN_STRING, get_present},
    {"jank", "All that SurfaceFlinger found amiss, joined by |; NULL if nothing.", COLUMN_STRING, get_jank},
    {"slice_id", "Its Choreographer#doFrame, as in thread_slices.id.", COLUMN_INTEGER, get_slice_id,
     SPREAD_NARROW},
    UNFINISHED_COLUMN(get_unfinished),
    {"jank_by", "Who missed a deadline: app, or system for SurfaceFlinger and the display; else NULL.",
     COLUMN_LABEL, get_jank_by, .labels = jank_by_labels, .hidden = true},
    {"expected_ts", "When it was meant to start.", COLUMN_TIME, get_expected_ts, .hidden = true},
    {"display_token", "The token of the row of display_frames that showed it.", COLUMN_INTEGER,
     get_display_token, SPREAD_NARROW, .hidden = true},
    {"finished_on_time", "1 if the work on it ended in time.", COLUMN_INTEGER, get_on_time, .hidden = true},
    {"gpu_composition", "1 if the GPU composed it, and not the display.", COLUMN_INTEGER, get_gpu_composition,
     .hidden = true},
};

static void select_frames(struct contents *contents)
{
    select_row_set(contents, &app_frames);
}

const struct table frames_table = {
    .name = "frames",
    .description = "One row for each frame that an Android app drew.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.01,
    .select_rows = select_frames,
};

static void select_display_frames(struct contents *contents)
{
    select_row_set(contents, &display_frames);
}

const struct table display_frames_table = {
    .name = "display_frames",
    .description = "One row for each frame that Android's SurfaceFlinger composed for the display.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 0.01,
    .select_rows = select_display_frames,
};
