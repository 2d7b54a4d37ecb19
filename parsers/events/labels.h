/* A label is the text that the kernel prints for a number. Where a file holds only the number, as Perfetto's
 * and `trace-cmd report -R` do, a field's own table names it, so that a handler always gets the kernel's
 * word. A number that the table does not know stays a number, as text. */
#ifndef FTRACE_EVENTS_LABELS_H
#define FTRACE_EVENTS_LABELS_H

#include "parsers/base/arena.h"
#include "parsers/events/layout.h"

#define KERNEL_RELEASE(major, minor) ((unsigned)(major) << 8 | (minor))
enum { UNKNOWN_RELEASE = 0 };

/* Who named an event's labels. */
enum dialect {
    DIALECT_KERNEL,     /* the kernel, or a table for its release */
    DIALECT_SHORT_FORM, /* trace-cmd's plugin, which may use the names of Linux 2.6 whatever the kernel */
    /* A table, without knowing the release: as today's kernels, or else as the first that has the number. */
    DIALECT_AS_TODAY,
    DIALECT_AS_2_6,
    DIALECT_AS_3_9,
};

/* A label in the making. */
struct label {
    unsigned release; /* a KERNEL_RELEASE, or UNKNOWN_RELEASE */
    enum dialect dialect;
    size_t size;
    char text[1024];
};

struct flag_name {
    uint64_t mask;
    const char *name;
};

/* One of `by_number`, `flags` and `write` is set. */
struct label_names {
    const char *const *by_number; /* from 0 */
    size_t count;
    bool is_truth; /* any number but 0 counts as 1 */

    const struct flag_name *flags; /* ends with a zeroed row, whose name, if it has one, is that of 0 */

    void (*write)(struct label *label, uint64_t number); /* writes nothing if it does not know the number */

    unsigned only_with; /* fields that the event must have for the names to hold, as in `present` */
    struct {
        const char *printed, *meant;
    } short_form_slip;
};

#define NAMES_BY_NUMBER(...)                                                                                 \
    .by_number = (const char *const[]){__VA_ARGS__}, .count = COUNT_OF(((const char *const[]){__VA_ARGS__}))
#define NAMES_OF_TRUTH(no, yes) NAMES_BY_NUMBER(no, yes), .is_truth = true

/* For a `write`. Flags are joined by bars, and the last does all that the kernel's __print_flags does. */
void label_append(struct label *label, const char *text);
void label_append_flag(struct label *label, const char *name);
void label_append_flags(struct label *label, uint64_t number, const struct flag_name *flags);

/* Sets a label of an event that has a type, from the kernel's number. The text is constant, or lies in
 * `scratch`. False if memory ran out. */
bool event_set_label(struct event *event, int field, int64_t number, unsigned release, struct arena *scratch);

/* Turns labels as some tool printed them into labels as handlers get them: names those that are numbers, and
 * takes the offset and module off functions. False if memory ran out. */
bool event_name_labels(struct event *event, unsigned release, struct arena *scratch);

/* A kernel symbol without its offset or module. */
struct span symbol_name(struct span symbol);

#endif
