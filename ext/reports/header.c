/* Reads the comment at the top of a report into the description of its table. */
#include "ext/query/row_sources.h"
#include "ext/reports/report.h"
#include "ext/tables/common.h"

struct header {
    struct report *report;
    struct arena *arena;
    VEC(struct column) columns;
    uint16_t slots; /* how many columns the SELECT is to give */
    struct buffer question, needed, optional, stand_ins;
    bool has_question; /* its paragraph has ended */
    bool has_owner, out_of_memory;
    char *fault; /* what is wrong with the line */
};

#define REFUSE(header, ...) ((header)->fault = sqlite3_mprintf(__VA_ARGS__), false)

char *at_line(const char *text, const char *at, char *cause)
{
    int line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return cause ? sqlite3_mprintf("line %d: %z", line, cause) : NULL;
}

static const char *keep(struct header *header, struct span text)
{
    const char *copy = arena_copy(header->arena, text).at;
    header->out_of_memory |= !copy;
    return copy ? copy : "";
}

static const char *keep_buffer(struct header *header, struct buffer *text)
{
    const char *copy = keep(header, buffer_span(text));
    header->out_of_memory |= text->failed;
    buffer_free(text);
    return copy;
}

static struct span take_word(struct span *line)
{
    struct span word = span_take_word(line);
    *line = span_trim_left(*line);
    return word;
}

static bool claim_name(struct header *header, const char *name)
{
    const struct table *table = &header->report->table;
    bool taken = !sqlite3_stricmp(name, "trace") || !sqlite3_stricmp(name, "clock");
    for (size_t i = 0; i < header->columns.count; i++)
        taken |= !sqlite3_stricmp(name, header->columns.items[i].name);
    for (int i = 0; i < table_argument_count(table); i++)
        taken |= !sqlite3_stricmp(name, table->arguments[i].name);
    return !taken || REFUSE(header, "there is a column or a parameter named %s already", name);
}

static bool add_column(struct header *header, struct column column)
{
    if (header->columns.count == MAX_REPORT_COLUMNS)
        return REFUSE(header, "a report can have %d columns at most", MAX_REPORT_COLUMNS);
    return claim_name(header, column.name) && VEC_PUSH(&header->columns, column);
}

/* Reads "name TYPE description". False if that is not what the line holds. */
static bool take_declaration(struct header *header, struct span line, struct column *column)
{
    static const enum column_type types[] = {COLUMN_INTEGER, COLUMN_REAL, COLUMN_OWN_STRING,
                                             COLUMN_COMPUTED_NUMBER};
    struct span name = take_word(&line), type = take_word(&line);
    for (size_t i = 0; name.size && i < COUNT_OF(types); i++) {
        *column = (struct column){.type = types[i], .compute = result_give_real};
        if (!span_equals(type, span_of(column_declared_type(column))))
            continue;
        if (column->type == COLUMN_INTEGER &&
            (span_equals(name, SPAN("ts")) || span_ends_with(name, SPAN("_ts"))))
            column->type = COLUMN_TIME;
        bool is_key = span_ends_with(name, SPAN("id")) || span_ends_with(name, SPAN("name"));
        column->spread = is_key ? SPREAD_NARROW : SPREAD_MEDIUM;
        column->never_null = span_take(&line, SPAN("NOT NULL"));
        line = span_trim_left(line);
        column->hidden = span_take(&line, SPAN("HIDDEN"));
        column->name = keep(header, name);
        column->description = keep(header, span_trim_left(line));
        return true;
    }
    return false;
}

static bool read_parameter(struct header *header, struct span rest)
{
    struct table *table = &header->report->table;
    int count = table_argument_count(table);
    struct column declared;
    if (!take_declaration(header, rest, &declared))
        return REFUSE(header, "write a parameter as `param: name TYPE description`");
    if (count == MAX_ARGUMENTS)
        return REFUSE(header, "a report can have %d parameters at most", MAX_ARGUMENTS);
    if (!claim_name(header, declared.name))
        return false;
    table->arguments[count] = (struct argument){declared.name, column_declared_type(&declared), true};
    return true;
}

static bool read_events(struct header *header, struct span rest, struct buffer *list)
{
    if (list->size && list->bytes[list->size - 1] != ';')
        buffer_append_char(list, ' ');
    for (;;) {
        struct span name = take_word(&rest);
        buffer_append(list, name);
        if (name.size && span_take_char(&rest, '*'))
            buffer_append_char(list, '*');
        rest = span_trim_left(rest);
        if (name.size && !rest.size)
            return true;
        if (!name.size || (*rest.at != ',' && *rest.at != '|'))
            return REFUSE(header, "list events as `a, b`, or as `a|b` if either will do");
        buffer_append_char(list, *rest.at == ',' ? ' ' : '|');
        rest = span_trim_left(span_skip(rest, 1));
    }
}

static bool read_needs(struct header *header, struct span rest)
{
    return read_events(header, rest, &header->needed);
}

