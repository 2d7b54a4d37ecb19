/* Slices that overlap, paired by a key. Of open slices with the same key, the oldest ends first. */
#ifndef FTRACE_MODEL_ASYNC_H
#define FTRACE_MODEL_ASYNC_H

#include "parsers/base/map.h"
#include "parsers/model/slices.h"

struct async_key {
    const struct slice_kind *kind;
    uint64_t a, b;
    /* The key does not tell slices apart, so after a gap on any CPU the queue may be out of step. */
    bool ambiguous;
    bool nests; /* the newest ends first instead */
};

struct async {
    VEC(struct slice) rows;
    /* Each queue is a ring: the map gives its newest row, whose link is the oldest. */
    struct map queues;
    VEC(row_id) links;
    struct row_order order;
};

/* Never NULL. The pointer is valid until the next slice is added. A slice that the kernel did not record has
 * no `cpu`, here or at its end, and no gap cuts it. */
struct slice *async_begin(struct trace *trace, struct async_key key, const struct thread *thread,
                          const struct cpu *cpu, string_id name, string_id track);

/* Adds a slice whose end is known already. It may have begun before now. */
void async_add(struct trace *trace, const struct slice_kind *kind, const struct thread *thread,
               string_id name, struct interval time);

/* The open slice with this key that ends next, for an event on `cpu`. NULL if there is none. */
struct slice *async_peek(struct trace *trace, struct async_key key, const struct cpu *cpu);

/* Also takes it out of its queue. The caller ends it or puts it back. */
struct slice *async_take(struct trace *trace, struct async_key key, const struct cpu *cpu);
void async_put_back(struct trace *trace, struct async_key key, struct slice *slice);
void async_close(struct trace *trace, struct slice *slice, const struct thread *thread);

/* Takes and closes. NULL if there is none. */
struct slice *async_end(struct trace *trace, struct async_key key, const struct thread *thread,
                        const struct cpu *cpu);

void async_finish(struct trace *trace);
void async_free(struct async *async);

#endif
