#include "parsers/model/frames.h"

#include "ext/tables/common.h"

GETTER(get_frame_upid, const struct app_frame *row, id_key(row->upid))
GETTER(get_frame_pid, const struct app_frame *row, pid_key(contents, row->upid))
GETTER(get_app_name, const struct app_frame *row, process_name_key(contents, row->upid))
GETTER(get_layer, const struct app_frame *row, id_key(row->layer))
GETTER(get_token, const struct app_frame *row, natural_key(row->token))
GETTER(get_expected_dur, const struct app_frame *row, natural_key(row->expected_dur))
GETTER(get_present, const struct app_frame *row, id_key(row->present))
GETTER(get_jank, const struct app_frame *row, id_key(row->jank))
GETTER(get_slice_id, const struct app_frame *row, id_key(frame_drawing_slice(contents->trace, row)))
GETTER(get_unfinished, const struct app_frame *row, row->unfinished)

static const struct column columns[] = {
    INTERVAL_COLUMNS,
    {"upid", "The app, as in processes.upid.", COLUMN_INTEGER, get_frame_upid, SPREAD_MEDIUM},
    {"pid", "That process's number.", COLUMN_INTEGER, get_frame_pid, SPREAD_MEDIUM},
    {"process_name", "That process's name.", COLUMN_STRING, get_app_name, SPREAD_MEDIUM},
    {"layer", "The surface that it was drawn on.", COLUMN_STRING, get_layer, SPREAD_MEDIUM},
    {"token", "The number of the vsync that began it.", COLUMN_INTEGER, get_token, SPREAD_NARROW},
    {"expected_dur", "How long the app was given for it, in nanoseconds.", COLUMN_INTEGER, get_expected_dur},
    {"present", "When it was shown: on time, late, early, dropped or unknown.", COLUMN_STRING, get_present},
    {"jank", "Why it was janky, as reasons joined by |; NULL if it was not.", COLUMN_STRING, get_jank},
    {"slice_id", "Its Choreographer#doFrame, as in thread_slices.id.", COLUMN_INTEGER, get_slice_id,
     SPREAD_NARROW},
    UNFINISHED_COLUMN(get_unfinished),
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
