/* The tree of a C expression in a `print fmt`. Each node has its type, and constants are folded. */
#ifndef FTRACE_TRACEFMT_NODE_H
#define FTRACE_TRACEFMT_NODE_H

#include "parsers/tracefmt/event_format.h"
#include "parsers/tracefmt/operation.h"

/* These bound the recursion and the time of one evaluation. */
enum { DEPTH_LIMIT = 64, COST_LIMIT = 4096 };

enum node_kind {
    /* Numbers */
    NODE_UNKNOWN,    /* depends on a name of the kernel's whose value the file does not hold */
    NODE_CONSTANT,   /* `value` */
    NODE_TEXT_START, /* the address of _stext, from which some events count their functions */
    NODE_MEMBER,     /* `member`; if that is an array, it is no number */
    NODE_SIZE,       /* of `member`, in bytes */
    NODE_ELEMENT,    /* `member`, at an index */
    NODE_CAST,       /* one operand */
    NODE_OPERATION,  /* `value` is the operation, done in the type `working` */

    NODE_CHOICE, /* a ? b : c, of numbers or of text */

    /* Text */
    NODE_STRING,   /* `text`, unescaped */
    NODE_FLAGS,    /* a number; `text` is the separator, `entries` the names, `working` their keys' type */
    NODE_SYMBOLIC, /* the same, with no separator */
    NODE_HEX,      /* an array and a size; `text` is the separator */
    NODE_ARRAY,    /* an array, a count and an element's size */
    NODE_BITMASK,  /* `member` */
};

struct entry_name {
    uint64_t key;
    struct span name;
    const struct entry_name *next;
};

struct node {
    enum node_kind kind;
    struct c_type type; /* its size is 0 unless this is a number */
    struct c_type working;
    bool is_typed_pointer; /* adding to it counts in things of a size that we do not know */
    bool several_members;  /* it reads others besides `member` */
    bool lacks_names;      /* a table of names in it had keys that are not known */
    uint32_t depth, cost;
    uint64_t value;
    struct span text;
    const struct member *member; /* the first that it reads, if any */
    const struct node *operands[3];
    const struct entry_name *entries;
};

static inline bool node_is_array(const struct node *node)
{
    return node->kind == NODE_MEMBER && node->member->shape != SHAPE_NUMBER;
}

static inline bool node_is_member_itself(const struct node *node)
{
    while (node->kind == NODE_CAST)
        node = node->operands[0];
    return node->kind == NODE_MEMBER;
}

struct node_maker {
    const struct event_format *format;
    struct arena *arena;
    struct job *job;
};

/* Each gives NULL if an operand is NULL or of the wrong kind, past the limits, or if the job failed. */
const struct node *node_make(struct node_maker *maker, struct node node);
const struct node *node_constant(struct node_maker *maker, uint64_t value, struct c_type type);
const struct node *node_member(struct node_maker *maker, const struct member *member);
const struct node *node_element(struct node_maker *maker, const struct node *array, const struct node *index);
const struct node *node_cast(struct node_maker *maker, const struct node *operand, struct span type_name);
const struct node *node_operation(struct node_maker *maker, enum operation operation, const struct node *left,
                                  const struct node *right);
const struct node *node_choice(struct node_maker *maker, const struct node *test, const struct node *yes,
                               const struct node *no);

/* Uninitialised; NULL if the job failed. */
void *node_allocate(struct node_maker *maker, size_t size);

#endif
