#include "parsers/input/foreign.h"

#define SIGNATURE(offset, bytes, refusal)                                                                    \
    {                                                                                                        \
        offset, bytes, sizeof(bytes) - 1, refusal                                                            \
    }

static const struct {
    size_t offset;
    const char *bytes;
    size_t size;
    const char *refusal;
} SIGNATURES[] = {
    SIGNATURE(0, "\3757zXZ\0", "an xz file, which is not read; unpack it with `xz -dc FILE >trace.txt`"),
    SIGNATURE(4, "1AY&SY", "a bzip2 file, which is not read; unpack it with `bzip2 -dc FILE >trace.txt`"),
    SIGNATURE(0, "\x04\x22\x4D\x18",
              "an lz4 file, which is not read; unpack it with `lz4 -dc FILE >trace.txt`"),
    SIGNATURE(0, "PK\3\4", "a zip archive, which is not read; unpack it with `unzip FILE`"),
    SIGNATURE(257, "ustar\0", "a tar archive, which is not read; unpack it with `tar -xf FILE`"),
    SIGNATURE(257, "ustar  \0", "a tar archive, which is not read; unpack it with `tar -xf FILE`"),
    SIGNATURE(0, "SQLite format 3\0",
              "an SQLite database, not a trace; open it with `sqlite3 FILE` or ATTACH"),
};

const char *foreign_signature(struct span head)
{
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++) {
        struct span bytes = {SIGNATURES[i].bytes, SIGNATURES[i].size};
        if (head.size >= SIGNATURES[i].offset &&
            span_starts_with(span_skip(head, SIGNATURES[i].offset), bytes))
            return SIGNATURES[i].refusal;
    }
    return NULL;
}

/* Leaves out what terminals and editors put in text: bell, backspace, white space and escape. */
static size_t count_control_bytes(struct span text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.at[i];
        count += c < '\a' || (c > '\r' && c < ' ' && c != 0x1B);
    }
    return count;
}

/* ASCII in UTF-16 has a NUL in every other byte. */
static bool is_unmarked_utf16(struct span head)
{
    enum { SAMPLE = 16 };
    for (size_t i = 1; i < SAMPLE && i < head.size; i++)
        if (!head.at[i] == !head.at[i - 1])
            return false;
    return head.size >= SAMPLE;
}

const char *foreign_binary(struct span head)
{
    size_t controls = count_control_bytes(head);
    if (is_unmarked_utf16(head))
        return "probably UTF-16 without a byte-order mark; convert it with "
               "`iconv -f UTF-16LE -t UTF-8 FILE >trace.txt`, or with -f UTF-16BE";
    /* One random byte in eleven is a control character. */
    return controls >= 16 && controls > head.size / 32
               ? "holds no trace: it is binary data of an unknown kind"
               : NULL;
}
