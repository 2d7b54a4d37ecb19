/* Names the frames of a trace's stacks, for every format. Each place is looked up once.
 *
 * A stack's frames are added innermost first, and then folded. Failures are left in the job. */
#ifndef FTRACE_SYMBOLS_NAMER_H
#define FTRACE_SYMBOLS_NAMER_H

#include "parsers/symbols/program.h"

enum { DEEPEST_STACK = 4096 };

/* Zero all but the first group. */
struct namer {
    struct recorded_code *code;
    const struct symbol_sources *sources; /* NULL if only the kernel's frames are wanted */
    struct job *job;

    VEC(struct program) programs; /* by code file */
    struct strings names, raw_names;
    VEC(string_id) names_by_raw;
    struct map names_by_place;
    VEC(string_id) frames;
    struct buffer text;
};

/* A frame that the trace names. The name may be mangled, or have parameters. */
void namer_add_name(struct namer *namer, struct span name);

/* A frame that is named from the trace's lists or from its file, or else after that file. */
void namer_add_place(struct namer *namer, struct code_place place);

/* The same without looking outside the trace, as for the kernel and its modules. */
void namer_add_listed_place(struct namer *namer, struct code_place place);

/* Turns the snapshot of a thread at this place into that of its caller. False if that is not known. */
bool namer_unwind(struct namer *namer, struct code_place place, struct thread_snapshot *thread);

/* The frames so far, outermost first and joined by semicolons, until the next one is added. */
struct span namer_fold(struct namer *namer);

void namer_free(struct namer *namer);

#endif
