/* A chip's clocks, its devices' frequencies, and the limits on its CPUs'. */
#include "parsers/events/rules.h"

/* Where the kernel prints a bare name, the first spelling is trace-cmd's -R, which the other would misread.
 */

static const struct event_layout clk = {
    .fields = {{"name", FIELD_TEXT}},
    .spellings = {"name={name}", "{name}"},
};

static const struct event_layout clk_rate = {
    .fields = {{"name", FIELD_WORD}, {"rate", FIELD_INTEGER}},
    .spellings = {"name={name} rate={rate}", "{name} {rate}"},
};

static const struct event_layout clock_state = {
    .fields = {{"name", FIELD_WORD}, {"state", FIELD_INTEGER}, {"cpu_id", FIELD_INTEGER, OPTIONAL}},
    .spellings = {"name={name} state={state} cpu_id={cpu_id}", "{name} state={state} cpu_id={cpu_id}"},
};

static const struct event_layout devfreq_change = {
    .fields = {{"dev_name", FIELD_WORD},
               {"freq", FIELD_INTEGER},
               {"prev_freq", FIELD_INTEGER, OPTIONAL},
               {"load", FIELD_INTEGER, OPTIONAL, .raw = NO_MEMBER}},
};

static const struct event_layout devfreq_poll = {
    .fields = {{"dev_name", FIELD_WORD},
               {"freq", FIELD_INTEGER},
               {"polling_ms", FIELD_INTEGER, OPTIONAL},
               {"load", FIELD_INTEGER, OPTIONAL, .raw = NO_MEMBER}},
};

static const struct event_layout limits = {
    .fields = {{"min", FIELD_INTEGER, .raw = "min_freq"},
               {"max", FIELD_INTEGER, .raw = "max_freq"},
               {"cpu_id", FIELD_INTEGER}},
};

static const struct event_type events[] = {
    {"clk_set_rate", &clk_rate, RULE(.counters = {{"clock_rate", "{name}", "rate"}})},
    {"clk_enable", &clk, RULE(.counters = {{"clock_enabled", "{name}", .constant = 1}})},
    {"clk_disable", &clk, RULE(.counters = {{"clock_enabled", "{name}", .constant = 0}})},
    {"clock_set_rate", &clock_state, RULE(.counters = {{"clock_rate", "{name}", "state"}})},
    {"clock_enable", &clock_state, RULE(.counters = {{"clock_enabled", "{name}", .constant = 1}})},
    {"clock_disable", &clock_state, RULE(.counters = {{"clock_enabled", "{name}", .constant = 0}})},
    {"devfreq_frequency", &devfreq_change, RULE(.counters = {{"devfreq", "{dev_name}", "freq"}})},
    {"devfreq_monitor", &devfreq_poll, RULE(.counters = {{"devfreq", "{dev_name}", "freq"}})},
    {"cpu_frequency_limits", &limits,
     RULE(.counters = {{"frequency_limits", "min_frequency", "min", .cpu = "cpu_id"},
                       {"frequency_limits", "max_frequency", "max", .cpu = "cpu_id"}})},
    {0},
};

const struct event_family clocks_family = {events};
