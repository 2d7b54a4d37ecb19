/* Parses a `print fmt`, which is C, as far as libtraceevent can print it. See rewrite.h for why. */
#ifndef FTRACE_DAT_EXPRESSION_H
#define FTRACE_DAT_EXPRESSION_H

#include "parsers/formats/dat/format.h"
#include "parsers/formats/dat/operation.h"

enum node_kind {
    NODE_NUMBER,    /* `value`; constant expressions are folded into one */
    NODE_NAME,      /* `text`: a constant or variable of the kernel's, whose value is not in the file */
    NODE_STRING,    /* `text`, unescaped */
    NODE_MEMBER,    /* `member` */
    NODE_SIZE,      /* of `member`, in bytes */
    NODE_ELEMENT,   /* `member`, at an index */
    NODE_OPERATION, /* `value` is the operation */
    NODE_CHOICE,    /* a ? b : c */
    NODE_FLAGS,     /* a number, a separator and the first entry */
    NODE_SYMBOLIC,  /* a number, nothing and the first entry */
    NODE_ENTRY,     /* a key and a name */
    NODE_HEX,       /* an array and a size */
    NODE_HEX_STR,   /* the same */
    NODE_ARRAY,     /* an array, a count and an element's size */
    NODE_BITMASK,   /* `member` */
};

struct node {
    enum node_kind kind;
    unsigned depth;
    uint64_t value;
    struct span text;
    const struct member *member;
    struct node *operands[3];
    struct node *next; /* argument or entry */
};

/* The format string, which is followed by its arguments. NULL if it is not understood, or if the job failed.
 */
struct node *expression_parse(const struct format *format, struct arena *arena, struct job *job);

#endif
