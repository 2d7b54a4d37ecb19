/* Texts that are built when they are asked for, such as `payload` and `args`. A join asks for the same ones
 * again and again, so a cursor remembers those, and comes to search by their hashes. */
#ifndef FTRACE_EXT_COMPUTED_TEXT_H
#define FTRACE_EXT_COMPUTED_TEXT_H

#include "ext/query/table.h"
#include "parsers/base/map.h"

/* Of one table's rows. A zeroed one is empty. */
struct text_memory {
    struct buffer scratch;
    VEC(struct column_texts) columns;
    struct buffer remembered; /* texts, each with its NUL */
    struct text_hashes *hashes;
};

/* Makes the text of the current row the result. */
bool give_computed_text(struct request *request, int column, sqlite3_context *result);

/* Sets the contents' `text_hashes`, if the plan compares such a text and enough rows have gone unsearched to
 * pay for hashing them all. */
bool hash_texts_if_worthwhile(struct request *request);

void text_memory_clear(struct text_memory *memory);

#endif
