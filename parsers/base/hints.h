/* Hints for the compiler, in the few loops that run once for each event. */
#ifndef FTRACE_BASE_HINTS_H
#define FTRACE_BASE_HINTS_H

#define ALWAYS_INLINE static inline __attribute__((always_inline))
/* For a rare path, so that its caller need not save registers for it. */
#define NEVER_INLINE static __attribute__((noinline))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#endif
