#include "parsers/input/unpacker.h"

#include "parsers/base/utf8.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* A call into libarchive cannot be interrupted, so it may read only this much. */
#define INPUT_FOR_ONE_CALL ((uint64_t)32 << 20)

static const struct {
    const char *name;
    int (*support)(struct archive *);
    int filter;
} PACKINGS[] = {
    [PACKING_XZ] = {"xz", archive_read_support_filter_xz, ARCHIVE_FILTER_XZ},
    [PACKING_BZIP2] = {"bzip2", archive_read_support_filter_bzip2, ARCHIVE_FILTER_BZIP2},
    [PACKING_LZ4] = {"lz4", archive_read_support_filter_lz4, ARCHIVE_FILTER_LZ4},
    [PACKING_TAR] = {"tar", archive_read_support_format_tar},
    [PACKING_ZIP] = {"zip", archive_read_support_format_zip_seekable},
};

struct unpacker {
    struct packed_file file;
    struct archive *archive;
    locale_t names_locale;  /* libarchive gives names in the thread's locale */
    bool without_directory; /* a zip that has lost its end, and is read from its start */
    const char *damage;     /* why the archive cannot be read on */

    uint64_t position, consumed, consumed_before_call;
    bool met_end;
    int read_error;

    struct buffer name;
    bool encrypted, member_ended;
    uint64_t given, piece_offset; /* in the member; between them lies a hole of a sparse file */
    struct span piece;
    char input[64 << 10];
};

const char *packing_name(enum packing packing)
{
    return PACKINGS[packing].name;
}

static bool call_read_too_much(const struct unpacker *unpacker)
{
    return unpacker->consumed - unpacker->consumed_before_call > INPUT_FOR_ONE_CALL;
}

static la_ssize_t give_input(struct archive *archive, void *context, const void **bytes)
{
    (void)archive;
    struct unpacker *unpacker = context;
    if (call_read_too_much(unpacker))
        return ARCHIVE_FATAL;
    uint64_t left = unpacker->file.size - unpacker->position;
    size_t size = left < sizeof unpacker->input ? (size_t)left : sizeof unpacker->input;
    ssize_t count;
    do
        count = pread(unpacker->file.descriptor, unpacker->input, size, (off_t)unpacker->position);
    while (count < 0 && errno == EINTR);
    if (count < 0) {
        unpacker->read_error = errno;
        return ARCHIVE_FATAL;
    }
    *bytes = unpacker->input;
    unpacker->position += (uint64_t)count;
    unpacker->consumed += (uint64_t)count;
    unpacker->met_end = !count;
    return count;
}

static la_int64_t seek_input(struct archive *archive, void *context, la_int64_t offset, int whence)
{
    (void)archive;
    struct unpacker *unpacker = context;
    uint64_t size = unpacker->file.size;
    uint64_t position = (uint64_t)offset + (whence == SEEK_END   ? size
                                            : whence == SEEK_CUR ? unpacker->position
                                                                 : 0);
    if (position > size)
        return ARCHIVE_FATAL;
    unpacker->position = position;
    return (la_int64_t)position;
}

static la_int64_t skip_input(struct archive *archive, void *context, la_int64_t wanted)
{
    (void)archive;
    struct unpacker *unpacker = context;
    uint64_t left = unpacker->file.size - unpacker->position;
    uint64_t size = (uint64_t)wanted < left ? (uint64_t)wanted : left;
    unpacker->position += size;
    return (la_int64_t)size;
}

/* After a call has failed. False if that was not for damage. */
static bool explain(struct unpacker *unpacker, const char **damage, struct job *job)
{
    bool archive = packing_is_archive(unpacker->file.packing);
    if (unpacker->read_error)
        return job_fail_errno(job, "cannot read", unpacker->read_error);
    if (archive_errno(unpacker->archive) == ENOMEM)
        return job_no_memory(job);
    if (call_read_too_much(unpacker))
        return job_fail(job, "gave up after the limit of %d MiB of %s input with no trace data in it",
                        (int)(INPUT_FOR_ONE_CALL >> 20), packing_name(unpacker->file.packing));
    if (unpacker->met_end)
        *damage = archive ? ARCHIVE_CUT_SHORT : STREAM_CUT_SHORT;
    else if (unpacker->encrypted)
        *damage = "the archive is encrypted; unpack it with `unzip FILE`";
    else
        *damage = archive ? "the archive is corrupt, or packed in a way that is not read" : STREAM_CORRUPT;
    return true;
}

static bool start(struct unpacker *unpacker, int (*support)(struct archive *), struct job *job)
{
    archive_read_free(unpacker->archive);
    struct archive *archive = unpacker->archive = archive_read_new();
    unpacker->position = 0;
    unpacker->damage = NULL;
    /* A libarchive that was built without a decompressor warns here, and would run a program in its place. */
    int result = archive ? support(archive) : ARCHIVE_FATAL;
    if (result == ARCHIVE_WARN)
        return job_fail(job, "this system's libarchive cannot read %s; unpack the file first",
                        packing_name(unpacker->file.packing));
    if (result != ARCHIVE_OK)
        return job_no_memory(job);
    /* Naming the filter keeps libarchive from removing further layers, which no limit of ours would see. */
    int filter = PACKINGS[unpacker->file.packing].filter;
    if (filter && (archive_read_support_format_raw(archive) != ARCHIVE_OK ||
                   archive_read_support_format_empty(archive) != ARCHIVE_OK ||
                   archive_read_append_filter(archive, filter) != ARCHIVE_OK))
        return job_no_memory(job);
    archive_read_set_seek_callback(archive, seek_input);
    result = archive_read_open2(archive, unpacker, NULL, give_input, skip_input, NULL);
    /* A stream that fails before its first output passes for an empty one, but leaves its error. */
    return (result == ARCHIVE_OK && !(filter && archive_errno(archive))) ||
           explain(unpacker, &unpacker->damage, job);
}

