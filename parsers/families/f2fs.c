/* fsync and fdatasync on f2fs. Only the exit tells which. */
#include "parsers/events/family.h"

enum { DEVICE, INODE, RESULT, CHECKPOINT, DATASYNC };

static const struct slice_kind sync_call = {
    "f2fs", .exclusive = true,
    .args = {{"device", ARG_TEXT}, {"inode"}, {"error"}, {"checkpoint", ARG_TEXT}}};

#define FILE_SPELLING "dev = ({dev}), ino = {ino}, "

static const struct event_layout enter_layout = {
    .fields = {{"dev", FIELD_DEVICE}, {"ino", FIELD_INTEGER}},
    .spellings = {FILE_SPELLING "{*}"},
};

static const struct event_layout exit_layout = {
    .fields = {{"dev", FIELD_DEVICE},
               {"ino", FIELD_INTEGER},
               {"ret", FIELD_INTEGER},
               {"cp_reason", FIELD_PHRASE, .raw = "cp_reason|need_cp"},
               {"datasync", FIELD_INTEGER}},
    .spellings = {FILE_SPELLING "cp_reason: {cp_reason}, datasync = {datasync}, ret = {ret}",
                  FILE_SPELLING "checkpoint is {cp_reason}, datasync = {datasync}, ret = {ret}"},
};

static bool on_sync(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    int64_t device = event_number(event, DEVICE);
    struct async_key key = {&sync_call, (uint64_t)scope->thread->utid << 32 ^ (uint64_t)device,
                            (uint64_t)event_number(event, INODE)};
    bool enters = scope->variant;
    if (enters) {
        struct slice *slice =
            async_begin(trace, key, scope->thread, scope->cpu, trace_intern(trace, SPAN("sync")), NO_STRING);
        slice_set_number(trace, slice, DEVICE, device_name(trace, device));
        copy_field(scope, slice, INODE, event, INODE);
        return true;
    }
    struct slice *slice = async_end(trace, key, scope->thread, scope->cpu);
    if (!slice)
        return unmatched_end(scope, event);
    slice->name = trace_intern(trace, event_number(event, DATASYNC) ? SPAN("fdatasync") : SPAN("fsync"));
    slice_set_number(trace, slice, RESULT, (int32_t)event_number(event, RESULT));
    copy_field(scope, slice, CHECKPOINT, event, CHECKPOINT);
    return true;
}

static const struct event_type events[] = {
    {"f2fs_sync_file_enter", &enter_layout, on_sync, true},
    {"f2fs_sync_file_exit", &exit_layout, on_sync, false},
    {0},
};

const struct event_family f2fs_family = {events};
