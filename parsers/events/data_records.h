/* The records of kind RECORD_DATA: what a format must fill in, and a family may expect. Each name holds a
 * blank, so that no event can have it. A field that the file lacks is absent. */
#ifndef FTRACE_EVENTS_DATA_RECORDS_H
#define FTRACE_EVENTS_DATA_RECORDS_H

#include <stdint.h>
#include <string.h>

static inline double real_of_bits(int64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static inline int64_t bits_of_real(double real)
{
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

/* Untimed. How far the other clocks are ahead of the trace's. */
#define CLOCKS_RECORD "clock offsets"
enum { CLOCKS_PARENT, CLOCKS_REALTIME };

/* Untimed. The thread `tid` of process `pid`. Either name may be absent, and so may either number. */
#define TASK_RECORD "listed task"
enum { TASK_THREAD_NAME, TASK_PROCESS_NAME, TASK_PARENT_PID, TASK_UID, TASK_CMDLINE };

/* A counter that was polled. One of a process has its `pid`. */
#define MEMINFO_RECORD "meminfo reading"
#define VMSTAT_RECORD "vmstat reading"
#define PRESSURE_RECORD "pressure reading"
#define PROCESS_STAT_RECORD "process reading"
#define POWER_RAIL_RECORD "power rail reading"
#define BATTERY_RECORD "battery reading"
enum { READING_NAME, READING_VALUE, READING_REAL /* in place of the value: the bits of a double */ };

/* Untimed, since a log reaches back before the trace. It has `tid` and `pid`. */
#define LOG_RECORD "log entry"
enum { LOG_PRIORITY, LOG_BUFFER, LOG_TAG, LOG_MESSAGE };

/* Untimed likewise. A start has the `pid` of who drew it, and an end only the cookie of its start. */
#define EXPECTED_FRAME_RECORD "expected frame"
#define APP_FRAME_RECORD "app frame"
#define DISPLAY_FRAME_RECORD "display frame"
#define FRAME_END_RECORD "frame end"
enum {
    FRAME_COOKIE,
    FRAME_TOKEN,
    FRAME_DISPLAY_TOKEN,
    FRAME_LAYER,
    FRAME_PRESENT,
    FRAME_JANK,
    FRAME_JANK_BITS,
    FRAME_ON_TIME,
    FRAME_GPU_COMPOSITION,
};

/* It has `cpu`, `tid`, `pid` and `stack`, as far as they are known. An untimed one is a total for the whole
 * recording. */
#define SAMPLE_RECORD "profile sample"
enum { SAMPLE_NAME, SAMPLE_PERIOD };

/* The task `tid` comes onto a CPU or leaves it. It has `cpu` if that is known. */
#define SWITCH_RECORD "task switch"
enum { SWITCH_KIND };
enum switch_kind { SWITCH_IN, SWITCH_OUT, SWITCH_PREEMPTED };

/* What a program wrote to a track. `tid` and `pid` are those of the track's owner. */
#define TRACK_BEGIN_RECORD "track begin"
#define TRACK_END_RECORD "track end"
#define TRACK_INSTANT_RECORD "track instant"
#define TRACK_COUNTER_RECORD "track counter"
#define TRACK_STATE_RECORD "track state" /* it ends the last state, and begins another if it has a name */
#define TRACK_OWNER_RECORD "track owner" /* untimed; it has only the owner, and perhaps its names */
#define TRACK_LOSS_RECORD "track loss"   /* the writer lost what came next; it has no other field */
enum {
    TRACK_WRITER,
    TRACK_ID,
    TRACK_NAME,
    TRACK_IS_THREAD,    /* present if the track is the thread's own, and not merely below that */
    TRACK_TID_IS_INNER, /* present if `tid` is the thread's number within a pid namespace */
    TRACK_THREAD_NAME,
    TRACK_PROCESS_NAME,
    TRACK_SLICE_NAME,
    TRACK_ARGS, /* members of a JSON object */
    TRACK_INTEGER,
    TRACK_REAL,       /* the bits of a double */
    TRACK_SUM_NUMBER, /* the value is to be added to the earlier ones that have this number */
};

#endif