static bool read_alternative(struct header *header, struct span rest)
{
    if (!header->needed.size)
        return REFUSE(header, "`or:` must come after `needs:`");
    buffer_append_char(&header->needed, ';');
    return read_needs(header, rest);
}

static bool read_optional(struct header *header, struct span rest)
{
    return read_events(header, rest, &header->optional);
}

static bool read_stand_in(struct header *header, struct span rest)
{
    struct span event = take_word(&rest);
    if (!event.size || !span_take_char(&rest, '(') || !span_ends_with(rest, SPAN(")")))
        return REFUSE(header, "write `if missing: event(field, field)`");
    buffer_append(&header->stand_ins, event);
    struct span fields = span_trim(span_front(rest, rest.size - 1));
    bool listed = !fields.size || read_events(header, fields, &header->stand_ins);
    buffer_append_char(&header->stand_ins, ';');
    return listed;
}

static bool read_finding(struct header *header, struct span rest)
{
    header->report->finding = keep(header, rest);
    return rest.size || REFUSE(header, "name the kind, as in `finding: slow disk`");
}

static bool read_runs_anyway(struct header *header, struct span reason)
{
    (void)reason;
    return header->report->runs_anyway = true;
}

static bool read_internal(struct header *header, struct span reason)
{
    (void)reason;
    return header->report->is_internal = true;
}

/* An id that is not one of the trace's has no names. */
static row_id owner_of(const struct contents *contents, const int64_t *row, size_t count)
{
    int64_t id = row[((const struct report *)contents->table)->owner_slot];
    return id > 0 && (uint64_t)id <= count ? (row_id)id : 0;
}

static const struct thread *thread_in(const struct contents *contents, const int64_t *row)
{
    return thread_of(contents, owner_of(contents, row, contents->trace->threads.all.count));
}

static row_id upid_of_thread(const struct contents *contents, const int64_t *row)
{
    const struct thread *thread = thread_in(contents, row);
    return thread ? thread->upid : 0;
}

static row_id upid_in(const struct contents *contents, const int64_t *row)
{
    return owner_of(contents, row, contents->trace->threads.processes.count);
}

GETTER(get_threads_upid, const int64_t *row, id_key(upid_of_thread(contents, row)))
GETTER(get_threads_tid, const int64_t *row, tid_key(thread_in(contents, row)))
GETTER(get_threads_pid, const int64_t *row, pid_key(contents, upid_of_thread(contents, row)))
GETTER(get_threads_name, const int64_t *row, thread_name_key(thread_in(contents, row)))
GETTER(get_threads_process, const int64_t *row, process_name_key(contents, upid_of_thread(contents, row)))
GETTER(get_process_pid, const int64_t *row, pid_key(contents, upid_in(contents, row)))
GETTER(get_process_own_name, const int64_t *row, process_name_key(contents, upid_in(contents, row)))

/* The SELECT gives the first of these columns, and the others follow from it. If the line lists some of them,
 * the rest are hidden. */
static bool add_owner(struct header *header, struct span shown, struct column *columns, size_t count)
{
    if (header->has_owner)
        return REFUSE(header, "a report can have thread columns or process columns only once");
    header->has_owner = true;
    header->report->owner_slot = columns[0].slot = header->slots++;
    bool hides_rest = shown.size;
    while (shown.size) {
        struct span name = span_trim(span_take_until(&shown, ','));
        size_t i = 0;
        while (i < count && !span_equals(name, span_of(columns[i].name)))
            i++;
        if (i == count)
            return REFUSE(header, "%.*s is not one of those columns", (int)name.size, name.at);
        if (!add_column(header, columns[i]))
            return false;
        columns[i].hidden = true; /* it is added */
    }
    for (size_t i = 0; i < count; i++) {
        bool is_added = columns[i].hidden;
        columns[i].hidden = hides_rest;
        if (!is_added && !add_column(header, columns[i]))
            return false;
    }
    return true;
}

static bool read_thread_columns(struct header *header, struct span shown)
{
    struct column columns[] = {THREAD_COLUMNS_FROM(NULL, get_threads_upid, get_threads_tid, get_threads_pid,
                                                   get_threads_name, get_threads_process)};
    return add_owner(header, shown, columns, COUNT_OF(columns));
}

static bool read_process_columns(struct header *header, struct span shown)
{
    struct column columns[] = {
        {"upid", "The process, as in processes.upid.", COLUMN_INTEGER, NULL, SPREAD_NARROW},
        {"pid", "Its number, which the kernel calls tgid.", COLUMN_INTEGER, get_process_pid, SPREAD_NARROW},
        {"process_name", "Its name.", COLUMN_STRING, get_process_own_name, SPREAD_NARROW},
    };
    return add_owner(header, shown, columns, COUNT_OF(columns));
}

static bool read_line(struct header *header, struct span comment);

