#include "ext/query/row_sources.h"

enum { DEPTH, FUNCTION, IS_INNERMOST, RECURS };

static bool list_frames(struct request *request, struct result *result)
{
    const char *text = (const char *)sqlite3_value_text(request->arguments[0]);
    if (!text)
        return job_no_memory(&request->job);
    struct span stack = span_of(text);
    int64_t count = stack.size > 0;
    for (size_t i = 0; i < stack.size; i++)
        count += stack.at[i] == ';';
    for (int64_t depth = count - 1; depth >= 0 && job_continues_at(&request->job, (size_t)depth); depth--) {
        size_t functions = result->strings.texts.count;
        result_add(result, depth);
        result_add_text(result, take_innermost_frame(&stack));
        result_add(result, depth == count - 1);
        result_add(result, result->strings.texts.count == functions);
    }
    return request->job.status == JOB_OK;
}

static const struct column columns[] = {
    RESULT_INTEGER(DEPTH, "depth", "0 for the outermost frame.", SPREAD_NARROW),
    RESULT_TEXT(FUNCTION, "function", "The frame's name.", SPREAD_NARROW),
    RESULT_INTEGER(IS_INNERMOST, "is_innermost", "1 for the function that was running.", SPREAD_BROAD),
    RESULT_INTEGER(RECURS, "recurs", "1 if the same function is in the stack again, further in.",
                   SPREAD_BROAD),
};

const struct table stack_frames_table = {
    .name = "stack_frames",
    .description =
        "One row for each frame of a stack that is written as outer;middle;inner, innermost first.",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .relative_size = 1e-5,
    .list_rows = list_frames,
    .source = &fresh_rows,
    .arguments = {{"of_stack", "TEXT"}},
    .example = "'main;spin'",
    .needs_no_trace = true,
};
