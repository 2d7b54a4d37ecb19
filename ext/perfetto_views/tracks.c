/* Slices and counters, and the tracks that Perfetto puts them on. A counter's track has the counter's own id,
 * and the tracks of slices follow. */
#include "ext/perfetto_views/tables.h"
#include "ext/reports/sweep.h"

#include <stdlib.h>

struct track {
    string_id name, type; /* among the layout's own strings */
    row_id utid, upid;
    uint16_t cpu;
    bool is_counter;
};

struct placed_slice {
    const struct slice *slice;
    row_id track;
    bool is_async;
};

struct layout {
    VEC(struct track) tracks;
    VEC(struct placed_slice) slices;
    struct strings strings;
};

/* A row without a name is for the whole category, and has * in the place of ours. */
static const struct {
    const char *category, *name, *theirs;
} counter_names[] = {
    {"power", "cpu_frequency", "cpufreq"},
    {"power", "cpu_idle", "cpuidle"},
    {"gpu", "gpu_frequency", "gpufreq"},
    {"gpu", "gpu_memory", "GPU Memory"},
    {"rss", "rss_anon", "mem.rss.anon"},
    {"rss", "rss_file", "mem.rss.file"},
    {"rss", "rss_shmem", "mem.rss.shmem"},
    {"rss", "rss_swap", "mem.swap"},
    {"process_stats", "rss_anon", "mem.rss.anon"},
    {"process_stats", "rss_file", "mem.rss.file"},
    {"process_stats", "rss_shmem", "mem.rss.shmem"},
    {"process_stats", "swap", "mem.swap"},
    {"buffer_memory", "ion", "mem.ion"},
    {"buffer_memory", "dma_heap", "mem.dma_heap"},
    {"ion_heap", NULL, "mem.ion.*"},
    {"clock_enabled", NULL, "* State"},
    {"clock_rate", NULL, "* Frequency"},
    {"thermal", NULL, "* Temperature"},
    {"cooling", NULL, "* Cooling Device"},
};

static void write_counter_name(struct span category, struct span name, struct buffer *text)
{
    buffer_clear(text);
    for (size_t i = 0; i < COUNT_OF(counter_names); i++) {
        if (span_equals(category, span_of(counter_names[i].category)) &&
            (!counter_names[i].name || span_equals(name, span_of(counter_names[i].name)))) {
            struct span theirs = span_of(counter_names[i].theirs);
            buffer_append(text, span_take_until(&theirs, '*'));
            buffer_append(text, counter_names[i].name ? SPAN("") : name);
            buffer_append(text, theirs);
            return;
        }
    }
    buffer_append(text, name);
}

static string_id own_string(struct layout *layout, struct span text, struct job *job)
{
    string_id id = strings_intern(&layout->strings, text);
    sweep_check(job, id);
    return id;
}

static void add_counter_tracks(const struct trace *trace, struct layout *layout, struct job *job)
{
    struct buffer name = {0};
    for (size_t i = 0; i < trace->counters.all.count && sweep_continues(job, i); i++) {
        const struct counter *counter = &trace->counters.all.items[i];
        struct span category = strings_text(&trace->strings, counter->category);
        write_counter_name(category, strings_text(&trace->strings, counter->name), &name);
        struct track track = {own_string(layout, buffer_span(&name), job), own_string(layout, category, job),
                              .upid = counter->upid, counter->cpu, true};
        sweep_check(job, !name.failed && VEC_PUSH(&layout->tracks, track));
    }
    buffer_free(&name);
}

/* Its strings are still the trace's. A nested slice is on its thread's track. An async one is on its
 * process's, unless the kernel began it on a track of its own, such as a device. */
