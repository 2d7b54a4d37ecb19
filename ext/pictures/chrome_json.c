/* Chrome's trace event format: named processes, a named thread for each lane, and a complete event for each
 * row. There is no displayTimeUnit, which some versions of Perfetto take for the unit of the timestamps. */
#include "ext/functions.h"
#include "ext/functions/time_text.h"
#include "ext/pictures/chrome_lanes.h"
#include "parsers/base/json.h"

#define SHORTEST_EVENT "{'ph':'X','pid':1,'tid':2,'ts':0,'dur':0,'name':''}"

struct chrome_rows {
    struct timeline timeline;
    uint64_t least_size; /* of the result, to refuse rows as soon as they cannot fit */
};

struct chrome_writer {
    struct call call;
    const struct strings *texts;
    struct buffer out, lane_name;
    size_t pid, next_tid; /* from one count: a thread with its process's number would be its main thread */
    sqlite3_stmt *object_check;
    struct job *job;
};

static void chrome_json_step(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct call call = {context, &chrome_json_function};
    struct chrome_rows *rows = sqlite3_aggregate_context(context, sizeof *rows);
    if (!rows) {
        call_out_of_memory(call);
        return;
    }
    struct timeline *timeline = &rows->timeline;
    size_t position = timeline->slices.count;
    if (!timeline_add(timeline, call, count, values) || timeline->slices.count == position)
        return;
    const struct timeline_slice *slice = &timeline->slices.items[position];
    rows->least_size += sizeof SHORTEST_EVENT + strings_text(&timeline->texts, slice->name).size +
                        strings_text(&timeline->texts, slice->args).size;
    timeline->failed = !call_check_length(call, rows->least_size);
}

