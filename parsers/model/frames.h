/* The frames that Android's apps drew, as SurfaceFlinger timed them. */
#ifndef FTRACE_MODEL_FRAMES_H
#define FTRACE_MODEL_FRAMES_H

#include "parsers/model/row_sets.h"

struct app_frame {
    struct interval time;
    int64_t token, expected_dur; /* negative if unknown */
    row_id upid;
    string_id layer, present, jank;
    bool unfinished;

    /* Its Choreographer#doFrame, whose id is not final until the trace is. */
    struct {
        int64_t ts;
        row_id utid; /* 0 if there is none */
        string_id name;
    } drawing;
};

/* In time order. */
extern const struct row_type app_frames;

/* In a finished trace, the row of thread_slices that drew it; 0 if there is none. */
row_id frame_drawing_slice(const struct trace *trace, const struct app_frame *frame);

#endif
