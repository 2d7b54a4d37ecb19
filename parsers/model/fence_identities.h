/* Which fence an event means. Mostly its context and seqno tell, but some drivers number a fence late, and
 * many fences that are alive at once have context 0 and seqno 0. We call those anonymous. */
#ifndef FTRACE_MODEL_FENCE_IDENTITIES_H
#define FTRACE_MODEL_FENCE_IDENTITIES_H

#include "parsers/model/fences.h"

struct fence_mention {
    struct fence_number number;
    struct span driver, timeline; /* the timeline is empty if the event does not name it */
    const struct thread *thread;
};

struct fence_identities {
    struct map living;     /* by fence_key */
    struct map unnumbered; /* by context and thread: the latest fence made with seqno 0 */
    struct map group_ids;  /* by timeline */
    VEC(struct anonymous_group) groups;
    VEC(row_id) links; /* by fence: the thread's previous unnumbered one, or the group's next pending one */
};

/* These add a row to the trace's fences if need be. They return 0 if the event could mean any of several
 * fences, or if memory ran out. */
row_id fence_at_stage(struct trace *trace, struct fence_identities *identities,
                      const struct fence_mention *mention, enum fence_stage stage);
row_id fence_of_wait(struct trace *trace, struct fence_identities *identities,
                     const struct fence_mention *mention);

/* NO_STRING if its events have given no name, or only a word that stands for any signalled fence's. */
string_id fence_true_timeline(const struct trace *trace, row_id id);

void fence_identities_gap(struct fence_identities *identities);
void fence_identities_free(struct fence_identities *identities);

#endif
