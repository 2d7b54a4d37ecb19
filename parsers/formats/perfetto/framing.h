/* Divides the file into blocks of whole packets, and finds the packets again after damage. */
#ifndef FTRACE_PERFETTO_FRAMING_H
#define FTRACE_PERFETTO_FRAMING_H

#include "parsers/formats/perfetto/packet.h"
#include "parsers/input/decompress.h"
#include "parsers/input/source.h"

/* Of one packet, and of all that a compressed packet holds. */
enum { MAX_PACKET_SIZE = 32 << 20 };

/* What follows a block's last packet. */
enum block_end { END_OF_BLOCK, END_OF_FILE, END_IN_PACKET, END_AT_DAMAGE, END_AT_HUGE_PACKET };

struct framed_block {
    uint64_t offset, size;
    enum block_end end;
    uint64_t next_offset; /* past whatever had to be skipped */
};

/* Zero all but `source` and `size`. */
struct framer {
    struct source *source;
    uint64_t size, offset;
    struct buffer window;
    uint64_t window_offset;
};

enum recognition recognise_packets(struct span head, bool ended);

/* Appends the next block's bytes. Only its last packet may be a compressed one. */
bool framer_next(struct framer *framer, struct framed_block *block, struct buffer *bytes, struct job *job);
void framer_free(struct framer *framer);

/* If a block's last packet is a compressed one, appends what that holds. `*plain_size` is the size of the
 * packets before it. `spare` is room to work in. */
enum decompressed block_expand(struct decompressor *decompressor, struct buffer *bytes, size_t *plain_size,
                               struct buffer *spare, struct job *job);

#endif
