/* fsync and buffered writes on ext4 and f2fs, and the commits of ext4's journal. */
#include "parsers/events/labels.h"
#include "parsers/events/rules.h"

/* clang-format off */
#define FILE_FIELDS {"dev", FIELD_DEVICE}, {"ino", FIELD_INTEGER}
#define WRITE_FIELDS FILE_FIELDS, {"pos", FIELD_INTEGER}, {"len", FIELD_INTEGER}
#define CALL_ON_A_FILE .key = {"dev", "ino"}, .per_thread = true
#define WRITE(category) { \
    {category, .exclusive = true, .args = {{"device", ARG_TEXT}, {"inode"}, {"pos"}, {"len"}, {"copied"}}}, \
    {{"dev"}, {"ino"}, {"pos"}, {"len"}, {"copied", .at_end = true}}, \
    .name = "write", CALL_ON_A_FILE}
/* clang-format on */

#define EXT4_FILE "dev {dev} ino {ino} "
#define F2FS_FILE "dev = ({dev}), ino = {ino}, "

static const struct event_layout ext4_sync_enter = {
    .fields = {FILE_FIELDS, {"datasync", FIELD_INTEGER}, {"parent", FIELD_INTEGER, OPTIONAL}},
    .spellings = {EXT4_FILE "parent {parent} datasync {datasync}"},
};

static const struct event_layout ext4_sync_exit = {
    .fields = {FILE_FIELDS, {"ret", FIELD_INTEGER}},
    .spellings = {EXT4_FILE "ret {ret}"},
};

static const struct slice_rule ext4_sync = {
    {"ext4", .exclusive = true, .args = {{"device", ARG_TEXT}, {"inode"}, {"error"}}},
    {{"dev"}, {"ino"}, {"ret", .at_end = true, .is_int = true}},
    .name = "{datasync?fdatasync:fsync}",
    CALL_ON_A_FILE,
};

static const struct event_layout f2fs_sync_enter = {
    .fields = {FILE_FIELDS,
               {"pino", FIELD_INTEGER, OPTIONAL},
               {"i_mode", FIELD_INTEGER, OPTIONAL, .raw = "mode"},
               {"i_size", FIELD_INTEGER, OPTIONAL, .raw = "size"},
               {"i_nlink", FIELD_INTEGER, OPTIONAL, .raw = "nlink"},
               {"i_blocks", FIELD_INTEGER, OPTIONAL, .raw = "blocks"},
               {"i_advise", FIELD_INTEGER, OPTIONAL, .raw = "advise"}},
    .spellings = {F2FS_FILE "pino = {pino}, i_mode = {i_mode}, i_size = {i_size}, i_nlink = {i_nlink}, "
                            "i_blocks = {i_blocks}, i_advise = {i_advise}",
                  "dev = ({dev}), ino = {ino}"},
};

/* A trace.dat leaves the kernel's names for these numbers unresolved. */
static const struct label_names checkpoint_reasons = {
    NAMES_BY_NUMBER("no needed", "non regular", "compressed", "hardlink", "sb needs cp", "wrong pino",
                    "no space roll forward", "node needs cp", "fastboot mode", "log type is 2",
                    "dir needs recovery", "dir's xattr updated")};

static const struct label_names checkpoint_needs = {NAMES_OF_TRUTH("not needed", "needed")};

static const struct event_layout f2fs_sync_exit = {
    .fields = {FILE_FIELDS,
               {"ret", FIELD_INTEGER},
               {"cp_reason", FIELD_PHRASE, OPTIONAL, .names = &checkpoint_reasons},
               {"datasync", FIELD_INTEGER},
               {"need_cp", FIELD_PHRASE, OPTIONAL, .names = &checkpoint_needs, .args_key = "cp_reason"}},
    .spellings = {F2FS_FILE "cp_reason: {cp_reason}, datasync = {datasync}, ret = {ret}",
                  F2FS_FILE "checkpoint is {need_cp}, datasync = {datasync}, ret = {ret}"},
};

static const struct slice_rule f2fs_sync = {
    {"f2fs", .exclusive = true,
     .args = {{"device", ARG_TEXT}, {"inode"}, {"error"}, {"checkpoint", ARG_TEXT}}},
    {{"dev"}, {"ino"}, {"ret", .at_end = true, .is_int = true}, {"cp_reason", "need_cp", .at_end = true}},
    .name = "sync",
    .final_name = "{datasync?fdatasync:fsync}",
    CALL_ON_A_FILE,
};

static const struct event_layout write_begin = {
    .fields = {WRITE_FIELDS, {"flags", FIELD_INTEGER, OPTIONAL}},
    .spellings = {EXT4_FILE "pos {pos} len {len}", EXT4_FILE "pos {pos} len {len} flags {flags}",
                  F2FS_FILE "pos = {pos}, len = {len}",
                  F2FS_FILE "pos = {pos}, len = {len}, flags = {flags}"},
};

static const struct event_layout write_end = {
    .fields = {WRITE_FIELDS, {"copied", FIELD_INTEGER}},
    .spellings = {EXT4_FILE "pos {pos} len {len} copied {copied}",
                  F2FS_FILE "pos = {pos}, len = {len}, copied = {copied}"},
};

static const struct slice_rule ext4_write = WRITE("ext4_write"), f2fs_write = WRITE("f2fs_write");

static const struct event_layout commit_layout = {
    .fields = {{"dev", FIELD_DEVICE}, {"transaction", FIELD_INTEGER}},
    .spellings = {"dev {dev} transaction {transaction} {*}"},
    .partial = true,
};

static const struct slice_rule commit = {
    {"jbd2", .exclusive = true, .args = {{"device", ARG_TEXT}, {"transaction"}}},
    {{"dev"}, {"transaction"}},
    .name = "commit",
    .key = {"dev", "transaction"},
};

static const struct event_type events[] = {
    {"ext4_sync_file_enter", &ext4_sync_enter, RULE(.begins = &ext4_sync)},
    {"ext4_sync_file_exit", &ext4_sync_exit, RULE(.ends = &ext4_sync)},
    {"ext4_da_write_begin", &write_begin, RULE(.begins = &ext4_write)},
    {"ext4_da_write_end", &write_end, RULE(.ends = &ext4_write)},
    {"ext4_write_begin", &write_begin, RULE(.begins = &ext4_write)},
    {"ext4_write_end", &write_end, RULE(.ends = &ext4_write)},
    {"ext4_journalled_write_end", &write_end, RULE(.ends = &ext4_write)},
    {"f2fs_sync_file_enter", &f2fs_sync_enter, RULE(.begins = &f2fs_sync)},
    {"f2fs_sync_file_exit", &f2fs_sync_exit, RULE(.ends = &f2fs_sync)},
    {"f2fs_write_begin", &write_begin, RULE(.begins = &f2fs_write)},
    {"f2fs_write_end", &write_end, RULE(.ends = &f2fs_write)},
    {"jbd2_start_commit", &commit_layout, RULE(.begins = &commit)},
    {"jbd2_end_commit", &commit_layout, RULE(.ends = &commit)},
    {0},
};

const struct event_family file_systems_family = {events};
