#include "ext/pictures/name_order.h"

#include "parsers/base/merge_sort.h"

/* Consumes a run of digits, and returns it without leading zeros. */
static struct span take_number(struct span *s)
{
    while (span_take_char(s, '0'))
        continue;
    const char *start = s->at;
    while (s->size && is_digit(*s->at))
        *s = span_skip(*s, 1);
    return span_between(start, s->at);
}

static int compare_naturally(struct span a, struct span b)
{
    int order = 0;
    while (!order && a.size && b.size) {
        if (is_digit(*a.at) && is_digit(*b.at)) {
            struct span x = take_number(&a), y = take_number(&b);
            order = x.size == y.size ? span_compare(x, y) : ORDER_OF(x.size, y.size);
        } else {
            order = ORDER_OF((unsigned char)*a.at, (unsigned char)*b.at);
            a = span_skip(a, 1);
            b = span_skip(b, 1);
        }
    }
    return order ? order : ORDER_OF(a.size, b.size);
}

int compare_names(struct span a, struct span b)
{
    int order = compare_naturally(a, b);
    return order ? order : span_compare(a, b);
}
