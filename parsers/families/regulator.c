/* Voltage regulators: whether each is on, its voltage, and how long a change took. */
#include "parsers/events/rules.h"

static const struct event_layout named = {.fields = {{"name", FIELD_PHRASE}}};

static const struct event_layout range = {
    .fields = {{"name", FIELD_PHRASE}, {"min", FIELD_INTEGER}, {"max", FIELD_INTEGER}},
    .spellings = {"name={name} ({min}-{max})"},
};

static const struct event_layout voltage = {
    .fields = {{"name", FIELD_PHRASE}, {"val", FIELD_INTEGER}},
    .spellings = {"name={name}, val={val}"},
};

static const struct slice_rule enabling = {
    {"regulator", .exclusive = true}, .name = "enable", .track = "{name}", .key = {"name"}};

static const struct slice_rule disabling = {
    {"regulator", .exclusive = true}, .name = "disable", .track = "{name}", .key = {"name"}};

static const struct slice_rule setting = {
    {"regulator", .exclusive = true, .args = {{"min_uv"}, {"max_uv"}, {"uv"}}},
    {{"min", .is_int = true}, {"max", .is_int = true}, {"val", .at_end = true, .is_int = true}},
    .name = "set voltage",
    .track = "{name}",
    .key = {"name"},
};

static const struct event_type events[] = {
    {"regulator_enable", &named, RULE(.begins = &enabling)},
    {"regulator_enable_complete", &named,
     RULE(.ends = &enabling, .counters = {{"regulator_enabled", "{name}", .constant = 1}})},
    {"regulator_disable", &named, RULE(.begins = &disabling)},
    {"regulator_disable_complete", &named,
     RULE(.ends = &disabling, .counters = {{"regulator_enabled", "{name}", .constant = 0}})},
    {"regulator_set_voltage", &range, RULE(.begins = &setting)},
    {"regulator_set_voltage_complete", &voltage,
     RULE(.ends = &setting, .counters = {{"regulator_voltage", "{name}", "val", .may_fail = true}})},
    {0},
};

const struct event_family regulator_family = {events};
