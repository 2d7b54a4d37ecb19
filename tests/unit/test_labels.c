/* Numbers, and the names that kernels print for them. The gfp flags of 6.12 and 7.2 are from recordings that
 * were printed both ways. */
#include "parsers/events/decoder.h"
#include "tests/unit/check.h"

#define RECLAIM "mm_vmscan_direct_reclaim_begin", "gfp_flags"
#define STATE "sched_switch", "prev_state"

static const struct example {
    const char *event, *member;
    unsigned release;
    int64_t number;
    const char *label;
} examples[] = {
    {RECLAIM, KERNEL_RELEASE(7, 2), 0, "none"},
    {RECLAIM, KERNEL_RELEASE(7, 2), 0x2800, "GFP_NOWAIT"},
    {RECLAIM, KERNEL_RELEASE(7, 2), 0x140dca, "GFP_HIGHUSER_MOVABLE|__GFP_ZERO|__GFP_COMP"},
    {RECLAIM, KERNEL_RELEASE(6, 12), 0x140dca, "GFP_HIGHUSER_MOVABLE|__GFP_COMP|__GFP_ZERO"},
    {RECLAIM, KERNEL_RELEASE(6, 12), 0x148c48,
     "GFP_NOFS|__GFP_NOFAIL|__GFP_COMP|__GFP_HARDWALL|__GFP_MOVABLE"},
    {RECLAIM, KERNEL_RELEASE(6, 12), 0x440dc0, "GFP_KERNEL_ACCOUNT|__GFP_COMP|__GFP_ZERO"},
    {RECLAIM, KERNEL_RELEASE(6, 12), 0x52c50,
     "GFP_NOFS|__GFP_NOWARN|__GFP_NORETRY|__GFP_COMP|__GFP_RECLAIMABLE"},
    {RECLAIM, KERNEL_RELEASE(6, 1), 0xa20, "GFP_ATOMIC"},
    {RECLAIM, KERNEL_RELEASE(6, 1), 0x10002800, "GFP_NOWAIT|__GFP_NOWARN|0x10000000"},
    {RECLAIM, KERNEL_RELEASE(4, 19), 3264, "3264"},
    {RECLAIM, UNKNOWN_RELEASE, 3264, "3264"},
    {STATE, KERNEL_RELEASE(6, 12), 0, "R"},
    {STATE, KERNEL_RELEASE(6, 12), 16, "X"},
    {STATE, KERNEL_RELEASE(6, 12), 256, "R+"},
    {STATE, KERNEL_RELEASE(4, 9), 16, "Z"},
    {STATE, KERNEL_RELEASE(4, 9), 4097, "S+"},
    {STATE, KERNEL_RELEASE(4, 4), 1026, "D|N"},
    {STATE, KERNEL_RELEASE(3, 10), 1026, "D+"},
    {STATE, KERNEL_RELEASE(3, 10), 512, "P"},
    {STATE, KERNEL_RELEASE(3, 4), 512, "R+"},
    {STATE, UNKNOWN_RELEASE, 130, "D|K"},
    {"softirq_entry", "vec", UNKNOWN_RELEASE, 9, "RCU"},
    {"softirq_entry", "vec", UNKNOWN_RELEASE, 10, "10"},
    {"irq_handler_exit", "ret", UNKNOWN_RELEASE, 2, "handled"},
    {"contention_begin", "flags", UNKNOWN_RELEASE, 33, "SPIN|MUTEX"},
    {"contention_begin", "flags", UNKNOWN_RELEASE, 0, ""},
    {"block_rq_issue", "ioprio", UNKNOWN_RELEASE, 0x4004, "be,0,4"},
};

static void check_example(const struct decoder *decoder, const struct example *example, struct arena *scratch)
{
    union field_value fields[EVENT_MAX_FIELDS];
    struct event event = {.type = decoder_find(decoder, span_of(example->event)), .fields = fields};
    unsigned of_member = layout_fields_of_member(event.type->layout, span_of(example->member));
    CHECK(of_member);
    int field = 31 - __builtin_clz(of_member);
    CHECK(event_set_label(&event, field, example->number, example->release, scratch));
    CHECK(event_has(&event, field) && span_equals(event_text(&event, field), span_of(example->label)));
}

int main(void)
{
    struct decoder *decoder = decoder_create();
    struct arena scratch = {0};
    CHECK(decoder);
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        check_example(decoder, &examples[i], &scratch);
    arena_free(&scratch);
    decoder_free(decoder);
    return 0;
}
