#include "parsers/tracefmt/payload.h"

#include "parsers/tracefmt/printk.h"
#include "parsers/tracefmt/raw_fields.h"

/* The functions that take one return false if the record lacks a member. */
struct printing {
    struct tracepoint_reader *reader;
    const struct tracepoint *tracepoint;
    struct evaluation evaluation;
    struct buffer *out;
};

bool payload_is_marker(struct tracepoint_reader *reader, const struct tracepoint *tracepoint,
                       struct span record, struct job *job)
{
    uint64_t ip;
    if (!member_address(&tracepoint->format, tracepoint->ip, record, &ip))
        return tracepoint->format.role == ROLE_PRINT;
    if (ip && ip == reader->marker_ip && reader->names.relocations == reader->marker_relocations)
        return true;
    struct symbol symbol;
    if (!lookup_symbol(&reader->names, ip, &symbol, job))
        return tracepoint->format.role == ROLE_PRINT;
    /* Vendors write markers with trace_printk from a function of this name. The compiler may add a suffix. */
    if (!span_equals(span_take_until(&symbol.name, '.'), SPAN(MARKER_EVENT)))
        return false;
    reader->marker_ip = ip;
    reader->marker_relocations = reader->names.relocations;
    return true;
}

static bool address_of(const struct printing *printing, const char *name, uint64_t *address)
{
    const struct event_format *format = &printing->tracepoint->format;
    return member_address(format, format_member(format, span_of(name)), printing->evaluation.record, address);
}

static bool bytes_of(const struct printing *printing, const char *name, struct span *bytes)
{
    const struct event_format *format = &printing->tracepoint->format;
    const struct member *member = format_member(format, span_of(name));
    return member && member_bytes(format, member, printing->evaluation.record, bytes);
}

static void append_function_at(const struct printing *printing, uint64_t address)
{
    append_symbol(printing->out, &printing->reader->names, address, SYMBOL_WITH_MODULE,
                  printing->evaluation.job);
}

static bool append_function(const struct printing *printing, const char *before, const char *name,
                            const char *after)
{
    uint64_t address;
    if (!address_of(printing, name, &address))
        return false;
    buffer_append(printing->out, span_of(before));
    append_function_at(printing, address);
    buffer_append(printing->out, span_of(after));
    return true;
}

static void append_writer(const struct printing *printing)
{
    if (!payload_is_marker(printing->reader, printing->tracepoint, printing->evaluation.record,
                           printing->evaluation.job))
        append_function(printing, "", "ip", ": ");
}

static bool append_print(const struct printing *printing)
{
    struct span text;
    if (!bytes_of(printing, "buf", &text))
        return false;
    append_writer(printing);
    buffer_append(printing->out, until_nul(text));
    return true;
}

static bool append_printk(struct printing *printing)
{
    bool formatted = printing->tracepoint->format.role == ROLE_BPRINT;
    uint64_t address;
    struct span arguments;
    if (!address_of(printing, formatted ? "fmt" : "str", &address) ||
        (formatted && !bytes_of(printing, "buf", &arguments)))
        return false;
    struct span text = lookup_string(&printing->reader->names, address, printing->evaluation.job);
    if (!text.at)
        return false;
    append_writer(printing);
    if (formatted)
        printk_append(&printing->evaluation, text, arguments, printing->out);
    else
        buffer_append(printing->out, text);
    return true;
}

static bool append_stack(const struct printing *printing)
{
    struct span frames;
    if (!bytes_of(printing, "caller", &frames))
        return false;
    struct abi abi = printing->tracepoint->format.abi;
    uint64_t depth = UINT64_MAX;
    address_of(printing, "size", &depth);
    /* Older kernels leave the depth 0, and end a stack with 0 or with all ones. */
    for (size_t i = 0; (!depth || i < depth) && i < frames.size / abi.long_size; i++) {
        uint64_t frame = load_number(frames.at + i * abi.long_size, abi.long_size, abi.big_endian);
        if (!frame || sign_extend(frame, abi.long_size) == UINT64_MAX)
            break;
        buffer_append(printing->out, i ? SPAN("\n => ") : SPAN(" => "));
        append_function_at(printing, frame);
    }
    return true;
}

static bool append_by_print_fmt(struct printing *printing)
{
    const struct print_fmt *print = &printing->tracepoint->print;
    if (!print->whole)
        return false;
    if (print->count)
        buffer_append(printing->out, print->pieces->before);
    evaluate_pieces(&printing->evaluation, print->pieces, print->count, printing->out);
    buffer_append(printing->out, print->ending);
    return !printing->evaluation.failed;
}

static bool append_by_role(struct printing *printing)
{
    switch (printing->tracepoint->format.role) {
    case ROLE_ORDINARY:
        return append_by_print_fmt(printing);
    case ROLE_PRINT:
        return append_print(printing);
    case ROLE_BPRINT:
    case ROLE_BPUTS:
        return append_printk(printing);
    case ROLE_FUNCTION:
        return append_function(printing, "", "ip", "") && append_function(printing, " <-", "parent_ip", "");
    case ROLE_GRAPH_ENTRY:
        return append_function(printing, "", "func", "() {");
    case ROLE_GRAPH_EXIT:
        return append_function(printing, "} /* ", "func", " */");
    case ROLE_STACK:
        return append_stack(printing);
    default:
        return false;
    }
}

bool payload_append(struct tracepoint_reader *reader, const struct tracepoint *tracepoint, struct span record,
                    struct buffer *out, struct job *job)
{
    size_t start = out->size;
    struct printing printing = {reader, tracepoint, {&tracepoint->format, record, &reader->names, job}, out};
    if (!append_by_role(&printing)) {
        out->size = start;
        members_append_pairs(out, &tracepoint->format, record);
    }
    while (out->size > start && out->bytes[out->size - 1] == '\n')
        out->size--;
    return job->status == JOB_OK && (!out->failed || job_no_memory(job));
}

bool tracepoint_payload(struct tracepoint_reader *reader, struct span record, struct buffer *out,
                        struct job *job)
{
    const struct tracepoint *tracepoint = tracepoints_find_again(reader->tracepoints, record, job);
    return tracepoint && payload_append(reader, tracepoint, record, out, job);
}
