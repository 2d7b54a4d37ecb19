/* An event's `print fmt`: the pieces of its format string, each with the arguments that it takes. */
#ifndef FTRACE_TRACEFMT_PRINT_FMT_H
#define FTRACE_TRACEFMT_PRINT_FMT_H

#include "parsers/tracefmt/conversion.h"
#include "parsers/tracefmt/node.h"

enum { PIECE_LIMIT = 128, STRING_LIMIT = 4096 };

struct piece {
    struct span before; /* the literal text since the previous piece */
    struct conversion conversion;
    const struct node *width, *precision; /* if they are '*' */
    const struct node *argument;          /* NULL if it cannot be worked out from a record */
};

struct print_fmt {
    const struct piece *pieces;
    size_t count;
    struct span ending; /* the literal text after the last piece */
    bool whole;         /* all of it can be printed, but perhaps for the value of a plain pointer */
};

/* What is not understood is no failure: the result is then not whole, and may have no pieces. */
bool print_fmt_parse(struct print_fmt *print, const struct event_format *format, struct arena *arena,
                     struct job *job);

/* Whether what it prints can start as a marker does: with one letter and a bar. */
bool print_fmt_may_be_marker(const struct print_fmt *print);

/* The one member that a piece shows, or NULL. */
static inline const struct member *piece_member(const struct piece *piece)
{
    return piece->argument && !piece->argument->several_members ? piece->argument->member : NULL;
}

/* Whether it prints more of the value that the piece before it began, as in "%d,%d", "0x%x:0x%x" or "%s%s".
 */
static inline bool piece_continues_value(const struct piece *piece)
{
    return !piece->before.size || span_equals(piece->before, SPAN(":0x")) ||
           (piece->before.size == 1 && span_find_char(SPAN(",:./|-+"), *piece->before.at));
}

/* Whether it prints words rather than digits. */
static inline bool piece_is_text(const struct piece *piece)
{
    return piece->conversion.kind >= CONVERT_CHARACTER;
}

#endif
