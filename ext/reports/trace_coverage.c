#include "ext/query/row_sources.h"
#include "ext/reports/catalog.h"
#include "ext/reports/needs.h"

static void add_list(struct result *result, struct buffer *list)
{
    result->failed |= list->failed;
    result_add_text(result, list->size ? buffer_span(list) : (struct span){0});
    buffer_free(list);
}

static bool list_coverage(struct request *request, struct result *result)
{
    struct table_list tables = {0};
    result->failed |= !catalog_list_tables(request->session, &tables);
    for (size_t i = 0; i < tables.count; i++) {
        const struct table *table = tables.items[i];
        if (!table->is_report && !table->needs.events)
            continue;
        struct buffer missing = {0}, optional = {0};
        list_missing_events(request, &table->needs, &missing);
        list_missing_optional(request, &table->needs, &optional);
        result_add_text(result, span_of(table->name));
        result_add(result, !missing.size);
        add_list(result, &missing);
        add_list(result, &optional);
    }
    VEC_FREE(&tables);
    return true;
}

static const struct column columns[] = {
    RESULT_TEXT(0, "report", "A report, or another table that needs certain events.", SPREAD_NARROW),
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