static struct track track_of(const struct trace *trace, const struct slice *slice, bool is_async,
                             const string_id markers[2])
{
    const struct thread *thread = slice->utid ? *ROW(trace->threads.all, slice->utid) : NULL;
    string_id category = category_of(trace, slice);
    bool is_marker = category == markers[0] || category == markers[1];
    if (!is_async && thread && thread->tid)
        return (struct track){.utid = slice->utid, .cpu = NO_CPU};
    struct track track = {slice->track            ? slice->track
                          : is_async && is_marker ? slice->name
                                                  : category,
                          category, .cpu = NO_CPU};
    if (is_async && thread && thread->tid && (is_marker || !slice->track))
        track.upid = thread->upid;
    return track;
}

static void place_slices(const struct trace *trace, struct layout *layout, struct job *job)
{
    const string_id markers[] = {find_string(trace, "marker"), find_string(trace, "track_event")};
    size_t count = trace->slices.rows.count + trace->async.rows.count;
    struct map ids = {0};
    sweep_check(job, VEC_RESERVE(&layout->slices, count));
    for (size_t i = 0; i < count && sweep_continues(job, i); i++) {
        struct placed_slice placed = {perfetto_slice(trace, (int64_t)i + 1),
                                      .is_async = i >= trace->slices.rows.count};
        struct track track = track_of(trace, placed.slice, placed.is_async, markers);
        struct map_key key = {(uint64_t)track.name << 32 | track.type, track.utid, track.upid};
        if (!(placed.track = map_get(&ids, key))) {
            struct span type =
                track.utid ? SPAN("thread_execution") : strings_text(&trace->strings, track.type);
            track.name =
                track.name ? own_string(layout, strings_text(&trace->strings, track.name), job) : NO_STRING;
            track.type = own_string(layout, type, job);
            placed.track = (row_id)layout->tracks.count + 1;
            sweep_check(job, VEC_PUSH(&layout->tracks, track) && map_put(&ids, key, placed.track));
        }
        layout->slices.items[layout->slices.count++] = placed;
    }
    map_free(&ids);
}

static bool make_layout(struct request *request, void *made, size_t *bytes)
{
    struct layout *layout = made;
    add_counter_tracks(request->contents.trace, layout, &request->job);
    place_slices(request->contents.trace, layout, &request->job);
    *bytes = VEC_BYTES(&layout->tracks) + VEC_BYTES(&layout->slices) + strings_bytes(&layout->strings);
    return request->job.status == JOB_OK;
}

static void release_layout(void *made)
{
    struct layout *layout = made;
    VEC_FREE(&layout->tracks);
    VEC_FREE(&layout->slices);
    strings_free(&layout->strings);
}

static bool start_with_layout(struct request *request)
{
    static const struct recipe recipe = {sizeof(struct layout), make_layout, release_layout};
    if (!(request->contents.data = made_from_trace(request, &recipe)))
        return false;
    request->contents.table->select_rows(&request->contents);
    return request_search(request);
}

static const struct row_source laid_out_rows = {start_with_layout, request_advance};

GETTER(get_track_name, const struct track *row, id_key(row->name))
GETTER(get_track_type, const struct track *row, id_key(row->type))
GETTER(get_track_utid, const struct track *row, id_key(row->utid))
GETTER(get_track_upid, const struct track *row, id_key(row->upid))
GETTER(get_track_cpu, const struct track *row, row->cpu == NO_CPU ? NULL_KEY : row->cpu)
GETTER(get_is_counter, const struct track *row, row->is_counter)

static const struct column track_columns[] = {
    {"id", .type = COLUMN_ID},
    {"name", .type = COLUMN_OWN_STRING, get_track_name, SPREAD_NARROW},
    {"type", .type = COLUMN_OWN_STRING, get_track_type},
    {"utid", .type = COLUMN_INTEGER, get_track_utid, SPREAD_NARROW},
    {"upid", .type = COLUMN_INTEGER, get_track_upid, SPREAD_NARROW},
    {"cpu", .type = COLUMN_INTEGER, get_track_cpu},
    {"is_counter", .type = COLUMN_INTEGER, get_is_counter},
};

