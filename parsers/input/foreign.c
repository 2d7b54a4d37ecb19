#include "parsers/input/foreign.h"

const char *foreign_signature(struct span head)
{
    if (span_starts_with(head, SPAN("SQLite format 3\0")))
        return "an SQLite database, not a trace; open it with `sqlite3 FILE` or ATTACH";
    if (span_starts_with(head, SPAN("7z\xBC\xAF\x27\x1C")))
        return "a 7z archive, which is not read; unpack it with `7z x FILE`";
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
