#include "ext/query/row_sources.h"
#include "parsers/symbols/sources.h"

static void add_known_text(struct result *result, struct span text)
{
    result_add_text(result, text.size ? text : (struct span){0});
}

static bool list_files(struct request *request, struct result *result)
{
    struct trace_file *trace = request->contents.loaded->file;
    const struct recorded_code *code = &trace->content->code;
    struct buffer build_id = {0};
    if (!trace_file_name_stacks(trace, &request->job))
        return false;
    for (size_t i = 0; i < code->files.count; i++) {
        const struct code_file *file = &code->files.items[i];
        if (!file->has_frames)
            continue;
        buffer_clear(&build_id);
        append_build_id(&build_id, file->build_id);
        result->failed |= build_id.failed;
        add_known_text(result, file->path);
        add_known_text(result, buffer_span(&build_id));
        add_known_text(result, file->named_from);
        add_known_text(result, span_of(file->problem ? file->problem : ""));
    }
    buffer_free(&build_id);
    return true;
}

static const struct column columns[] = {
    RESULT_TEXT(0, "path", "Where it lay on the machine that recorded.", SPREAD_NARROW),
    RESULT_TEXT(1, "build_id", "Its build id in hex, if that was recorded.", SPREAD_NARROW),
    RESULT_TEXT(2, "names_from", "The file here that its functions' names were read from.", SPREAD_NARROW),
    RESULT_TEXT(3, "problem", "Why some or all of its functions have no names.", SPREAD_BROAD),
};

const struct table stack_files_table = {
    .name = "stack_files",
    .description =
        "One row for each program or library in the stacks whose functions the trace itself does not name.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 1e-5,
    .list_rows = list_files,
    .source = &kept_rows,
};
