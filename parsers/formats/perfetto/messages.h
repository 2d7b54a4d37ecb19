/* Field numbers that both the scan and the reading of a block need. */
#ifndef FTRACE_PERFETTO_MESSAGES_H
#define FTRACE_PERFETTO_MESSAGES_H

#include "parsers/base/number.h"
#include "parsers/formats/perfetto/wire.h"

enum { LISTED_PROCESS = 1, LISTED_THREAD };
enum { LISTED_ID = 1, LISTED_THREAD_PID = 3 };
enum { POLLED_PROCESS = 1 };

enum { RAIL_DESCRIPTOR = 1, RAIL_READING };
enum { RAIL_NUMBER = 1, RAIL_NAME = 2, RAIL_MILLISECONDS = 2, RAIL_ENERGY };

/* The hardware times a rail's reading itself. Further than this from the poll, its clock is not BOOTTIME. */
#define MAX_RAIL_DELAY NS_PER_SECOND

static inline int64_t rail_time(const struct message *reading)
{
    return message_has_number(reading, RAIL_MILLISECONDS)
               ? (int64_t)(message_number(reading, RAIL_MILLISECONDS) * 1000000)
               : -1;
}

static inline float float_of_bits(uint64_t bits)
{
    float real;
    memcpy(&real, &(uint32_t){(uint32_t)bits}, sizeof real);
    return real;
}

enum { LOGCAT_ENTRY = 1 };
enum {
    ENTRY_BUFFER = 1,
    ENTRY_PID,
    ENTRY_TID,
    ENTRY_TIME = 5,
    ENTRY_TAG,
    ENTRY_PRIORITY,
    ENTRY_MESSAGE,
    ENTRY_ARG
};

enum { PERF_CPU = 1, PERF_PID, PERF_TID, PERF_STACK, PERF_TOTAL = 6, PERF_LOST = 17, PERF_NO_SAMPLE = 19 };

enum { EVENT_CATEGORY_NUMBER = 3, EVENT_ARG, EVENT_TYPE = 9, EVENT_NAME_NUMBER, EVENT_TRACK };
enum { EVENT_CATEGORY = 22, EVENT_NAME, EVENT_INTEGER = 30, EVENT_REAL = 44 };
enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT, TYPE_COUNTER, TYPE_STATE };

#endif