static void select_tracks(struct contents *contents)
{
    const struct layout *layout = contents->data;
    contents->own_strings = &layout->strings;
    SELECT_ROWS(contents, layout->tracks, false);
}

const struct table *const perfetto_tracks = &(const struct table){
    "ftrace_perfetto_track", "", track_columns, COUNT_OF(track_columns), 0.15, select_tracks,
    .source = &laid_out_rows};

GETTER(get_slice_ts, const struct placed_slice *row, row->slice->time.ts)
GETTER(get_slice_dur, const struct placed_slice *row, perfetto_dur(row->slice->time, row->slice->unfinished))
GETTER(get_slice_track, const struct placed_slice *row, row->track)
GETTER(get_category, const struct placed_slice *row, category_of(contents->trace, row->slice))
GETTER(get_slice_name, const struct placed_slice *row, id_key(row->slice->name))
GETTER(get_depth, const struct placed_slice *row, row->is_async ? 0 : row->slice->depth)
GETTER(get_parent_id, const struct placed_slice *row, row->is_async ? NULL_KEY : id_key(row->slice->parent))
GETTER(get_arg_set_id, const struct placed_slice *row,
       row->slice->args ? row - (const struct placed_slice *)contents->rows + 1 : NULL_KEY)

static const struct column slice_columns[] = {
    {"id", .type = COLUMN_ID},
    {"ts", .type = COLUMN_TIME, get_slice_ts},
    {"dur", .type = COLUMN_INTEGER, get_slice_dur, SPREAD_MEDIUM},
    {"track_id", .type = COLUMN_INTEGER, get_slice_track, SPREAD_NARROW},
    {"category", .type = COLUMN_STRING, get_category},
    {"name", .type = COLUMN_STRING, get_slice_name, SPREAD_MEDIUM},
    {"depth", .type = COLUMN_INTEGER, get_depth},
    {"parent_id", .type = COLUMN_INTEGER, get_parent_id, SPREAD_NARROW},
    {"arg_set_id", .type = COLUMN_INTEGER, get_arg_set_id, SPREAD_NARROW},
};

static void select_slices(struct contents *contents)
{
    SELECT_ROWS(contents, ((const struct layout *)contents->data)->slices,
                !contents->trace->async.rows.count);
}

const struct table *const perfetto_slices = &(const struct table){"ftrace_perfetto_slice", "",  slice_columns,
                                                                  COUNT_OF(slice_columns), 0.5, select_slices,
                                                                  .source = &laid_out_rows};

/* Perfetto keeps the unsigned number by which the kernel says that a CPU has left idle. */
static int64_t value_key(const struct contents *contents, const struct counter_sample *sample)
{
    const struct counter *counter = ROW(contents->trace->counters.all, sample->counter);
    if (sample->is_real)
        return real_key(sample->real);
    bool left_idle = sample->integer == -1 && counter->cpu != NO_CPU &&
                     span_equals(strings_text(&contents->trace->strings, counter->name), SPAN("cpu_idle"));
    return real_key(left_idle ? UINT32_MAX : (double)sample->integer);
}

GETTER(get_counter_track, const struct counter_sample *row, row->counter)
GETTER(get_value, const struct counter_sample *row, value_key(contents, row))

static const struct column counter_columns[] = {
    {"id", .type = COLUMN_ID},
    {"ts", .type = COLUMN_TIME, get_ts, .never_null = true},
    {"track_id", .type = COLUMN_INTEGER, get_counter_track, SPREAD_NARROW},
    {"value", .type = COLUMN_REAL, get_value, SPREAD_MEDIUM},
};

static void select_counters(struct contents *contents)
{
    SELECT_ROWS(contents, contents->trace->counters.samples, true);
}

const struct table *const perfetto_counters = &(const struct table){
    "ftrace_perfetto_counter", "", counter_columns, COUNT_OF(counter_columns), 2, select_counters};
