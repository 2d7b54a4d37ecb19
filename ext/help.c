#include "ext/query/result.h"
#include "ext/registry.h"
#include "ext/reports/report.h"

static const struct column columns[] = {
    RESULT_TEXT(0, "kind", "table, report, table function, function or column.", SPREAD_BROAD),
    RESULT_TEXT(1, "name", "Its name; for a column, that of its table.", SPREAD_BROAD),
    RESULT_TEXT(2, "column_name", "The column's name.", SPREAD_BROAD),
    RESULT_TEXT(3, "type", "The column's type, or the arguments.", SPREAD_BROAD),
    RESULT_TEXT(4, "description", "What it is.", SPREAD_BROAD),
};

static void add_row(struct result *result, const char *kind, const char *name, const char *column_name,
                    const char *type, const char *description)
{
    const char *cells[] = {kind, name, column_name, type, description};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        result_add_text(result, *cells[i] ? span_of(cells[i]) : (struct span){0});
}

static void add_table(struct result *result, const char *kind, const char *arguments,
                      const struct table *table)
{
    add_row(result, kind, table->name, "", arguments, table->description);
    for (const struct column *column = table->columns; column < table->columns + table->column_count;
         column++)
        add_row(result, "column", table->name, column->name, column_declared_type(column),
                column->description);
}

static bool list_help(const struct view *view, int64_t argument, struct result *result, struct job *job)
{
    (void)view, (void)argument, (void)job;
    for (const struct table *const *table = all_tables; *table; table++) {
        if (!(*table)->list_rows)
            add_table(result, "table", "[trace [, clock]]", *table);
    }
    for (const struct table *const *report = all_reports; *report; report++)
        add_table(result, "report", "[trace [, clock]]", *report);
    add_table(result, "table function", "slice_id [, trace [, clock]]", &critical_path_table);
    add_table(result, "table function", "", &help_table);
    for (const struct sql_function *const *function = sql_functions; *function; function++)
        add_row(result, "function", (*function)->name, "", (*function)->arguments, (*function)->description);
    return true;
}

const struct table help_table = {
    "ftrace_help",
    "Describes every table, report, function and column.",
    columns,
    COUNT_OF(columns),
    .list_rows = list_help,
    .needs_no_trace = true,
};
