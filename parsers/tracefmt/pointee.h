/* The kernel's extensions of %p that print what is pointed to: addresses of networks, UUIDs, bitmaps. */
#ifndef FTRACE_TRACEFMT_POINTEE_H
#define FTRACE_TRACEFMT_POINTEE_H

#include "parsers/tracefmt/conversion.h"

/* False if the extension is not one of ours, or if `bytes` are too few for it. */
bool pointee_append(struct buffer *out, const struct conversion *conversion, struct span bytes,
                    struct abi abi);

/* An array of longs, in groups of 32 bits with the highest first: "00000000,00000004". */
void append_bitmap(struct buffer *out, struct span bytes, size_t bits, struct abi abi);

void append_hex_bytes(struct buffer *out, struct span bytes, struct span separator);

#endif
