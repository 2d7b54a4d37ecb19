/* Writes an event's format again, in a form that is safe for libtraceevent.
 *
 * The library trusts its input: a wrong format makes it divide by zero, follow null pointers, read outside
 * the record or leak. So it never sees a file's own text, only this translation, in which every member has a
 * plain name, every operation has parentheses, every count is clamped, and whatever could fault is a call to
 * one of the functions below. */
#ifndef FTRACE_DAT_REWRITE_H
#define FTRACE_DAT_REWRITE_H

#include "parsers/formats/dat/format.h"

#define CALL_OPERATE "operate" /* (operation, left, right): see operation_apply */
#define CALL_ELEMENT "element" /* (context, member's position, index): a number, with its sign */
/* These print. */
#define CALL_SYMBOL "symbol"       /* (context, address, with offset): a function's name */
#define CALL_CONSTANT "constant"   /* (context, address): a string of the kernel's */
#define CALL_INTEGERS "integers"   /* (context, member's position, count, size of each): __print_array */
#define CALL_CHARACTER "character" /* (code): %c, which libtraceevent 1.7 lacks */

struct rewrite {
    struct buffer text;
    bool uses_symbols, uses_constants;
};

/* False if the format is not understood, or if the job failed. The caller frees the text either way. */
bool rewrite_format(struct rewrite *result, const struct format *format, const void *context,
                    struct job *job);

#endif
