#include "ext/functions/call.h"

#include "ext/session/session.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool call_refuse(struct call call, const char *argument, const char *complaint)
{
    char message[200];
    snprintf(message, sizeof message, "%s: %s %s", call.function->name, argument, complaint);
    sqlite3_result_error(call.context, message, -1);
    return false;
}

bool call_out_of_memory(struct call call)
{
    sqlite3_result_error_nomem(call.context);
    return false;
}

bool call_check_number(struct call call, const char *argument, sqlite3_value *value)
{
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
        return true;
    case SQLITE_FLOAT:
        return isfinite(sqlite3_value_double(value)) || call_refuse(call, argument, "must be finite");
    case SQLITE_TEXT:
        return call_refuse(call, argument, "must be a number, not text");
    default:
        return call_refuse(call, argument, "must be a number, not a blob");
    }
}

bool call_read_time(struct call call, const char *argument, sqlite3_value *value, int64_t *ns)
{
    if (!call_check_number(call, argument, value))
        return false;
    if (sqlite3_value_type(value) == SQLITE_FLOAT) {
        double real = sqlite3_value_double(value);
        if (real != trunc(real))
            return call_refuse(call, argument, "must be a whole number of nanoseconds");
        if (fabs(real) >= EXACT_DOUBLE_LIMIT)
            return call_refuse(call, argument, "must be an INTEGER: a REAL this large has lost nanoseconds");
    }
    *ns = sqlite3_value_int64(value);
    return true;
}

bool call_read_duration(struct call call, const char *argument, sqlite3_value *value, int64_t *ns)
{
    if (!call_check_number(call, argument, value))
        return false;
    if (sqlite3_value_type(value) == SQLITE_FLOAT && fabs(sqlite3_value_double(value)) >= 0x1p63)
        return call_refuse(call, argument, "must be within the range of an INTEGER");
    *ns = sqlite3_value_int64(value);
    return true;
}

bool call_read_text(struct call call, const char *argument, sqlite3_value *value, struct span if_null,
                    struct span *text)
{
    *text = if_null;
    if (sqlite3_value_type(value) == SQLITE_BLOB)
        return call_refuse(call, argument, "must be text or a number, not a blob");
    if (!is_sql_null(value)) {
        text->at = (const char *)sqlite3_value_text(value);
        text->size = (size_t)sqlite3_value_bytes(value);
    }
    return text->at || call_out_of_memory(call);
}

bool call_read_label(struct call call, const char *argument, sqlite3_value *value, struct span if_null,
                     struct strings *pool, string_id *id)
{
    struct span text;
    if (!call_read_text(call, argument, value, if_null, &text))
        return false;
    *id = strings_intern(pool, text);
    return *id != NO_STRING || call_out_of_memory(call);
}

void call_start_job(struct call call, struct job *job)
{
    session_start_job(sqlite3_user_data(call.context), job);
}

bool call_check_job(struct call call, const struct job *job)
{
    if (job->status == JOB_INTERRUPTED)
        sqlite3_result_error_code(call.context, SQLITE_INTERRUPT);
    else if (job->status != JOB_OK)
        call_out_of_memory(call);
    return job->status == JOB_OK;
}

bool call_check_length(struct call call, uint64_t size)
{
    if (size <= (uint64_t)sqlite3_limit(sqlite3_context_db_handle(call.context), SQLITE_LIMIT_LENGTH, -1))
        return true;
    call_refuse(call, "the result", "is longer than SQLite's length limit; select fewer rows");
    sqlite3_result_error_code(call.context, SQLITE_TOOBIG);
    return false;
}

void call_return_text(struct call call, struct buffer *text)
{
    if (text->failed) {
        call_out_of_memory(call);
    } else if (call_check_length(call, text->size)) {
        sqlite3_result_text64(call.context, text->bytes, text->size, free, SQLITE_UTF8);
        text->bytes = NULL;
    }
    buffer_free(text);
}

void call_return_work(struct call call, const struct job *job, struct buffer *text)
{
    if (call_check_job(call, job))
        call_return_text(call, text);
    buffer_free(text);
}
