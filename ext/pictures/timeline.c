#include "ext/pictures/timeline.h"

#include "ext/pictures/name_order.h"

enum { TRACK, TS, DUR, NAME, ARGS, PROCESS };

static bool add_row(struct timeline *timeline, struct call call, int count, sqlite3_value **values)
{
    struct timeline_slice slice = {0};
    int64_t dur;
    if (!call_read_time(call, "ts", values[TS], &slice.ts) || !call_read_time(call, "dur", values[DUR], &dur))
        return false;
    if (dur < 0)
        return call_refuse(call, "dur", "must not be negative");
    if (__builtin_add_overflow(slice.ts, dur, &slice.end))
        return call_refuse(call, "ts + dur", "must be within the range of an INTEGER");

    if (!call_read_label(call, "track", values[TRACK], SPAN("(no track)"), &timeline->track_names,
                         &slice.track) ||
        !call_read_label(call, "name", values[NAME], SPAN("(no name)"), &timeline->texts, &slice.name))
        return false;
    if (count > ARGS && !is_sql_null(values[ARGS]) &&
        !call_read_label(call, "args", values[ARGS], SPAN(""), &timeline->texts, &slice.args))
        return false;
    if (count > PROCESS && !call_read_label(call, "process", values[PROCESS], SPAN("(no process)"),
                                            &timeline->track_names, &slice.process))
        return false;
    return VEC_PUSH(&timeline->slices, slice) || call_out_of_memory(call);
}

bool timeline_add(struct timeline *timeline, struct call call, int count, sqlite3_value **values)
{
    if (!is_sql_null(values[TS]) && !is_sql_null(values[DUR]) && !add_row(timeline, call, count, values))
        timeline->failed = true;
    return !timeline->failed;
}

static int compare_tracks(const void *left, const void *right, const void *unused)
{
    const struct timeline_track *a = left, *b = right;
    (void)unused;
    int order = compare_names(a->process, b->process);
    return order ? order : compare_names(a->name, b->name);
}

static int compare_slices(const void *left, const void *right, const void *texts)
{
    const struct timeline_slice *a = left, *b = right;
    if (a->process != b->process)
        return ORDER_OF(a->process, b->process);
    if (a->track != b->track)
        return ORDER_OF(a->track, b->track);
    if (a->ts != b->ts)
        return ORDER_OF(a->ts, b->ts);
    if (a->end != b->end)
        return ORDER_OF(b->end, a->end);
    if (a->name != b->name)
        return span_compare(strings_text(texts, a->name), strings_text(texts, b->name));
    if (a->args == b->args || !a->args || !b->args)
        return ORDER_OF(a->args, b->args);
    return span_compare(strings_text(texts, a->args), strings_text(texts, b->args));
}

static bool sort_rows(struct timeline *timeline, struct job *job)
{
    if (!timeline->slices.count)
        return true;
    struct ordering by_time = {sizeof(struct timeline_slice), compare_slices, &timeline->texts};
    if (!merge_sort(timeline->slices.items, timeline->slices.count, by_time, job))
        return false;
    for (size_t i = 0; i < timeline->slices.count; i++) {
        if (!job_continues_at(job, i))
            return false;
        struct timeline_slice *slice = &timeline->slices.items[i];
        if (!i || slice->track != slice[-1].track || slice->process != slice[-1].process) {
            struct timeline_track track = {strings_text(&timeline->track_names, slice->track),
                                           strings_text(&timeline->track_names, slice->process), slice};
            if (!VEC_PUSH(&timeline->tracks, track))
                return job_no_memory(job);
        }
        timeline->tracks.items[timeline->tracks.count - 1].count++;
    }
    struct ordering by_name = {sizeof(struct timeline_track), compare_tracks};
    return merge_sort(timeline->tracks.items, timeline->tracks.count, by_name, job);
}

void timeline_finish(struct timeline *timeline, struct call call,
                     void (*draw)(struct call call, const struct timeline *timeline, struct job *job))
{
    struct job job;
    call_start_job(call, &job);
    if (!timeline) {
        draw(call, &(struct timeline){0}, &job);
        return;
    }
    if (!timeline->failed && (sort_rows(timeline, &job) || call_check_job(call, &job)))
        draw(call, timeline, &job);
    VEC_FREE(&timeline->slices);
    VEC_FREE(&timeline->tracks);
    strings_free(&timeline->track_names);
    strings_free(&timeline->texts);
}
