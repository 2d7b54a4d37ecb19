/* The frames that Android's apps drew and that SurfaceFlinger composed from them, as it timed them. */
#ifndef FTRACE_MODEL_FRAMES_H
#define FTRACE_MODEL_FRAMES_H

#include "parsers/model/row_sets.h"

enum jank_by { JANK_BY_APP, JANK_BY_SYSTEM, JANK_BY_NOBODY };

struct timeline_frame {
    struct interval time;
    int64_t token, display_token, expected_ts, expected_dur; /* negative if unknown */
    row_id upid;
    string_id layer, present, jank;
    enum jank_by jank_by;
    bool on_time, gpu_composition, unfinished;

    /* Its Choreographer#doFrame, whose id is not final until the trace is. */
    struct {
        int64_t ts;
        row_id utid; /* 0 if there is none */
        string_id name;
    } drawing;
};

/* In time order. */
extern const struct row_type app_frames, display_frames;

/* In a finished trace, the row of thread_slices that drew it; 0 if there is none. */
row_id frame_drawing_slice(const struct trace *trace, const struct timeline_frame *frame);

#endif
