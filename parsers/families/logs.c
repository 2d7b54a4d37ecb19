/* Android's log. */
#include "parsers/model/logs.h"

#include "parsers/events/data_records.h"
#include "parsers/families/listed_tasks.h"

const struct row_type log_entries = {sizeof(struct log_entry)};

static const struct label_names priority_names = {
    NAMES_BY_NUMBER("unspecified", "default", "verbose", "debug", "info", "warn", "error", "fatal")};
static const struct label_names buffer_names = {
    NAMES_BY_NUMBER("main", "radio", "events", "system", "crash", "stats", "security", "kernel")};

static const struct event_layout layout = {
    .fields = {[LOG_PRIORITY] = {"priority", FIELD_LABEL, OPTIONAL, .names = &priority_names},
               [LOG_BUFFER] = {"buffer", FIELD_LABEL, OPTIONAL, .names = &buffer_names},
               [LOG_TAG] = {"tag", FIELD_TEXT, OPTIONAL},
               [LOG_MESSAGE] = {"message", FIELD_TEXT, OPTIONAL}},
};

static bool on_entry(const struct scope *scope, const struct event *event)
{
    const struct thread *thread = listed_thread(scope->trace, event->tid, event->pid);
    struct log_entry *entry = row_set_add(scope->trace, &log_entries);
    if (entry)
        *entry = (struct log_entry){
            .time = {event->ts, event->ts},
            .utid = thread ? thread->utid : 0,
            .priority = intern_field(scope, event, LOG_PRIORITY),
            .buffer = intern_field(scope, event, LOG_BUFFER),
            .tag = intern_field(scope, event, LOG_TAG),
            .message = intern_field(scope, event, LOG_MESSAGE),
        };
    return true;
}

static const struct event_type events[] = {{LOG_RECORD, &layout, on_entry}, {0}};

const struct event_family logs_family = {events};
