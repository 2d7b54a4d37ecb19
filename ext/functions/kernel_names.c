/* The names of the kernel's system calls and errors. */
#include "ext/functions.h"
#include "ext/functions/call.h"
#include "parsers/base/number.h"

enum { X86_64 = 1, X86 = 2, ARM64 = 4, ARM = 8, RISCV64 = 16, ERRORS = 32 };

/* Each name has the number after the previous one's, unless a number stands before it. */
static const struct {
    unsigned lists;
    const char *names;
} rows[] = {
#include "ext/functions/kernel_names.inc"
};

/* By how uname's name for a machine starts. The first that fits counts. */
static const struct {
    const char *name;
    unsigned list;
} machines[] = {{"x86_64", X86_64}, {"amd64", X86_64}, {"x86", X86},        {"i386", X86},
                {"i486", X86},      {"i586", X86},     {"i686", X86},       {"aarch64", ARM64},
                {"arm64", ARM64},   {"arm", ARM},      {"riscv64", RISCV64}};

static void give_name(sqlite3_context *context, unsigned list, uint64_t wanted)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        uint64_t number = 0;
        for (struct span rest = span_of(rows[i].lists & list ? rows[i].names : ""); rest.size;) {
            struct span word = span_take_until(&rest, ' ');
            if (!take_decimal(&word, &number) && number++ == wanted) {
                sqlite3_result_text(context, word.at, (int)word.size, SQLITE_STATIC);
                return;
            }
        }
    }
}

static void syscall_name(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *machine = (const char *)sqlite3_value_text(values[1]);
    for (size_t i = 0; machine && i < COUNT_OF(machines); i++) {
        if (!span_starts_with(span_of(machine), span_of(machines[i].name)))
            continue;
        if (sqlite3_value_numeric_type(values[0]) == SQLITE_INTEGER)
            give_name(context, machines[i].list, (uint64_t)sqlite3_value_int64(values[0]));
        return;
    }
}

static void error_name(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    if (sqlite3_value_numeric_type(values[0]) != SQLITE_INTEGER)
        return;
    int64_t number = sqlite3_value_int64(values[0]);
    give_name(context, ERRORS, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

const struct sql_function syscall_name_function = {
    .name = "ftrace_syscall_name",
    .arguments = "nr, machine",
    .description = "The name of a system call on a machine such as x86_64, aarch64, riscv64, i686 or armv7l.",
    .min_arguments = 2,
    .max_arguments = 2,
    .flags = PURE_FUNCTION,
    .call = syscall_name,
};

const struct sql_function error_name_function = {
    .name = "ftrace_error_name",
    .arguments = "errno",
    .description = "The name of an error, such as ENOENT for 2 or -2.",
    .min_arguments = 1,
    .max_arguments = 1,
    .flags = PURE_FUNCTION,
    .call = error_name,
};
