#include "parsers/formats/dat/printer.h"

#ifdef HAVE_TRACEEVENT

#include "parsers/formats/dat/operation.h"
#include "parsers/formats/dat/rewrite.h"

#include <event-parse.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

/* The library's time grows with the square of the text that it prints. */
enum { RECORD_LIMIT = 16 << 10 };
/* Bounds its memory. All the formats of a distribution's kernel come to a small part of this. */
enum { FORMATS_LIMIT = 16 << 20 };
/* Zeros after a record end its last string, and cover a socket address that is read before it is checked. */
enum { RECORD_PADDING = 128 };
enum { PRINTING_HEADROOM = 96 << 10, HEADROOM_PER_FORMAT_BYTE = 32 };

/* Its parser works in static variables. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

struct printable {
    bool understood, uses_symbols, uses_constants;
};

struct printer {
    struct dat_file *file;
    struct tep_handle *library; /* NULL until something is printed */
    size_t format_bytes;        /* that it was given */
    struct trace_seq text;
    struct buffer padded, symbol;

    /* What is being printed. */
    const struct format *format;
    struct span record;
};

/* The library passes no context to these, so the rewritten format holds the printer's address. */
static struct printer *printer_at(unsigned long long address)
{
    return (struct printer *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static unsigned long long call_operate(struct trace_seq *text, unsigned long long *arguments)
{
    (void)text;
    return operation_apply((enum operation)arguments[0], arguments[1], arguments[2]);
}

static unsigned long long call_element(struct trace_seq *text, unsigned long long *arguments)
{
    (void)text;
    const struct printer *printer = printer_at(arguments[0]);
    const struct member *member = &printer->format->members[arguments[1]];
    struct span bytes;
    if (!member_bytes(printer->format, member, printer->record, &bytes) ||
        arguments[2] >= bytes.size / member->element_size)
        return 0;
    return member_load(printer->format, member, bytes.at + arguments[2] * member->element_size);
}

static unsigned long long call_integers(struct trace_seq *text, unsigned long long *arguments)
{
    const struct printer *printer = printer_at(arguments[0]);
    const struct format *format = printer->format;
    struct span bytes;
    size_t size = (size_t)arguments[3];
    if (!is_number_size(size) ||
        !member_bytes(format, &format->members[arguments[1]], printer->record, &bytes))
        return 0;
    trace_seq_putc(text, '{');
    for (size_t i = 0; i < arguments[2] && i < bytes.size / size; i++)
        trace_seq_printf(text, "%s0x%" PRIx64, i ? "," : "",
                         load_number(bytes.at + i * size, size, format->big_endian));
    trace_seq_putc(text, '}');
    return 0;
}

static unsigned long long call_character(struct trace_seq *text, unsigned long long *arguments)
{
    trace_seq_putc(text, (unsigned char)arguments[0]);
    return 0;
}

static uint64_t as_address(const struct printer *printer, uint64_t value)
{
    return printer->format->long_size == 4 ? (uint32_t)value : value;
}

static unsigned long long call_symbol(struct trace_seq *text, unsigned long long *arguments)
{
    struct printer *printer = printer_at(arguments[0]);
    printer->symbol.size = 0;
    symbol_append(&printer->symbol, &printer->file->kallsyms, as_address(printer, arguments[1]),
                  arguments[2]);
    trace_seq_printf(text, "%.*s", (int)printer->symbol.size, buffer_span(&printer->symbol).at);
    return 0;
}

static unsigned long long call_constant(struct trace_seq *text, unsigned long long *arguments)
{
    const struct printer *printer = printer_at(arguments[0]);
    uint64_t address = as_address(printer, arguments[1]);
    struct span constant = address ? names_find(&printer->file->constants, address) : SPAN("(null)");
    if (constant.at)
        trace_seq_printf(text, "%.*s", (int)constant.size, constant.at);
    else
        trace_seq_printf(text, "0x%" PRIx64, address);
    return 0;
}

/* The library does not survive every failed allocation, so it is entered only when memory is to be had. */
static bool has_headroom(size_t size, struct job *job)
{
    void *volatile room = malloc(size);
    bool had = room != NULL;
    free(room);
    return had || job_no_memory(job);
}

static bool add_functions(struct tep_handle *library)
{
    static const struct {
        char *name;
        tep_func_handler function;
        size_t arguments;
    } calls[] = {
        {CALL_OPERATE, call_operate, 3},   {CALL_ELEMENT, call_element, 3},
        {CALL_SYMBOL, call_symbol, 3},     {CALL_CONSTANT, call_constant, 2},
        {CALL_INTEGERS, call_integers, 4}, {CALL_CHARACTER, call_character, 1},
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        enum tep_func_arg_type types[4];
        for (size_t n = 0; n < COUNT_OF(types); n++)
            types[n] = n < calls[i].arguments ? TEP_FUNC_ARG_LONG : TEP_FUNC_ARG_VOID;
        if (tep_register_print_function(library, calls[i].function, TEP_FUNC_ARG_LONG, calls[i].name,
                                        types[0], types[1], types[2], types[3], TEP_FUNC_ARG_VOID) != 0)
            return false;
    }
    return true;
}

static void stop_library(struct printer *printer)
{
    if (!printer->library)
        return;
    trace_seq_destroy(&printer->text);
    tep_free(printer->library);
    printer->library = NULL;
}

static bool start_library(struct printer *printer)
{
    tep_set_loglevel(TEP_LOG_NONE);
    struct tep_handle *library = printer->library = tep_alloc();
    if (!library)
        return false;
    trace_seq_init(&printer->text);
    tep_set_file_bigendian(library, printer->file->formats.big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_long_size(library, printer->file->formats.long_size);
    if (printer->text.buffer && add_functions(library))
        return true;
    stop_library(printer);
    return false;
}

static bool give_to_library(struct printer *printer, struct span text, struct job *job)
{
    if (!has_headroom(PRINTING_HEADROOM + HEADROOM_PER_FORMAT_BYTE * text.size, job))
        return false;
    struct tep_event *event = NULL;
    pthread_mutex_lock(&library_lock);
    bool parsed = (printer->library || start_library(printer)) &&
                  tep_parse_format(printer->library, &event, text.at, text.size, "rewritten") == 0;
    pthread_mutex_unlock(&library_lock);
    return parsed ? !(event->flags & TEP_EVENT_FL_FAILED) : job_no_memory(job);
}

/* Sets the format's `printable`, unless the job fails. */
static void prepare(struct printer *printer, struct format *format, struct job *job)
{
    struct printable *printable = arena_alloc(&printer->file->formats.storage, sizeof *printable);
    if (!printable) {
        job_no_memory(job);
        return;
    }
    struct rewrite rewrite;
    bool understood = rewrite_format(&rewrite, format, printer, job) &&
                      rewrite.text.size <= FORMATS_LIMIT - printer->format_bytes &&
                      give_to_library(printer, buffer_span(&rewrite.text), job);
    printer->format_bytes += understood ? rewrite.text.size : 0;
    buffer_free(&rewrite.text);
    *printable = (struct printable){understood, rewrite.uses_symbols, rewrite.uses_constants};
    format->printable = job->status == JOB_OK ? printable : NULL;
}

static bool holds_every_member(const struct format *format, struct span record)
{
    struct span bytes;
    for (size_t i = 0; i < format->member_count; i++)
        if (!member_bytes(format, &format->members[i], record, &bytes))
            return false;
    return true;
}

bool printer_print(struct printer *printer, struct format *format, struct span record, struct buffer *out,
                   struct job *job)
{
    if (!format->printable)
        prepare(printer, format, job);
    const struct printable *printable = format->printable;
    if (!printable || !printable->understood || record.size > RECORD_LIMIT ||
        !holds_every_member(format, record) ||
        (printable->uses_symbols && !dat_load_symbols(printer->file, job)) ||
        (printable->uses_constants && !dat_load_constants(printer->file, job)) ||
        !has_headroom(PRINTING_HEADROOM, job))
        return false;
    buffer_clear(&printer->symbol);
    buffer_clear(&printer->padded);
    char *copy = buffer_reserve(&printer->padded, record.size + RECORD_PADDING);
    if (!copy)
        return job_no_memory(job);
    memcpy(copy, record.at, record.size);
    memset(copy + record.size, 0, RECORD_PADDING);
    printer->format = format;
    printer->record = record;

    trace_seq_reset(&printer->text);
    pthread_mutex_lock(&library_lock);
    tep_print_event(printer->library, &printer->text,
                    &(struct tep_record){.data = copy, .size = (int)record.size}, "%s", TEP_PRINT_INFO);
    pthread_mutex_unlock(&library_lock);
    bool whole = printer->text.state == TRACE_SEQ__GOOD && !printer->symbol.failed;
    printer->text.state = TRACE_SEQ__GOOD; /* or destroying it would free nothing */
    buffer_append(out, (struct span){printer->text.buffer, printer->text.len});
    return whole || job_no_memory(job);
}

struct printer *printer_create(struct dat_file *file, struct job *job)
{
    struct printer *printer = calloc(1, sizeof *printer);
    if (printer)
        printer->file = file;
    else
        job_no_memory(job);
    return printer;
}

void printer_free(struct printer *printer)
{
    if (!printer)
        return;
    stop_library(printer);
    buffer_free(&printer->padded);
    buffer_free(&printer->symbol);
    free(printer);
}

#else

struct printer *printer_create(struct dat_file *file, struct job *job)
{
    (void)file;
    job_fail(job, "this build cannot read trace.dat files, because it was made without libtraceevent; "
                  "install libtraceevent-dev and build again, or read the output of `trace-cmd report -t`");
    return NULL;
}

void printer_free(struct printer *printer)
{
    (void)printer;
}

bool printer_print(struct printer *printer, struct format *format, struct span record, struct buffer *out,
                   struct job *job)
{
    (void)printer, (void)format, (void)record, (void)out, (void)job;
    return false;
}

#endif
