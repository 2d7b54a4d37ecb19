#include "parsers/formats/perfetto/templates.h"

#include <inttypes.h>

/* {name} is a field, {name:x} one in hexadecimal and {name:3} one of three digits. */
#define FENCE "driver={driver} timeline={timeline} context={context} seqno={seqno}"

/* clang-format off */
static const struct {
    const char *events; /* how their names start */
    const char *text;
} templates[] = {
    {"sched_switch", "prev_comm={prev_comm} prev_pid={prev_pid} prev_prio={prev_prio} prev_state={prev_state} "
                     "==> next_comm={next_comm} next_pid={next_pid} next_prio={next_prio}"},
    {"sched_wak", "comm={comm} pid={pid} prio={prio} target_cpu={target_cpu:3}"},
    {"sched_blocked_reason", "pid={pid} iowait={io_wait} caller={caller}"},
    {"task_newtask", "pid={pid} comm={comm} clone_flags={clone_flags:x} oom_score_adj={oom_score_adj}"},
    {"softirq_", "vec={vec} [action={action}]"},
    {"ipi_e", "({reason})"},
    {"dma_fence_", FENCE},
    {"fence_", FENCE},
    {"block_rq_issue", "{dev} {rwbs} {bytes} ({cmd}) {sector} + {nr_sector} [{comm}]"},
    {"block_rq_complete", "{dev} {rwbs} ({cmd}) {sector} + {nr_sector} [{error}]"},
    {"ext4_sync_file_enter", "dev {dev} ino {ino} parent {parent} datasync {datasync}"},
    {"ext4_sync_file_exit", "dev {dev} ino {ino} ret {ret}"},
    {"binder_transaction", "transaction={debug_id} dest_node={target_node} dest_proc={to_proc} "
                           "dest_thread={to_thread} reply={reply} flags=0x{flags:x} code=0x{code:x}"},
    {"rss_stat", "mm_id={mm_id} curr={curr} type={member} size={size}B"},
    {"suspend_resume", "{action}[{val}] {start}"},
    {"clock_", "{name} state={state} cpu_id={cpu_id}"},
    {"sys_exit", "NR {id} = {ret}"},
    {"funcgraph_entry", "{func}() {"},
    {"funcgraph_exit", "} /* {func} */"},
    {"console", "{msg}"},
};
/* clang-format on */

static void append_value(struct buffer *out, struct value value, struct span style)
{
    if (value.type != VALUE_INTEGER)
        buffer_append(out, value.text);
    else if (!style.size)
        buffer_append_integer(out, value.integer);
    else if (*style.at == 'x')
        buffer_printf(out, "%" PRIx64, (uint64_t)value.integer);
    else
        buffer_printf(out, "%03" PRId64, value.integer);
}

static const struct value *find(const struct values *fields, struct span name)
{
    for (size_t i = 0; i < fields->all.count; i++) {
        const struct named_value *field = &fields->all.items[i];
        if (field->value.type != VALUE_NULL &&
            (span_equals(field->name, name) || span_equals(field->key, name)))
            return &field->value;
    }
    return NULL;
}

static bool fill(struct span text, const struct values *fields, struct buffer *out)
{
    for (const char *open; (open = span_find_char(text, '{')) && open + 1 < span_end(text);) {
        buffer_append(out, span_take_until(&text, '{'));
        struct span style = span_take_until(&text, '}');
        const struct value *value = find(fields, span_take_until(&style, ':'));
        if (!value)
            return false;
        append_value(out, *value, style);
    }
    buffer_append(out, text);
    return true;
}

void print_event(struct span name, const struct values *fields, struct buffer *out)
{
    size_t start = out->size;
    for (size_t i = 0; i < COUNT_OF(templates); i++) {
        if (span_starts_with(name, span_of(templates[i].events)) &&
            fill(span_of(templates[i].text), fields, out))
            return;
        out->size = start;
    }
    for (size_t i = 0; i < fields->all.count; i++) {
        const struct named_value *field = &fields->all.items[i];
        if (field->value.type == VALUE_NULL)
            continue;
        if (out->size > start)
            buffer_append_char(out, ' ');
        buffer_append(out, field->key.size ? field->key : field->name);
        buffer_append_char(out, '=');
        append_value(out, field->value, SPAN(""));
    }
}
