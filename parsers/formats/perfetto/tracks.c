#include "parsers/formats/perfetto/tracks.h"

#include "parsers/formats/perfetto/file.h"

enum { ID = 1, NAME, PROCESS, THREAD, PARENT, COUNTER = 8, IS_SEPARATE, STATIC_NAME = 10, ATRACE_NAME = 13 };
enum { OWNER_PID = 1, OWNER_TID, OWNER_THREAD_NAME = 5, OWNER_PROCESS_NAME };
enum { COUNTER_MULTIPLIER = 4, COUNTER_HOLDS_DELTAS };

/* Which also ends a circle of parents. */
enum { MAX_ANCESTORS = 32 };

static const struct track undescribed = {.multiplier = 1, .owner = {.tid = NO_TASK, .pid = NO_TASK}};

struct track_owner track_owner_of(struct span descriptor)
{
    struct message track, owner;
    message_read(&track, descriptor);
    bool is_thread = message_has_bytes(&track, THREAD);
    message_read(&owner, message_bytes(&track, is_thread ? THREAD : PROCESS));
    return (struct track_owner){
        .track = message_number(&track, ID),
        .tid = is_thread ? task_in(&owner, OWNER_TID) : NO_TASK,
        .pid = task_in(&owner, OWNER_PID),
        .thread_name = is_thread ? message_bytes(&owner, OWNER_THREAD_NAME) : SPAN(""),
        .process_name = is_thread ? SPAN("") : message_bytes(&owner, OWNER_PROCESS_NAME),
    };
}

static struct track *find(const struct tracks *tracks, uint64_t id)
{
    uint32_t number = map_get(&tracks->by_id, (struct map_key){id});
    return number ? &tracks->all.items[number - 1] : NULL;
}

/* A descriptor may be repeated with less in it. */
bool tracks_describe(struct tracks *tracks, struct interned *names, struct span descriptor,
                     int32_t writer_pid)
{
    struct message message, counter;
    if (!message_read(&message, descriptor))
        return true;
    uint64_t id = message_number(&message, ID);
    if (!find(tracks, id) && !(VEC_PUSH(&tracks->all, undescribed) &&
                               map_put(&tracks->by_id, (struct map_key){id}, (uint32_t)tracks->all.count)))
        return false;
    struct track *track = find(tracks, id);
    struct track_owner owner = track_owner_of(descriptor);
    if (message_has_number(&message, PARENT))
        track->parent = message_number(&message, PARENT);
    if (owner.pid > 0) {
        track->owner.pid = owner.pid;
        track->writer_pid = writer_pid;
    }
    if (owner.tid > 0) {
        track->owner.tid = owner.tid;
        track->is_thread = true;
    }
    track->is_separate |= message_number(&message, IS_SEPARATE) != 0;
    if (message_has_bytes(&message, COUNTER) && message_read(&counter, message_bytes(&message, COUNTER))) {
        int64_t multiplier = (int64_t)message_number(&counter, COUNTER_MULTIPLIER);
        track->multiplier = multiplier ? multiplier : 1;
        track->holds_deltas = message_number(&counter, COUNTER_HOLDS_DELTAS);
    }
    unsigned name = message_has_bytes(&message, NAME)          ? NAME
                    : message_has_bytes(&message, STATIC_NAME) ? STATIC_NAME
                                                               : ATRACE_NAME;
    return !message_has_bytes(&message, name) ||
           interned_keep(names, message_bytes(&message, name), &track->name);
}

static struct map_key inner_key(int32_t pid, int32_t inner_tid)
{
    return (struct map_key){(uint32_t)pid, (uint32_t)inner_tid};
}

bool tracks_add_inner_task(struct tracks *tracks, struct inner_task task)
{
    return task.tid <= 0 ||
           map_put(&tracks->outer_tids, inner_key(task.pid, task.inner_tid), (uint32_t)task.tid);
}

struct track_owner tracks_leave_namespace(const struct tracks *tracks, struct track_owner owner,
                                          int32_t writer_pid)
{
    if (writer_pid <= 0 ||
        map_get(&tracks->outer_tids, inner_key(writer_pid, owner.pid)) != (uint32_t)writer_pid)
        return owner;
    int32_t tid = (int32_t)map_get(&tracks->outer_tids, inner_key(writer_pid, owner.tid));
    owner.pid = writer_pid;
    owner.tid_is_inner = !tid && owner.tid > 0;
    owner.tid = tid ? tid : owner.tid;
    return owner;
}

struct track tracks_find(const struct tracks *tracks, uint64_t id)
{
    const struct track *ancestor = find(tracks, id);
    struct track track = ancestor ? *ancestor : undescribed;
    for (int i = 0; i < MAX_ANCESTORS && track.owner.pid == NO_TASK && ancestor && ancestor->parent; i++) {
        ancestor = find(tracks, ancestor->parent);
        if (ancestor) {
            track.writer_pid = ancestor->writer_pid;
            track.owner.pid = ancestor->owner.pid;
            track.owner.tid = track.owner.tid == NO_TASK ? ancestor->owner.tid : track.owner.tid;
        }
    }
    track.owner = tracks_leave_namespace(tracks, track.owner, track.writer_pid);
    return track;
}

void tracks_free(struct tracks *tracks)
{
    VEC_FREE(&tracks->all);
    map_free(&tracks->by_id);
    map_free(&tracks->outer_tids);
}