struct unpacker *unpacker_open(struct packed_file file, struct job *job)
{
    struct unpacker *unpacker = calloc(1, sizeof *unpacker);
    if (!unpacker) {
        job_no_memory(job);
        return NULL;
    }
    unpacker->file = file;
    unpacker->names_locale = platform_utf8_locale();
    bool started =
        unpacker->names_locale ? start(unpacker, PACKINGS[file.packing].support, job) : job_no_memory(job);
    unpacker->without_directory = file.packing == PACKING_ZIP && unpacker->damage;
    if (started && unpacker->without_directory)
        started = start(unpacker, archive_read_support_format_zip_streamable, job);
    if (started)
        return unpacker;
    unpacker_close(unpacker);
    return NULL;
}

void unpacker_close(struct unpacker *unpacker)
{
    if (!unpacker)
        return;
    archive_read_free(unpacker->archive);
    if (unpacker->names_locale)
        freelocale(unpacker->names_locale);
    buffer_free(&unpacker->name);
    free(unpacker);
}

struct span unpacker_relative_name(struct span path)
{
    while (span_take(&path, SPAN("/")) || span_take(&path, SPAN("./")))
        continue;
    return path;
}

static void set_name(struct buffer *name, const char *path)
{
    buffer_clear(name);
    utf8_append_repaired(name, unpacker_relative_name(span_of(path ? path : "?")));
    for (size_t i = 0; i < name->size; i++)
        if ((unsigned char)name->bytes[i] < ' ' || name->bytes[i] == 0x7F)
            name->bytes[i] = '?';
}

static int read_header(struct unpacker *unpacker, bool *regular)
{
    struct archive_entry *entry;
    unpacker->consumed_before_call = unpacker->consumed;
    unpacker->encrypted = false;
    locale_t hosts = uselocale(unpacker->names_locale);
    int result = archive_read_next_header(unpacker->archive, &entry);
    if (result == ARCHIVE_OK || result == ARCHIVE_WARN) {
        result = ARCHIVE_OK;
        *regular = archive_entry_filetype(entry) == AE_IFREG || unpacker->without_directory;
        unpacker->encrypted = archive_entry_is_encrypted(entry);
        set_name(&unpacker->name, archive_entry_pathname(entry));
    }
    uselocale(hosts);
    return result;
}

bool unpacker_next(struct unpacker *unpacker, bool *found, struct span *name, struct findings *findings,
                   struct job *job)
{
    *found = false;
    for (int result = ARCHIVE_OK; !unpacker->damage && !*found && result != ARCHIVE_EOF;) {
        if (!job_continues(job))
            return false;
        result = read_header(unpacker, found);
        if (result != ARCHIVE_OK && result != ARCHIVE_EOF && !explain(unpacker, &unpacker->damage, job))
            return false;
    }
    if (unpacker->damage || (unpacker->without_directory && !*found))
        findings_truncate(findings, unpacker->damage ? unpacker->damage : ARCHIVE_CUT_SHORT);
    unpacker->member_ended = !*found;
    unpacker->given = unpacker->piece_offset = unpacker->piece.size = 0;
    *name = buffer_span(&unpacker->name);
    return !unpacker->name.failed || job_no_memory(job);
}

static bool read_piece(struct unpacker *unpacker, struct findings *findings, struct job *job)
{
    const void *bytes = NULL;
    size_t size = 0;
    la_int64_t offset = 0;
    int result = archive_read_data_block(unpacker->archive, &bytes, &size, &offset);
    unpacker->member_ended = result != ARCHIVE_OK;
    if (result == ARCHIVE_OK) {
        unpacker->piece = (struct span){bytes, size};
        unpacker->piece_offset = size && offset > 0 ? (uint64_t)offset : 0;
    } else if (result != ARCHIVE_EOF) {
        const char *damage = NULL;
        if (!explain(unpacker, &damage, job))
            return false;
        findings_truncate(findings, damage);
        if (result == ARCHIVE_FATAL)
            unpacker->damage = damage;
    } else if (!packing_is_archive(unpacker->file.packing) &&
               (uint64_t)archive_filter_bytes(unpacker->archive, -1) < unpacker->file.size) {
        findings->trailing_data = DATA_AFTER_STREAM;
    }
    return true;
}

bool unpacker_read(struct unpacker *unpacker, char *into, size_t size, size_t *got, struct findings *findings,
                   struct job *job)
{
    unpacker->consumed_before_call = unpacker->consumed;
    while (!unpacker->piece.size && !unpacker->member_ended)
        if (!read_piece(unpacker, findings, job))
            return false;
    if (unpacker->given < unpacker->piece_offset) {
        uint64_t hole = unpacker->piece_offset - unpacker->given;
        *got = hole < size ? (size_t)hole : size;
        memset(into, 0, *got);
    } else if ((*got = span_front(unpacker->piece, size).size)) {
        memcpy(into, unpacker->piece.at, *got);
        unpacker->piece = span_skip(unpacker->piece, *got);
    }
    unpacker->given += *got;
    return true;
}

bool unpacker_cannot_skip(const struct unpacker *unpacker)
{
    return unpacker->without_directory;
}

uint64_t unpacker_consumed(const struct unpacker *unpacker)
{
    /* The members of a zip may share their bytes. */
    return unpacker->consumed < unpacker->file.size ? unpacker->consumed : unpacker->file.size;
}
