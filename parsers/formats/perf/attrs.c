#include "parsers/formats/perf/attrs.h"

#include "parsers/base/number.h"
#include "parsers/events/perf_names.h"
#include "parsers/model/context.h"

enum { MAX_ATTRS = 1 << 16, MAX_IDS = 1 << 22 };

/* The bits of `sample_type`. */
enum {
    HAS_IP = 0x1,
    HAS_TID = 0x2,
    HAS_TIME = 0x4,
    HAS_ADDR = 0x8,
    HAS_READ = 0x10,
    HAS_CHAIN = 0x20,
    HAS_ID = 0x40,
    HAS_CPU = 0x80,
    HAS_PERIOD = 0x100,
    HAS_STREAM_ID = 0x200,
    HAS_RAW = 0x400,
    HAS_BRANCHES = 0x800,
    HAS_REGISTERS = 0x1000,
    HAS_USER_STACK = 0x2000,
    HAS_WEIGHT = 0x4000 | 0x1000000,
    HAS_DATA_SOURCE = 0x8000,
    HAS_IDENTIFIER = 0x10000,
    HAS_INTERRUPT_REGISTERS = 0x40000,
    HAS_CGROUP = 0x200000,
    TRAILER_PARTS = HAS_TID | HAS_TIME | HAS_ID | HAS_STREAM_ID | HAS_CPU | HAS_IDENTIFIER,
};

/* The bits of `read_format`. */
enum { READ_TIMES = 0x3, READ_GROUP = 0x8, READ_OF_EACH = 0x14 };

/* The bits of `branch_type`. */
enum { BRANCHES_ARE_CALLS = 1 << 11, BRANCHES_HAVE_INDEX = 1 << 17, BRANCHES_HAVE_COUNTS = 1 << 19 };

/* What lies past an attr's size is zero. */
static uint64_t member(const struct attrs *attrs, struct span bytes, size_t offset, size_t size)
{
    return offset + size <= bytes.size ? load_number(bytes.at + offset, size, attrs->big_endian) : 0;
}

static bool flag(const struct attrs *attrs, struct span bytes, unsigned number)
{
    return member(attrs, bytes, 40, 8) >> (attrs->big_endian ? 63 - number : number) & 1;
}

bool attrs_add(struct attrs *attrs, struct span bytes, struct job *job)
{
    enum { FLAG_FREQUENCY = 10, FLAG_SAMPLE_ID_ALL = 18, FLAG_USE_CLOCKID = 25, MONOTONIC = 1 };
    if (attrs->all.count == MAX_ATTRS)
        return job_fail(job, "the perf.data describes more than %d events", MAX_ATTRS);
    struct attr attr = {
        .type = (uint32_t)member(attrs, bytes, 0, 4),
        .config = member(attrs, bytes, 8, 8),
        .period = flag(attrs, bytes, FLAG_FREQUENCY) ? 0 : member(attrs, bytes, 16, 8),
        .sample_type = member(attrs, bytes, 24, 8),
        .read_format = member(attrs, bytes, 32, 8),
        .branch_type = member(attrs, bytes, 72, 8),
        .user_registers = member(attrs, bytes, 80, 8),
        .has_trailers = flag(attrs, bytes, FLAG_SAMPLE_ID_ALL),
        .is_monotonic = flag(attrs, bytes, FLAG_USE_CLOCKID) && member(attrs, bytes, 92, 4) == MONOTONIC,
    };
    return VEC_PUSH(&attrs->all, attr) || job_no_memory(job);
}

bool attrs_add_id(struct attrs *attrs, size_t position, uint64_t id, struct job *job)
{
    if (attrs->by_id.count == MAX_IDS)
        return job_fail(job, "the perf.data has more than %d event ids", MAX_IDS);
    return position >= attrs->all.count ||
           map_put(&attrs->by_id, (struct map_key){id}, (uint32_t)position + 1) || job_no_memory(job);
}

bool attrs_add_ids(struct attrs *attrs, struct span ids, struct job *job)
{
    for (size_t i = 0; i < ids.size / 8; i++) {
        if (!job_continues_at(job, i) ||
            !attrs_add_id(attrs, attrs->all.count - 1, load_number(ids.at + 8 * i, 8, attrs->big_endian),
                          job))
            return false;
    }
    return true;
}

