/* C's integer types, as the recorded kernel has them. */
#ifndef FTRACE_TRACEFMT_C_TYPE_H
#define FTRACE_TRACEFMT_C_TYPE_H

#include "parsers/tracefmt/bytes.h"

/* Of the kernel that wrote the records. */
struct abi {
    uint8_t long_size;
    bool big_endian;
};

struct c_type {
    uint8_t size; /* 0 if it is not a type that we know */
    bool is_signed;
};

#define C_INT ((struct c_type){4, true})

/* A pointer is an unsigned long. */
struct c_type c_type_named(struct span name, uint8_t long_size);

/* A value of any type is held in 64 bits, extended as its sign requires. */
static inline uint64_t c_convert(uint64_t value, struct c_type type)
{
    return type.is_signed ? sign_extend(value, type.size) : value & UINT64_MAX >> (64 - 8 * type.size);
}

static inline struct c_type c_promoted(struct c_type type)
{
    return type.size < 4 ? C_INT : type;
}

/* The usual arithmetic conversions. */
static inline struct c_type c_common_type(struct c_type a, struct c_type b)
{
    a = c_promoted(a);
    b = c_promoted(b);
    if (a.size != b.size)
        return a.size > b.size ? a : b;
    return (struct c_type){a.size, a.is_signed && b.is_signed};
}

#endif
