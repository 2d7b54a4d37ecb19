/* The fields of a payload that no family has declared, in the forms that kernels print. */
#ifndef FTRACE_TEXT_PAYLOAD_FORMS_H
#define FTRACE_TEXT_PAYLOAD_FORMS_H

#include "parsers/events/values.h"

enum payload_form {
    FORM_NONE,
    FORM_EQUALS, /* a=1 b=2, a=1,b=2 or a = 1, b = 2 */
    FORM_COLONS, /* a: 1 b: 2 */
    FORM_WORDS,  /* dev 8,0 ino 12 */
};

/* Adds each field as text under its printed key, without quotes, and tells the form that they had. */
enum payload_form values_add_printed(struct values *values, struct span payload);

#endif