void attrs_free(struct attrs *attrs)
{
    VEC_FREE(&attrs->all);
    map_free(&attrs->by_id);
}

bool attr_has_records(const struct attr *attr)
{
    return attr->type == ATTR_TRACEPOINT && attr->sample_type & HAS_RAW;
}

bool attr_copies_stacks(const struct attr *attr)
{
    return attr->sample_type & HAS_USER_STACK;
}

const char *attr_unread_part(const struct attr *attr, size_t number)
{
    static const struct {
        uint64_t bits;
        const char *name;
    } parts[] = {
        {HAS_READ, "counts of sampled groups"},
        {HAS_BRANCHES, "branch stacks"},
        {HAS_ADDR | HAS_DATA_SOURCE, "memory accesses"},
        {HAS_WEIGHT, "weights of samples"},
        {HAS_REGISTERS | HAS_INTERRUPT_REGISTERS, "registers"},
        {HAS_CGROUP, "cgroups of samples"},
    };
    uint64_t used = (attr->read_format & READ_GROUP ? 0 : HAS_READ) |
                    (attr_copies_stacks(attr) ? HAS_REGISTERS | HAS_ADDR : 0) |
                    (attr->branch_type & BRANCHES_ARE_CALLS ? HAS_BRANCHES : 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (attr->sample_type & ~used & parts[i].bits && !number--)
            return parts[i].name;
    }
    return NULL;
}

static inline size_t size_of_parts(uint64_t parts)
{
    size_t size = 0;
    for (; parts; parts &= parts - 1)
        size += 8;
    return size;
}

/* All attrs keep the id in one place, so the first tells where that is. */
static inline const struct attr *attr_of(const struct attrs *attrs, struct span body, bool is_sample)
{
    if (attrs->all.count <= 1)
        return attrs->all.count ? attrs->all.items : NULL;
    uint64_t parts = attrs->all.items->sample_type;
    if (!(parts & (HAS_IDENTIFIER | HAS_ID)))
        return attrs->all.items;
    uint64_t outside = is_sample ? HAS_IP | HAS_TID | HAS_TIME | HAS_ADDR : HAS_STREAM_ID | HAS_CPU;
    size_t margin = parts & HAS_IDENTIFIER ? 0 : size_of_parts(parts & outside);
    if (body.size < margin + 8)
        return NULL;
    uint64_t id =
        load_number(is_sample ? body.at + margin : span_end(body) - margin - 8, 8, attrs->big_endian);
    uint32_t number = id ? map_get(&attrs->by_id, (struct map_key){id}) : 1;
    return number ? &attrs->all.items[number - 1] : NULL;
}

static inline uint64_t take_part(struct binary *body, uint64_t has)
{
    return has ? binary_number(body, 8) : 0;
}

/* Samples and trailers have these in the same order. It returns the time as it is written, or TIME_LIMIT if
 * the CPU is out of range. */
static inline uint64_t take_origin(struct binary *body, uint64_t parts, struct origin *origin)
{
    origin->pid = parts & HAS_TID ? (int32_t)binary_number(body, 4) : NO_TASK;
    origin->tid = parts & HAS_TID ? (int32_t)binary_number(body, 4) : NO_TASK;
    uint64_t time = take_part(body, parts & HAS_TIME);
    binary_bytes(body, size_of_parts(parts & (HAS_ADDR | HAS_ID | HAS_STREAM_ID)));
    uint64_t cpu = UINT32_MAX;
    if (parts & HAS_CPU) {
        cpu = binary_number(body, 4);
        binary_number(body, 4);
    }
    origin->ts = time < TIME_LIMIT ? (int64_t)time : 0;
    origin->untimed = !(parts & HAS_TIME);
    origin->cpu = cpu < CPU_LIMIT ? (uint16_t)cpu : NO_CPU;
    return cpu < CPU_LIMIT || cpu == UINT32_MAX ? time : TIME_LIMIT;
}

static inline struct span take_array(struct binary *body, uint64_t count, size_t item_size)
{
    return binary_bytes(body, count <= LARGEST_RECORD ? count * item_size : UINT64_MAX);
}

