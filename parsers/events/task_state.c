#include "parsers/events/task_state.h"

/* How each run of releases numbers the states. */
static const struct state_bits {
    uint64_t since;
    const char *letters; /* by bit */
    uint64_t preempted;
    enum dialect guess;
} state_bits_by_release[] = {
    /* The oldest printed "wake on kill" as W. */
    {KERNEL_RELEASE(2, 6), "SDTtZXxK", 512, DIALECT_AS_2_6},
    {KERNEL_RELEASE(3, 9), "SDTtZXxKWP", 1024, DIALECT_AS_3_9},
    {KERNEL_RELEASE(4, 2), "SDTtZXxKWPN", 2048, DIALECT_AS_3_9},
    {KERNEL_RELEASE(4, 8), "SDTtZXxKWPN", 4096, DIALECT_AS_3_9},
    {KERNEL_RELEASE(4, 14), "SDTtXZPI", 256, DIALECT_AS_TODAY},
};

/* From 4.14 a state is one bit below 512. Before, it could be several, and the bit for "preempted" kept
 * moving up. */
static unsigned release_shown_by(uint64_t bits)
{
    if (bits & 4096)
        return KERNEL_RELEASE(4, 8);
    if (bits & 2048 || bits == (1024 | 2))
        return KERNEL_RELEASE(4, 2);
    if (bits & 1024)
        return KERNEL_RELEASE(3, 9);
    return bits & 512 || bits & (bits - 1) ? KERNEL_RELEASE(2, 6) : KERNEL_RELEASE(4, 14);
}

static void write_letters(struct label *label, uint64_t bits)
{
    unsigned release = label->release ? label->release : release_shown_by(bits);
    const struct state_bits *meanings = &state_bits_by_release[COUNT_OF(state_bits_by_release) - 1];
    while (meanings > state_bits_by_release && meanings->since > release)
        meanings--;
    if (!label->release)
        label->dialect = meanings->guess;
    uint64_t unnamed = bits & ~meanings->preempted;
    for (unsigned bit = 0; meanings->letters[bit]; bit++) {
        if (!(unnamed >> bit & 1))
            continue;
        const char letter[] = {'|', meanings->letters[bit], 0};
        label_append(label, letter + !label->size);
        unnamed &= ~(UINT64_C(1) << bit);
    }
    label_append_flags(label, unnamed, &(const struct flag_name){0, "R"});
    if (bits & meanings->preempted)
        label_append(label, "+");
}

/* No kernel switches a task out as waking, so the plugin's lone W is today's name for that bit. */
const struct label_names task_state_names = {.write = write_letters, .short_form_slip = {"W", "I"}};

static enum thread_state state_of_letter(char letter)
{
    static const char letters[] = "RSDITtPZXx";
    static const enum thread_state states[] = {
        STATE_RUNNABLE, STATE_SLEEPING, STATE_UNINTERRUPTIBLE, STATE_IDLE, STATE_STOPPED,
        STATE_TRACED,   STATE_PARKED,   STATE_ZOMBIE,          STATE_DEAD, STATE_DEAD,
    };
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? states[found - letters] : STATE_UNKNOWN;
}

static enum thread_state state_of_letters(struct span letters)
{
    /* An old kernel prints "S+" for a task that was preempted on its way to sleep; it stays runnable. */
    if (span_ends_with(letters, SPAN("+")))
        return STATE_RUNNABLE;
    struct span first = span_take_until(&letters, '|');
    enum thread_state state = first.size == 1 ? state_of_letter(*first.at) : STATE_UNKNOWN;
    return state == STATE_UNINTERRUPTIBLE && span_find_char(letters, 'N') ? STATE_IDLE : state;
}

struct task_state task_state_of(struct trace *trace, struct span letters)
{
    return (struct task_state){state_of_letters(letters), trace_intern(trace, letters)};
}

static struct task_state from_letters(struct trace *trace, struct task_states *states, struct span letters)
{
    struct task_state *known =
        letters.size == 1 && *letters.at ? &states->by_letter[(uint8_t)*letters.at] : NULL;
    if (known && known->letters)
        return *known;
    struct task_state state = task_state_of(trace, letters);
    if (known)
        *known = state;
    return state;
}

/* The letters that are ambiguous, and what they mean once the kernel's age is shown. */
static const struct ambiguity {
    enum dialect dialect;
    const char *letters;
    const char *unshown, *today, *in_2_6, *in_3_9;
} ambiguities[] = {
    {DIALECT_AS_TODAY, "X", "X", "X", "Z", "Z"},   {DIALECT_AS_TODAY, "Z", "Z", "Z", "X", "X"},
    {DIALECT_AS_TODAY, "P", "P", "P", "x", "x"},   {DIALECT_AS_2_6, "R+", "R+", "R+", "R+", "P"},
    {DIALECT_SHORT_FORM, "x", "x", "P", "x", "x"},
};

