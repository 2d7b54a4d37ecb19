/* The tokens of C. Each function skips the white space before its token. */
#ifndef FTRACE_TRACEFMT_TOKENS_H
#define FTRACE_TRACEFMT_TOKENS_H

#include "parsers/tracefmt/c_type.h"

/* The next character, or NUL at the end. */
char token_peek(struct span *text);

/* Each of these consumes its token if that comes next. */
bool token_take(struct span *text, const char *token);
struct span token_take_word(struct span *text);
bool token_take_integer(struct span *text, uint8_t long_size, uint64_t *value, struct c_type *type);

/* A quoted text and those next to it, which are unescaped into `out` unless that is NULL. Gives their size,
 * or SIZE_MAX if a quote is not closed. */
size_t token_take_quoted(struct span *text, char quote, char *out);

/* Consumes all before the next comma or closing bracket that is outside brackets and quotes. */
void token_skip_argument(struct span *text);

#endif
