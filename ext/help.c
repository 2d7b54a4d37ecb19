#include "ext/query/row_sources.h"
#include "ext/reports/catalog.h"

#include <stdio.h>

static const struct column columns[] = {
    RESULT_TEXT(0, "kind", "table, report, table function, module, function or column.", SPREAD_BROAD),
    RESULT_TEXT(1, "name", "Its name; for a column, that of its table.", SPREAD_BROAD),
    RESULT_TEXT(2, "column_name", "The column's name.", SPREAD_BROAD),
    RESULT_TEXT(3, "type", "The column's type, with HIDDEN if `*` leaves it out; or the arguments.",
                SPREAD_BROAD),
    RESULT_TEXT(4, "description", "What it is.", SPREAD_BROAD),
};

static void add_row(struct result *result, const char *kind, const char *name, const char *column_name,
                    const char *type, const char *description)
{
    const char *cells[] = {kind, name, column_name, type, description};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        result_add_text(result, *cells[i] ? span_of(cells[i]) : (struct span){0});
}

enum kind { TABLE, REPORT, TABLE_FUNCTION, KIND_COUNT };

static enum kind kind_of(const struct table *table)
{
    if (table->is_report)
        return REPORT;
    return table->arguments[0].name || table->needs_no_trace ? TABLE_FUNCTION : TABLE;
}

/* As "begin, end [, keys [, trace [, clock]]]". */
static void write_arguments(struct buffer *text, const struct table *table)
{
    static const struct argument common[] = {{"trace", .optional = true}, {"clock", .optional = true}};
    int own = table_argument_count(table), brackets = 0;
    for (int i = 0; i < own + (table->needs_no_trace ? 0 : 2); i++) {
        const struct argument *argument = i < own ? &table->arguments[i] : &common[i - own];
        const char *bracket = !argument->optional ? "" : i ? " [" : "[";
        buffer_printf(text, "%s%s%s", bracket, i ? ", " : "", argument->name);
        brackets += argument->optional;
    }
    while (brackets--)
        buffer_append_char(text, ']');
    buffer_append_char(text, '\0');
}

static void add_table(struct result *result, const struct table *table)
{
    static const char *const kinds[] = {"table", "report", "table function"};
    struct buffer arguments = {0};
    write_arguments(&arguments, table);
    result->failed |= arguments.failed;
    add_row(result, kinds[kind_of(table)], table->name, "", arguments.failed ? "" : arguments.bytes,
            table->description);
    buffer_free(&arguments);
    for (const struct column *column = table->columns; column < table->columns + table->column_count;
         column++) {
        char type[32];
        snprintf(type, sizeof type, "%s%s", column_declared_type(column), column->hidden ? " HIDDEN" : "");
        add_row(result, "column", table->name, column->name, type + (*type == ' '), column->description);
    }
}

static bool list_help(struct request *request, struct result *result)
{
    const struct catalog *catalog = request->session->catalog;
    struct table_list tables = {0};
    result->failed |= !catalog_list_tables(request->session, &tables);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        for (size_t i = 0; i < tables.count; i++) {
            if (kind_of(tables.items[i]) == kind)
                add_table(result, tables.items[i]);
        }
    }
    VEC_FREE(&tables);
    add_row(result, "module", "tracepoint", "", "path, event [, clock]",
            "In CREATE VIRTUAL TABLE, one event of a trace, with a column for each field. After ftrace_open, "
            "each event's name is such a table already; event_fields lists them.");
    for (const struct sql_function *const *function = catalog->functions; *function; function++)
        add_row(result, "function", (*function)->name, "", (*function)->arguments, (*function)->description);
    return true;
}

const struct table help_table = {
    .name = "ftrace_help",
    .description = "Describes every table, report, function and column.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 1e-7,
    .list_rows = list_help,
    .source = &fresh_rows,
    .needs_no_trace = true,
};
