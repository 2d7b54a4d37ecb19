#include "parsers/model/fence_identities.h"

#include "parsers/model/trace.h"

/* From Linux 6.17, waits and destruction print this for the timeline of any fence that has signalled. */
#define SIGNALLED_TIMELINE "signaled-timeline"

/* i915 has a word of its own for that, in all its fences' events. */
static bool names_timeline(struct span text)
{
    return text.size && !span_equals(text, SPAN(SIGNALLED_TIMELINE)) && !span_equals(text, SPAN("signaled"));
}

string_id fence_true_timeline(const struct trace *trace, row_id id)
{
    string_id timeline = ROW(trace->fences, id)->timeline;
    return names_timeline(strings_text(&trace->strings, timeline)) ? timeline : NO_STRING;
}

/* The anonymous fences that go by one timeline's name. */
struct anonymous_group {
    row_id oldest_pending, newest_pending; /* not signalled yet */
    size_t signalled_count;                /* and not destroyed yet */
    row_id only_signalled;                 /* 0 unless that is one fence, and we know which */
};

static bool has_reached(const struct trace *trace, row_id id, enum fence_stage stage)
{
    return ROW(trace->fences, id)->stage_ts[stage] != NO_TIME;
}

static row_id add_fence(struct trace *trace, struct fence_identities *identities,
                        const struct fence_mention *mention)
{
    struct fence fence = {.ts = trace->now,
                          .stage_ts = {NO_TIME, NO_TIME, NO_TIME, NO_TIME, NO_TIME},
                          .context = mention->number.context,
                          .seqno = mention->number.seqno,
                          .driver = trace_intern_or_none(trace, mention->driver),
                          .timeline = trace_intern_or_none(trace, mention->timeline)};
    bool added = VEC_PUSH(&identities->links, 0) && VEC_PUSH(&trace->fences, fence);
    return trace_check(trace, added) ? (row_id)trace->fences.count : 0;
}

static bool is_anonymous(const struct fence_mention *mention)
{
    return !mention->number.context && !mention->number.seqno &&
           !span_equals(mention->driver, SPAN("virtio_gpu"));
}

/* NULL if memory ran out. Valid until the next call. */
static struct anonymous_group *group_of(struct trace *trace, struct fence_identities *identities,
                                        struct span timeline)
{
    struct map_key key = {trace_intern(trace, timeline)};
    row_id id = map_get(&identities->group_ids, key);
    if (!id) {
        id = (row_id)identities->groups.count + 1;
        if (!trace_check(trace,
                         VEC_EXTEND(&identities->groups, id) && map_put(&identities->group_ids, key, id)))
            return NULL;
    }
    return ROW(identities->groups, id);
}

static row_id add_pending(struct trace *trace, struct fence_identities *identities,
                          struct anonymous_group *group, const struct fence_mention *mention)
{
    row_id id = add_fence(trace, identities, mention);
    if (id && group->oldest_pending) {
        *ROW(identities->links, group->newest_pending) = id;
        ROW(trace->fences, group->newest_pending)->ambiguous = ROW(trace->fences, id)->ambiguous = true;
    } else if (id) {
        group->oldest_pending = id;
    }
    return group->newest_pending = id ? id : group->newest_pending;
}

/* Takes the oldest pending fence out of its group; one that was not seen before, if there is none. */
static row_id take_pending(struct trace *trace, struct fence_identities *identities,
                           struct anonymous_group *group, const struct fence_mention *mention)
{
    row_id id = group->oldest_pending;
    if (!id)
        return add_fence(trace, identities, mention);
    group->oldest_pending = *ROW(identities->links, id);
    return id;
}

static void note_signalled(struct anonymous_group *group, row_id id)
{
    if (group)
        group->only_signalled = group->signalled_count++ ? 0 : id;
}

static row_id anonymous_at_stage(struct trace *trace, struct fence_identities *identities,
                                 const struct fence_mention *mention, enum fence_stage stage)
{
    struct anonymous_group *group = group_of(trace, identities, mention->timeline);
    if (!group)
        return 0;
    if (stage == FENCE_SIGNAL) {
        row_id id = take_pending(trace, identities, group, mention);
        note_signalled(group, id);
        note_signalled(group_of(trace, identities, SPAN(SIGNALLED_TIMELINE)), id);
        return id;
    }
    if (stage == FENCE_DESTROY) {
        if (!group->signalled_count)
            return take_pending(trace, identities, group, mention);
        row_id id = group->only_signalled;
        group->signalled_count--;
        group->only_signalled = 0;
        return id;
    }
    if (stage != FENCE_INIT && group->oldest_pending)
        return stage == FENCE_EMIT ? group->newest_pending : group->oldest_pending;
    /* Enabling is traced even for a fence that has signalled. */
    if (stage != FENCE_INIT && group->signalled_count)
        return group->only_signalled;
    return add_pending(trace, identities, group, mention);
}

