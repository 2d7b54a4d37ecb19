/* The phases of suspend and resume, and the wakeup sources that keep a system awake. */
#include "parsers/events/labels.h"
#include "parsers/events/rules.h"

static const struct label_names directions = {NAMES_OF_TRUTH("end", "begin")};

static const struct event_layout phase_layout = {
    .fields = {{"val", FIELD_INTEGER},
               {"action", FIELD_PHRASE},
               {"start", FIELD_LABEL, .names = &directions}},
    .spellings = {"{action}[{val}] {start}"},
};

/* Paired by name alone: timekeeping_freeze's value is a CPU, and another CPU may end it. */
static const struct slice_rule phase = {
    {"suspend", .exclusive = true, .args = {{"value"}}},
    {{"val", .is_int = true}},
    .name = "{action}",
    .key = {"action"},
};

static const struct event_layout source_layout = {
    .fields = {{"name", FIELD_TEXT, .verbatim = true}, {"state", FIELD_INTEGER}},
    .spellings = {"name={name} state={state}", "{name} state={state}"}, /* the first is trace-cmd's -R */
};

/* Not exclusive, because sources can share a name. */
static const struct slice_rule active = {
    {"wakeup_source"}, .name = "{name}", .key = {"name"}, .from_interrupts = true};

static const struct event_type events[] = {
    {"suspend_resume", &phase_layout, RULE(.begins = &phase, .ends = &phase, .direction = "start")},
    {"wakeup_source_activate", &source_layout, RULE(.begins = &active)},
    {"wakeup_source_deactivate", &source_layout, RULE(.ends = &active)},
    {0},
};

const struct event_family suspend_family = {events};
