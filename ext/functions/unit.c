#include "ext/functions/unit.h"

#include "ext/sqlite.h"

#include <math.h>

const struct unit unit_ns = {"ns", "duration", 1000, {"ns", "us", "ms", "s"}};
const struct unit unit_bytes = {"bytes", "size", 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}};
const struct unit unit_plain = {"", "value", 1000, {""}};
static const struct unit unit_hz = {"Hz", "frequency", 1000, {"Hz", "kHz", "MHz", "GHz"}};
static const struct unit unit_khz = {"kHz", "frequency", 1000, {"kHz", "MHz", "GHz"}};

const struct unit *unit_named(struct span name)
{
    static const struct unit *const units[] = {&unit_ns, &unit_bytes, &unit_hz, &unit_khz};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (span_equals(name, span_of(units[i]->name)))
            return units[i];
    return &unit_plain;
}

struct multiple unit_multiple_for(const struct unit *unit, double value)
{
    struct multiple multiple = {unit->multiples[0], 1};
    for (size_t i = 1; unit->multiples[i] && multiple.size * unit->factor <= fabs(value); i++)
        multiple = (struct multiple){unit->multiples[i], multiple.size * unit->factor};
    return multiple;
}

struct time_text multiple_text(struct multiple multiple, double value, int digits)
{
    /* SQLite's printf ignores the locale. */
    struct time_text result;
    sqlite3_snprintf(sizeof result.text, result.text, "%.*g%s%s", digits, value / multiple.size,
                     *multiple.name ? " " : "", multiple.name);
    return result;
}

struct time_text rounded_text(const struct unit *unit, double value)
{
    if (unit == &unit_ns && value >= 1 && value < 0x1p63)
        return duration_text((uint64_t)llround(value));
    struct multiple multiple = unit_multiple_for(unit, value);
    double shown = fabs(value) / multiple.size;
    if (shown < 999.5)
        return multiple_text(multiple, value, 3);
    return multiple_text(multiple, round(value / multiple.size) * multiple.size, 15);
}

struct time_text exact_text(double value)
{
    if (value == trunc(value) && fabs(value) < 0x1p63)
        return decimal_text((int64_t)value, 0);
    return multiple_text((struct multiple){"", 1}, value, 15);
}
