#include "parsers/import/process_dump.h"

#include "parsers/base/number.h"

enum listing { LISTING_NONE, LISTING_PROCESSES, LISTING_THREADS, LISTING_OLD };

static struct span take_column(struct span *line)
{
    *line = span_trim_left(*line);
    struct span column = span_take_until(line, ' ');
    *line = span_trim_left(*line);
    return column;
}

static bool take_id(struct span *line, int32_t *id)
{
    int64_t number;
    if (!parse_integer(take_column(line), &number) || number < 0 || number > INT32_MAX)
        return false;
    *id = (int32_t)number;
    return true;
}

static void describe_thread(struct trace *trace, int32_t tid, int32_t pid, struct span name)
{
    struct thread *thread = thread_find(trace, tid);
    if (thread) {
        thread_set_name(trace, thread, name, NAME_FROM_DUMP);
        thread_set_pid(trace, thread, pid, PID_FROM_DUMP);
    }
}

/* The name follows the one-letter state, and the columns before that vary. */
static struct span after_state_column(struct span line)
{
    while (line.size) {
        struct span column = take_column(&line);
        if (column.size == 1 && is_word_char(*column.at) && !is_digit(*column.at))
            break;
    }
    return line;
}

static struct span without_brackets(struct span name)
{
    bool bracketed = name.size > 2 && name.at[0] == '[' && name.at[name.size - 1] == ']';
    return bracketed ? (struct span){name.at + 1, name.size - 2} : name;
}

/* An old `ps -t` lists a process's threads right after it, with the process as their parent and the same
 * memory size. */
struct old_process {
    int32_t pid;
    struct span size;
};

static void apply_line(struct trace *trace, enum listing listing, struct span line,
                       struct old_process *latest)
{
    int32_t pid, other;
    take_column(&line);
    if (!take_id(&line, &pid) || !take_id(&line, &other))
        return;
    if (listing == LISTING_THREADS) {
        describe_thread(trace, other, pid, line);
        return;
    }
    struct span size = take_column(&line), name = after_state_column(line);
    if (listing == LISTING_PROCESSES) {
        name = take_column(&name);
    } else if (other == latest->pid && span_equals(size, latest->size) && !span_equals(size, SPAN("0"))) {
        describe_thread(trace, pid, other, name);
        return;
    }
    *latest = (struct old_process){pid, size};
    describe_thread(trace, pid, pid, SPAN(""));
    process_set_name(trace, pid, without_brackets(name));
    row_id upid = process_get(trace, pid), parent = process_get(trace, other);
    if (upid && !ROW(trace->threads.processes, upid)->parent)
        ROW(trace->threads.processes, upid)->parent = parent;
}

void process_dump_apply(struct trace *trace, struct span dump)
{
    enum listing listing = LISTING_NONE;
    struct old_process latest = {NO_TASK};
    while (dump.size) {
        struct span line = span_take_until(&dump, '\n');
        line = span_trim(span_take_until(&line, '\r'));
        if (span_starts_with(line, SPAN("USER ")))
            listing = span_find(line, SPAN(" TID "))        ? LISTING_THREADS
                      : span_ends_with(line, SPAN(" COMM")) ? LISTING_PROCESSES
                                                            : LISTING_OLD;
        else if (listing != LISTING_NONE)
            apply_line(trace, listing, line, &latest);
    }
}
