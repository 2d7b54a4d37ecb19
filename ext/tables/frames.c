#include "parsers/model/frames.h"

#include "ext/tables/common.h"

GETTER(get_frame_upid, struct app_frame, id_key(row->upid))
GETTER(get_frame_pid, struct app_frame, pid_key(view, row->upid))
GETTER(get_app_name, struct app_frame, process_name_key(view, row->upid))
GETTER(get_layer, struct app_frame, id_key(row->layer))
GETTER(get_token, struct app_frame, natural_key(row->token))
GETTER(get_expected_dur, struct app_frame, natural_key(row->expected_dur))
GETTER(get_present, struct app_frame, id_key(row->present))
GETTER(get_jank, struct app_frame, id_key(row->jank))
GETTER(get_slice_id, struct app_frame, id_key(frame_drawing_slice(view->trace, row)))
GETTER(get_unfinished, struct app_frame, row->unfinished)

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

static void select_frames(struct view *view)
{
    select_row_set(view, &app_frames);
}

const struct table frames_table = {"frames", "One row for each frame that an Android app drew.",
                                   columns,  COUNT_OF(columns),
                                   0.01,     select_frames};
