#include "ext/reports/needs.h"

#include "ext/reports/catalog.h"

static bool has_slice(const struct trace *trace, const struct slice *slices, size_t count, struct span prefix)
{
    for (size_t i = 0; i < count; i++) {
        if (span_starts_with(strings_text(&trace->strings, slices[i].name), prefix))
            return true;
    }
    return false;
}

static bool has_marker(const struct trace *trace, struct span prefix)
{
    for (size_t i = 0; i < trace->counters.all.count; i++) {
        if (span_starts_with(strings_text(&trace->strings, trace->counters.all.items[i].name), prefix))
            return true;
    }
    return has_slice(trace, trace->async.rows.items, trace->async.rows.count, prefix) ||
           has_slice(trace, trace->slices.rows.items, trace->slices.rows.count, prefix);
}

/* An event, one of the import's tables with a row in it, or as `word*` a slice or a counter whose name starts
 * so. */
static bool has(const struct request *request, struct span name)
{
    if (span_ends_with(name, SPAN("*")))
        return has_marker(request->contents.trace, span_front(name, name.size - 1));
    for (const struct table *const *table = request->session->catalog->tables; *table; table++) {
        if ((*table)->select_rows && span_equals(name, span_of((*table)->name)))
            return contents_of_table(&request->contents, *table).count;
    }
    return trace_file_count(request->contents.loaded->file, name);
}

static bool has_any(const struct request *request, struct span names)
{
    while (names.size) {
        if (has(request, span_take_until(&names, '|')))
            return true;
    }
    return false;
}

/* Returns how many are missing. `list` may be NULL. */
static int list_missing(const struct request *request, struct span set, struct buffer *list)
{
    int count = 0;
    while (set.size) {
        struct span names = span_take_until(&set, ' ');
        if (has_any(request, names))
            continue;
        count++;
        if (list) {
            buffer_append(list, list->size ? SPAN(", ") : SPAN(""));
            buffer_append(list, span_take_until(&names, '|'));
        }
    }
    return count;
}

/* Unless one set is whole, goes by the first whose first event the trace has, or else by the first of all. */
void list_missing_events(const struct request *request, const struct needs *needs, struct buffer *list)
{
    struct span sets = span_of(needs->events ? needs->events : ""), chosen = {0};
    for (bool is_begun = false; sets.size;) {
        struct span set = span_take_until(&sets, ';'), rest = set;
        if (!list_missing(request, set, NULL))
            return;
        if (!is_begun && ((is_begun = has_any(request, span_take_until(&rest, ' '))) || !chosen.size))
            chosen = set;
    }
    list_missing(request, chosen, list);
}

void list_missing_optional(const struct request *request, const struct needs *needs, struct buffer *list)
{
    list_missing(request, span_of(needs->optional ? needs->optional : ""), list);
}