/* Asks SQLite's JSON parser. That stops at a NUL, but interned text holds none. */
static bool check_object(struct chrome_writer *writer, struct span text, bool *is_object)
{
    /* Neither will do alone: json_type accepts JSON5, and in 3.40 json_valid says 0 when memory runs out. */
    static const char sql[] = "SELECT CASE json_type(?1) WHEN 'object' THEN json_valid(?1) END";
    sqlite3 *db = sqlite3_context_db_handle(writer->call.context);
    int status =
        writer->object_check ? SQLITE_OK : sqlite3_prepare_v2(db, sql, -1, &writer->object_check, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_bind_text64(writer->object_check, 1, text.at, text.size, SQLITE_STATIC, SQLITE_UTF8);
    if (status == SQLITE_OK) {
        status = sqlite3_step(writer->object_check);
        *is_object = status == SQLITE_ROW && sqlite3_column_int(writer->object_check, 0);
        sqlite3_reset(writer->object_check);
        if (status == SQLITE_ROW || status == SQLITE_ERROR) /* the error is "malformed JSON" */
            return true;
    }
    if (status == SQLITE_NOMEM)
        return call_out_of_memory(writer->call);
    call_refuse(writer->call, "cannot check args:", sqlite3_errmsg(db));
    sqlite3_result_error_code(writer->call.context, status);
    return false;
}

static bool write_args(struct chrome_writer *writer, struct span args)
{
    bool is_object = false;
    if (!check_object(writer, args, &is_object))
        return false;
    if (is_object) {
        buffer_append(&writer->out, SPAN(",\"args\":"));
        buffer_append(&writer->out, args);
    } else {
        buffer_append(&writer->out, SPAN(",\"args\":{\"text\":"));
        json_append_string(&writer->out, args);
        buffer_append_char(&writer->out, '}');
    }
    return true;
}

static bool can_continue(struct chrome_writer *writer)
{
    if (writer->out.failed || writer->lane_name.failed)
        return call_out_of_memory(writer->call);
    if (!job_continues(writer->job))
        return call_check_job(writer->call, writer->job);
    return call_check_length(writer->call, writer->out.size);
}

static bool write_slice(struct chrome_writer *writer, const struct timeline_slice *slice)
{
    buffer_printf(&writer->out,
                  ",\n{\"ph\":\"X\",\"pid\":%zu,\"tid\":%zu,\"ts\":%s,\"dur\":%s,\"name\":", writer->pid,
                  writer->next_tid + slice->lane, decimal_text(slice->ts, MICROSECOND_DECIMALS).text,
                  decimal_text(slice->end - slice->ts, MICROSECOND_DECIMALS).text);
    json_append_string(&writer->out, strings_text(writer->texts, slice->name));
    if (slice->args && !write_args(writer, strings_text(writer->texts, slice->args)))
        return false;
    buffer_append_char(&writer->out, '}');
    return can_continue(writer);
}

static bool write_lane(struct chrome_writer *writer, struct span track_name, size_t lane)
{
    size_t tid = writer->next_tid + lane;
    buffer_clear(&writer->lane_name);
    buffer_append(&writer->lane_name, track_name);
    if (lane)
        buffer_printf(&writer->lane_name, " (%zu)", lane + 1);
    buffer_printf(&writer->out,
                  ",\n{\"ph\":\"M\",\"pid\":%zu,\"tid\":%zu,\"name\":\"thread_name\",\"args\":{\"name\":",
                  writer->pid, tid);
    json_append_string(&writer->out, buffer_span(&writer->lane_name));
    buffer_printf(&writer->out,
                  "}},\n{\"ph\":\"M\",\"pid\":%zu,\"tid\":%zu,\"name\":\"thread_sort_index\","
                  "\"args\":{\"sort_index\":%zu}}",
                  writer->pid, tid, tid);
    return can_continue(writer);
}

static void write_process(struct chrome_writer *writer, struct span name)
{
    writer->pid = writer->next_tid++;
    buffer_printf(&writer->out, "%s\n{\"ph\":\"M\",\"pid\":%zu,\"name\":\"process_name\",\"args\":{\"name\":",
                  writer->pid == 1 ? "" : ",", writer->pid);
    json_append_string(&writer->out, name.size ? name : SPAN("ftrace"));
    buffer_append(&writer->out, SPAN("}}"));
}

static bool write_track(struct chrome_writer *writer, const struct timeline_track *track)
{
    size_t lanes = chrome_assign_lanes(track, writer->job);
    bool written = call_check_job(writer->call, writer->job);
    for (size_t lane = 0; written && lane < lanes; lane++)
        written = write_lane(writer, track->name, lane);
    for (size_t i = 0; written && i < track->count; i++)
        written = write_slice(writer, &track->slices[i]);
    writer->next_tid += lanes;
    return written;
}

static void return_trace(struct call call, const struct timeline *timeline, struct job *job)
{
    struct chrome_writer writer = {.call = call, .texts = &timeline->texts, .next_tid = 1, .job = job};
    const struct timeline_track *tracks = timeline->tracks.items;
    buffer_append(&writer.out, SPAN("{\"traceEvents\":["));
    write_process(&writer, timeline->tracks.count ? tracks->process : SPAN(""));
    bool written = true;
    for (size_t i = 0; written && i < timeline->tracks.count; i++) {
        if (i && !span_equals(tracks[i].process, tracks[i - 1].process))
            write_process(&writer, tracks[i].process);
        written = write_track(&writer, &tracks[i]);
    }
    buffer_append(&writer.out, SPAN("\n]}\n"));
    sqlite3_finalize(writer.object_check);
    if (written)
        call_return_text(call, &writer.out);
    buffer_free(&writer.out);
    buffer_free(&writer.lane_name);
}

static void chrome_json_finish(sqlite3_context *context)
{
    struct chrome_rows *rows = sqlite3_aggregate_context(context, 0);
    timeline_finish(rows ? &rows->timeline : NULL, (struct call){context, &chrome_json_function},
                    return_trace);
}

const struct sql_function chrome_json_function = {
    .name = "ftrace_chrome_json",
    .arguments = "track, ts, dur, name [, args [, process]]",
    .description = "Aggregate: the rows as Chrome trace JSON, which Perfetto's UI opens.",
    .min_arguments = 4,
    .max_arguments = 6,
    .flags = PURE_FUNCTION,
    .step = chrome_json_step,
    .finish = chrome_json_finish,
};
