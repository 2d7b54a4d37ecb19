#include "parsers/tracefmt/pointee.h"

void append_hex_bytes(struct buffer *out, struct span bytes, struct span separator)
{
    for (size_t i = 0; i < bytes.size; i++) {
        if (i)
            buffer_append(out, separator);
        append_hex(out, (uint8_t)bytes.at[i], 2);
    }
}

static bool bit_is_set(struct span bytes, size_t bit, struct abi abi)
{
    size_t byte = bit / 8 ^ (abi.big_endian ? abi.long_size - 1U : 0);
    return byte < bytes.size && (uint8_t)bytes.at[byte] >> bit % 8 & 1;
}

void append_bitmap(struct buffer *out, struct span bytes, size_t bits, struct abi abi)
{
    for (size_t end = bits; end;) {
        size_t start = (end - 1) / 32 * 32;
        uint64_t group = 0;
        for (size_t bit = start; bit < end; bit++)
            group |= (uint64_t)bit_is_set(bytes, bit, abi) << (bit - start);
        append_hex(out, group, (int)(end - start + 3) / 4);
        if (start)
            buffer_append_char(out, ',');
        end = start;
    }
}

/* As "0-3,8". */
static void append_bit_ranges(struct buffer *out, struct span bytes, size_t bits, struct abi abi)
{
    size_t start = out->size;
    for (size_t bit = 0; bit < bits; bit++) {
        if (!bit_is_set(bytes, bit, abi))
            continue;
        size_t first = bit;
        while (bit + 1 < bits && bit_is_set(bytes, bit + 1, abi))
            bit++;
        buffer_printf(out, "%s%zu", out->size > start ? "," : "", first);
        if (bit > first)
            buffer_printf(out, "-%zu", bit);
    }
}

static bool has(struct span suffix, char letter)
{
    return span_find_char(span_skip(suffix, 1), letter);
}

static void append_mac(struct buffer *out, struct span suffix, const char *at)
{
    for (size_t i = 0; i < 6; i++) {
        if (i && *suffix.at == 'M')
            buffer_append_char(out, has(suffix, 'F') ? '-' : ':');
        append_hex(out, (uint8_t)at[has(suffix, 'R') ? 5 - i : i], 2);
    }
}

static void append_uuid(struct buffer *out, struct span suffix, const char *at)
{
    static const uint8_t little_endian_order[] = {3, 2, 1, 0, 5, 4, 7, 6};
    bool little = has(suffix, 'l') || has(suffix, 'L'), upper = has(suffix, 'B') || has(suffix, 'L');
    for (size_t i = 0; i < 16; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            buffer_append_char(out, '-');
        buffer_printf(out, upper ? "%02X" : "%02x",
                      (uint8_t)at[little && i < 8 ? little_endian_order[i] : i]);
    }
}

static void append_ipv4(struct buffer *out, struct span suffix, const char *at, struct abi abi)
{
    bool reversed = has(suffix, 'l') || (has(suffix, 'h') && !abi.big_endian);
    for (size_t i = 0; i < 4; i++)
        buffer_printf(out, "%s%0*u", i ? "." : "", *suffix.at == 'i' ? 3 : 1,
                      (uint8_t)at[reversed ? 3 - i : i]);
}

static uint64_t ipv6_group(const char *at, size_t index)
{
    return load_number(at + 2 * index, 2, true);
}

/* RFC 5952: the first of the longest runs of zeros is left out, and an embedded IPv4 address is dotted. */
static void append_short_ipv6(struct buffer *out, const char *at, struct abi abi)
{
    bool mapped = !load_u64(at) && load_number(at + 8, 4, true) == 0xFFFF;
    bool isatap = (load_number(at + 8, 4, true) | 0x02000000) == 0x02005EFE;
    size_t groups = mapped || isatap ? 6 : 8, gap = SIZE_MAX, gap_size = 1;
    for (size_t i = 0, run = 0; i < groups; i++) {
        run = ipv6_group(at, i) ? 0 : run + 1;
        if (run > gap_size) {
            gap_size = run;
            gap = i + 1 - run;
        }
    }
    bool needs_colon = false;
    for (size_t i = 0; i < groups; i += i == gap ? gap_size : 1) {
        buffer_append(out, i == gap ? SPAN("::") : needs_colon ? SPAN(":") : SPAN(""));
        needs_colon = i != gap;
        if (i != gap)
            append_hex(out, ipv6_group(at, i), 0);
    }
    if (groups == 6) {
        buffer_append(out, needs_colon ? SPAN(":") : SPAN(""));
        append_ipv4(out, SPAN("I4"), at + 12, abi);
    }
}

