#include "ext/reports/needs.h"

#include "ext/catalog.h"

/* An event, or one of the import's tables with a row in it. */
static bool has(const struct request *request, struct span name)
{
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
