#include "parsers/tracefmt/enumerators.h"

bool enumerator_value(struct span name, uint64_t *value)
{
    /* Each counts from 0. A '-' has no name, and a '|' joins two names of one value. */
    static const char *const enumerations[] = {
        ("HI_SOFTIRQ TIMER_SOFTIRQ NET_TX_SOFTIRQ NET_RX_SOFTIRQ BLOCK_SOFTIRQ "
         "BLOCK_IOPOLL_SOFTIRQ|IRQ_POLL_SOFTIRQ TASKLET_SOFTIRQ SCHED_SOFTIRQ HRTIMER_SOFTIRQ RCU_SOFTIRQ"),
        "HRTIMER_NORESTART HRTIMER_RESTART",
        ("HRTIMER_MODE_ABS HRTIMER_MODE_REL HRTIMER_MODE_ABS_PINNED HRTIMER_MODE_REL_PINNED "
         "HRTIMER_MODE_ABS_SOFT HRTIMER_MODE_REL_SOFT HRTIMER_MODE_ABS_PINNED_SOFT "
         "HRTIMER_MODE_REL_PINNED_SOFT HRTIMER_MODE_ABS_HARD HRTIMER_MODE_REL_HARD "
         "HRTIMER_MODE_ABS_PINNED_HARD HRTIMER_MODE_REL_PINNED_HARD"),
        ("VMSCAN_THROTTLE_WRITEBACK VMSCAN_THROTTLE_ISOLATED VMSCAN_THROTTLE_NOPROGRESS "
         "VMSCAN_THROTTLE_CONGESTED"),
        ("- TCP_ESTABLISHED TCP_SYN_SENT TCP_SYN_RECV TCP_FIN_WAIT1 TCP_FIN_WAIT2 TCP_TIME_WAIT TCP_CLOSE "
         "TCP_CLOSE_WAIT TCP_LAST_ACK TCP_LISTEN TCP_CLOSING TCP_NEW_SYN_RECV"),
        "false true",
        "NULL",
    };
    for (size_t i = 0; i < COUNT_OF(enumerations); i++) {
        struct span rest = span_of(enumerations[i]);
        for (*value = 0; rest.size; ++*value)
            for (struct span names = span_take_until(&rest, ' '); names.size;)
                if (span_equals(span_take_until(&names, '|'), name))
                    return true;
    }
    return false;
}

bool enumerator_starts_whole_list(struct span name)
{
    return span_equals(name, SPAN("CP_NO_NEEDED")); /* f2fs's reasons for a checkpoint */
}
