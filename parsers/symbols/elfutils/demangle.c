/* libiberty's demanglers, in the form that allocates nothing for C++ and never exits. */
#include "parsers/symbols/elf_file.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

struct output {
    struct buffer *text;
    size_t limit;
    jmp_buf too_long;
};

/* A name can refer back to its own parts, and so double in length with every few bytes. */
static void take_piece(const char *piece, size_t size, void *opaque)
{
    struct output *output = opaque;
    buffer_append(output->text, (struct span){piece, size});
    if (output->text->size > output->limit || output->text->failed)
        longjmp(output->too_long, 1);
}

static bool try_demangler(int (*demangle)(const char *, int, demangle_callbackref, void *),
                          struct buffer *out, const char *name)
{
    enum { LONGEST_NAME = 16 << 10 };
    struct output output = {out, out->size + LONGEST_NAME};
    if (setjmp(output.too_long) == 0) {
        if (demangle(name, DMGL_NO_OPTS, take_piece, &output))
            return true;
    }
    out->size = output.limit - LONGEST_NAME;
    return false;
}

/* Rust's older names are valid C++ too, so Rust is tried first. */
bool append_demangled(struct buffer *out, const char *name)
{
    return *name == '_' && (try_demangler(rust_demangle_callback, out, name) ||
                            try_demangler(cplus_demangle_v3_callback, out, name));
}
