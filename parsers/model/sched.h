/* What ran on each CPU, and what each thread was doing. */
#ifndef FTRACE_MODEL_SCHED_H
#define FTRACE_MODEL_SCHED_H

#include "parsers/model/row_sets.h"

enum thread_state {
    STATE_UNKNOWN,
    STATE_RUNNING,
    STATE_RUNNABLE,
    STATE_SLEEPING,
    STATE_UNINTERRUPTIBLE,
    STATE_IDLE,
    STATE_STOPPED,
    STATE_TRACED,
    STATE_PARKED,
    STATE_ZOMBIE,
    STATE_DEAD,
    STATE_COUNT,
};

enum runnable_reason { REASON_NONE, REASON_WAKEUP, REASON_NEW, REASON_PREEMPTED };

/* The state that a thread is switched out in. */
struct task_state {
    enum thread_state state;
    string_id letters;
};

/* A Perfetto trace may lack it. */
#define UNKNOWN_PRIORITY INT16_MIN

struct cpu_slice {
    struct interval time;
    row_id utid;
    string_id comm;
    string_id end_state; /* NO_STRING if unfinished */
    uint16_t cpu;
    int16_t priority;
};

struct state_row {
    struct interval time;
    row_id utid;
    union {
        uint32_t cpu;               /* Running; NO_CPU if that is not known */
        row_id waker;               /* Runnable */
        string_id blocked_function; /* Uninterruptible Sleep */
    };
    string_id letters;
    uint16_t queue_cpu; /* Runnable: where it was woken or preempted; NO_CPU if that is not known */
    uint8_t state;
    unsigned reason : 2, waker_context : 3;
    bool unfinished : 1, has_io_wait : 1, io_wait : 1;
};

/* A thread moved from one CPU's queue to another's. These rows are in time order. */
struct migration {
    int64_t ts;
    row_id utid;
    uint16_t orig_cpu, dest_cpu;
};

extern const struct row_type migrations;

struct wakeup {
    row_id waker; /* 0 if no thread did it */
    uint16_t target_cpu;
    uint8_t context; /* enum irq_context */
    uint8_t reason;  /* enum runnable_reason */
};

struct sched {
    VEC(struct cpu_slice) cpu_slices;
    VEC(struct state_row) states;
    struct row_order state_order;
    bool traces_new_wakeups;   /* it has a sched_wakeup_new */
    size_t states_before_gap;  /* rows before this position have been checked against a gap */
    struct state_row stand_in; /* handed out once memory has run out */
};

void sched_switch(struct trace *trace, struct cpu *cpu, struct thread *prev, struct task_state state,
                  struct thread *next, int16_t priority);

/* The halves of a switch, where they are recorded apart. `cpu` is NULL if it is not known. */
void sched_come_on(struct trace *trace, struct cpu *cpu, struct thread *thread);
void sched_go_off(struct trace *trace, struct cpu *cpu, struct thread *thread, struct task_state state);

/* Gives another state to a past switch, whose rows these are. `cpu_slice` may be 0. */
void sched_correct_switch(struct trace *trace, row_id state_row, row_id cpu_slice, struct task_state state);

/* A wakeup begins, in the waker, and is done, perhaps elsewhere. A trace may have either or both. */
void sched_waking(struct trace *trace, struct thread *thread, struct wakeup wakeup);
void sched_woken(struct trace *trace, struct thread *thread, struct wakeup wakeup);

/* A new thread waits for a CPU from now on, unless a sched_wakeup_new says when exactly. */
void sched_born(struct trace *trace, struct thread *thread, const struct thread *parent);

void sched_migrate(struct trace *trace, struct thread *thread, uint16_t orig_cpu, uint16_t dest_cpu);

void sched_explain_block(struct trace *trace, const struct thread *thread, bool io_wait, string_id function);

/* Does the same for all other uninterruptible sleeps that have a call stack. */
void explain_sleeps(struct trace *trace);

/* The running thread left its CPU unseen: it is cut at its last event. */
void sched_lose_thread(struct trace *trace, struct thread *thread);

/* The thread was freed, or its number was reused. */
void sched_thread_gone(struct trace *trace, struct thread *thread);

void sched_gap(struct trace *trace, struct cpu *cpu);
void sched_finish(struct trace *trace);
void sched_free(struct sched *sched);

#endif
