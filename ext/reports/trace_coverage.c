#include "ext/query/row_sources.h"

/* Spaces part the events that are all wanted, and bars those of which any one will do. The first of those is
 * what today's kernels have. */
#define WAKEUPS "sched_waking|sched_wakeup|sched_wakeup_new"
#define FENCE_SIGNALS "dma_fence_signaled|fence_signaled"
#define FENCE_STARTS "dma_fence_init|dma_fence_emit|fence_init|fence_emit"
#define MARKERS "tracing_mark_write"
#define DIRECT_RECLAIM "mm_vmscan_direct_reclaim_begin mm_vmscan_direct_reclaim_end"
#define KSWAPD "mm_vmscan_kswapd_wake mm_vmscan_kswapd_sleep"
#define MEMCG_RECLAIM "mm_vmscan_memcg_reclaim_begin mm_vmscan_memcg_reclaim_end"
#define NODE_RECLAIM "mm_vmscan_node_reclaim_begin mm_vmscan_node_reclaim_end"
#define COMPACTION "mm_compaction_begin mm_compaction_end"
#define KCOMPACTD "mm_compaction_kcompactd_wake mm_compaction_kcompactd_sleep"

enum { MAX_WAYS = 8 };

struct needs {
    const char *report;
    const char *ways[MAX_WAYS]; /* the events of any one of these make it usable */
    const char *optional;       /* they add columns or rows */
    bool needs_slices;          /* of any kind */
};

static const struct needs all_needs[] = {
    {"counter_residency",
     {"cpu_frequency|power_frequency", "cpu_idle|power_start"},
     "cpu_frequency|power_frequency cpu_idle|power_start"},
    {"cpu_by_thread", {"sched_switch"}},
    {"cpu_frequency_by_thread", {"sched_switch cpu_frequency|power_frequency"}},
    {"critical_path", {"sched_switch " WAKEUPS}, .needs_slices = true},
    {"fence_by_context", {FENCE_STARTS "|" FENCE_SIGNALS}, FENCE_STARTS " " FENCE_SIGNALS},
    {"fence_by_timeline", {FENCE_STARTS "|" FENCE_SIGNALS}, FENCE_STARTS " " FENCE_SIGNALS},
    {"fence_waits",
     {"dma_fence_wait_start|fence_wait_start dma_fence_wait_end|fence_wait_end",
      "i915_request_wait_begin i915_request_wait_end"},
     FENCE_SIGNALS " sched_switch"},
    {"gpu_jobs",
     {"drm_sched_job_queue drm_sched_job_run drm_sched_job_done",
      "drm_sched_job drm_run_job drm_sched_process_job",
      "amdgpu_cs_ioctl amdgpu_sched_run_job " FENCE_SIGNALS, "i915_request_add " FENCE_SIGNALS,
      "msm_gpu_submit msm_gpu_submit_flush msm_gpu_submit_retired"}},
    {"io_by_device", {"block_rq_issue block_rq_complete"}},
    {"reclaim_by_thread", {DIRECT_RECLAIM, KSWAPD}, DIRECT_RECLAIM " " KSWAPD},
    {"reclaim_stalls", {DIRECT_RECLAIM}, "sched_switch " WAKEUPS},
    {"reclaims",
     {DIRECT_RECLAIM, MEMCG_RECLAIM, NODE_RECLAIM, COMPACTION, KSWAPD, KCOMPACTD,
      "mm_vmscan_memcg_softlimit_reclaim_begin mm_vmscan_memcg_softlimit_reclaim_end"},
     DIRECT_RECLAIM " " MEMCG_RECLAIM " " NODE_RECLAIM " " COMPACTION " " KSWAPD " " KCOMPACTD
                    " mm_vmscan_lru_isolate mm_vmscan_lru_shrink_inactive"
                    " mm_vmscan_write_folio|mm_vmscan_writepage mm_vmscan_throttled"
                    " mm_shrink_slab_start mm_shrink_slab_end sched_switch " WAKEUPS},
    {"runqueue_blame", {"sched_switch"}, WAKEUPS " sched_migrate_task"},
    {"slice_breakdown", {""}, "sched_switch " WAKEUPS, .needs_slices = true},
    {"wakeup_latencies", {"sched_switch " WAKEUPS}},
};

static bool has_any(const struct contents *contents, struct span names)
{
    while (names.size) {
        if (trace_file_count(contents->loaded->file, span_take_until(&names, '|')))
            return true;
    }
    return false;
}

static void append_name(struct buffer *list, struct span name)
{
    buffer_append(list, list->size ? SPAN(", ") : SPAN(""));
    buffer_append(list, name);
}

static void list_missing(const struct contents *contents, const char *events, struct buffer *missing)
{
    for (struct span rest = span_of(events ? events : ""); rest.size;) {
        struct span names = span_take_until(&rest, ' ');
        if (!has_any(contents, names))
            append_name(missing, span_take_until(&names, '|'));
    }
}

/* Unless one way is whole, lists what is missing from the first that the trace has the first event of, or
 * else from the first of all. */
static void list_missing_of_best_way(const struct contents *contents, const struct needs *needs,
                                     struct buffer *missing)
{
    const char *begun = NULL;
    for (int way = 0; way < MAX_WAYS && needs->ways[way]; way++) {
        struct span events = span_of(needs->ways[way]);
        list_missing(contents, needs->ways[way], missing);
        if (!missing->size || missing->failed)
            return;
        buffer_clear(missing);
        if (!begun && has_any(contents, span_take_until(&events, ' ')))
            begun = needs->ways[way];
    }
    list_missing(contents, begun ? begun : needs->ways[0], missing);
}

static void add_list(struct result *result, const struct buffer *list)
{
    result->failed |= list->failed;
    result_add_text(result, list->size ? buffer_span(list) : (struct span){0});
}

static bool list_coverage(struct request *request, struct result *result)
{
    const struct contents *contents = &request->contents;
    for (const struct needs *needs = all_needs; needs < all_needs + COUNT_OF(all_needs); needs++) {
        struct buffer missing = {0}, optional = {0};
        list_missing_of_best_way(contents, needs, &missing);
        if (needs->needs_slices && !contents->trace->slices.rows.count)
            append_name(&missing, SPAN(MARKERS));
        list_missing(contents, needs->optional, &optional);
        result_add_text(result, span_of(needs->report));
        result_add(result, !missing.size);
        add_list(result, &missing);
        add_list(result, &optional);
        buffer_free(&missing);
        buffer_free(&optional);
    }
    return true;
}

static const struct column columns[] = {
    RESULT_TEXT(0, "report", "A report, or critical_path or gpu_jobs.", SPREAD_NARROW),
    RESULT_INTEGER(1, "usable", "1 if the trace has the events that it needs.", SPREAD_BROAD),
    RESULT_TEXT(2, "missing_events", "Those to record if it has not, joined by commas.", SPREAD_BROAD),
    RESULT_TEXT(3, "optional_events",
                "Events that the trace lacks, which would fill more columns or add rows.", SPREAD_BROAD),
};

const struct table trace_coverage_table = {
    .name = "trace_coverage",
    .description = "Why is that report empty? Which events does it need that this trace lacks?",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 1e-8,
    .list_rows = list_coverage,
    .source = &fresh_rows,
};
