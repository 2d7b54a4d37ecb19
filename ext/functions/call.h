/* Arguments and results of one call of an SQL function.
 * Whatever returns false here has already made the call fail, with a message that names the function. */
#ifndef FTRACE_EXT_FUNCTIONS_CALL_H
#define FTRACE_EXT_FUNCTIONS_CALL_H

#include "ext/functions.h"
#include "parsers/base/buffer.h"
#include "parsers/base/job.h"
#include "parsers/base/strings.h"

/* From here on, a double no longer holds every integer. */
#define EXACT_DOUBLE_LIMIT 0x1p53

struct call {
    sqlite3_context *context;
    const struct sql_function *function;
};

/* Fails with "function: argument complaint". */
bool call_refuse(struct call call, const char *argument, const char *complaint);
bool call_out_of_memory(struct call call);

/* Checks for an INTEGER or a finite REAL. Text is refused, since SQLite would read '12 ms' as 12. */
bool call_check_number(struct call call, const char *argument, sqlite3_value *value);

/* An INTEGER, or a REAL such as 16e6 that is certain to be the integer that was meant. */
bool call_read_time(struct call call, const char *argument, sqlite3_value *value, int64_t *ns);

/* Any number in the range of an INTEGER, such as an average. A fraction is dropped. */
bool call_read_duration(struct call call, const char *argument, sqlite3_value *value, int64_t *ns);

/* Text, or a number as text. It lasts as long as `value`. */
bool call_read_text(struct call call, const char *argument, sqlite3_value *value, struct span if_null,
                    struct span *text);

/* The same, interned in `pool`. */
bool call_read_label(struct call call, const char *argument, sqlite3_value *value, struct span if_null,
                     struct strings *pool, string_id *id);

/* SQLite cannot stop the end of an aggregate, so long work there runs as a job that the host can stop. */
void call_start_job(struct call call, struct job *job);

/* False if the job ran out of memory or was stopped. */
bool call_check_job(struct call call, const struct job *job);

/* Checks that the connection allows a result of `size` bytes. */
bool call_check_length(struct call call, uint64_t size);

/* Makes `text` the result, or fails if it is incomplete or too long. Takes over its memory. */
void call_return_text(struct call call, struct buffer *text);

/* The same, unless the job that wrote `text` failed. */
void call_return_work(struct call call, const struct job *job, struct buffer *text);

static inline bool is_sql_null(sqlite3_value *value)
{
    return sqlite3_value_type(value) == SQLITE_NULL;
}

#endif