static bool read_finding_columns(struct header *header, struct span rest)
{
    static const char lines[] =
        "severity TEXT high, low or note. A healthy system has nothing high.\n"
        "summary TEXT One sentence with the figures. It says probably where the cause is inferred.\n"
        "lost_dur INTEGER The nanoseconds that the thread lost.\n"
        "count INTEGER How often it happened.\n"
        "thread columns\n"
        "culprit_utid INTEGER The thread that caused most of it, if one did.\n"
        "ts INTEGER When the worst instance began.\n"
        "end_ts INTEGER When it ended.\n"
        "query TEXT A SELECT that shows the evidence.";
    bool is_sound = !rest.size || REFUSE(header, "`finding columns` stands alone on its line");
    for (rest = span_of(lines); is_sound && rest.size;)
        is_sound = read_line(header, span_take_until(&rest, '\n'));
    return is_sound;
}

static const struct keyword {
    const char *name;
    bool (*read)(struct header *header, struct span rest);
} keywords[] = {
    {"needs", read_needs},
    {"or", read_alternative},
    {"optional", read_optional},
    {"if missing", read_stand_in},
    {"runs anyway", read_runs_anyway},
    {"param", read_parameter},
    {"thread columns", read_thread_columns},
    {"process columns", read_process_columns},
    {"finding", read_finding},
    {"finding columns", read_finding_columns},
    {"internal", read_internal},
};

static bool continue_description(struct header *header, struct span more)
{
    struct column *column = &header->columns.items[header->columns.count - 1];
    struct buffer text = {0};
    buffer_printf(&text, "%s %.*s", column->description, (int)more.size, more.at);
    column->description = keep_buffer(header, &text);
    return true;
}

/* `comment` is what follows the two dashes. */
static bool read_line(struct header *header, struct span comment)
{
    struct span line = span_trim(comment), rest = line, name = span_take_until(&rest, ':');
    if (!line.size) {
        header->has_question |= header->question.size > 0;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (span_equals(name, span_of(keywords[i].name)))
            return header->has_question = true, keywords[i].read(header, span_trim(rest));
    }
    struct column column;
    if (take_declaration(header, line, &column)) {
        header->has_question = true;
        column.slot = header->slots++;
        return add_column(header, column);
    }
    if (!header->has_question) {
        buffer_printf(&header->question, "%s%.*s", header->question.size ? " " : "", (int)line.size, line.at);
        return true;
    }
    if (header->columns.count && span_starts_with(comment, SPAN("   ")))
        return continue_description(header, line);
    return REFUSE(header,
                  "expected a column as `name TYPE description`, where TYPE is INTEGER, REAL or TEXT, "
                  "or a line such as `needs:` or `param:`");
}

/* The header ends with the first line that is no comment, apart from empty lines before its columns. Returns
 * where that is, or where the faulty line is. */
static const char *read_lines(struct header *header, struct span text, bool *is_sound)
{
    span_take(&text, SPAN("\xef\xbb\xbf"));
    for (*is_sound = true; text.size;) {
        const char *start = text.at;
        struct span line = span_take_until(&text, '\n');
        line = span_trim(span_front(line, line.size - span_ends_with(line, SPAN("\r"))));
        bool belongs = span_take(&line, SPAN("--")) || (!line.size && !header->columns.count);
        if (!belongs || !(*is_sound = read_line(header, line)))
            return start;
    }
    return text.at;
}

/* A table's hidden columns come last. */
static void keep_columns(struct header *header)
{
    struct table *table = &header->report->table;
    struct column *kept = arena_alloc(header->arena, VEC_BYTES(&header->columns) + 1);
    header->out_of_memory |= !kept;
    for (int hidden = 0; kept && hidden < 2; hidden++) {
        for (size_t i = 0; i < header->columns.count; i++) {
            if (header->columns.items[i].hidden == hidden)
                kept[table->column_count++] = header->columns.items[i];
        }
    }
    table->columns = kept;
    table->slot_count = header->slots;
    VEC_FREE(&header->columns);
}

int report_parse(const char *name, const char *text, struct arena *arena, struct report **parsed,
                 char **message)
{
    struct report *report = *parsed = arena_alloc(arena, sizeof *report);
    if (!report)
        return SQLITE_NOMEM;
    struct header header = {report, arena};
    *report = (struct report){
        {.relative_size = 0.01, .list_rows = report_run, .source = &kept_rows, .is_report = true}};
    report->table.name = keep(&header, span_of(name));
    report->text = keep(&header, span_of(text));
    bool is_sound;
    report->select = read_lines(&header, span_of(report->text), &is_sound);
    report->table.description = keep_buffer(&header, &header.question);
    report->table.needs.events = keep_buffer(&header, &header.needed);
    report->table.needs.optional = keep_buffer(&header, &header.optional);
    report->stand_ins = keep_buffer(&header, &header.stand_ins);
    keep_columns(&header);
    if (header.out_of_memory) {
        sqlite3_free(header.fault);
        return SQLITE_NOMEM;
    }
    if (is_sound && (!report->table.column_count || report->table.columns[0].hidden))
        is_sound = REFUSE(&header, "a comment before the SELECT must describe each column, as "
                                   "`-- name TYPE description`");
    return is_sound ? SQLITE_OK : fail_with(message, at_line(report->text, report->select, header.fault));
}
