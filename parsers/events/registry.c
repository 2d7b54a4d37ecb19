/* Every event family. The build lists those that the files of parsers/families/ define. */
#include "parsers/events/family.h"

#define REGISTER(name) extern const struct event_family name;
#include "event_family.list"
#undef REGISTER

const struct event_family *const event_families[] = {
#define REGISTER(name) &(name),
#include "event_family.list"
};

const size_t event_family_count = COUNT_OF(event_families);
