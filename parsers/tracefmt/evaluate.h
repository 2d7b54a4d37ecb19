/* Works out the pieces of a `print fmt` for one record. */
#ifndef FTRACE_TRACEFMT_EVALUATE_H
#define FTRACE_TRACEFMT_EVALUATE_H

#include "parsers/tracefmt/kernel_names.h"
#include "parsers/tracefmt/print_fmt.h"

/* What is printed may exceed five times its record by this much. An array of bytes takes that factor. */
enum { PRINTED_LIMIT = 16 << 10 };

struct evaluation {
    const struct event_format *format;
    struct span record;
    struct name_lookup *names;
    struct job *job;
    bool bare_symbols; /* a function is printed without its offset and module */
    bool failed;       /* the record lacks what a piece needs, or the piece is too large */
};

/* The value of a piece that has a number for its argument, in the type that its conversion prints. */
uint64_t evaluate_number(struct evaluation *evaluation, const struct piece *piece);

/* Appends `count` pieces and the literal text between them. */
void evaluate_pieces(struct evaluation *evaluation, const struct piece *pieces, size_t count,
                     struct buffer *out);

#endif
