#include "parsers/events/misprinted_states.h"

struct misprint {
    const char *printed, *meant;
};

/* 4.14 before 4.14.64 records the number of the state's bit. */
static const struct misprint bit_numbers[] = {{"S|D", "T"},   {"T", "t"}, {"S|T", "X"}, {"D|T", "Z"},
                                              {"S|D|T", "P"}, {"t", "I"}, {0}};

/* The later ones record it one bit too high, which makes an idle worker look preempted. */
static const struct misprint shifted[] = {{"S", "R"}, {"D", "S"}, {"T", "D"}, {"t", "T"},  {"X", "t"},
                                          {"Z", "X"}, {"P", "Z"}, {"I", "P"}, {"R", "R+"}, {0}};

#define IDLE_OR_PREEMPTED SPAN("I?")

static bool is_worker(const struct thread *thread)
{
    return span_starts_with(thread->name_text, SPAN("kworker/")) ||
           span_starts_with(thread->name_text, SPAN("rcu_"));
}

static struct span translate(const struct misprint *table, const struct thread *thread, struct span letters)
{
    if (table == shifted && span_starts_with(letters, SPAN("R")) && is_worker(thread))
        return IDLE_OR_PREEMPTED;
    while (table->printed && !span_equals(letters, span_of(table->printed)))
        table++;
    return table->printed ? span_of(table->meant) : letters;
}

static void correct_earlier_rows(struct trace *trace, const struct misprint *table)
{
    for (row_id id = 1; id <= trace->sched.states.count; id++) {
        const struct state_row *row = ROW(trace->sched.states, id);
        if (!row->letters || !row->utid)
            continue;
        struct span letters = strings_text(&trace->strings, row->letters);
        sched_correct_switch(
            trace, id, 0,
            task_state_of(trace, translate(table, *ROW(trace->threads.all, row->utid), letters)));
    }
    for (row_id id = 1; id <= trace->sched.cpu_slices.count; id++) {
        struct cpu_slice *slice = ROW(trace->sched.cpu_slices, id);
        if (!slice->end_state || !slice->utid)
            continue;
        struct span letters = strings_text(&trace->strings, slice->end_state);
        slice->end_state =
            trace_intern(trace, translate(table, *ROW(trace->threads.all, slice->utid), letters));
    }
}

/* The idle task never sleeps, a worker is never traced, and no state is both S and another. */
static const struct misprint *table_shown_by(struct misprints *misprints, const struct thread *prev,
                                             struct span letters)
{
    if (!prev->tid) {
        misprints->idle_was_runnable |= span_equals(letters, SPAN("R"));
        return !misprints->idle_was_runnable && span_equals(letters, SPAN("S")) ? shifted : NULL;
    }
    bool is_impossible = span_starts_with(letters, SPAN("S|D")) || span_equals(letters, SPAN("S|T")) ||
                         span_equals(letters, SPAN("D|T")) ||
                         (span_equals(letters, SPAN("t")) && is_worker(prev));
    return is_impossible ? bit_numbers : NULL;
}

struct span misprints_correct(struct trace *trace, struct misprints *misprints, struct task_states *states,
                              const struct thread *prev, struct span letters)
{
    if (!misprints->table) {
        misprints->table = table_shown_by(misprints, prev, letters);
        if (!misprints->table)
            return letters;
        states->ambiguous.count = 0;
        correct_earlier_rows(trace, misprints->table);
    }
    return translate(misprints->table, prev, letters);
}

void misprints_note_wakeup(struct trace *trace, const struct thread *thread)
{
    string_id letters = thread->state_row ? ROW(trace->sched.states, thread->state_row)->letters : NO_STRING;
    if (span_equals(strings_text(&trace->strings, letters), IDLE_OR_PREEMPTED))
        sched_correct_switch(trace, thread->state_row, 0, task_state_of(trace, SPAN("I")));
}