static struct map_key unnumbered_key(const struct fence_mention *mention)
{
    return (struct map_key){(uint64_t)mention->number.context, mention->thread->utid};
}

static bool awaits_number(const struct trace *trace, row_id id)
{
    return !has_reached(trace, id, FENCE_EMIT) && !has_reached(trace, id, FENCE_SIGNAL) &&
           !has_reached(trace, id, FENCE_DESTROY);
}

/* virtio-gpu makes a fence with seqno 0, and numbers it just before it is emitted. 0 if none was made. */
static row_id take_unnumbered(struct trace *trace, struct fence_identities *identities,
                              const struct fence_mention *mention)
{
    struct map_key key = unnumbered_key(mention);
    row_id id = map_get(&identities->unnumbered, key);
    while (id && !awaits_number(trace, id))
        id = *ROW(identities->links, id);
    if (id)
        trace_check(trace, map_put(&identities->unnumbered, key, id));
    else
        map_remove(&identities->unnumbered, key);

    /* A display commit makes its fence in the caller, and may leave the emitting to a worker. */
    struct map_key zero = fence_key((struct fence_number){mention->number.context});
    row_id latest = map_get(&identities->living, zero);
    if (!id && latest && awaits_number(trace, latest) &&
        span_starts_with(strings_text(&trace->strings, mention->thread->name), SPAN("kworker/")))
        id = latest;
    if (id == latest)
        map_remove(&identities->living, zero);
    if (id)
        ROW(trace->fences, id)->seqno = mention->number.seqno;
    return id;
}

static row_id start_life(struct trace *trace, struct fence_identities *identities,
                         const struct fence_mention *mention, row_id id)
{
    return id && trace_check(trace, map_put(&identities->living, fence_key(mention->number), id)) ? id : 0;
}

static row_id find_or_add(struct trace *trace, struct fence_identities *identities,
                          const struct fence_mention *mention)
{
    row_id id = map_get(&identities->living, fence_key(mention->number));
    if (!id)
        return start_life(trace, identities, mention, add_fence(trace, identities, mention));
    struct fence *fence = ROW(trace->fences, id);
    if (!fence_true_timeline(trace, id) && names_timeline(mention->timeline)) {
        fence->driver = trace_intern_or_none(trace, mention->driver);
        fence->timeline = trace_intern(trace, mention->timeline);
    }
    return id;
}

static row_id init_numbered(struct trace *trace, struct fence_identities *identities,
                            const struct fence_mention *mention)
{
    /* Asked for a point that it already has, sw_sync makes a fence, drops it unseen and gives the first. */
    row_id id = span_equals(mention->driver, SPAN("sw_sync"))
                    ? map_get(&identities->living, fence_key(mention->number))
                    : 0;
    if (id && !has_reached(trace, id, FENCE_SIGNAL))
        return id;
    id = start_life(trace, identities, mention, add_fence(trace, identities, mention));
    if (id && !mention->number.seqno) {
        *ROW(identities->links, id) = map_get(&identities->unnumbered, unnumbered_key(mention));
        trace_check(trace, map_put(&identities->unnumbered, unnumbered_key(mention), id));
    }
    return id;
}

row_id fence_at_stage(struct trace *trace, struct fence_identities *identities,
                      const struct fence_mention *mention, enum fence_stage stage)
{
    if (is_anonymous(mention))
        return anonymous_at_stage(trace, identities, mention, stage);
    if (stage == FENCE_INIT)
        return init_numbered(trace, identities, mention);
    struct map_key key = fence_key(mention->number);
    if (stage == FENCE_EMIT && !map_get(&identities->living, key))
        start_life(trace, identities, mention, take_unnumbered(trace, identities, mention));
    row_id id = find_or_add(trace, identities, mention);
    if (stage == FENCE_DESTROY)
        map_remove(&identities->living, key);
    return id;
}

row_id fence_of_wait(struct trace *trace, struct fence_identities *identities,
                     const struct fence_mention *mention)
{
    /* A wait means the same fence as the enabling that it causes. */
    return fence_at_stage(trace, identities, mention, FENCE_ENABLE);
}

void fence_identities_gap(struct fence_identities *identities)
{
    map_free(&identities->unnumbered);
    map_free(&identities->group_ids);
    identities->groups.count = 0;
}

void fence_identities_free(struct fence_identities *identities)
{
    map_free(&identities->living);
    map_free(&identities->unnumbered);
    map_free(&identities->group_ids);
    VEC_FREE(&identities->groups);
    VEC_FREE(&identities->links);
}