static void skip_counter_values(struct binary *body, uint64_t format)
{
    uint64_t members = format & READ_GROUP ? binary_number(body, 8) : 1;
    binary_bytes(body, size_of_parts(format & READ_TIMES));
    take_array(body, members, 8 + size_of_parts(format & READ_OF_EACH));
}

static struct span take_calls(struct binary *body, uint64_t type)
{
    uint64_t count = binary_number(body, 8);
    take_part(body, type & BRANCHES_HAVE_INDEX);
    struct span branches = take_array(body, count, BRANCH_SIZE);
    take_array(body, type & BRANCHES_HAVE_COUNTS ? count : 0, 8);
    return type & BRANCHES_ARE_CALLS ? branches : SPAN("");
}

/* A kernel thread has neither registers nor a stack of the user's. */
static void take_user_state(struct binary *body, struct perf_sample *sample)
{
    const struct attr *attr = sample->attr;
    uint64_t abi = binary_number(body, 8);
    sample->word_size = abi == 1 ? 4 : abi == 2 ? 8 : 0;
    sample->registers = binary_bytes(body, abi ? size_of_parts(attr->user_registers) : 0);
    struct span room = attr_copies_stacks(attr) ? binary_sized(body, 8) : SPAN("");
    uint64_t used = take_part(body, room.size);
    sample->user_stack = span_front(room, abi && used <= room.size ? (size_t)used : 0);
}

/* Since perf 6.16 a BPF program writes each long wait when it ends, while another task still runs. */
static bool read_off_cpu_record(struct perf_sample *sample, bool big_endian)
{
    struct binary record = {sample->raw, big_endian};
    sample->origin.pid = (int32_t)binary_number(&record, 4);
    sample->origin.tid = (int32_t)binary_number(&record, 4);
    sample->period = binary_number(&record, 8);
    sample->chain = take_array(&record, binary_number(&record, 8), 8);
    sample->ip = 0;
    return !record.overrun;
}

bool sample_read(const struct attrs *attrs, struct span bytes, struct perf_sample *sample)
{
    const struct attr *attr = sample->attr = attr_of(attrs, bytes, true);
    if (!attr)
        return false;
    struct binary body = {bytes, attrs->big_endian};
    uint64_t parts = attr->sample_type;
    take_part(&body, parts & HAS_IDENTIFIER);
    sample->ip = take_part(&body, parts & HAS_IP);
    uint64_t time = take_origin(&body, parts, &sample->origin);
    sample->period = parts & HAS_PERIOD ? binary_number(&body, 8) : attr->period;
    if (parts & HAS_READ)
        skip_counter_values(&body, attr->read_format);
    sample->chain = take_array(&body, take_part(&body, parts & HAS_CHAIN), 8);
    sample->raw = parts & HAS_RAW ? binary_sized(&body, 4) : SPAN("");
    sample->calls = parts & HAS_BRANCHES ? take_calls(&body, attr->branch_type) : SPAN("");
    sample->user_stack = SPAN("");
    if (parts & HAS_REGISTERS)
        take_user_state(&body, sample);
    sample->is_total = time >= OFF_CPU_TOTALS_TIME && attr->type == ATTR_SOFTWARE;
    if (body.overrun || (time >= TIME_LIMIT && !sample->is_total))
        return false;
    return !attr->is_off_cpu || !(parts & HAS_RAW) || read_off_cpu_record(sample, attrs->big_endian);
}

/* With a fixed period, the kernel keeps every event whose sample has room for a period of its own. */
bool sample_follows_omissions(const struct perf_sample *sample)
{
    const struct attr *attr = sample->attr;
    return attr_has_records(attr) && sample->period != 1 &&
           (!attr->period || !(attr->sample_type & HAS_PERIOD));
}

bool trailer_take(const struct attrs *attrs, struct span *body, struct origin *origin)
{
    uint64_t parts = 0;
    if (attrs->all.count && attrs->all.items->has_trailers) {
        /* Records that a tool made up may have any id. */
        const struct attr *attr = attr_of(attrs, *body, false);
        parts = (attr ? attr : attrs->all.items)->sample_type & TRAILER_PARTS;
    }
    if (body->size < size_of_parts(parts))
        return false;
    body->size -= size_of_parts(parts);
    take_origin(&(struct binary){{span_end(*body), size_of_parts(parts)}, attrs->big_endian}, parts, origin);
    return true;
}
