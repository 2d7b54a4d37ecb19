/* The args of a thread slice of the category "syscall", and what they say of a futex call. */
#ifndef FTRACE_FAMILIES_SYSCALL_H
#define FTRACE_FAMILIES_SYSCALL_H

#include "parsers/model/kinds.h"

extern const struct slice_kind system_call;

/* Only a futex call has those from FUTEX_ADDRESS on, which is never 0. */
enum { SYSCALL_NUMBER, SYSCALL_RESULT, FUTEX_ADDRESS, FUTEX_OP, FUTEX_VALUE, FUTEX_WOKEN_BY };

/* The low bits of `op` are the command: WAIT, LOCK_PI, WAIT_BITSET, WAIT_REQUEUE_PI or LOCK_PI2. */
static inline bool futex_op_waits(int64_t op)
{
    op &= 127;
    return op == 0 || op == 6 || op == 9 || op == 11 || op == 13;
}

#endif
