/* A page of the kernel's ring buffer, and the entries in it. */
#ifndef FTRACE_DAT_PAGE_H
#define FTRACE_DAT_PAGE_H

#include "parsers/tracefmt/c_type.h"

enum { LONGEST_PAGE_HEADER = 16 };

struct page {
    struct span rest; /* the entries that have not been taken */
    uint64_t stamp;   /* of the last that was; at first, no entry is earlier */
    bool big_endian;
    bool cut;          /* the file ends before its entries do */
    bool follows_loss; /* events were overwritten before it */
    uint64_t lost;     /* 0 if the number is not known */
};

/* False if its header is impossible. `cut` says that the file ends where `bytes` do, inside the page. */
static inline bool page_open(struct page *page, struct span bytes, struct abi abi, bool cut)
{
    /* Its `commit` is the size of its data, and two flags. */
    const uint32_t flag_lost = UINT32_C(1) << 31, flag_lost_counted = UINT32_C(1) << 30;
    struct binary header = {bytes, abi.big_endian};
    *page = (struct page){.stamp = binary_number(&header, 8), .big_endian = abi.big_endian};
    uint32_t commit = (uint32_t)binary_number(&header, abi.long_size);
    size_t used = commit & (flag_lost_counted - 1);
    page->cut = cut && used >= header.rest.size;
    page->rest = binary_bytes(&header, page->cut ? header.rest.size : used);
    if (header.overrun)
        return cut;
    page->follows_loss = commit & flag_lost;
    if (page->follows_loss && commit & flag_lost_counted)
        page->lost = binary_number(&header, abi.long_size);
    return true;
}

/* An entry's 5-bit type. From 1 to 28 it is the size of a record, in words. */
enum { ENTRY_LONG_RECORD = 0, ENTRY_PADDING = 29, ENTRY_TIME_EXTEND = 30, ENTRY_TIME_STAMP = 31 };
enum { DELTA_BITS = 27, STAMP_BITS = 59 };

struct page_entry {
    unsigned type;
    uint64_t time;
    size_t size;        /* with its header */
    struct span record; /* if its type is below ENTRY_PADDING */
};

/* False if the entry does not fit in `bytes`. */
static inline bool page_entry_read(struct span bytes, bool big_endian, struct page_entry *entry)
{
    if (bytes.size < 4)
        return false;
    uint32_t word = (uint32_t)load_number(bytes.at, 4, big_endian);
    entry->type = big_endian ? word >> DELTA_BITS : word & 31;
    entry->time = big_endian ? word & ((1U << DELTA_BITS) - 1) : word >> 5;
    if (entry->type != ENTRY_LONG_RECORD && entry->type < ENTRY_PADDING) {
        entry->record = (struct span){bytes.at + 4, (size_t)entry->type * 4};
        entry->size = 4 + entry->record.size;
        return entry->size <= bytes.size;
    }
    if (bytes.size < 8) { /* padding at the very end of a page has no room for its size */
        entry->size = bytes.size;
        return entry->type == ENTRY_PADDING;
    }
    uint64_t second = load_number(bytes.at + 4, 4, big_endian);
    if (entry->type >= ENTRY_TIME_EXTEND) {
        entry->time |= second << DELTA_BITS;
        entry->size = 8;
        return true;
    }
    /* A long record or a discarded one: its size includes the word that holds it. */
    second = (second + 3) / 4 * 4;
    entry->record = (struct span){bytes.at + 8, (size_t)second - 4};
    entry->size = 4 + (size_t)second;
    return second >= 4 && second <= bytes.size - 4;
}

/* An absolute stamp lacks the top bits of the time, which come from the time before it. */
static inline uint64_t page_complete_stamp(uint64_t stamp, uint64_t previous)
{
    uint64_t top = previous >> STAMP_BITS << STAMP_BITS;
    stamp |= top;
    return top && stamp < previous ? stamp + (UINT64_C(1) << STAMP_BITS) : stamp;
}

/* False if there is no record left. Some of `rest` then remains only if an entry runs past the end. */
static inline bool page_take_record(struct page *page, struct span *record)
{
    for (struct page_entry entry = {0}; page_entry_read(page->rest, page->big_endian, &entry);) {
        page->rest = span_skip(page->rest, entry.size);
        page->stamp = entry.type == ENTRY_TIME_STAMP ? page_complete_stamp(entry.time, page->stamp)
                                                     : page->stamp + entry.time;
        if (entry.type < ENTRY_PADDING) {
            *record = entry.record;
            return true;
        }
    }
    return false;
}

#endif
