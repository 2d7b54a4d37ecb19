/* fsync and fdatasync on ext4. */
#include "parsers/events/family.h"

enum { DEVICE, INODE, DATASYNC, RESULT = DATASYNC };

static const struct slice_kind sync_call = {"ext4", .exclusive = true,
                                            .args = {{"device", ARG_TEXT}, {"inode"}, {"error"}}};

static const struct event_layout enter_layout = {
    .fields = {{"dev", FIELD_DEVICE}, {"ino", FIELD_INTEGER}, {"datasync", FIELD_INTEGER}},
    .spellings = {"dev {dev} ino {ino} parent {_} datasync {datasync}"},
};

static const struct event_layout exit_layout = {
    .fields = {{"dev", FIELD_DEVICE}, {"ino", FIELD_INTEGER}, {"ret", FIELD_INTEGER}},
    .spellings = {"dev {dev} ino {ino} ret {ret}"},
};

static struct async_key key_of(const struct scope *scope, const struct event *event)
{
    uint64_t thread_and_device = (uint64_t)scope->thread->utid << 32 ^ (uint64_t)event_number(event, DEVICE);
    return (struct async_key){&sync_call, thread_and_device, (uint64_t)event_number(event, INODE)};
}

static bool on_enter(const struct scope *scope, const struct event *event)
{
    struct trace *trace = scope->trace;
    string_id name = trace_intern(trace, event_number(event, DATASYNC) ? SPAN("fdatasync") : SPAN("fsync"));
    struct slice *slice =
        async_begin(trace, key_of(scope, event), scope->thread, scope->cpu, name, NO_STRING);
    slice_set_number(trace, slice, DEVICE, device_name(trace, event_number(event, DEVICE)));
    slice_set_number(trace, slice, INODE, event_number(event, INODE));
    return true;
}

static bool on_exit_event(const struct scope *scope, const struct event *event)
{
    struct slice *slice = async_end(scope->trace, key_of(scope, event), scope->thread, scope->cpu);
    if (!slice)
        return unmatched_end(scope, event);
    slice_set_number(scope->trace, slice, RESULT, (int32_t)event_number(event, RESULT));
    return true;
}

static const struct event_type events[] = {
    {"ext4_sync_file_enter", &enter_layout, on_enter},
    {"ext4_sync_file_exit", &exit_layout, on_exit_event},
    {0},
};

const struct event_family ext4_family = {events};
