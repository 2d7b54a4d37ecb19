/* Transfers on I2C buses. The kernel traces each of a transfer's messages, then runs them all. */
#include "parsers/events/rules.h"

#define MESSAGE "i2c-{adapter_nr} #{msg_nr} a={a} f={f} l={l}"

static const struct event_layout message = {
    .fields = {{"adapter_nr", FIELD_INTEGER},
               {"msg_nr", FIELD_INTEGER},
               {"a", FIELD_HEX, .raw = "addr"},
               {"f", FIELD_HEX, OPTIONAL, .raw = "flags"},
               {"l", FIELD_INTEGER, OPTIONAL, .raw = "len"},
               {"buf", FIELD_PHRASE, OPTIONAL}},
    .spellings = {MESSAGE " [{buf}]", MESSAGE},
};

static const struct event_layout result = {
    .fields = {{"adapter_nr", FIELD_INTEGER}, {"n", FIELD_INTEGER, .raw = "nr_msgs"}, {"ret", FIELD_SHORT}},
    .spellings = {"i2c-{adapter_nr} n={n} ret={ret}"},
};

static const struct slice_rule transfer = {
    {"i2c", .exclusive = true, .args = {{"address"}, {"messages"}, {"ret"}}},
    {{"a"}, {"n", .at_end = true}, {"ret", .at_end = true}},
    .name = "transfer",
    .track = "i2c-{adapter_nr}",
    .key = {"adapter_nr"},
};

static const struct event_type events[] = {
    {"i2c_write", &message, RULE(.begins = &transfer, .unless = "msg_nr")},
    {"i2c_read", &message, RULE(.begins = &transfer, .unless = "msg_nr")},
    {"i2c_result", &result, RULE(.ends = &transfer)},
    {0},
};

const struct event_family i2c_family = {events};
