#include "parsers/formats/dat/payload.h"

#include "parsers/formats/dat/members.h"
#include "parsers/formats/dat/printer.h"
#include "parsers/formats/dat/printk.h"

/* A record of one of ftrace's own events. Its functions return false if a member is missing. */
struct record {
    const struct dat_file *file;
    const struct format *format;
    struct span bytes;
    struct buffer *out;
};

bool payload_is_marker(const struct dat_file *file, const struct format *format, uint64_t ip)
{
    struct symbol symbol;
    if (!symbol_at(&file->kallsyms, ip, &symbol))
        return format->role == ROLE_PRINT;
    /* Vendors write markers with trace_printk from a function of this name. The compiler may add a suffix. */
    return span_equals(span_take_until(&symbol.name, '.'), SPAN(MARKER_EVENT));
}

static bool address_of(const struct record *record, const char *name, uint64_t *address)
{
    return member_address(record->format, format_member(record->format, span_of(name)), record->bytes,
                          address);
}

static bool bytes_of(const struct record *record, const char *name, struct span *bytes)
{
    const struct member *member = format_member(record->format, span_of(name));
    return member && member_bytes(record->format, member, record->bytes, bytes);
}

static bool append_function(const struct record *record, const char *before, const char *name,
                            const char *after)
{
    uint64_t address;
    if (!address_of(record, name, &address))
        return false;
    buffer_append(record->out, span_of(before));
    symbol_append(record->out, &record->file->kallsyms, address, false);
    buffer_append(record->out, span_of(after));
    return true;
}

static void append_writer(const struct record *record)
{
    uint64_t ip;
    if (address_of(record, "ip", &ip) && !payload_is_marker(record->file, record->format, ip))
        append_function(record, "", "ip", ": ");
}

static bool append_print(const struct record *record)
{
    struct span text;
    if (!bytes_of(record, "buf", &text))
        return false;
    append_writer(record);
    buffer_append(record->out, until_nul(text));
    return true;
}

static bool append_printk(const struct record *record)
{
    bool formatted = record->format->role == ROLE_BPRINT;
    uint64_t address;
    struct span arguments;
    if (!address_of(record, formatted ? "fmt" : "str", &address) ||
        (formatted && !bytes_of(record, "buf", &arguments)))
        return false;
    struct span text = names_find(&record->file->constants, address);
    if (!text.at)
        return false;
    append_writer(record);
    if (formatted)
        printk_append(record->out, text, container_cursor(&record->file->container, arguments),
                      record->format->long_size, &record->file->kallsyms);
    else
        buffer_append(record->out, text);
    return true;
}

static bool append_stack(const struct record *record)
{
    struct span frames;
    if (!bytes_of(record, "caller", &frames))
        return false;
    size_t size = record->format->long_size;
    uint64_t depth = UINT64_MAX;
    address_of(record, "size", &depth);
    /* Older kernels leave the depth 0, and end a stack with 0 or with all ones. */
    for (size_t i = 0; (!depth || i < depth) && i < frames.size / size; i++) {
        uint64_t frame = load_number(frames.at + i * size, size, record->format->big_endian);
        if (!frame || sign_extend(frame, size) == UINT64_MAX)
            break;
        buffer_append(record->out, i ? SPAN("\n => ") : SPAN(" => "));
        symbol_append(record->out, &record->file->kallsyms, frame, false);
    }
    return true;
}

static bool append_by_role(const struct record *record)
{
    switch (record->format->role) {
    case ROLE_PRINT:
        return append_print(record);
    case ROLE_BPRINT:
    case ROLE_BPUTS:
        return append_printk(record);
    case ROLE_FUNCTION:
        return append_function(record, "", "ip", "") && append_function(record, " <-", "parent_ip", "");
    case ROLE_GRAPH_ENTRY:
        return append_function(record, "", "func", "() {");
    case ROLE_GRAPH_EXIT:
        return append_function(record, "} /* ", "func", " */");
    case ROLE_STACK:
        return append_stack(record);
    default:
        return false;
    }
}

bool payload_append(struct dat_file *file, struct format *format, struct span record, struct buffer *out,
                    struct job *job)
{
    size_t start = out->size;
    bool uses_constants = format->role == ROLE_BPRINT || format->role == ROLE_BPUTS;
    bool printed = format->role == ROLE_ORDINARY
                       ? printer_print(file->printer, format, record, out, job)
                       : dat_load_symbols(file, job) && (!uses_constants || dat_load_constants(file, job)) &&
                             append_by_role(&(struct record){file, format, record, out});
    if (job->status != JOB_OK)
        return false;
    if (!printed) {
        out->size = start;
        members_append_text(out, format, record);
    }
    while (out->size > start && out->bytes[out->size - 1] == '\n')
        out->size--;
    return !out->failed || job_no_memory(job);
}
