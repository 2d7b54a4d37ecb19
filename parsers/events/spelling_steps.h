/* A compiled spelling, for the two ways of matching one. */
#ifndef FTRACE_EVENTS_SPELLING_STEPS_H
#define FTRACE_EVENTS_SPELLING_STEPS_H

#include "parsers/events/field_values.h"

/* How often one payload may guess again where a text ends. Names can imitate the keys that follow them, but a
 * long hostile line must not cost more than linear time. */
enum { MAX_RETRIES = 32 };

enum step_kind { STEP_NUMBER, STEP_WORD, STEP_TEXT, STEP_END };

/* A literal, then a value. */
struct step {
    struct span literal;
    uint8_t kind;
    uint8_t type;  /* enum field_type */
    uint8_t field; /* EVENT_MAX_FIELDS if the value is skipped */
    bool verbatim;
};

struct spelling {
    uint16_t present;
    uint8_t dialect;
    bool skips;
    struct step steps[];
};

static inline struct span step_text(const struct step *step, struct span text)
{
    bool may_be_task_name = text.size <= LONGEST_TASK_NAME && step->type != FIELD_PHRASE;
    return may_be_task_name || step->kind != STEP_TEXT || step->verbatim ? text : without_added_fields(text);
}

#endif
