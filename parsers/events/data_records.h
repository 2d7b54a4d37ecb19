/* The records of kind RECORD_DATA: what a format must fill in, and a family may expect. Each name holds a
 * blank, so that no event can have it. A field that the file lacks is absent. */
#ifndef FTRACE_EVENTS_DATA_RECORDS_H
#define FTRACE_EVENTS_DATA_RECORDS_H

/* Untimed. How far the other clocks are ahead of the trace's. */
#define CLOCKS_RECORD "clock offsets"
enum { CLOCKS_PARENT, CLOCKS_REALTIME };

/* Untimed. The thread `tid` of process `pid`. Either name may be absent, and so may either number. */
#define TASK_RECORD "listed task"
enum { TASK_THREAD_NAME, TASK_PROCESS_NAME };

/* A counter that was polled. One of a process has its `pid`. */
#define MEMINFO_RECORD "meminfo reading"
#define VMSTAT_RECORD "vmstat reading"
#define PRESSURE_RECORD "pressure reading"
#define PROCESS_STAT_RECORD "process reading"
enum { READING_NAME, READING_VALUE };

/* Untimed, since a log reaches back before the trace. It has `tid` and `pid`. */
#define LOG_RECORD "log entry"
enum { LOG_PRIORITY, LOG_BUFFER, LOG_TAG, LOG_MESSAGE };

/* Untimed likewise. A start has the app's `pid`, and an end only the cookie of its start. */
#define EXPECTED_FRAME_RECORD "expected frame"
#define ACTUAL_FRAME_RECORD "actual frame"
#define FRAME_END_RECORD "frame end"
enum { FRAME_COOKIE, FRAME_TOKEN, FRAME_LAYER, FRAME_PRESENT, FRAME_JANK };

/* It has `cpu`, `tid`, `pid` and `stack`, as far as they are known. */
#define SAMPLE_RECORD "profile sample"
enum { SAMPLE_NAME, SAMPLE_PERIOD };

/* What a program wrote to a track. `tid` and `pid` are those of the track's owner. */
#define TRACK_BEGIN_RECORD "track begin"
#define TRACK_END_RECORD "track end"
#define TRACK_INSTANT_RECORD "track instant"
#define TRACK_COUNTER_RECORD "track counter"
#define TRACK_LOSS_RECORD "track loss" /* the writer lost what came next; it has no other field */
enum {
    TRACK_WRITER,
    TRACK_ID,
    TRACK_NAME,
    TRACK_IS_THREAD, /* present if the track is the thread's own, and not merely below that */
    TRACK_SLICE_NAME,
    TRACK_ARGS, /* members of a JSON object */
    TRACK_INTEGER,
    TRACK_REAL,       /* the bits of a double */
    TRACK_SUM_NUMBER, /* the value is to be added to the earlier ones that have this number */
};

#endif
