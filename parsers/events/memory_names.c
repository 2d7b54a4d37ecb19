#include "parsers/events/memory_names.h"

/* The kernel goes down its list, and takes each mask that is wholly set. */
static const struct gfp_name {
    struct flag_name flag;
    unsigned since, until; /* 0 for no bound */
} gfp_list[] = {
    {{0x1c24ca, "GFP_TRANSHUGE"}},
    {{0x1c20ca, "GFP_TRANSHUGE_LIGHT"}},
    {{0x100cca, "GFP_HIGHUSER_MOVABLE"}},
    {{0x100cc2, "GFP_HIGHUSER"}},
    {{0x100cc0, "GFP_USER"}},
    {{0x400cc0, "GFP_KERNEL_ACCOUNT"}},
    {{0xcc0, "GFP_KERNEL"}},
    {{0xc40, "GFP_NOFS"}},
    {{0xa20, "GFP_ATOMIC"}, .until = KERNEL_RELEASE(6, 3)},
    {{0x820, "GFP_ATOMIC"}, .since = KERNEL_RELEASE(6, 3)},
    {{0xc00, "GFP_NOIO"}},
    {{0x800, "GFP_NOWAIT"}, .until = KERNEL_RELEASE(6, 8)},
    {{0x2800, "GFP_NOWAIT"}, .since = KERNEL_RELEASE(6, 8)},
    {{0x1, "GFP_DMA"}},
    {{0x2, "__GFP_HIGHMEM"}, .until = KERNEL_RELEASE(6, 14)},
    {{0x4, "GFP_DMA32"}},
};

/* The flags that follow those, until 6.14. */
static const struct flag_name listed_bits[] = {
    {0x20, "__GFP_HIGH"},
    {0x200, "__GFP_ATOMIC"},
    {0x40, "__GFP_IO"},
    {0x80, "__GFP_FS"},
    {0x2000, "__GFP_NOWARN"},
    {0x4000, "__GFP_RETRY_MAYFAIL"},
    {0x8000, "__GFP_NOFAIL"},
    {0x10000, "__GFP_NORETRY"},
    {0x40000, "__GFP_COMP"},
    {0x100, "__GFP_ZERO"},
    {0x80000, "__GFP_NOMEMALLOC"},
    {0x20000, "__GFP_MEMALLOC"},
    {0x100000, "__GFP_HARDWALL"},
    {0x200000, "__GFP_THISNODE"},
    {0x10, "__GFP_RECLAIMABLE"},
    {0x8, "__GFP_MOVABLE"},
    {0x400000, "__GFP_ACCOUNT"},
    {0x1000, "__GFP_WRITE"},
    {0x400, "__GFP_DIRECT_RECLAIM"},
    {0x800, "__GFP_KSWAPD_RECLAIM"},
    {0x800000, "__GFP_ZEROTAGS"},
    {0, "none"},
};

/* From 6.14 the kernel names the same bits in rising order. */
static uint64_t append_rising_bits(struct label *label, uint64_t bits)
{
    for (uint64_t bit = 1; bit && bit <= bits; bit <<= 1) {
        const struct flag_name *flag = listed_bits;
        while (flag->mask && flag->mask != bit)
            flag++;
        if (bits & bit && (flag->mask || bit == 2)) {
            label_append_flag(label, flag->mask ? flag->name : "__GFP_HIGHMEM");
            bits &= ~bit;
        }
    }
    return bits;
}

static void write_gfp(struct label *label, uint64_t bits)
{
    if (label->release < KERNEL_RELEASE(5, 1))
        return;
    for (const struct gfp_name *name = gfp_list; name < gfp_list + COUNT_OF(gfp_list); name++) {
        bool applies = label->release >= name->since && (!name->until || label->release < name->until);
        if (applies && (bits & name->flag.mask) == name->flag.mask) {
            label_append_flag(label, name->flag.name);
            bits &= ~name->flag.mask;
        }
    }
    if (label->release >= KERNEL_RELEASE(6, 14))
        bits = append_rising_bits(label, bits);
    label_append_flags(label, bits, listed_bits);
}

const struct label_names gfp_names = {.write = write_gfp};
