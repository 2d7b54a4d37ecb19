#include "parsers/order/fetcher.h"

#include <stdlib.h>

/* The first is enough for a block of each CPU of a large machine, which is what fetching in time order needs.
 */
enum { KEPT_BYTES = 128 << 20, MOST_KEPT_BYTES = 1 << 30 };

/* Fetching in any other order shows itself by reading the file over and over. */
static size_t bytes_to_keep(const struct fetcher *fetcher)
{
    return fetcher->blocks_read > 2 * (uint64_t)fetcher->file->blocks.count ? MOST_KEPT_BYTES : KEPT_BYTES;
}

static void forget_oldest(struct fetcher *fetcher)
{
    struct loaded_block *oldest = fetcher->oldest;
    fetcher->oldest = oldest->next;
    fetcher->by_number.items[oldest->number] = NULL;
    fetcher->bytes -= loaded_block_bytes(oldest);
    oldest->next = NULL;
    loaded_blocks_free(oldest);
}

static bool keep_block(struct fetcher *fetcher, size_t number, struct job *job)
{
    if (!VEC_EXTEND(&fetcher->by_number, fetcher->file->blocks.count))
        return job_no_memory(job);
    if (fetcher->by_number.items[number])
        return true;
    while (fetcher->bytes > bytes_to_keep(fetcher))
        forget_oldest(fetcher);
    fetcher->blocks_read++;
    struct loaded_block *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return job_no_memory(job);
    loaded->block = fetcher->file->blocks.items[number];
    loaded->number = number;
    if (!job_continues(job) || !loaded_block_read(loaded, fetcher->reader, fetcher->wanted, job) ||
        !source_intact(fetcher->file->source, job)) {
        loaded_blocks_free(loaded);
        return false;
    }
    *(fetcher->oldest ? &fetcher->newest->next : &fetcher->oldest) = loaded;
    fetcher->by_number.items[number] = fetcher->newest = loaded;
    fetcher->bytes += loaded_block_bytes(loaded);
    return true;
}

static bool fetch_from_block(struct fetcher *fetcher, uint64_t locator, struct batch *batch, struct job *job)
{
    size_t number = locator >> RECORD_NUMBER_BITS, place = locator % MAX_BLOCK_RECORDS;
    if (!keep_block(fetcher, number, job))
        return false;
    const struct batch *whole = &fetcher->by_number.items[number]->batch;
    if (place >= whole->events.count || whole->events.items[place].kind != RECORD_EVENT)
        return job_fail(job, "the file changed while it was being read");
    return batch_add_copy(batch, &whole->events.items[place]) || job_no_memory(job);
}

struct event *fetch_event(struct fetcher *fetcher, uint64_t locator, struct batch *batch, struct job *job)
{
    const struct trace_format *format = fetcher->file->format;
    bool fetched = reader_open(&fetcher->reader, fetcher->file, job) &&
                   (format->fetch ? format->fetch(fetcher->reader, locator, fetcher->wanted, batch, job)
                                  : fetch_from_block(fetcher, locator, batch, job));
    return fetched ? &batch->events.items[batch->events.count - 1] : NULL;
}

void fetcher_free(struct fetcher *fetcher)
{
    reader_close(fetcher->reader);
    loaded_blocks_free(fetcher->oldest);
    VEC_FREE(&fetcher->by_number);
}