struct ambiguous_switch {
    const struct ambiguity *ambiguity;
    row_id state_row, cpu_slice;
};

static const struct ambiguity *find_ambiguity(struct span letters, enum dialect dialect)
{
    for (const struct ambiguity *ambiguity = ambiguities; ambiguity < ambiguities + COUNT_OF(ambiguities);
         ambiguity++) {
        if (ambiguity->dialect == dialect && span_equals(letters, span_of(ambiguity->letters)))
            return ambiguity;
    }
    return NULL;
}

static struct span settle(const struct ambiguity *ambiguity, enum dialect shown)
{
    return span_of(shown == DIALECT_AS_TODAY ? ambiguity->today
                   : shown == DIALECT_AS_2_6 ? ambiguity->in_2_6
                   : shown == DIALECT_AS_3_9 ? ambiguity->in_3_9
                                             : ambiguity->unshown);
}

static enum dialect age_shown_by(struct span letters, enum dialect dialect, bool exiting)
{
    if (dialect > DIALECT_AS_TODAY)
        return dialect;
    bool is_bit_64 = span_equals(letters, dialect == DIALECT_SHORT_FORM ? SPAN("x") : SPAN("P"));
    if ((is_bit_64 && exiting) || span_find_char(letters, '|'))
        return DIALECT_AS_2_6;
    bool is_new = span_equals(letters, SPAN("I")) || span_equals(letters, SPAN("R+"));
    return is_new ? DIALECT_AS_TODAY : DIALECT_KERNEL;
}

/* A sign of an old kernel outranks one of a new kernel. */
static void show(struct task_states *states, enum dialect age)
{
    if (age > states->shown)
        states->shown = age;
}

enum thread_state task_states_switch_any(struct trace *trace, struct task_states *states, struct cpu *cpu,
                                         struct thread *prev, struct span letters, enum dialect dialect,
                                         struct thread *next, int16_t priority)
{
    const struct ambiguity *ambiguity = NULL;
    if (dialect != DIALECT_KERNEL) {
        show(states, age_shown_by(letters, dialect, prev->end_ts != NO_TIME));
        ambiguity = prev->tid ? find_ambiguity(letters, dialect) : NULL;
    }
    /* Death cannot be undone, so until the kernel shows its age, the plugin's x is parked. */
    bool maybe_dead = ambiguity && dialect == DIALECT_SHORT_FORM && states->shown == DIALECT_KERNEL;
    if (ambiguity)
        letters = settle(ambiguity, maybe_dead ? DIALECT_AS_TODAY : states->shown);
    if (maybe_dead)
        trace_check(trace, map_put(&states->maybe_dead, (struct map_key){.c = prev->utid}, 1));

    struct task_state state = from_letters(trace, states, letters);
    row_id cpu_slice = cpu->running == prev ? cpu->slice : 0;
    sched_switch(trace, cpu, prev, state, next, priority);
    if (ambiguity && prev != next && prev->state_row)
        trace_check(trace, VEC_PUSH(&states->ambiguous,
                                    (struct ambiguous_switch){ambiguity, prev->state_row, cpu_slice}));
    return state.state;
}

/* The dead do not come back, though another thread may take their number. */
void task_states_note_return(struct trace *trace, struct task_states *states, int32_t tid, struct span name)
{
    struct thread *thread = thread_find(trace, tid);
    struct map_key key = {.c = thread ? thread->utid : 0};
    if (!thread || !map_get(&states->maybe_dead, key))
        return;
    map_remove(&states->maybe_dead, key);
    if (!thread->freed && span_equals(name, thread->name_text))
        show(states, DIALECT_AS_TODAY);
    else if (states->shown != DIALECT_AS_TODAY)
        thread->dead = true;
}

void task_states_finish(struct trace *trace, const struct task_states *states)
{
    for (size_t i = 0; i < states->ambiguous.count; i++) {
        const struct ambiguous_switch *pending = &states->ambiguous.items[i];
        struct span letters = settle(pending->ambiguity, states->shown);
        sched_correct_switch(trace, pending->state_row, pending->cpu_slice, task_state_of(trace, letters));
    }
}

void task_states_free(struct task_states *states)
{
    VEC_FREE(&states->ambiguous);
    map_free(&states->maybe_dead);
}