static void append_ipv6(struct buffer *out, struct span suffix, const char *at, struct abi abi)
{
    if (*suffix.at == 'I' && has(suffix, 'c')) {
        append_short_ipv6(out, at, abi);
        return;
    }
    for (size_t i = 0; i < 8; i++) {
        if (i && *suffix.at == 'I')
            buffer_append_char(out, ':');
        append_hex(out, ipv6_group(at, i), 4);
    }
}

static bool append_socket_address(struct buffer *out, struct span suffix, struct span bytes, struct abi abi)
{
    enum { LINUX_AF_INET = 2, LINUX_AF_INET6 = 10, IPV4_SIZE = 8, IPV6_SIZE = 28 };
    uint64_t family = bytes.size >= 2 ? load_number(bytes.at, 2, abi.big_endian) : 0;
    if (family != LINUX_AF_INET && family != LINUX_AF_INET6) {
        buffer_append(out, SPAN("(einval)"));
        return true;
    }
    bool is_ipv6 = family == LINUX_AF_INET6;
    if (bytes.size < (is_ipv6 ? IPV6_SIZE : IPV4_SIZE))
        return false;
    if (is_ipv6) {
        bool brackets = has(suffix, 'p') || has(suffix, 'f') || has(suffix, 's');
        buffer_append(out, brackets ? SPAN("[") : SPAN(""));
        append_ipv6(out, suffix, bytes.at + 8, abi);
        buffer_append(out, brackets ? SPAN("]") : SPAN(""));
    } else {
        append_ipv4(out, suffix, bytes.at + 4, abi);
    }
    if (has(suffix, 'p'))
        buffer_printf(out, ":%u", (unsigned)load_number(bytes.at + 2, 2, true));
    if (is_ipv6 && has(suffix, 'f'))
        buffer_printf(out, "/%u", (unsigned)load_number(bytes.at + 4, 4, true) & 0x0FFFFFFF);
    if (is_ipv6 && has(suffix, 's'))
        buffer_printf(out, "%%%u", (unsigned)load_number(bytes.at + 24, 4, abi.big_endian));
    return true;
}

/* Those that are printed like a string, to a width. */
static bool append_as_text(struct buffer *out, struct span suffix, struct span bytes, struct abi abi)
{
    char letter = *suffix.at;
    bool is_ip = (letter | 0x20) == 'i';
    if (is_ip && has(suffix, 'S'))
        return append_socket_address(out, suffix, bytes, abi);
    if (is_ip && has(suffix, '4') && bytes.size >= 4)
        append_ipv4(out, suffix, bytes.at, abi);
    else if (is_ip && has(suffix, '6') && bytes.size >= 16)
        append_ipv6(out, suffix, bytes.at, abi);
    else if ((letter | 0x20) == 'm' && bytes.size >= 6)
        append_mac(out, suffix, bytes.at);
    else if (letter == 'U' && bytes.size >= 16)
        append_uuid(out, suffix, bytes.at);
    else if (letter == 'a' && is_number_size(bytes.size)) {
        buffer_append(out, SPAN("0x"));
        append_hex(out, load_number(bytes.at, bytes.size, abi.big_endian), 2 * (int)bytes.size);
    } else
        return false;
    return true;
}

bool pointee_append(struct buffer *out, const struct conversion *conversion, struct span bytes,
                    struct abi abi)
{
    enum { LONGEST_HEX = 64 };
    struct span suffix = conversion->suffix;
    size_t start = out->size, width = conversion->width > 0 ? (size_t)conversion->width : 0;
    if (*suffix.at == 'h') {
        size_t size = conversion->width == AMOUNT_ABSENT ? 1 : width < LONGEST_HEX ? width : LONGEST_HEX;
        append_hex_bytes(out, span_front(bytes, size),
                         has(suffix, 'C')   ? SPAN(":")
                         : has(suffix, 'D') ? SPAN("-")
                         : has(suffix, 'N') ? SPAN("")
                                            : SPAN(" "));
        return true;
    }
    if (*suffix.at == 'b') {
        size_t bits = width < 8 * bytes.size ? width : 8 * bytes.size;
        (has(suffix, 'l') ? append_bit_ranges : append_bitmap)(out, bytes, bits, abi);
        return true;
    }
    if (width > WIDTH_LIMIT || !append_as_text(out, suffix, bytes, abi))
        return false;
    conversion_fit_text(out, start, conversion);
    return true;
}
