#include "parsers/tracefmt/c_type.h"

struct c_type c_type_named(struct span name, uint8_t long_size)
{
    if (span_find_char(name, '*'))
        return (struct c_type){long_size};
    static const struct {
        const char *names;
        struct c_type type;
    } fixed[] = {
        /* Since Linux 6.2 char is unsigned on every architecture. */
        {"char bool _Bool u8 uint8_t u_char u_int8_t", {1}},
        {"s8 int8_t", {1, true}},
        {"u16 uint16_t u_int16_t ushort le16 be16 umode_t", {2}},
        {"short s16 int16_t", {2, true}},
        {"u32 uint32_t u_int32_t uint le32 be32 gfp_t blk_opf_t dev_t", {4}},
        {"s32 int32_t pid_t", {4, true}},
        {"u64 uint64_t u_int64_t sector_t blkcnt_t le64 be64", {8}},
        {"s64 int64_t loff_t ktime_t time64_t", {8, true}},
    };
    struct c_type type = {0};
    bool is_unsigned = false, is_signed = false, is_int = false;
    int longs = 0;
    while (name.size) {
        struct span word = span_take_until(&name, ' ');
        span_take(&word, SPAN("__"));
        bool is_unsigned_long = is_one_of(word, "size_t ulong uintptr_t pgoff_t phys_addr_t dma_addr_t");
        is_unsigned |= is_unsigned_long || is_one_of(word, "unsigned");
        is_signed |= is_one_of(word, "signed");
        is_int |= is_one_of(word, "int unsigned signed");
        longs += is_unsigned_long || is_one_of(word, "long ssize_t off_t");
        for (size_t i = 0; i < COUNT_OF(fixed); i++)
            if (is_one_of(word, fixed[i].names))
                type = fixed[i].type;
    }
    if (!type.size && (longs || is_int))
        type = (struct c_type){longs > 1 ? 8 : longs ? long_size : 4, true};
    type.is_signed = (type.is_signed || is_signed) && !is_unsigned;
    return type;
}
